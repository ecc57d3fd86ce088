//! Which points of a grid a triangle covers. Every picture, visibility test and bake is drawn by it.

use std::ops::Range;

use glam::{Vec3, Vec3A};

/// A point this far outside an edge, as a fraction of the triangle, is inside, so that seams never leak.
const BLEED: f32 = 1e-5;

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
pub fn rasterise(corners: [Vec3; 3], size: [usize; 2], mut visit: impl FnMut(usize, Vec3)) {
    rasterise_rows(corners, size, |points, first, step| {
        for (steps, at) in points.enumerate() {
            visit(at, (first + step * steps as i32 as f32).into());
        }
    });
}

/// The same a row at a time: its points, the weights of the first, and what each next one adds.
#[inline]
pub(crate) fn rasterise_rows(
    [a, b, c]: [Vec3; 3],
    [width, height]: [usize; 2],
    mut visit: impl FnMut(Range<usize>, Vec3A, Vec3A),
) {
    let (from_x, from_y) = (Vec3A::new(b.x, c.x, a.x), Vec3A::new(b.y, c.y, a.y));
    let rows = covered(from_y.min_element(), from_y.max_element(), height);
    let columns = covered(from_x.min_element(), from_x.max_element(), width);
    // Each corner's weight is the area that the point makes with the far edge.
    let (run, rise) = (Vec3A::new(c.x, a.x, b.x) - from_x, Vec3A::new(c.y, a.y, b.y) - from_y);
    let area = run.z * (c.y - a.y) - rise.z * (c.x - a.x);
    if rows.is_empty() || columns.is_empty() || !area.is_normal() {
        return;
    }
    let (step, down) = (-rise / area, run / area);
    let left = columns.start as u32 as f32 + 0.5;
    let (at_left, inverse) = (step * (left - from_x), step.recip());
    let (rises, falls) = (step.cmpgt(Vec3A::ZERO), step.cmplt(Vec3A::ZERO));
    for y in rows {
        let weights = at_left + down * (y as u32 as f32 + 0.5 - from_y);
        // Where the row crosses each edge. A level one bounds only the rows.
        let crossings = (-BLEED - weights) * inverse + 0.5;
        let low = Vec3A::select(rises, crossings, Vec3A::MIN).max_element();
        let high = Vec3A::select(falls, crossings, Vec3A::MAX).min_element();
        let (inside, start) = (covered(low, high, columns.len()), y * width + columns.start);
        if !inside.is_empty() {
            let first = weights + step * inside.start as u32 as f32;
            visit(start + inside.start..start + inside.end, first, step);
        }
    }
}
