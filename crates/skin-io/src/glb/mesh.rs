//! The mesh: a primitive for each material, with its weights and morph targets.

use std::collections::HashMap;

use glam::Vec3;
use serde_json::{Value, json};
use skinning::{Player, Skin, Triangle};

use super::buffer::{Buffer, INDICES, VERTICES};
use super::{INFLUENCES, Options, without_empty};

/// So many keep a primitive's indices within 16 bits, even if no two share a vertex.
const MOST_TRIANGLES: usize = u16::MAX as usize / 3;

/// `joints` lists the nodes as the glTF skin does. Returns the skin's vertex for each of the
/// file's.
pub(super) fn build(
    skin: &Skin,
    scale: f32,
    joints: &[usize],
    options: &Options,
    buffer: &mut Buffer,
) -> (Value, Vec<u32>) {
    let rest = Player::new(skin).play(&skin.rest());
    let mut joint_of = vec![0; joints.len()];
    for (&node, joint) in joints.iter().zip(0..=u16::MAX) {
        joint_of[node] = joint;
    }
    let weights: Vec<_> = skin.weights().map(|nodes| influences(nodes, &joint_of)).collect();
    let mut offsets = vec![Vec::new(); skin.mesh.vertex_count];
    for (index, target) in skin.targets.iter().enumerate() {
        for &(vertex, offset) in target.offsets.iter() {
            offsets[vertex as usize].push((index, offset * scale));
        }
    }
    let mut triangles: Vec<&Triangle> = skin.mesh.triangles.iter().collect();
    triangles.sort_by_key(|triangle| triangle.material);

    let mut primitives = Vec::new();
    let mut all_vertices = Vec::new();
    let batches = triangles
        .chunk_by(|a, b| a.material == b.material)
        .flat_map(|like| like.chunks(MOST_TRIANGLES));
    for triangles in batches {
        let mut vertices = Vec::new();
        let mut uvs = Vec::new();
        let mut known = HashMap::new();
        let mut index = |(vertex, uv): (u32, u32)| {
            let uv = skin.mesh.uvs[uv as usize];
            [*known.entry((vertex, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                vertices.push(vertex as usize);
                uvs.push([uv.x, 1.0 - uv.y]);
                vertices.len() as u16 - 1
            })]
        };
        let indices: Vec<_> = triangles
            .iter()
            .flat_map(|triangle| triangle.vertices.into_iter().zip(triangle.uvs))
            .map(&mut index)
            .collect();
        let vectors = |of: &dyn Fn(usize) -> Vec3| {
            vertices.iter().map(|&vertex| of(vertex).to_array()).collect::<Vec<_>>()
        };
        let (own_joints, own_weights): (Vec<_>, Vec<_>) =
            vertices.iter().map(|&vertex| weights[vertex]).unzip();
        let positions = vectors(&|vertex| rest.positions[vertex] * scale);
        let normals = vectors(&|vertex| rest.normals[vertex].normalize_or(Vec3::Y));
        let attributes = json!({
            "POSITION": buffer.bounded("VEC3", &positions, Some(VERTICES)),
            "NORMAL": buffer.floats("VEC3", &normals, Some(VERTICES)),
            "TEXCOORD_0": buffer.floats("VEC2", &uvs, Some(VERTICES)),
            "JOINTS_0": buffer.shorts("VEC4", &own_joints, VERTICES),
            "WEIGHTS_0": buffer.floats("VEC4", &own_weights, Some(VERTICES)),
        });
        let targets = targets(
            skin.targets.len(),
            vertices.iter().map(|&vertex| &offsets[vertex][..]),
            buffer,
        );
        let indices = buffer.shorts("SCALAR", &indices, INDICES);
        primitives.push(without_empty(json!({
            "attributes": attributes,
            "indices": indices,
            "material": triangles[0].material,
            "targets": targets,
        })));
        all_vertices.extend(vertices.iter().map(|&vertex| vertex as u32));
    }
    let names: Vec<_> = skin.targets.iter().map(|target| &target.name).collect();
    let extras = (!names.is_empty()).then(|| json!({ "targetNames": names }));
    (
        without_empty(json!({
            "name": options.name,
            "primitives": primitives,
            "weights": vec![0; names.len()],
            "extras": extras,
        })),
        all_vertices,
    )
}

/// The heaviest first, each joint once, summing to 1.
fn influences(
    mut nodes: Vec<(u32, f32)>,
    joint_of: &[u16],
) -> ([u16; INFLUENCES], [f32; INFLUENCES]) {
    nodes.sort_by_key(|&(node, _)| node);
    let mut nodes: Vec<(u32, f32)> = nodes
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|each| each.1).sum()))
        .collect();
    nodes.sort_by(|a, b| b.1.total_cmp(&a.1));
    nodes.truncate(INFLUENCES);
    nodes.retain(|&(_, weight)| weight > 1e-6);
    let total: f32 = nodes.iter().map(|&(_, weight)| weight).sum();
    let each: [_; INFLUENCES] = std::array::from_fn(|at| {
        nodes.get(at).map_or((0, 0.0), |&(node, weight)| (joint_of[node as usize], weight / total))
    });
    (each.map(|each| each.0), each.map(|each| each.1))
}

/// Every primitive must list every target. Those that leave it alone share one empty accessor.
fn targets<'a>(
    count: usize,
    offsets: impl ExactSizeIterator<Item = &'a [(usize, Vec3)]>,
    buffer: &mut Buffer,
) -> Vec<Value> {
    let vertex_count = offsets.len();
    let mut moved = vec![(Vec::new(), Vec::new()); count];
    let all = (0..)
        .zip(offsets)
        .flat_map(|(vertex, offsets)| offsets.iter().map(move |offset| (vertex, offset)));
    for (vertex, &(target, offset)) in all {
        moved[target].0.push(vertex);
        moved[target].1.push(offset.to_array());
    }
    let mut empty = None;
    let mut accessor = |(indices, values): (Vec<u32>, Vec<[f32; 3]>)| match indices.len() {
        0 => *empty.get_or_insert_with(|| buffer.sparse(vertex_count, &[], &[])),
        _ => buffer.sparse(vertex_count, &indices, &values),
    };
    moved.into_iter().map(|moved| json!({ "POSITION": accessor(moved) })).collect()
}
