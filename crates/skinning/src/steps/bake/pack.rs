//! Finds room for the charts in a few textures, as large as each one's detail deserves.

use glam::{Vec2, Vec3A};
use rayon::prelude::*;

use super::charts::Chart;
use crate::geometry::barycentric::nearest_on;
use crate::steps::face::Region;

/// A texture's side. With sixteen colours, this fills the console's texture memory.
pub(super) const SIDE: usize = crate::data::texture_memory::MOST_TEXELS.isqrt() as usize;
/// Filtering reads texels this far from a triangle, so they belong to it too.
const PADDING: f32 = 1.15;
/// A chart starts in the middle of its first texel, and ends no further than the middle of the last.
const MARGIN: f32 = 0.5;
/// How often the search for the scale halves its range.
const STEPS: usize = 9;

/// A bit for each texel that is taken, row by row.
pub(super) type Mask = [u64; SIDE];

/// A chart in a texture.
pub(super) struct Placed {
    pub texture: usize,
    /// Its triangles, with their corners in texels.
    pub triangles: Vec<(usize, [Vec2; 3])>,
}

/// The texels that a chart's triangles need: each with its nearest triangle.
pub(super) fn texels(triangles: &[(usize, [Vec2; 3])]) -> Vec<([usize; 2], usize)> {
    let all = || triangles.iter().flat_map(|(_, corners)| *corners);
    let span = |low: Vec2, high: Vec2| {
        [0, 1].map(|axis| {
            (low[axis] - 0.499).floor() as usize..((high[axis] + 0.499).ceil() as usize).min(SIDE)
        })
    };
    let [columns, rows] = span(all().fold(Vec2::MAX, Vec2::min), all().fold(Vec2::MIN, Vec2::max));
    let mut best = vec![(PADDING * PADDING, None); columns.len() * rows.len()];
    for &(index, [a, b, c]) in triangles {
        let corners = [a, b, c].map(|corner| Vec3A::from(corner.extend(0.0)));
        let [own_columns, own_rows] = span(a.min(b).min(c), a.max(b).max(c));
        for (x, y) in own_rows.flat_map(|y| own_columns.clone().map(move |x| (x, y))) {
            let middle = Vec3A::new(x as f32 + 0.5, y as f32 + 0.5, 0.0);
            let (distance, slot) = (
                nearest_on(corners, middle).1,
                &mut best[(y - rows.start) * columns.len() + x - columns.start],
            );
            if distance < slot.0 {
                *slot = (distance, Some(([x, y], index)));
            }
        }
    }
    best.into_iter().filter_map(|(_, texel)| texel).collect()
}

/// A triangle's index, and its corners in texels.
type Triangle = (usize, [Vec2; 3]);

/// Packs all the charts at one scale, or fails.
fn try_scale(charts: &[Chart], scale: f32, empty: &[Mask]) -> Option<Vec<Placed>> {
    let shape = |chart: &Chart| {
        // An edge's blur costs as its length times a texel's width, so density goes as a cube root.
        let density = (scale * libm::cbrtf(chart.need))
            .min((SIDE as f32 - 2.0 * MARGIN) / chart.size.max_element());
        let triangles: Vec<_> = chart
            .triangles
            .iter()
            .map(|&(index, corners)| (index, corners.map(|corner| corner * density + MARGIN)))
            .collect();
        let mut rows = Vec::new();
        for ([x, y], ..) in texels(&triangles) {
            rows.resize(rows.len().max(y + 1), 0u64);
            rows[y] |= 1 << x;
        }
        (triangles, rows, chart.region)
    };
    let mut shapes: Vec<_> = charts.par_iter().map(shape).collect();
    shapes.sort_by_key(|(_, rows, _)| {
        std::cmp::Reverse(rows.iter().map(|row| row.count_ones()).sum::<u32>())
    });
    let mut masks = empty.to_vec();
    let place = |(triangles, rows, region): (Vec<Triangle>, Vec<u64>, Region)| {
        let spare =
            rows.iter().map(|row| row.leading_zeros() as usize).min().unwrap_or(0).min(SIDE - 1);
        // The face fills the textures from one end and the rest from the other, so few share a palette.
        let textures = (0..masks.len())
            .map(|at| if region == Region::Face { at } else { masks.len() - 1 - at });
        let mut places = textures.flat_map(|texture| {
            (0..=SIDE - rows.len()).flat_map(move |y| (0..=spare).map(move |x| (texture, x, y)))
        });
        let (texture, x, y) = places.find(|&(texture, x, y)| {
            rows.iter().zip(&masks[texture][y..]).all(|(row, taken)| (row << x) & taken == 0)
        })?;
        masks[texture][y..].iter_mut().zip(&rows).for_each(|(taken, row)| *taken |= row << x);
        let shift = Vec2::new(x as f32, y as f32);
        Some(Placed {
            texture,
            triangles: triangles
                .into_iter()
                .map(|(index, corners)| (index, corners.map(|corner| corner + shift)))
                .collect(),
        })
    };
    let mut placed: Vec<_> = shapes.into_iter().map(place).collect::<Option<_>>()?;
    let used: std::collections::BTreeSet<_> = placed.iter().map(|chart| chart.texture).collect();
    placed.iter_mut().for_each(|chart| chart.texture = used.range(..chart.texture).count());
    Some(placed)
}

/// The largest packing that is found, in textures that start as `empty`.
pub(super) fn pack(charts: &[Chart], empty: &[Mask]) -> Vec<Placed> {
    let wanted: f32 = charts
        .iter()
        .map(|chart| chart.size.element_product() * libm::cbrtf(chart.need).powi(2))
        .sum();
    let filling = ((empty.len() * SIDE * SIDE) as f32 / wanted).sqrt();
    let (mut low, mut high, mut best) = (0.0, 3.0 * filling, Vec::new());
    for _ in 0..STEPS {
        let scale = f32::midpoint(low, high);
        match try_scale(charts, scale, empty) {
            Some(placed) => (low, best) = (scale, placed),
            None => high = scale,
        }
    }
    best
}
