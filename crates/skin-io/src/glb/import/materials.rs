//! Materials, with their base colour textures and samplers.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use skinning::{Filter, Material, Texture, Wrap};

use super::data::{Data, resolve};
use super::{Fetch, faulty};
use crate::{Error, texture};

/// The most texels of all textures.
const MOST_TEXELS: usize = 1 << 28;

/// How a material's texture lies on a mesh.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    pub set: u32,
    pub transform: Affine2,
}

type Image = (Arc<Texture>, Option<Arc<[u8]>>);

pub(super) fn to_srgb(part: f32) -> f32 {
    if part <= 0.003_130_8 {
        part.max(0.0) * 12.92
    } else {
        (1.055 * libm::powf(part, 1.0 / 2.4) - 0.055).min(1.0)
    }
}

/// Alpha below `cutoff` becomes clear, and the rest solid. With none, it stays.
fn image(
    data: &Data,
    index: Index<json::Image>,
    cutoff: Option<u8>,
    fetch: Fetch,
) -> Result<Image, Error> {
    let image = data.get(index)?;
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => data.view(view)?.to_vec(),
        (None, Some(uri)) => resolve(uri, fetch)?,
        (None, None) => return Err(faulty("it has no data")),
    };
    let mut decoded = texture::decode(&bytes)?;
    if let Some(cutoff) = cutoff {
        decoded
            .rgba
            .chunks_exact_mut(4)
            .for_each(|pixel| pixel[3] = if pixel[3] < cutoff { 0 } else { u8::MAX });
    }
    Ok((Arc::new(decoded), texture::is_jpeg(&bytes).then(|| bytes.into())))
}

/// Linear light, as sRGB. The factor of an emissive map is for the map alone, which is not read.
fn emission(own: &json::Material) -> [f32; 3] {
    if own.emissive_texture.is_some() {
        return [0.0; 3];
    }
    let strength = own.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
    let strength = strength.map_or(1.0, |extension| extension.emissive_strength.0);
    own.emissive_factor.0.map(|part| to_srgb(part * strength))
}

fn set_sampler(material: &mut Material, sampler: &Sampler) {
    material.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) {
        material.filter = Filter::Nearest;
    }
}

/// The file's materials, and after them the one for a mesh that names none.
pub(super) fn read(
    data: &Data,
    fetch: Fetch,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<(Material, Mapping)>, Error> {
    let (mut images, mut materials, mut texels) = (HashMap::new(), Vec::new(), 0);
    for (index, own) in data.root.materials.iter().chain([&json::Material::default()]).enumerate() {
        let pbr = &own.pbr_metallic_roughness;
        let [red, green, blue, alpha] = pbr.base_color_factor.0;
        let (opacity, cutoff) =
            match (own.alpha_mode, own.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)) {
                (Valid(AlphaMode::Blend), _) => (alpha.clamp(0.0, 1.0), None),
                (Valid(AlphaMode::Mask), cutoff) => {
                    (f32::from(alpha >= cutoff), Some((255.0 * cutoff / alpha).ceil() as u8))
                }
                _ => (1.0, Some(0)),
            };
        let mut material =
            Material::new(own.name.clone().unwrap_or_else(|| format!("material {index}")));
        (material.color, material.opacity) = ([red, green, blue].map(to_srgb), opacity);
        material.two_sided = own.double_sided;
        material.lit = own.extensions.as_ref().is_none_or(|all| all.unlit.is_none());
        material.emission = emission(own);
        let mut mapping = Mapping::default();
        if let Some(info) = &pbr.base_color_texture {
            let texture = data.get(info.index)?;
            if let Some(sampler) = texture.sampler {
                set_sampler(&mut material, data.get(sampler)?);
            }
            mapping.set = info.tex_coord;
            if let Some(moved) =
                info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref())
            {
                mapping.set = moved.tex_coord.unwrap_or(mapping.set);
                mapping.transform = Affine2::from_scale_angle_translation(
                    Vec2::from(moved.scale.0),
                    -moved.rotation.0,
                    moved.offset.0.into(),
                );
            }
            let read_once = || {
                let found = image(data, texture.source, cutoff, fetch)
                    .map_err(|error| {
                        warnings.insert(format!("image {} is left out: {error}", texture.source))
                    })
                    .ok();
                texels += found.as_ref().map_or(0, |(texture, _)| texture.rgba.len() / 4);
                found
            };
            if let Some((texture, jpeg)) =
                images.entry((texture.source.value(), cutoff)).or_insert_with(read_once).clone()
            {
                (material.texture, material.jpeg) = (Some(texture), jpeg);
            }
            if texels > MOST_TEXELS {
                return Err(Error::Limit(format!(
                    "the textures are past the limit of {MOST_TEXELS} texels"
                )));
            }
        }
        materials.push((material, mapping));
    }
    Ok(materials)
}
