//! Mats and Texs as materials.

use std::sync::Arc;

use envelope_format::{Mat, Niff, Tex};
use skinning::{Filter, Material, Texture, Wrap};

use crate::niff::notes;

/// `textures` has the image of each Tex that could be read.
pub(super) fn material(
    file: &Niff,
    mat: &Mat,
    name: String,
    textures: &[Option<Arc<Texture>>],
) -> Material {
    let mut material = Material::new(name);
    if let Some(index) = mat.tex_index.first().map(|index| index.get() as usize) {
        let tex = &file.texs[index];
        material.texture = textures[index].clone();
        material.wrap = [tex.tex_wrap_s, tex.tex_wrap_t].map(wrap);
        if tex.extension("tex_filter") == Some(Tex::POINT) {
            material.filter = Filter::Nearest;
        }
    }
    let [red, green, blue, alpha] = mat.prim_color.map(unit);
    let is_tinted = material.texture.is_none() || mat.mat_color_type0 & Mat::PRIM != 0;
    material.color = if is_tinted { [red, green, blue] } else { [1.0; 3] };
    material.opacity = alpha;
    material.lit = mat.mat_shade_type & (Mat::LOCAL_LIGHT | Mat::GLOBAL_LIGHT) != 0;
    material.emission =
        Mat::EMISSION.map(|word| unit(f32::from_bits(mat.extension(word).unwrap_or(0))));
    // In other tools' files, only the Shapes that draw it can make it two-sided.
    material.two_sided = super::format(file).is_some() && !notes::is_one_sided(&mat.framing.user);
    material
}

fn unit(part: f32) -> f32 {
    if part.is_nan() { 0.0 } else { part.clamp(0.0, 1.0) }
}

fn wrap(code: u32) -> Wrap {
    match code {
        Tex::CLAMP => Wrap::Clamp,
        Tex::MIRROR => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
