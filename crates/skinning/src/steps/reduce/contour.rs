//! How much of the figure's outline each triangle makes. A finger or an antler has little area, and
//! much outline.

use foldhash::HashMap;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::seen::{axes, projection};
use crate::geometry::raster::rasterise_rows;
use crate::{Mesh, Triangle};

/// The side of each picture.
const PIXELS: usize = 384;
/// An edge is on the outline if the picture is bare this far outside it, in pixels.
const CLEAR: f32 = 1.2;
/// How much a triangle's own outline counts, beside that of its neighbours.
const OWN: f32 = 0.2;

/// For each triangle, the length of outline that each unit of its area makes. The views are few, so
/// most of that is taken from its neighbours, or a ball would have stripes.
pub(super) fn densities(mesh: &Mesh, positions: &[Vec3]) -> Vec<f32> {
    let with_area =
        |(it, length): (&Triangle, _)| Vec2::new(length, it.area_vector(positions).length());
    let own: Vec<_> = mesh.triangles.iter().zip(lengths(mesh, positions)).map(with_area).collect();
    let mut around = vec![Vec2::ZERO; positions.len()];
    for (triangle, own) in mesh.triangles.iter().zip(&own) {
        triangle.vertices.iter().for_each(|&vertex| around[vertex as usize] += own);
    }
    let ratio = |sum: Vec2| sum.x / sum.y.max(f32::EPSILON * f32::EPSILON);
    let density = |(triangle, &own): (&Triangle, _)| {
        let near = ratio(triangle.vertices.iter().map(|&it| around[it as usize]).sum());
        OWN * ratio(own) + (1.0 - OWN) * near
    };
    mesh.triangles.iter().zip(&own).map(density).collect()
}

/// For each triangle, the length of outline that its edges make, summed over the views.
fn lengths(mesh: &Mesh, positions: &[Vec3]) -> Vec<f32> {
    let mut owners = HashMap::default();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let [a, b, c] = triangle.vertices;
        owners.extend([[a, b], [b, c], [c, a]].map(|edge| (edge, index)));
    }
    let across =
        |[a, b, c]: [u32; 3]| [[b, a], [c, b], [a, c]].map(|edge| owners.get(&edge).copied());
    let neighbours: Vec<_> = mesh.triangles.par_iter().map(|it| across(it.vertices)).collect();
    let bounds = mesh.bounds(positions);
    let in_view = |&axis: &Vec3| {
        let project = projection(axis, bounds, PIXELS);
        in_picture(mesh, &neighbours, &Vec::from_iter(positions.iter().map(project)))
    };
    let mut lengths = vec![0.0; mesh.triangles.len()];
    for (triangle, length) in axes().par_iter().map(in_view).collect::<Vec<_>>().concat() {
        lengths[triangle] += length;
    }
    lengths
}

/// The triangle and the length of each edge on the outline. The `points` are in pixels.
fn in_picture(
    mesh: &Mesh,
    neighbours: &[[Option<usize>; 3]],
    points: &[Vec3],
) -> Vec<(usize, f32)> {
    let mut covered = vec![false; PIXELS * PIXELS];
    for triangle in mesh.triangles.iter().filter(|it| !it.layer.is_see_through()) {
        rasterise_rows(triangle.corners(points), [PIXELS; 2], |row, _, _| covered[row].fill(true));
    }
    let faces_us: Vec<_> = mesh.triangles.iter().map(|it| it.area_vector(points).z > 0.0).collect();
    let mut found = Vec::new();
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        let turns_away =
            |&at: &usize| neighbours[index][at].is_none_or(|it| faces_us[it] != faces_us[index]);
        for at in (0..3).filter(turns_away) {
            let [from, to] =
                [at, (at + 1) % 3].map(|end| points[triangle.vertices[end] as usize].truncate());
            let inward =
                (to - from).perp().normalize_or_zero() * if faces_us[index] { 1.0 } else { -1.0 };
            let outside = (from.midpoint(to) - CLEAR * inward)
                .as_uvec2()
                .min(glam::UVec2::splat(PIXELS as u32 - 1));
            if !covered[outside.y as usize * PIXELS + outside.x as usize] {
                found.push((index, from.distance(to)));
            }
        }
    }
    found
}
