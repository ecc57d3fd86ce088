//! Which triangles can be seen from outside, so that teeth and eye sockets get fewer than the face.

use glam::{Vec2, Vec3};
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

fn draw([a, b, c]: [Vec3; 3], nearest: &mut [f32]) {
    let low = a.min(b).min(c);
    let high = a.max(b).max(c);
    let side = |from: Vec3, to: Vec3, point: Vec2| {
        (to - from).truncate().perp_dot(point - from.truncate())
    };
    let span = |axis: usize| low[axis] as usize..=(high[axis] as usize).min(PIXELS - 1);
    for (x, y) in span(1).flat_map(|y| span(0).map(move |x| (x, y))) {
        let point = Vec2::new(x as f32, y as f32) + 0.5;
        let shares = Vec3::new(side(b, c, point), side(c, a, point), side(a, b, point))
            / side(a, b, c.truncate());
        if shares.cmpge(Vec3::ZERO).all() {
            nearest[y * PIXELS + x] =
                nearest[y * PIXELS + x].max(shares.dot(Vec3::new(a.z, b.z, c.z)));
        }
    }
}
