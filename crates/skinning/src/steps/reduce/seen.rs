//! How much of each triangle can be seen from outside, so that teeth and eye sockets get fewer than
//! the face.

use std::collections::BTreeSet;

use glam::{UVec2, Vec3, Vec3A};
use rayon::prelude::*;

use crate::data::mesh::Grouped;
use crate::geometry::raster::rasterise_rows;
use crate::{Mesh, Triangle};

const PIXELS: usize = 768;
/// How far behind the nearest surface a triangle may be and count as seen, in pixels.
const SLACK: f32 = 0.7;
/// The middles are looked up in runs of so many pixels.
const RUN: usize = 8;

/// For each triangle that is `asked` about, the share of the views of its better side in which its
/// middle shows, and 0 for the others. `groups` has each one's [group](Mesh::group). A game may hide
/// any but the first, so those hide only themselves.
pub(super) fn exposure(
    mesh: &Mesh,
    groups: &[u32],
    positions: &[Vec3],
    asked: &[usize],
) -> Vec<f32> {
    let mut all = vec![0.0; groups.len()];
    for group in BTreeSet::from_iter(asked.iter().map(|&at| groups[at])) {
        let members = (0..groups.len()).filter(|&at| [0, group].contains(&groups[at]));
        let triangles = members.map(|at| mesh.triangles[at]).collect();
        let scene = Mesh { triangles, materials: mesh.materials.clone(), ..Mesh::default() };
        let own = Vec::from_iter(asked.iter().copied().filter(|&at| groups[at] == group));
        let triangles: Vec<_> = own.iter().map(|&at| mesh.triangles[at].vertices).collect();
        for (at, share) in own.into_iter().zip(exposure_in(&scene, positions, &triangles)) {
            all[at] = share;
        }
    }
    all
}

/// The views are from the sides, edges and corners of a cube around the figure. The back of a
/// one-sided triangle hides nothing, so a body shows through its outline hull.
fn exposure_in(mesh: &Mesh, positions: &[Vec3], asked: &[[u32; 3]]) -> Vec<f32> {
    let [low, high] = mesh.bounds(positions);
    let middle = low.midpoint(high);
    let scale = (PIXELS - 1) as f32 / low.distance(high);
    // Each of these is looked along from both ends.
    let steps =
        (14..27).map(|at| Vec3::new((at % 3) as f32, (at / 3 % 3) as f32, (at / 9) as f32) - 1.0);
    let axes: Vec<_> = steps.map(Vec3::normalize).collect();
    let material = |triangle: &Triangle| &mesh.materials[triangle.material as usize];
    let solid = mesh.triangles.iter().filter(|triangle| material(triangle).opacity >= 0.99);
    let solid: Vec<_> = solid.map(|it| (it.vertices, material(it).two_sided)).collect();
    let shown_along = |&axis: &Vec3| {
        let (across, up) = axis.any_orthonormal_pair();
        let project = |&point: &Vec3| {
            Vec3::from(
                [across, up, axis]
                    .map(|axis| axis.dot(point - middle) * scale + PIXELS as f32 / 2.0),
            )
        };
        shown(&solid, asked, &positions.iter().map(project).collect::<Vec<_>>())
    };
    let shown: Vec<_> = axes.par_iter().with_max_len(1).map(shown_along).collect();
    let share = |(index, &vertices): (usize, &[u32; 3])| {
        let normal = normal_of(corners(vertices, positions)).normalize_or_zero();
        // For its back and its front: what shows, and what could.
        let (mut seen, mut possible) = ([0.0; 2], f32::MIN_POSITIVE);
        for (axis, shown) in axes.iter().zip(&shown) {
            let facing = axis.dot(normal);
            let [from_below, from_above] = shown[index].map(|it| f32::from(it) * facing.abs());
            seen[usize::from(facing > 0.0)] += from_above;
            seen[usize::from(facing <= 0.0)] += from_below;
            possible += facing.abs();
        }
        seen[0].max(seen[1]) / possible
    };
    asked.par_iter().enumerate().map(share).collect()
}

fn corners(vertices: [u32; 3], points: &[Vec3]) -> [Vec3; 3] {
    vertices.map(|vertex| points[vertex as usize])
}

fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// Whether the middle of each of `asked` shows from -Z and from +Z, past the `solid` triangles, each
/// of which may be two-sided. The `points` are in pixels.
fn shown(solid: &[([u32; 3], bool)], asked: &[[u32; 3]], points: &[Vec3]) -> Vec<[bool; 2]> {
    let locate = |&vertices: &[u32; 3]| {
        let corners = corners(vertices, points);
        let (point, normal) = (corners.iter().sum::<Vec3>() / 3.0, normal_of(corners));
        let pixel = point.truncate().as_uvec2().min(UVec2::splat(PIXELS as u32 - 1));
        // The depth that the triangle's own plane has in the middle of that pixel.
        let rise = normal.truncate().dot(point.truncate() - pixel.as_vec2() - 0.5) / normal.z;
        (pixel.y * PIXELS as u32 + pixel.x, point.z + rise.clamp(-3.0, 3.0))
    };
    let middles: Vec<_> = asked.iter().map(locate).collect();
    let keyed = middles.iter().zip(0u32..);
    let runs = Grouped::new(
        PIXELS * PIXELS / RUN,
        keyed.map(|(&(pixel, depth), index)| (pixel / RUN as u32, (pixel, depth, index))),
    );
    let mut shown = vec![[true; 2]; asked.len()];
    for &(vertices, is_two_sided) in solid {
        let corners = corners(vertices, points);
        let facing = normal_of(corners).z;
        let hides = [is_two_sided || facing < 0.0, is_two_sided || facing > 0.0];
        let depths = Vec3A::from(corners.map(|corner| corner.z));
        rasterise_rows(corners, [PIXELS; 2], |row, first, step| {
            let near = runs.of_all(row.start / RUN..row.end.div_ceil(RUN));
            for &(pixel, own, index) in near.iter().filter(|it| row.contains(&(it.0 as usize))) {
                let steps = (pixel - row.start as u32) as f32;
                let above = first.dot(depths) + step.dot(depths) * steps - own;
                shown[index as usize][0] &= !(hides[0] & (above < -SLACK));
                shown[index as usize][1] &= !(hides[1] & (above > SLACK));
            }
        });
    }
    shown
}
