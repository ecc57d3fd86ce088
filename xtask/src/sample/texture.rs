//! The samples' images.

use glam::{Vec2, Vec3, vec2, vec3};
use image::{ImageFormat, Rgb, RgbImage};

const SIZE: u32 = 128;

pub fn face() -> Vec<u8> {
    let pixel = |x: u32, y: u32| {
        // From the middle, in halves of the image, with y up.
        let at = (vec2(x as f32, y as f32) + 0.5) / (SIZE as f32 / 2.0) * vec2(1.0, -1.0)
            + vec2(-1.0, 1.0);
        let mirrored = at.with_x(at.x.abs());
        let inside = |distance: f32, softness: f32| (0.5 - distance / softness).clamp(0.0, 1.0);
        let oval = |point: Vec2, middle: Vec2, size: Vec2| {
            (((point - middle) / size).length() - 1.0) * size.min_element()
        };
        let smile = ((at - vec2(0.0, -0.02)).length() - 0.3).abs() - 0.022;
        let layers = [
            (
                vec3(250.0, 160.0, 140.0),
                inside(oval(mirrored, vec2(0.47, -0.14), vec2(0.13, 0.1)), 0.08),
            ),
            (
                vec3(235.0, 165.0, 130.0),
                inside(oval(at, vec2(0.0, -0.04), vec2(0.06, 0.045)), 0.03),
            ),
            (
                vec3(58.0, 42.0, 48.0),
                inside(oval(mirrored, vec2(0.29, 0.14), vec2(0.085, 0.125)), 0.02),
            ),
            (
                Vec3::splat(255.0),
                inside(oval(at, vec2(0.29 * at.x.signum() - 0.025, 0.19), Vec2::splat(0.03)), 0.02),
            ),
            (vec3(140.0, 62.0, 58.0), inside(smile.max(at.y + 0.21), 0.02)),
        ];
        Rgb(layers
            .into_iter()
            .fold(vec3(255.0, 206.0, 168.0), |under, (color, cover)| under.lerp(color, cover))
            .to_array()
            .map(|part| part.round() as u8))
    };
    png(SIZE, pixel)
}

pub fn png(size: u32, pixel: impl Fn(u32, u32) -> Rgb<u8>) -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbImage::from_fn(size, size, pixel)
        .write_to(&mut png, ImageFormat::Png)
        .expect("encoding to memory cannot fail");
    png.into_inner()
}
