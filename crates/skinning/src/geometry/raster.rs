//! Which points of a grid a triangle covers. Every picture, visibility test and bake is drawn by it.
//!
//! Counts become floats by way of 32 bits, since that is one instruction and from `usize` it is several.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::barycentric::BLEED;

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
            // On a sliver rounding spoils their sum, and with it every depth that they give.
            let first = first.with_z(1.0 - first.x - first.y);
            visit(start + inside.start..start + inside.end, first, step);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, vec3};

    use super::*;

    #[test]
    fn it_covers_and_weighs_as_a_loop_over_every_point_does() {
        const SIZE: [usize; 2] = [24, 16];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let corners = [(); 3].map(|()| vec3(random.f32(), random.f32(), 0.0) * 40.0 - 8.0);
            let mut found = vec![None; SIZE[0] * SIZE[1]];
            rasterise(corners, SIZE, |at, weights| assert!(found[at].replace(weights).is_none()));
            for (at, found) in found.into_iter().enumerate() {
                let point = DVec2::new((at % SIZE[0]) as f64, (at / SIZE[0]) as f64) + 0.5;
                let [a, b, c] = corners.map(|corner| corner.truncate().as_dvec2() - point);
                let areas = glam::dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
                let wanted = (areas / areas.element_sum()).as_vec3();
                match found {
                    Some(weights) => {
                        assert!(wanted.min_element() > -1e-3 && weights.abs_diff_eq(wanted, 1e-3))
                    }
                    None => assert!(wanted.min_element() < 1e-3),
                }
            }
        }
    }

    #[test]
    fn the_weights_on_a_sliver_add_up_to_one() {
        let sliver = [(369.62366, 383.06165), (436.90036, 480.01437), (385.0791, 405.33453)];
        let mut sums = Vec::new();
        rasterise(sliver.map(|(x, y)| vec3(x, y, 0.0)), [768; 2], |_, weights| {
            sums.push(weights.element_sum())
        });
        assert!(!sums.is_empty() && sums.iter().all(|sum| (sum - 1.0).abs() < 1e-5), "{sums:?}");
    }
}
