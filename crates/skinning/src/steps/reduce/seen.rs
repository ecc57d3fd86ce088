//! How much of each triangle can be seen from outside, so that teeth and eye sockets get fewer than
//! the face.

use std::collections::BTreeSet;

use foldhash::{HashSet, HashSetExt};
use glam::{UVec2, Vec3, Vec3A};
use rayon::prelude::*;

use crate::data::mesh::Grouped;
use crate::geometry::raster::rasterise_rows;
use crate::{Mesh, Triangle};

const PIXELS: usize = 768;
/// How far behind the nearest surface a triangle may be and count as seen, in pixels.
const SLACK: f32 = 0.7;
/// Pixels are looked up in runs of so many.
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
        let triangles: Vec<_> = own.iter().map(|&at| &mesh.triangles[at]).collect();
        for (at, share) in own.into_iter().zip(exposure_in(&scene, positions, &triangles)) {
            all[at] = share;
        }
    }
    all
}

/// The views are from the sides, edges and corners of a cube around the figure. These are half of
/// them, since each axis is looked along from both ends.
pub(super) fn axes() -> Vec<Vec3> {
    let step = |at| Vec3::new((at % 3) as f32, (at / 3 % 3) as f32, (at / 9) as f32) - 1.0;
    (14..27).map(step).map(Vec3::normalize).collect()
}

/// From a point within the box to the pixels of a square picture along `axis`, with Z toward the eye.
pub(super) fn projection(
    axis: Vec3,
    [low, high]: [Vec3; 2],
    pixels: usize,
) -> impl Fn(&Vec3) -> Vec3 {
    let (middle, scale) = (low.midpoint(high), (pixels - 1) as f32 / low.distance(high));
    let (across, up) = axis.any_orthonormal_pair();
    move |&point| {
        Vec3::from(
            [across, up, axis].map(|it| it.dot(point - middle) * scale + pixels as f32 / 2.0),
        )
    }
}

/// The back of a one-sided triangle hides nothing, so a body shows through its outline hull.
fn exposure_in(mesh: &Mesh, positions: &[Vec3], asked: &[&Triangle]) -> Vec<f32> {
    let (bounds, axes) = (mesh.bounds(positions), axes());
    let material = |triangle: &Triangle| &mesh.materials[triangle.material as usize];
    let solid = mesh.triangles.iter().filter(|triangle| material(triangle).opacity >= 0.99);
    let solid: Vec<_> = solid.map(|it| (it, material(it).two_sided)).collect();
    let shown_along = |&axis: &Vec3| {
        let project = projection(axis, bounds, PIXELS);
        shown(&solid, asked, &positions.iter().map(project).collect::<Vec<_>>())
    };
    let shown: Vec<_> = axes.par_iter().with_max_len(1).map(shown_along).collect();
    let share = |(index, triangle): (usize, &&Triangle)| {
        let normal = triangle.area_vector(positions).normalize_or_zero();
        // For its back and its front: what shows, and what could.
        let (mut seen, mut possible) = ([0.0; 2], f32::MIN_POSITIVE);
        for (axis, shown) in axes.iter().zip(&shown) {
            let facing = axis.dot(normal);
            let [from_back, from_front] = shown[index].map(|it| f32::from(it) * facing.abs());
            seen[usize::from(facing > 0.0)] += from_front;
            seen[usize::from(facing <= 0.0)] += from_back;
            possible += facing.abs();
        }
        seen[0].max(seen[1]) / possible
    };
    asked.par_iter().enumerate().map(share).collect()
}

/// Whether the middle of each of `asked` shows from -Z and from +Z, past the `solid` triangles, each
/// of which may be two-sided. The `points` are in pixels.
fn shown(solid: &[(&Triangle, bool)], asked: &[&Triangle], points: &[Vec3]) -> Vec<[bool; 2]> {
    let locate = |triangle: &&Triangle| {
        let point = triangle.corners(points).iter().sum::<Vec3>() / 3.0;
        let pixel = point.truncate().as_uvec2().min(UVec2::splat(PIXELS as u32 - 1));
        // The depth that the triangle's own plane has in the middle of that pixel.
        let normal = triangle.area_vector(points);
        let rise = normal.truncate().dot(point.truncate() - pixel.as_vec2() - 0.5) / normal.z;
        (pixel.y * PIXELS as u32 + pixel.x, point.z + rise.clamp(-3.0, 3.0))
    };
    let middles: Vec<_> = asked.iter().map(locate).collect();
    let mut depths = Depths::at(middles.iter().map(|&(pixel, _)| pixel));
    for &(triangle, is_two_sided) in solid {
        let facing = triangle.area_vector(points).z;
        let sides = [is_two_sided || facing < 0.0, is_two_sided || facing > 0.0];
        depths.draw(triangle.corners(points), sides);
    }
    let shows = |(pixel, depth): (u32, f32)| {
        let [least, most] = depths.of(pixel);
        [depth - SLACK <= least, depth + SLACK >= most]
    };
    middles.into_iter().map(shows).collect()
}

/// A depth buffer for both ends of an axis, which has only the pixels that will be read.
struct Depths {
    /// By [`RUN`]: each pixel, and its place in `ranges`.
    runs: Grouped<(u32, u32)>,
    /// The least and the most Z that has been drawn.
    ranges: Vec<[f32; 2]>,
}

impl Depths {
    fn at(pixels: impl Iterator<Item = u32>) -> Self {
        let mut known = HashSet::with_capacity(pixels.size_hint().0);
        let pixels: Vec<_> = pixels.filter(|&pixel| known.insert(pixel)).collect();
        let keyed = pixels.iter().zip(0..).map(|(&pixel, at)| (pixel / RUN as u32, (pixel, at)));
        let runs = Grouped::new(PIXELS * PIXELS / RUN, keyed);
        Self { runs, ranges: vec![[f32::MAX, f32::MIN]; pixels.len()] }
    }

    /// `sides` tells whether it is drawn from -Z, and from +Z.
    fn draw(&mut self, corners: [Vec3; 3], sides: [bool; 2]) {
        let depths = Vec3A::from(corners.map(|corner| corner.z));
        rasterise_rows(corners, [PIXELS; 2], |row, first, step| {
            let near = self.runs.of_all(row.start / RUN..row.end.div_ceil(RUN));
            for &(pixel, at) in near.iter().filter(|(pixel, _)| row.contains(&(*pixel as usize))) {
                let steps = (pixel - row.start as u32) as f32;
                let depth = first.dot(depths) + step.dot(depths) * steps;
                let [least, most] = &mut self.ranges[at as usize];
                *least = if sides[0] & (depth < *least) { depth } else { *least };
                *most = if sides[1] & (depth > *most) { depth } else { *most };
            }
        });
    }

    fn of(&self, pixel: u32) -> [f32; 2] {
        let found = self.runs.of(pixel / RUN as u32).iter().find(|(own, _)| *own == pixel);
        found.map_or([f32::MAX, f32::MIN], |&(_, at)| self.ranges[at as usize])
    }
}
