//! Points as parts, and as the offsets of morph targets.

use glam::{Affine3A, Vec3};
use packed_format::{Packed, Point};
use skinning::{Influence, MorphTarget, Part, Shape, Skin};

pub(super) fn add(file: &Packed, skin: &mut Skin) {
    let (mut points, mut nodes) =
        (&file.points[..], file.part_nodes.iter().map(|each| u32::from(each.node.get())));
    let shape = |points: &mut dyn Iterator<Item = &Point>, weight: fn(&Point) -> f32| {
        let copy = |point: &Point| {
            let share = if weight(point) > 0.0 { 1.0 / weight(point) } else { 0.0 };
            (position(file, point) * share, normal(point) * share)
        };
        let (positions, normals) = points.map(copy).unzip();
        Shape { positions, normals }
    };
    let (world, mut vertices) = (skin.world(&skin.rest()), 0..);
    for part in file.parts.iter() {
        let own;
        (own, points) = points.split_at(part.points());
        let moving: Vec<_> = nodes.by_ref().take(part.nodes.get().into()).collect();
        let numbers: Vec<u32> = vertices.by_ref().take(part.vertices.get().into()).collect();
        let is_of_skeleton = |node: u32| (node as usize) < world.len();
        if part.tables == 0 && !moving.iter().all(|&node| is_of_skeleton(node)) {
            for (vertex, points) in numbers.into_iter().zip(own.chunks(moving.len())) {
                add_shifts(file, &mut skin.targets, &world, vertex, &moving, points);
            }
        }
        let influence = |(at, &node): (usize, &u32)| {
            let mut copies = own.iter().skip(at).step_by(moving.len());
            Influence {
                node,
                weights: copies.clone().map(weight).collect(),
                shape: shape(&mut copies, weight),
            }
        };
        skin.parts.push(match moving[..] {
            _ if own.is_empty() => continue,
            [base, tip] if part.tables > 0 => Part::Tables(
                [base, tip],
                own.chunks(part.vertices.get().into())
                    .map(|table| shape(&mut table.iter(), |_| 1.0))
                    .collect(),
            ),
            [only] => Part::Full(only, shape(&mut own.iter(), |_| 1.0)),
            _ => {
                let own = moving.iter().enumerate().filter(|(_, node)| is_of_skeleton(**node));
                Part::Weighted(own.map(influence).collect())
            }
        });
    }
    skin.mesh.vertex_count = file.vertex_count();
}

fn weight(point: &Point) -> f32 {
    f32::from(point.weight) / 255.0
}

fn position(file: &Packed, point: &Point) -> Vec3 {
    Vec3::from(point.position.map(|part| f32::from(part.get()))) * file.step
}

fn normal(point: &Point) -> Vec3 {
    Vec3::from(point.normal.map(f32::from)) / 127.0
}

/// Adds to the targets what one vertex's `points` under morphs' `nodes` do.
fn add_shifts(
    file: &Packed,
    targets: &mut [MorphTarget],
    world: &[Affine3A],
    vertex: u32,
    nodes: &[u32],
    points: &[Point],
) {
    let own = nodes
        .iter()
        .zip(points)
        .filter_map(|(&node, point)| Some((world.get(node as usize)?, point)));
    let length =
        own.map(|(matrix, point)| matrix.transform_vector3(normal(point))).sum::<Vec3>().length();
    for (&node, point) in
        nodes.iter().zip(points).filter(|(node, _)| **node as usize >= world.len())
    {
        let stored = &file.nodes[node as usize];
        let matrix = world[usize::from(stored.parent.get())];
        let target = &mut targets[usize::from(stored.joint.get()) - world.len()];
        let tilt = normal(point) / length.max(1e-6);
        for (list, by) in
            [(&mut target.offsets, position(file, point)), (&mut target.normals, tilt)]
        {
            match list.last_mut() {
                Some((last, sum)) if *last == vertex => *sum += matrix.transform_vector3(by),
                _ => list.push((vertex, matrix.transform_vector3(by))),
            }
        }
    }
}
