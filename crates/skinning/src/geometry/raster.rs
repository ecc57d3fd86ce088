//! Which points of a grid a triangle covers. Every picture, visibility test and bake is drawn by it.

use glam::{Vec2, Vec3};

/// A point this far outside an edge, as a fraction of the triangle, is inside, so that seams never leak.
const BLEED: f32 = 1e-5;

/// In a triangle that is wider than so many points, each row is narrowed before it is walked.
const WIDE: f32 = 8.0;

/// The columns between which a triangle lies within half a row of `y`, with one to spare each way.
fn span([a, b, c]: [Vec3; 3], y: f32) -> [f32; 2] {
    let (mut left, mut right) = (f32::MAX, f32::MIN);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if from.y.min(to.y) <= y + 0.5 && from.y.max(to.y) >= y - 0.5 {
            // A level edge gives its two ends.
            let rise = if from.y == to.y { f32::MIN_POSITIVE } else { to.y - from.y };
            for row in [y - 0.5, y + 0.5] {
                let x = from.x + (to.x - from.x) * ((row - from.y) / rise).clamp(0.0, 1.0);
                (left, right) = (left.min(x), right.max(x));
            }
        }
    }
    [left - 1.0, right + 2.0]
}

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
    let is_wide = high.x - low.x > WIDE;
    for y in low.y as usize..(high.y as usize).min(height) {
        let [left, right] = if is_wide { span([a, b, c], y as f32 + 0.5) } else { [low.x, high.x] };
        for x in left.max(low.x) as usize..(right.min(high.x) as usize).min(width) {
            let point = Vec2::new(x as f32, y as f32) + 0.5;
            let weights = Vec3::new(side(b, c, point), side(c, a, point), side(a, b, point)) / area;
            if weights.cmpge(Vec3::splat(-BLEED)).all() {
                visit(y * width + x, weights);
            }
        }
    }
}
