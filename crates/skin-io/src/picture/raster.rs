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
    /// Whether to filter textures and round colours as the console does.
    pub console: bool,
}

pub(super) fn draw(panel: &Panel, camera: &Camera) -> RgbaImage {
    let [width, height] = camera.size.map(|side| side as usize);
    let centre = Vec3::new(width as f32, height as f32, 0.0) / 2.0;
    let project = |&point: &Vec3| {
        ((camera.turn * point - camera.middle) * camera.scale * Vec3::new(1.0, -1.0, 1.0) + centre)
            * SAMPLES as f32
    };
    let points: Vec<_> = panel.positions.iter().map(project).collect();
    // What is solid is drawn from the front, so that little is shaded and then hidden. What can be
    // seen through is drawn last, from the back.
    let clear: Vec<_> = panel
        .mesh
        .materials
        .iter()
        .map(|material| crate::texture::Coverage::of(material) != crate::texture::Coverage::Opaque)
        .collect();
    let turn_of = |(index, triangle): (usize, &Triangle)| {
        let depth: f32 = triangle.corners(&points).iter().map(|corner| corner.z).sum();
        let clear = clear[triangle.material as usize];
        panel.mesh.materials[triangle.material as usize].is_visible().then_some((
            clear,
            if clear { depth } else { -depth },
            index,
        ))
    };
    let mut order: Vec<_> = panel.mesh.triangles.iter().enumerate().filter_map(turn_of).collect();
    order.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let band = |top: usize| {
        let rows = BAND.min(height - top);
        let mut samples = vec![
            (Vec3::from(BACKGROUND.map(f32::from)) / 255.0, f32::MIN);
            width * rows * SAMPLES * SAMPLES
        ];
        for &(.., index) in &order {
            let corners = panel.mesh.triangles[index]
                .corners(&points)
                .map(|corner| corner - Vec3::Y * (top * SAMPLES) as f32);
            fill(corners, width * SAMPLES, &mut samples, |shares| {
                shade(panel, camera, index, shares)
            });
        }
        let levels = if camera.console { 31.0 } else { 255.0 };
        let mut sums = vec![Vec3::ZERO; width * rows];
        for (y, row) in samples.chunks(width * SAMPLES).enumerate() {
            for (sum, samples) in sums[y / SAMPLES * width..].iter_mut().zip(row.chunks(SAMPLES)) {
                *sum = samples.iter().fold(*sum, |sum, sample| sum + sample.0);
            }
        }
        let pixel = |sum: Vec3| {
            let level = (sum * levels / (SAMPLES * SAMPLES) as f32 + 0.5).as_u8vec3().as_vec3();
            (level * 255.0 / levels + 0.5).as_u8vec3().extend(255).to_array()
        };
        sums.into_iter().map(pixel).collect::<Vec<_>>()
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
        * material.texture.as_deref().map_or(Vec4::ONE, |texture| {
            if camera.console { three_point(texture, uv) } else { texture.sample(uv) }
        })
        * (mix(triangle.colors.map(|color| color.map(f32::from).into())) / 255.0).extend(1.0);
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

/// The console mixes only the three texels of the half of their square that a place is in.
fn three_point(texture: &Texture, uv: Vec2) -> Vec4 {
    let ([a, b, c, d], way) = texture.around(uv);
    if way.element_sum() < 1.0 {
        a + (b - a) * way.x + (c - a) * way.y
    } else {
        d + (c - d) * (1.0 - way.x) + (b - d) * (1.0 - way.y)
    }
}
