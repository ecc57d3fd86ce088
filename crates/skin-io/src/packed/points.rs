//! Parts, and their vertices in 16 bits.

use glam::Vec3;
use packed_format::{I16, Packed, PartNode, Point};
use skinning::{Influence, Part, Player, Shape, Skin};

use super::short;
use crate::Error;

const WHOLE: u8 = u8::MAX;

/// A point before it is rounded.
struct Copy {
    position: Vec3,
    normal: Vec3,
    weight: u8,
}

fn alone(shape: &Shape) -> impl Iterator<Item = Copy> {
    let copy = |(&position, normal): (&Vec3, &Vec3)| Copy {
        position,
        normal: normal.normalize_or_zero(),
        weight: WHOLE,
    };
    shape.positions.iter().zip(&shape.normals).map(copy)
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
    let longest = influences
        .iter()
        .map(|each| (each.shape.normals[at] * each.weights[at]).abs().max_element())
        .fold(f32::MIN_POSITIVE, f32::max);
    let copy = |(influence, weight): (&Influence, u8)| {
        let (exact, vertex) = (influence.weights[at], in_node(influence.node));
        let position = influence.shape.positions[at] * exact
            + vertex * (f32::from(weight) / f32::from(WHOLE) - exact);
        Copy { position, normal: influence.shape.normals[at] * exact / longest, weight }
    };
    influences.iter().zip(rounded(&weights)).map(copy).collect()
}

pub(super) fn add(file: &mut Packed, skin: &Skin, scale: f32) -> Result<(), Error> {
    let rest = Player::new(skin).play(&skin.rest()).positions;
    let unbind: Vec<_> = skin.world(&skin.rest()).iter().map(glam::Affine3A::inverse).collect();
    let mut copies = Vec::new();
    let mut first = 0;
    for part in &skin.parts {
        let (nodes, count) = (part.nodes(), part.vertex_count());
        match part {
            Part::Full(_, shape) => copies.extend(alone(shape)),
            Part::Morph(_, tables) => copies.extend(tables.iter().flat_map(alone)),
            Part::Weighted(influences) => {
                for at in 0..count {
                    copies.extend(weighted(influences, at, |node| {
                        unbind[node as usize].transform_point3(rest[first + at])
                    }));
                }
            }
        }
        first += count;
        let tables = if let Part::Morph(_, tables) = part { tables.len() } else { 0 };
        file.parts.to_mut().push(packed_format::Part {
            nodes: short(nodes.len(), "nodes")?,
            vertices: short(count, "vertices")?,
            tables: short(tables, "tables")?,
        });
        file.part_nodes
            .to_mut()
            .extend(nodes.iter().map(|&node| PartNode { node: (node as u16).into() }));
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
