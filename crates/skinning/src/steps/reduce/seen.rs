//! How much of each triangle can be seen from outside, so that teeth and eye sockets get fewer than
//! the face.

use std::collections::BTreeSet;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::geometry::raster::rasterise_rows;
use crate::{Mesh, Triangle};

const PIXELS: usize = 768;
/// How far behind the nearest surface a triangle may be and count as seen, in pixels.
const SLACK: f32 = 0.7;

/// For each triangle, the share of the views of its better side in which its middle shows. `groups`
/// has each one's [group](Mesh::group). A game may hide any but the first, so those hide only
/// themselves.
pub(super) fn exposure(mesh: &Mesh, groups: &[u32], positions: &[Vec3]) -> Vec<f32> {
    let mut all = vec![0.0; groups.len()];
    for group in BTreeSet::from_iter(groups) {
        let members =
            Vec::from_iter((0..groups.len()).filter(|&at| [0, *group].contains(&groups[at])));
        let triangles = members.iter().map(|&at| mesh.triangles[at]).collect();
        let scene = Mesh { triangles, materials: mesh.materials.clone(), ..Mesh::default() };
        for (at, share) in members.into_iter().zip(exposure_in(&scene, positions)) {
            if groups[at] == *group {
                all[at] = share;
            }
        }
    }
    all
}

/// The views are from the sides, edges and corners of a cube around the figure. The back of a
/// one-sided triangle hides nothing, so a body shows through its outline hull.
fn exposure_in(mesh: &Mesh, positions: &[Vec3]) -> Vec<f32> {
    let [low, high] = mesh.bounds(positions);
    let middle = low.midpoint(high);
    let scale = (PIXELS - 1) as f32 / low.distance(high);
    let steps =
        (0..27).map(|at| Vec3::new((at % 3) as f32, (at / 3 % 3) as f32, (at / 9) as f32) - 1.0);
    let views: Vec<_> = steps.filter_map(Vec3::try_normalize).collect();
    let is_solid =
        |triangle: &&Triangle| mesh.materials[triangle.material as usize].opacity >= 0.99;
    let shown_from = |&view: &Vec3| {
        let (across, up) = view.any_orthonormal_pair();
        let project = |&point: &Vec3| {
            Vec3::from(
                [across, up, view]
                    .map(|axis| axis.dot(point - middle) * scale + PIXELS as f32 / 2.0),
            )
        };
        let projected: Vec<_> = positions.iter().map(project).collect();
        let mut nearest = vec![0f32; PIXELS * PIXELS];
        let is_drawn = |triangle: &&Triangle| {
            mesh.materials[triangle.material as usize].two_sided
                || triangle.area_vector(positions).dot(view) > 0.0
        };
        for triangle in mesh.triangles.iter().filter(is_solid).filter(is_drawn) {
            let corners = triangle.corners(&projected);
            let depths = Vec3A::from(corners.map(|corner| corner.z));
            rasterise_rows(corners, [PIXELS; 2], |row, first, step| {
                let (first, step) = (first.dot(depths), step.dot(depths));
                for (at, nearest) in nearest[row].iter_mut().enumerate() {
                    // Unlike `max`, this is one vector instruction.
                    let depth = first + step * at as i32 as f32;
                    *nearest = if depth > *nearest { depth } else { *nearest };
                }
            });
        }
        let shows = |triangle: &Triangle| {
            let point = triangle.corners(&projected).iter().sum::<Vec3>() / 3.0;
            let pixel = point.truncate().floor().min(glam::Vec2::splat(PIXELS as f32 - 1.0));
            // The depth that the triangle's own plane has in the middle of that pixel.
            let normal = triangle.area_vector(&projected);
            let rise =
                (normal.truncate().dot(point.truncate() - pixel - 0.5) / normal.z).clamp(-3.0, 3.0);
            point.z + rise + SLACK >= nearest[pixel.y as usize * PIXELS + pixel.x as usize]
        };
        mesh.triangles.iter().map(shows).collect::<Vec<_>>()
    };
    let shown: Vec<_> = views.par_iter().map(shown_from).collect();
    let share = |(index, triangle): (usize, &Triangle)| {
        let normal = triangle.area_vector(positions).normalize_or_zero();
        // For its back and its front: what shows, and what could.
        let mut sides = [[0.0, f32::MIN_POSITIVE]; 2];
        for (view, shown) in views.iter().zip(&shown) {
            let facing = view.dot(normal);
            let [seen, possible] = &mut sides[usize::from(facing > 0.0)];
            *seen += if shown[index] { facing.abs() } else { 0.0 };
            *possible += facing.abs();
        }
        sides.map(|[seen, possible]| seen / possible).into_iter().fold(0.0, f32::max)
    };
    mesh.triangles.par_iter().enumerate().map(share).collect()
}
