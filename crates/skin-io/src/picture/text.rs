//! Labels.

use image::RgbaImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

const INK: f32 = 40.0;
const LETTER_WIDTH: u32 = get_raster_width(FontWeight::Regular, RasterHeight::Size16) as u32;

/// Writes as much of `text` as fits in `room` pixels. A letter that the font lacks shows as `?`.
pub(super) fn centred(picture: &mut RgbaImage, text: &str, middle: u32, top: u32, room: u32) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let letters: Vec<_> = text
        .chars()
        .take((room / LETTER_WIDTH) as usize)
        .filter_map(|letter| raster(letter).or_else(|| raster('?')))
        .collect();
    let start = middle.saturating_sub(letters.len() as u32 * LETTER_WIDTH / 2);
    for (letter, left) in letters.iter().zip((start..).step_by(LETTER_WIDTH as usize)) {
        for (row, y) in letter.raster().iter().zip(top..) {
            for (&cover, x) in row.iter().zip(left..) {
                let parts = picture
                    .get_pixel_mut_checked(x, y)
                    .into_iter()
                    .flat_map(|pixel| &mut pixel.0[..3]);
                for part in parts {
                    *part = (f32::from(*part) + (INK - f32::from(*part)) * f32::from(cover) / 255.0)
                        as u8;
                }
            }
        }
    }
}
