//! The sixteen colours of a baked texture.

use std::collections::BTreeMap;

use glam::{Vec3A, Vec4};

use crate::data::texture::{SOLID, sixteen_centres};

/// A wrong hue counts so many times as much as a wrong brightness. Without that, red lips turn brown.
const HUE: f32 = 2.0;
/// A colour counts by this power of its weight, so that the few texels of a lip or an iris get one.
const COMMON: f32 = 0.7;

/// The colours of the solid texels. If any is clear, that takes one of the sixteen.
pub(crate) struct Palette(Vec<Vec3A>);

/// The nearest colour that a texture can hold.
pub(super) fn nearest_held(color: Vec3A) -> Vec3A {
    (color * 31.0 + 0.5).as_ivec3().as_vec3a() / 31.0
}

/// The colour, so many times as far from grey.
fn saturated(color: Vec3A, times: f32) -> Vec3A {
    let grey = color.element_sum() / 3.0;
    grey + (color - grey) * times
}

impl Palette {
    /// Each texel counts by its weight.
    pub fn new(texels: &[Vec4], weights: &[f32]) -> Self {
        let faint = 1e-3 * weights.iter().sum::<f32>() / weights.len() as f32 + f32::MIN_POSITIVE;
        let mut cells = BTreeMap::new();
        for (&texel, weight) in texels.iter().zip(weights) {
            let held = nearest_held(Vec3A::from_vec4(texel)) * 255.0;
            let point = saturated(held, HUE).extend(SOLID) * texel.w;
            cells.entry(point.as_ivec4().to_array()).or_insert((point, 0.0)).1 += weight + faint;
        }
        let points = cells
            .into_values()
            .map(|(point, weight): (Vec4, f32)| (point, libm::powf(weight, COMMON)));
        let solid =
            sixteen_centres(&Vec::from_iter(points)).into_iter().filter(|centre| centre.w > 0.0);
        Self(
            solid
                .map(|centre| nearest_held(saturated(Vec3A::from_vec4(centre), 1.0 / HUE) / 255.0))
                .collect(),
        )
    }

    pub fn nearest(&self, color: Vec3A) -> Vec3A {
        let distance = |own: &Vec3A| saturated(own - color, HUE).length_squared().to_bits();
        self.0.iter().copied().min_by_key(distance).unwrap_or_default()
    }
}
