//! Which points of a grid a triangle covers. Every picture, visibility test and bake is drawn by it.

use std::ops::Range;

use glam::{Vec3, Vec3A};

/// A point this far outside an edge, as a fraction of the triangle, is inside, so that seams never leak.
const BLEED: f32 = 1e-5;

/// In a triangle that is wider than so many points, each row is narrowed before it is walked.
const WIDE: usize = 16;

/// The columns between which a triangle lies within half a row of `y`, with one to spare each way.
#[inline]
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

/// Those of `count` points in a line whose middles lie from `low` to `high`.
#[inline]
fn covered(low: f32, high: f32, count: usize) -> Range<usize> {
    // A cast rounds down without the call that `floor` and `ceil` would be.
    let below = (low - 0.5) as u32;
    let first = below as usize + usize::from((below as f32) < low - 0.5);
    first..((high + 0.5) as u32 as usize).min(count)
}

/// Calls `visit` with the index of each point of a grid of `size` whose middle the triangle covers,
/// and with that point's barycentric weights. Rows are numbered first to last, and Z is ignored.
#[inline]
pub fn rasterise(
    [a, b, c]: [Vec3; 3],
    [width, height]: [usize; 2],
    mut visit: impl FnMut(usize, Vec3),
) {
    // Each corner's weight is the area that the point makes with the far edge.
    let (from_x, from_y) = (Vec3A::new(b.x, c.x, a.x), Vec3A::new(b.y, c.y, a.y));
    let (run, rise) = (Vec3A::new(c.x, a.x, b.x) - from_x, Vec3A::new(c.y, a.y, b.y) - from_y);
    let area = run.z * (c.y - a.y) - rise.z * (c.x - a.x);
    let columns = covered(from_x.min_element(), from_x.max_element(), width);
    for y in covered(from_y.min_element(), from_y.max_element(), height) {
        let mut columns = columns.clone();
        if columns.len() > WIDE {
            let [left, right] = span([a, b, c], y as f32 + 0.5);
            columns = columns.start.max(left as usize)..columns.end.min(right as usize);
        }
        let in_row = run * (y as f32 + 0.5 - from_y);
        for x in columns {
            let weights = (in_row - rise * (x as i32 as f32 + 0.5 - from_x)) / area;
            if weights.cmpge(Vec3A::splat(-BLEED)).all() {
                visit(y * width + x, weights.into());
            }
        }
    }
}
