//! How different two figures look, by the structural similarity of their pictures (SSIM: Wang,
//! Bovik, Sheikh and Simoncelli, 2004).

use glam::{Vec3, Vec3A};
use image::RgbaImage;
use rayon::prelude::*;

use super::raster::{Camera, draw};
use super::{BACKGROUND, Panel, bounds, fitting_scale, turn};

const SIZE: [u32; 2] = [320, 240];
const SIDES: usize = 8;
const PITCH_DEG: f32 = 10.0;
/// The paper's window: a Gaussian of 1.5 pixels, cut off 5 pixels from its middle.
const SIGMA: f32 = 1.5;
const RADIUS: usize = 5;
/// The paper's constants, which steady dark and flat places.
const STEADY: [f32; 2] = [0.01 * 0.01, 0.03 * 0.03];

/// 1 less the SSIM of two lit pictures at 320 by 240, as the mean of eight sides: 0 if they look the
/// same. The `focus` points fill the picture. Only pixels that either figure covers count.
pub fn difference(original: &Panel, result: &Panel, focus: &[Vec3]) -> f32 {
    let side = |side: usize| {
        let turn = turn([360.0 * side as f32 / SIDES as f32, PITCH_DEG]);
        let [low, high] = bounds(turn, focus.iter().copied());
        let camera = Camera {
            turn,
            middle: low.midpoint(high),
            scale: fitting_scale(high - low, SIZE),
            size: SIZE,
            console: false,
        };
        1.0 - similarity(&draw(original, &camera), &draw(result, &camera))
    };
    (0..SIDES).into_par_iter().map(side).collect::<Vec<_>>().iter().sum::<f32>() / SIDES as f32
}

/// The mean over red, green and blue.
fn similarity(one: &RgbaImage, other: &RgbaImage) -> f32 {
    let bell: [f32; 2 * RADIUS + 1] = std::array::from_fn(|at| {
        libm::expf(-(at as f32 - RADIUS as f32).powi(2) / (2.0 * SIGMA * SIGMA))
    });
    let bell = bell.map(|weight| weight / bell.iter().sum::<f32>());
    let (width, height) = (one.width() as usize, one.height() as usize);
    let colour = |pixel: &image::Rgba<u8>| {
        Vec3A::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0
    };
    let moments = |(a, b)| {
        let (a, b) = (colour(a), colour(b));
        [a, b, a * a, b * b, a * b]
    };
    let moments: Vec<_> = one.pixels().zip(other.pixels()).map(moments).collect();
    let blur = |window: [[Vec3A; 5]; 2 * RADIUS + 1]| {
        window.iter().zip(bell).fold([Vec3A::ZERO; 5], |sum, (near, weight)| {
            std::array::from_fn(|moment| sum[moment] + near[moment] * weight)
        })
    };
    // The edge of the picture is repeated.

    let step = |from: usize, at: usize, end: usize| (from + at).saturating_sub(RADIUS).min(end - 1);
    let covered = one
        .pixels()
        .zip(other.pixels())
        .enumerate()
        .filter(|(_, (a, b))| a.0[..3] != BACKGROUND || b.0[..3] != BACKGROUND);
    // Blurred along the rows, and only where a covered pixel's window reaches.
    let mut rows = vec![None; width * height];
    let (mut sum, mut count) = (0.0, 0.0);
    for (pixel, _) in covered {
        let (x, y) = (pixel % width, pixel / width);
        let column = std::array::from_fn(|at| {
            let row = step(y, at, height) * width;
            *rows[row + x].get_or_insert_with(|| {
                blur(std::array::from_fn(|at| moments[row + step(x, at, width)]))
            })
        });
        let [a, b, aa, bb, ab] = blur(column);
        let light = (2.0 * a * b + STEADY[0]) / (a * a + b * b + STEADY[0]);
        let structure = (2.0 * (ab - a * b) + STEADY[1]) / (aa - a * a + bb - b * b + STEADY[1]);
        sum += f64::from((light * structure).element_sum() / 3.0);
        count += 1.0;
    }
    if count > 0.0 { (sum / count) as f32 } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_plain_greys_are_as_similar_as_the_formula_says() {
        let plain = |grey: u8| RgbaImage::from_pixel(16, 16, image::Rgba([grey, grey, grey, 255]));
        // With no structure, only (2 × 0.2 × 0.4 + 0.0001) / (0.2² + 0.4² + 0.0001) is left.
        assert!((similarity(&plain(51), &plain(102)) - 0.8001).abs() < 1e-3);
        let stripes = RgbaImage::from_fn(16, 16, |x, _| image::Rgba([204 * (x % 2) as u8; 4]));
        assert!(similarity(&stripes, &plain(102)) < 0.05 && similarity(&stripes, &stripes) > 0.999);
    }
}
