//! A baked skin's vertices, welded again where its format split them, as a rig's pieces.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Vec3};

use crate::data::mesh::Grouped;
use crate::data::rig::blend::{Blend, Hinge, Mover, VertexCopy};
use crate::{DialId, JointId, Morph, Part, Piece, Player, Rig, Skin};

/// Vertices are alike if they agree to this share of the skin's size.
const WELD: f32 = 1e-5;
/// And their weights to this.
const WEIGHT_STEP: f32 = 1e-3;

struct Vertex {
    copies: Vec<VertexCopy>,
    tabled: Option<(u32, u32)>,
    /// Each target that moves it, and how.
    offsets: Vec<(u32, Vec3)>,
}

fn vertices(skin: &Skin, world: &[Affine3A], rest: &[Vec3]) -> (Vec<Vertex>, Vec<Hinge>) {
    let (mut vertices, mut hinges) = (Vec::new(), Vec::new());
    for part in &skin.parts {
        let first = vertices.len();
        let offset = |node: u32, at: usize, stored: Vec3| {
            world[node as usize].transform_point3(stored) - rest[first + at]
        };
        if let Part::Tables(nodes, tables) = part {
            let table = |table: &crate::Shape| {
                table
                    .positions
                    .iter()
                    .enumerate()
                    .map(|(at, &stored)| offset(nodes[0], at, stored))
                    .collect()
            };
            let nodes = nodes.map(|node| node as usize);
            hinges.push(Hinge {
                nodes,
                rest: nodes.map(|node| world[node]),
                tables: tables.iter().map(table).collect(),
            });
        }
        for at in 0..part.vertex_count() {
            let mut copies: Vec<_> = match part {
                Part::Full(node, _) | Part::Tables([node, _], _) => {
                    vec![VertexCopy { node: *node, weight: 1.0, offset: Vec3::ZERO }]
                }
                Part::Weighted(influences) => influences
                    .iter()
                    .map(|each| VertexCopy {
                        node: each.node,
                        weight: each.weights[at],
                        offset: offset(each.node, at, each.shape.positions[at]),
                    })
                    .collect(),
            };
            copies.retain(|copy| copy.weight != 0.0);
            copies.sort_by_key(|copy| copy.node);
            let tabled =
                matches!(part, Part::Tables(..)).then(|| (hinges.len() as u32 - 1, at as u32));
            vertices.push(Vertex { copies, tabled, offsets: Vec::new() });
        }
    }
    for (index, target) in (0..).zip(&skin.targets) {
        for &(vertex, offset) in &target.offsets {
            vertices[vertex as usize].offsets.push((index, offset));
        }
    }
    (vertices, hinges)
}

/// The joints on the way from one to another, each of which turns one against the other.
fn between(rig: &Rig, mut one: JointId, mut other: JointId) -> Vec<JointId> {
    let mut path = Vec::new();
    while one != other {
        // Parents come first, so the later of two is never above the other.
        let later = if one > other { &mut one } else { &mut other };
        path.push(*later);
        match rig.joints[later.index()].parent {
            Some(parent) => *later = parent,
            None => break,
        }
    }
    path
}

/// The joint that has most of a vertex's weight, and those that bend it.
fn owner_and_benders(rig: &Rig, movers: &[Mover], vertex: &Vertex) -> (JointId, Vec<JointId>) {
    let mover = |copy: &VertexCopy| &movers[copy.node as usize];
    let heaviest = vertex.copies.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
    let owner = heaviest.map_or(JointId(0), |copy| mover(copy).joint());
    let mut joints = Vec::new();
    for mover in vertex.copies.iter().map(mover) {
        joints.extend(between(rig, owner, mover.joint()));
        if !matches!(mover, Mover::Joint(_)) {
            joints.push(mover.joint());
        }
    }
    joints.sort_unstable();
    joints.dedup();
    (owner, joints)
}

/// Gives `rig`, which has its joints, its mesh, pieces and blend. The targets' dials start at
/// `first_target`. Returns the rig's vertex for each of the skin's.
pub(super) fn add(
    rig: &mut Rig,
    skin: &Skin,
    world: &[Affine3A],
    movers: Vec<Mover>,
    first_target: u32,
) -> Vec<u32> {
    let rest = Player::new(skin).play(&skin.rest());
    let (vertices, hinges) = vertices(skin, world, &rest.positions);
    let [low, high] = skin.mesh.bounds(&rest.positions);
    let cell = |point: Vec3| (point / (WELD * low.distance(high))).round().as_ivec3();
    let mut known = HashMap::new();
    let mut kept: Vec<(Vec3, Vertex)> = Vec::new();
    let mut welded = Vec::new();
    for (vertex, &position) in vertices.into_iter().zip(&rest.positions) {
        let weights: Vec<_> = vertex
            .copies
            .iter()
            .map(|copy| (copy.node, (copy.weight / WEIGHT_STEP).round() as i32))
            .collect();
        let offsets: Vec<_> =
            vertex.offsets.iter().map(|&(target, offset)| (target, cell(offset))).collect();
        welded.push(*known.entry((cell(position), weights, offsets)).or_insert_with(|| {
            kept.push((position, vertex));
            kept.len() as u32 - 1
        }));
    }
    rig.mesh = crate::Mesh { vertex_count: kept.len(), ..skin.mesh.clone() };
    for triangle in &mut rig.mesh.triangles {
        let normals = triangle.corners(&rest.normals);
        triangle.normals = normals.iter().all(|normal| normal.is_normalized()).then_some(normals);
        triangle.vertices = triangle.vertices.map(|vertex| welded[vertex as usize]);
    }

    let mut pieces: BTreeMap<JointId, (Piece, BTreeMap<u32, Morph>)> = BTreeMap::new();
    let mut bending = Vec::new();
    for (index, (position, vertex)) in (0..).zip(&kept) {
        let (joint, benders) = owner_and_benders(rig, &movers, vertex);
        bending.extend(benders.into_iter().map(|joint| (index, joint)));
        let (piece, morphs) = pieces.entry(joint).or_default();
        for &(target, offset) in &vertex.offsets {
            let morph = morphs
                .entry(target)
                .or_insert(Morph { dial: DialId(first_target + target), deltas: Vec::new() });
            morph.deltas.push((piece.points.len() as u32, offset));
        }
        piece.points.push(*position);
        piece.vertices.push(index);
    }
    rig.pieces = pieces
        .into_iter()
        .map(|(joint, (piece, morphs))| Piece {
            joint,
            morphs: morphs.into_values().collect(),
            ..piece
        })
        .collect();
    let copies = (0..)
        .zip(&kept)
        .flat_map(|(index, (_, vertex))| vertex.copies.iter().map(move |&copy| (index, copy)));
    rig.blend = Some(std::sync::Arc::new(Blend {
        movers,
        copies: Grouped::new(kept.len(), copies),
        hinges,
        tabled: kept.iter().map(|(_, vertex)| vertex.tabled).collect(),
        bending: Grouped::new(kept.len(), bending.into_iter()),
    }));
    welded
}
