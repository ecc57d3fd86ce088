//! Turns an edge to the other diagonal of its two triangles, where that lies closer to the original.

use foldhash::{HashMap, HashSet};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::collapse::plumpness;
use super::settle::Sample;
use super::sheet::{Sheet, Side};
use crate::Triangle;
use crate::geometry::barycentric::nearest_on;
use crate::geometry::triangle_tree::Hit;

/// A flip must leave less than this share of the error.
const GAIN: f32 = 0.95;
/// The samples tell only of the rest shape. What a flip changes in other poses counts against it, by
/// this share of its square.
const BENDING: f32 = 0.02;
/// No triangle becomes thinner than this.
const SLIVER: f32 = 0.2;

/// How far apart the diagonals of a quadrilateral pass, with a sign.
fn gap([a, b, c, d]: [u32; 4], shape: &[Vec3]) -> f32 {
    let at = |vertex: u32| shape[vertex as usize];
    (at(b) - at(a)).cross(at(d) - at(c)).normalize_or_zero().dot(at(c) - at(a))
}

/// The same triangle, starting at another corner.
fn from_corner(mut triangle: Triangle, corner: usize) -> Triangle {
    triangle.vertices.rotate_left(corner);
    triangle.uvs.rotate_left(corner);
    triangle
}

/// `unmoved` is the rest shape that the sheet's other poses belong to.
pub(super) fn flip_edges(
    sheet: &mut Sheet,
    unmoved: &[Vec3],
    samples: &[Sample],
    found: &[Option<Hit>],
) {
    let mut own = vec![Vec::new(); sheet.faces.len()];
    for (sample, found) in samples.iter().zip(found) {
        found.iter().for_each(|found| own[found.triangle].push(sample));
    }
    let corners = || (0..own.len()).flat_map(|face| [0, 1, 2].map(|corner| (face, corner)));
    let mut edges = HashMap::default();
    for (face, corner) in corners() {
        let [from, to, _] = from_corner(sheet.faces[face].triangle, corner).vertices;
        edges.insert([from, to], (face, corner));
    }
    let judge = |(face, corner): (usize, usize)| {
        let one = from_corner(sheet.faces[face].triangle, corner);
        let [a, b, c] = one.vertices;
        // Each edge is judged once, from its first triangle.
        let &(beside, its_corner) = edges.get(&[b, a]).filter(|(beside, _)| face < *beside)?;
        let other = from_corner(sheet.faces[beside].triangle, its_corner);
        let d = other.vertices[2];
        let is_border = one.piece != other.piece
            || (one.material, one.uvs[0], one.uvs[1])
                != (other.material, other.uvs[1], other.uvs[0]);
        let on_plane = [c, d].iter().all(|&end| sheet.sides[end as usize] == Side::Middle);
        if is_border || c == d || on_plane {
            return None;
        }
        let flipped = [
            Triangle { vertices: [a, d, c], uvs: [one.uvs[0], other.uvs[2], one.uvs[2]], ..one },
            Triangle { vertices: [b, c, d], uvs: [one.uvs[1], one.uvs[2], other.uvs[2]], ..other },
        ];
        let rest = sheet.rest();
        let facing = (one.area_vector(rest) + other.area_vector(rest)).normalize_or_zero();
        let thinnest = SLIVER.min(plumpness(&one, rest)).min(plumpness(&other, rest));
        let is_sound = |new: &Triangle| {
            new.area_vector(rest).normalize_or_zero().dot(facing) > 0.6
                && plumpness(new, rest) >= thinnest
        };
        let near = || own[face].iter().chain(&own[beside]);
        let error = |pair: [Triangle; 2]| {
            let [one, other] = pair.map(|triangle| triangle.corners(rest).map(Vec3A::from));
            let square = |point: Vec3A| nearest_on(one, point).1.min(nearest_on(other, point).1);
            near()
                .map(|sample| sample.area * sample.weight * square(sample.point.into()))
                .sum::<f32>()
        };
        let bent = sheet.shapes[1..]
            .iter()
            .map(|shape| (gap([a, b, c, d], shape) - gap([a, b, c, d], unmoved)).powi(2));
        let risk = BENDING * bent.sum::<f32>() / sheet.shapes.len() as f32
            * near().map(|sample| sample.area * sample.weight).sum::<f32>();
        let is_better =
            flipped.iter().all(is_sound) && error(flipped) + risk < GAIN * error([one, other]);
        is_better.then_some(([face, beside], [c, d], flipped))
    };
    let flips: Vec<_> = Vec::from_iter(corners()).into_par_iter().filter_map(judge).collect();

    let mut changed = HashSet::default();
    for ([face, beside], [c, d], flipped) in flips {
        let is_taken = edges.contains_key(&[c, d]) || edges.contains_key(&[d, c]);
        if !is_taken && !changed.contains(&face) && !changed.contains(&beside) {
            [sheet.faces[face].triangle, sheet.faces[beside].triangle] = flipped;
            edges.insert([c, d], (face, 0));
            changed.extend([face, beside]);
        }
    }
}
