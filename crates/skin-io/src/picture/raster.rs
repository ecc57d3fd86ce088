//! Draws one panel, with a depth buffer and nine samples to a pixel.

use glam::{Mat3, Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;
use skinning::{Texture, Triangle};

use super::{BACKGROUND, Panel};

const SAMPLES: usize = 3;
/// Rows of pixels that are drawn together, which bounds the memory that samples take.
const BAND: usize = 64;

/// Looks along −Z after `turn`, with no perspective, so that panels can be compared by eye.
pub(super) struct Camera {
    pub turn: Mat3,
    pub middle: Vec3,
    /// Pixels to a unit.
    pub scale: f32,
    pub size: [u32; 2],
}

pub(super) fn draw(panel: &Panel, camera: &Camera) -> RgbaImage {
    let [width, height] = camera.size.map(|side| side as usize);
    let centre = Vec3::new(width as f32, height as f32, 0.0) / 2.0;
    let project = |&point: &Vec3| {
        ((camera.turn * point - camera.middle) * camera.scale * Vec3::new(1.0, -1.0, 1.0) + centre)
            * SAMPLES as f32
    };
    let points: Vec<_> = panel.positions.iter().map(project).collect();
    // What can be seen through is drawn last, from the back.
    let clear: Vec<_> = panel
        .mesh
        .materials
        .iter()
        .map(|material| crate::texture::Coverage::of(material) != crate::texture::Coverage::Opaque)
        .collect();
    let depth = |triangle: &Triangle| {
        if clear[triangle.material as usize] {
            triangle.corners(&points).iter().map(|corner| corner.z).sum()
        } else {
            f32::MIN
        }
    };
    let mut order: Vec<_> = panel
        .mesh
        .triangles
        .iter()
        .enumerate()
        .filter(|(_, triangle)| panel.mesh.materials[triangle.material as usize].is_visible())
        .collect();
    order.sort_by(|a, b| depth(a.1).total_cmp(&depth(b.1)));

    let band = |top: usize| {
        let rows = BAND.min(height - top);
        let mut samples = vec![
            (Vec3::from(BACKGROUND.map(f32::from)) / 255.0, f32::MIN);
            width * rows * SAMPLES * SAMPLES
        ];
        for &(index, triangle) in &order {
            let corners =
                triangle.corners(&points).map(|corner| corner - Vec3::Y * (top * SAMPLES) as f32);
            fill(corners, width * SAMPLES, &mut samples, |shares| {
                shade(panel, camera, index, shares)
            });
        }
        let pixel = |at: usize| {
            let sample = |k: usize| {
                samples[(at / width * SAMPLES + k / SAMPLES) * width * SAMPLES
                    + at % width * SAMPLES
                    + k % SAMPLES]
                    .0
            };
            ((0..SAMPLES * SAMPLES).map(sample).sum::<Vec3>() * 255.0 / (SAMPLES * SAMPLES) as f32)
                .extend(255.0)
                .round()
                .to_array()
                .map(|part| part as u8)
        };
        (0..width * rows).map(pixel).collect::<Vec<_>>()
    };
    let pixels: Vec<_> = (0..height).into_par_iter().step_by(BAND).flat_map_iter(band).collect();
    RgbaImage::from_fn(camera.size[0], camera.size[1], |x, y| {
        Rgba(pixels[y as usize * width + x as usize])
    })
}

/// `color` takes each corner's share of a sample.
fn fill(
    corners: [Vec3; 3],
    width: usize,
    samples: &mut [(Vec3, f32)],
    color: impl Fn(Vec3) -> Vec4,
) {
    let depths = Vec3::from(corners.map(|corner| corner.z));
    skinning::rasterise(corners, [width, samples.len() / width], |at, shares| {
        let (depth, sample) = (shares.dot(depths), &mut samples[at]);
        if depth > sample.1 {
            let color = color(shares);
            *sample = (
                sample.0.lerp(color.truncate(), color.w),
                if color.w > 0.5 { depth } else { sample.1 },
            );
        }
    });
}

fn shade(panel: &Panel, camera: &Camera, index: usize, shares: Vec3) -> Vec4 {
    let triangle = &panel.mesh.triangles[index];
    let mix = |corners: [Vec3; 3]| Mat3::from_cols(corners[0], corners[1], corners[2]) * shares;
    let material = &panel.mesh.materials[triangle.material as usize];
    let uv = mix(triangle.uvs.map(|uv| panel.mesh.uvs[uv as usize].extend(0.0))).truncate();
    let own = Vec3::from(material.color).extend(material.opacity)
        * material.texture.as_deref().map_or(Vec4::ONE, |texture| texel(texture, uv));
    let color =
        panel.colors.as_ref().map_or(own.truncate(), |colors| mix(triangle.corners(colors)));

    let face = camera.turn * triangle.area_vector(&panel.positions);
    let normal = (camera.turn * mix([0, 1, 2].map(|at| panel.normals[3 * index + at])))
        .try_normalize()
        .unwrap_or(face.normalize_or(Vec3::Z))
        * 1f32.copysign(face.z);
    let lamp = |toward: Vec3| normal.dot(toward.normalize()).max(0.0);
    let light = 0.4
        + 0.07 * normal.y
        + 0.52 * lamp(Vec3::new(-0.45, 0.55, 0.7))
        + 0.22 * lamp(Vec3::new(0.7, -0.1, 0.7));
    (color * light + 0.07 * lamp(Vec3::new(-0.25, 0.3, 0.92)).powi(24)).min(Vec3::ONE).extend(own.w)
}

/// Bilinear, and repeating.
fn texel(texture: &Texture, uv: Vec2) -> Vec4 {
    let at = Vec2::new(uv.x, 1.0 - uv.y).fract_gl()
        * Vec2::new(texture.width as f32, texture.height as f32)
        - 0.5;
    let pixel = |dx: i64, dy: i64| {
        let x = (at.x.floor() as i64 + dx).rem_euclid(texture.width.into());
        let y = (at.y.floor() as i64 + dy).rem_euclid(texture.height.into());
        Vec4::from(
            texture.rgba.as_chunks::<4>().0[(y * i64::from(texture.width) + x) as usize]
                .map(f32::from),
        ) / 255.0
    };
    let t = at.fract_gl();
    pixel(0, 0).lerp(pixel(1, 0), t.x).lerp(pixel(0, 1).lerp(pixel(1, 1), t.x), t.y)
}
