//! Fills a texture with what its charts show.

use std::collections::VecDeque;

use glam::{Vec2, Vec3A, Vec4};
use rayon::prelude::*;

use super::pack::{self, Placed, SIDE};
use super::{Canvas, Palette};
use crate::Texture;
use crate::geometry::barycentric::{barycentric_of, nearest_on};

/// A texel is the mean of so many samples each way.
const SUPERSAMPLING: usize = 2;
/// A texel is solid if its samples' mean alpha is above this.
const SOLID: f32 = 0.4;
/// The texels that flat triangles use, if they have no material of their own.
pub(super) const WHITE_CORNER: [[usize; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];

/// A texel that some chart needs.
pub(super) struct Texel {
    pub place: [usize; 2],
    /// The shell's triangle that it belongs to, and that one's corners in the texture.
    pub triangle: usize,
    corners: [Vec3A; 3],
}

impl Canvas<'_> {
    /// The texels of the texture with this number, before it has a palette. `with_white` fills the
    /// places of [`WHITE_CORNER`].
    pub(super) fn draw(&self, placed: &[Placed], texture: usize, with_white: bool) -> Vec<Vec4> {
        let texels = texels_in(placed, texture);
        let mut colors: Vec<_> = texels.par_iter().map(|texel| self.supersample(texel)).collect();
        colors.extend(WHITE_CORNER.map(|_| [u8::MAX; 4]));
        let texture = lay_out(&places_of(&texels, with_white), &colors);
        let color = |texel: &[u8; 4]| {
            Vec4::from(texel.map(f32::from)) * (f32::from(texel[3]) / (255.0 * 255.0))
        };
        texture
            .rgba
            .as_chunks()
            .0
            .iter()
            .map(|texel| color(texel).with_w(f32::from(texel[3] / 255)))
            .collect()
    }

    pub(super) fn supersample(&self, texel: &Texel) -> [u8; 4] {
        let count = SUPERSAMPLING * SUPERSAMPLING;
        let sample = |at: usize| {
            let cell = Vec2::new((at % SUPERSAMPLING) as f32, (at / SUPERSAMPLING) as f32);
            let corner = Vec2::from(texel.place.map(|part| part as f32));
            let point = (corner + (cell + 0.5) / SUPERSAMPLING as f32).extend(0.0).into();
            // The padding carries on past the edge, but not so far as to leave the surface.
            let on_plane = barycentric_of(texel.corners, point);
            let is_near = on_plane.min_element() > -0.5;
            let barycentric = if is_near { on_plane } else { nearest_on(texel.corners, point).0 };
            let (color, flags) = self.sample(texel.triangle, barycentric);
            (color.truncate().extend(1.0) * color.w, flags)
        };
        let (first, flags) = sample(0);
        let sum: Vec4 = if flags.is_pixel_art() {
            first * count as f32
        } else {
            first + (1..count).map(|at| sample(at).0).sum::<Vec4>()
        };
        let mean = sum.truncate() / sum.w.max(1e-6);
        let [red, green, blue] = (mean * 255.0).round().to_array().map(|part| part as u8);
        [red, green, blue, if sum.w > SOLID * count as f32 { u8::MAX } else { 0 }]
    }
}

pub(super) fn texels_in(placed: &[Placed], texture: usize) -> Vec<Texel> {
    placed.iter().filter(|chart| chart.texture == texture).flat_map(texels_of).collect()
}

/// The places in a texture that are no gaps.
pub(super) fn places_of(texels: &[Texel], with_white: bool) -> Vec<[usize; 2]> {
    let white = WHITE_CORNER.into_iter().filter(|_| with_white);
    texels.iter().map(|texel| texel.place).chain(white).collect()
}

fn texels_of(chart: &Placed) -> impl Iterator<Item = Texel> {
    pack::texels(&chart.triangles).into_iter().filter_map(|(place, triangle)| {
        let (_, corners) = chart.triangles.iter().find(|(own, _)| *own == triangle)?;
        Some(Texel { place, triangle, corners: corners.map(|corner| corner.extend(0.0).into()) })
    })
}

/// The texture with these `texels` in its `places`, in a palette that is chosen for those and not for the
/// gaps. Texels that have sixteen colours already keep them.
pub(super) fn quantise(texels: &[Vec4], places: &[[usize; 2]], with_white: bool) -> Texture {
    let mut used: Vec<_> = places.iter().map(|&[x, y]| texels[y * SIDE + x]).collect();
    if with_white {
        used.extend([Vec4::ONE; SIDE * SIDE]);
    }
    let palette = Palette::new(&used, &vec![1.0; used.len()]);
    let bytes = |&texel: &Vec4| {
        let color = palette.nearest(Vec3A::from_vec4(texel)).extend(1.0) * texel.w;
        (color * 255.0 + 0.5).to_array().map(|part| part as u8)
    };
    lay_out(places, &Vec::from_iter(used.iter().map(bytes)))
}

/// Puts each colour in its place, and spreads the nearest into the gaps. With anti-aliasing the console
/// samples up to a pixel outside a triangle, which on a far character is several texels.
pub(super) fn lay_out(places: &[[usize; 2]], colors: &[[u8; 4]]) -> Texture {
    let mut pixels = vec![None; SIDE * SIDE];
    let mut waiting: VecDeque<_> = places.iter().copied().zip(colors.iter().copied()).collect();
    while let Some(([x, y], color)) = waiting.pop_front() {
        if x < SIDE && y < SIDE && pixels[y * SIDE + x].is_none() {
            pixels[y * SIDE + x] = Some(color);
            let around =
                [[x.saturating_sub(1), y], [x + 1, y], [x, y.saturating_sub(1)], [x, y + 1]];
            waiting.extend(around.map(|place| (place, color)));
        }
    }
    let rgba = pixels.into_iter().flat_map(Option::unwrap_or_default).collect();
    Texture { width: SIDE as u32, height: SIDE as u32, rgba }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_takes_the_colour_of_the_nearest_chart() {
        let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
        let texture = lay_out(&[[10, 5], [21, 5]], &[red, blue]);
        for row in texture.rgba.as_chunks::<4>().0.chunks(SIDE) {
            assert_eq!(row, [[red; 16], [blue; 16], [blue; 16], [blue; 16]].concat());
        }
    }
}
