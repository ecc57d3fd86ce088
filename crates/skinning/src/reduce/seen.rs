//! Which triangles can be seen from outside, so that teeth and eye sockets get fewer than the face.

use glam::Vec3;
use rayon::prelude::*;

use crate::{Mesh, Triangle};

const PIXELS: usize = 512;
/// How far behind the nearest surface a triangle may be and count as seen, in pixels.
const SLACK: f32 = 2.0;

/// For each triangle, whether it shows from any side or corner of a cube around the figure.
pub(super) fn seen(mesh: &Mesh, positions: &[Vec3]) -> Vec<bool> {
    let [low, high] = mesh.bounds(positions);
    let middle = low.midpoint(high);
    let scale = (PIXELS - 1) as f32 / low.distance(high);
    let corners = (0..8).map(|bits| {
        Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { -1.0 } else { 1.0 }))
    });
    let views: Vec<_> = Vec3::AXES
        .into_iter()
        .flat_map(|axis| [axis, -axis])
        .chain(corners)
        .map(Vec3::normalize)
        .collect();
    let look = |&view: &Vec3| {
        let (across, up) = view.any_orthonormal_pair();
        let project = |&point: &Vec3| {
            Vec3::from(
                [across, up, view]
                    .map(|axis| axis.dot(point - middle) * scale + PIXELS as f32 / 2.0),
            )
        };
        let projected: Vec<_> = positions.iter().map(project).collect();
        let mut nearest = vec![f32::MIN; PIXELS * PIXELS];
        let solid =
            |triangle: &&Triangle| mesh.materials[triangle.material as usize].opacity >= 0.99;
        for triangle in mesh.triangles.iter().filter(solid) {
            draw(triangle.corners(&projected), &mut nearest);
        }
        let shows = |point: Vec3| {
            point.z + SLACK
                >= nearest[(point.y as usize).min(PIXELS - 1) * PIXELS
                    + (point.x as usize).min(PIXELS - 1)]
        };
        mesh.triangles
            .iter()
            .map(|triangle| shows(triangle.corners(&projected).iter().sum::<Vec3>() / 3.0))
            .collect::<Vec<_>>()
    };
    let either = |a: Vec<bool>, b: Vec<bool>| a.into_iter().zip(b).map(|(a, b)| a || b).collect();
    views.par_iter().map(look).reduce_with(either).unwrap_or_default()
}

fn draw(corners: [Vec3; 3], nearest: &mut [f32]) {
    let depths = Vec3::from(corners.map(|corner| corner.z));
    crate::rasterise(corners, [PIXELS; 2], |at, shares| {
        nearest[at] = nearest[at].max(shares.dot(depths))
    });
}
