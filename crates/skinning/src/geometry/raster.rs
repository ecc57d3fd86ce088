//! Which points of a grid a triangle covers. Every picture, visibility test and bake is drawn by it.

use glam::{Vec2, Vec3};

/// A point this far outside an edge, as a fraction of the triangle, is inside, so that seams never leak.
const BLEED: f32 = 1e-5;

/// Calls `visit` with the index of each point of a grid of `size` whose middle the triangle covers,
/// and with that point's barycentric weights. Rows are numbered first to last, and Z is ignored.
#[inline]
pub fn rasterise(
    [a, b, c]: [Vec3; 3],
    [width, height]: [usize; 2],
    mut visit: impl FnMut(usize, Vec3),
) {
    let low = (a.min(b).min(c) - 0.5).ceil();
    let high = (a.max(b).max(c) + 0.5).floor();
    let side = |from: Vec3, to: Vec3, point: Vec2| {
        (to - from).truncate().perp_dot(point - from.truncate())
    };
    let area = side(a, b, c.truncate());
    for y in low.y as usize..(high.y as usize).min(height) {
        for x in low.x as usize..(high.x as usize).min(width) {
            let point = Vec2::new(x as f32, y as f32) + 0.5;
            let weights = Vec3::new(side(b, c, point), side(c, a, point), side(a, b, point)) / area;
            if weights.cmpge(Vec3::splat(-BLEED)).all() {
                visit(y * width + x, weights);
            }
        }
    }
}
