//! Parts, and their vertices in 16 bits.

use glam::Vec3;
use packed_format::{I16, Packed, PartNode, Point};
use skinning::{Influence, Part, Player, Shape, Skin};

use super::morphs::{Group, Shift};
use super::short;
use crate::Error;

const WHOLE: u8 = u8::MAX;

/// A point before it is rounded.
struct Copy {
    position: Vec3,
    normal: Vec3,
    weight: u8,
}

fn alone(shape: &Shape, at: usize) -> Copy {
    Copy {
        position: shape.positions[at],
        normal: shape.normals[at].normalize_or_zero(),
        weight: WHOLE,
    }
}

/// Whole weights that sum to [`WHOLE`]. One that was not zero does not become so.
fn rounded(weights: &[f32]) -> Vec<u8> {
    let total: f32 = weights.iter().map(|weight| weight.max(0.0)).sum();
    let round = |&weight: &f32| {
        if weight > 0.0 { (weight / total * f32::from(WHOLE)).round().max(1.0) as i32 } else { 0 }
    };
    let mut whole: Vec<_> = weights.iter().map(round).collect();
    let missing = i32::from(WHOLE) - whole.iter().sum::<i32>();
    if let Some(heaviest) = whole.iter_mut().max() {
        *heaviest += missing;
    }
    whole.into_iter().map(|weight| weight.max(0) as u8).collect()
}

/// A copy may lie far from its vertex, where rounding its weight would show. So only the weight on
/// the vertex itself is rounded, and the copy's pull away from that is kept as it was.
fn weighted(influences: &[Influence], at: usize, in_node: impl Fn(u32) -> Vec3) -> Vec<Copy> {
    let weights: Vec<_> = influences.iter().map(|influence| influence.weights[at]).collect();
    let copy = |(influence, weight): (&Influence, u8)| {
        let (exact, vertex) = (influence.weights[at], in_node(influence.node));
        let position = influence.shape.positions[at] * exact
            + vertex * (f32::from(weight) / f32::from(WHOLE) - exact);
        Copy { position, normal: influence.shape.normals[at] * exact, weight }
    };
    influences.iter().zip(rounded(&weights)).map(copy).collect()
}

/// Brings the longest part of a vertex's normals to 1, which uses all of their bits.
fn fill_normals(copies: &mut [Copy]) {
    let parts = copies.iter().map(|copy| copy.normal.abs().max_element());
    let longest = parts.fold(f32::MIN_POSITIVE, f32::max);
    copies.iter_mut().for_each(|copy| copy.normal /= longest);
}

pub(super) fn add(
    file: &mut Packed,
    skin: &Skin,
    groups: &[Group],
    scale: f32,
) -> Result<(), Error> {
    let rest = Player::new(skin).play(&skin.rest()).positions;
    let world = skin.world(&skin.rest());
    let unbind: Vec<_> = world.iter().map(glam::Affine3A::inverse).collect();
    let mut copies = Vec::new();
    for Group { part, first, vertices, nodes: morph_nodes } in groups {
        let part = &skin.parts[*part];
        let own_nodes = part.nodes();
        // A tilt is for a normal of length 1, which the vertex's own points need not add up to.
        let shifted = |own: &[Copy], shifts: &[Shift]| -> Vec<_> {
            let turned = own.iter().zip(&own_nodes);
            let normal: Vec3 = turned
                .map(|(copy, &node)| world[node as usize].transform_vector3(copy.normal))
                .sum();
            let copy = |(shift, &node): (&Shift, &u16)| {
                let into = unbind[usize::from(file.nodes[usize::from(node)].parent.get())];
                let [position, normal] = [shift.offset, shift.tilt * normal.length()]
                    .map(|by| into.transform_vector3(by));
                Copy { position, normal, weight: 0 }
            };
            shifts.iter().zip(morph_nodes).map(copy).collect()
        };
        let mut tables = 0;
        if let Part::Tables(_, shapes) = part {
            tables = shapes.len();
            copies.extend(
                shapes.iter().flat_map(|shape| vertices.iter().map(|(at, _)| alone(shape, *at))),
            );
        }
        for (at, shifts) in vertices {
            let mut own = match part {
                Part::Tables(..) => continue,
                Part::Full(_, shape) => vec![alone(shape, *at)],
                Part::Weighted(influences) => weighted(influences, *at, |node| {
                    unbind[node as usize].transform_point3(rest[first + at])
                }),
            };
            own.extend(shifted(&own, shifts));
            if own.len() > 1 || matches!(part, Part::Weighted(_)) {
                fill_normals(&mut own);
            }
            copies.extend(own);
        }
        let nodes: Vec<_> =
            own_nodes.iter().map(|&node| node as u16).chain(morph_nodes.iter().copied()).collect();
        file.parts.to_mut().push(packed_format::Part {
            nodes: short(nodes.len(), "nodes")?,
            vertices: short(vertices.len(), "vertices")?,
            tables: short(tables, "tables")?,
        });
        file.part_nodes.to_mut().extend(nodes.iter().map(|&node| PartNode { node: node.into() }));
    }
    if !copies.iter().all(|copy| copy.position.is_finite()) {
        return Err(Error::NotFinite);
    }
    let largest = copies.iter().map(|copy| copy.position.abs().max_element()).fold(1e-9, f32::max);
    let step = largest / f32::from(i16::MAX);
    file.step = step * scale;
    let point = |copy: &Copy| Point {
        position: (copy.position / step).round().to_array().map(|part| I16::new(part as i16)),
        normal: (copy.normal * f32::from(i8::MAX)).round().to_array().map(|part| part as i8),
        weight: copy.weight,
    };
    file.points = copies.iter().map(point).collect();
    Ok(())
}
