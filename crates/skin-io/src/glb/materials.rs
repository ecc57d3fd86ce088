//! Materials, and the Fast64 description of them that tiny3d reads.

use std::collections::HashSet;

use gltf::json::material::{AlphaMode, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self as gltf_json, Index};
use serde_json::{Value, json};
use skinning::{Material, Mesh, Texture};

use super::buffer::{Builder, extras};
use super::{Options, to_linear};
use crate::texture::console::{is_paletted, shrunk};
use crate::texture::{Coverage, distinct, png};

/// RGBA16 fills texture memory with this many.
const TINY3D_PIXELS: u32 = 2048;

fn linear(material: &Material) -> [f32; 4] {
    let [red, green, blue] = material.color.map(to_linear);
    [red, green, blue, material.opacity]
}

/// The texture within texture memory, and the name of its format as libdragon's tools know it.
fn for_tiny3d(texture: &Texture) -> (Texture, &'static str) {
    if is_paletted(texture) {
        (texture.clone(), "ci4")
    } else {
        (shrunk(texture, TINY3D_PIXELS), "rgba16")
    }
}

fn add_image(texture: &Texture, jpeg: Option<&[u8]>, options: &Options, file: &mut Builder) {
    let (view, kind) = match jpeg {
        _ if options.tiny3d => (file.view(png(&for_tiny3d(texture).0), None), "image/png"),
        Some(bytes) => (file.view(bytes.iter().copied(), None), "image/jpeg"),
        None => (file.view(png(texture), None), "image/png"),
    };
    let source = file.root.push(gltf_json::Image {
        buffer_view: Some(view),
        mime_type: Some(gltf_json::image::MimeType(kind.into())),
        name: None,
        uri: None,
        extensions: None,
        extras: None,
    });
    file.root.push(gltf_json::Texture {
        source,
        sampler: None,
        name: None,
        extensions: None,
        extras: None,
    });
}

/// Returns the image files that go beside a file for tiny3d.
pub(super) fn build(mesh: &Mesh, options: &Options, file: &mut Builder) -> Vec<(String, Vec<u8>)> {
    let (textures, places) = distinct(&mesh.materials);
    for (place, texture) in textures.iter().enumerate() {
        let user = places.iter().position(|&own| own == Some(place));
        add_image(
            texture,
            user.and_then(|user| mesh.materials[user].jpeg.as_deref()),
            options,
            file,
        );
    }
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    let mut beside = |texture: &Texture, color: [f32; 3]| {
        let (small, format) = for_tiny3d(texture);
        let small = tinted(small, color);
        let bytes = png(&small);
        let index = files.iter().position(|(_, known)| *known == bytes).unwrap_or(files.len());
        let name = format!("{}_{index}.{format}.png", options.name);
        if index == files.len() {
            files.push((name.clone(), bytes));
        }
        (name, small)
    };
    let mut names = HashSet::new();
    for (material, place) in mesh.materials.iter().zip(places) {
        let coverage = Coverage::of(material);
        // tiny3d's importer knows materials by name, so no two may share one.
        let numbered = (2..).map(|number| format!("{}.{number}", material.name));
        let name = [material.name.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| names.insert(name.clone()));
        let mut written = gltf_json::Material {
            name,
            alpha_mode: Valid(
                [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend][coverage as usize],
            ),
            double_sided: true,
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(linear(material)),
                base_color_texture: place.map(|place| gltf_json::texture::Info {
                    index: Index::new(place as u32),
                    tex_coord: 0,
                    extensions: None,
                    extras: None,
                }),
                metallic_factor: StrengthFactor(0.0),
                roughness_factor: StrengthFactor(0.8),
                ..PbrMetallicRoughness::default()
            },
            ..gltf_json::Material::default()
        };
        if options.tiny3d {
            let image = place.map(|place| beside(textures[place], material.color));
            written.extras = extras(&json!({ "f3d_mat": fast64(material, coverage, image) }));
        }
        file.root.push(written);
    }
    files
}

/// One cycle of the colour combiner has room for the texture and the light, but not a colour too.
fn tinted(mut texture: Texture, color: [f32; 3]) -> Texture {
    for (part, tint) in
        texture.rgba.chunks_exact_mut(4).flat_map(|pixel| pixel.iter_mut().zip(color))
    {
        *part = (f32::from(*part) * tint).round() as u8;
    }
    texture
}

fn fast64(material: &Material, coverage: Coverage, texture: Option<(String, Texture)>) -> Value {
    // The combiner computes (A − B) × C + D. These are its codes; each slot has its own for zero.
    let (texel, primitive, shade) = (1, 3, 4);
    let (colour, alpha) = if texture.is_some() {
        (texel, [texel, 7, primitive, 7])
    } else {
        (primitive, [7, 7, 7, primitive])
    };
    let combiner = json!({
        "A": colour,
        "B": 8,
        "C": shade,
        "D": 7,
        "A_alpha": alpha[0],
        "B_alpha": alpha[1],
        "C_alpha": alpha[2],
        "D_alpha": alpha[3],
    });
    let axis = |side: u32| {
        json!({
            "clamp": 0,
            "mirror": 0,
            "low": 0.0,
            "high": f64::from(side - 1),
            "mask": side.ilog2(),
            "shift": 0,
        })
    };
    let (oot, sm64) = [(0, 1), (0, 4), (1, 5)][coverage as usize];
    let mut described = json!({ "combiner1": combiner,
    "combiner2": combiner,
    "set_prim": 1,
    "prim_color": linear(material),
    "rdp_settings": {
        "g_mdsft_cycletype": 0,
        "g_cull_back": 1,
        "g_cull_front": 0,
        "g_fog": 0,
        "g_mdsft_text_filt": 2,
        "g_tex_gen": 0,
        "set_rendermode": 0,
    },
    "draw_layer": { "oot": oot, "sm64": sm64 },
    });
    if let Some((name, texture)) = texture {
        described["tex0"] =
            json!({ "tex": { "name": name }, "S": axis(texture.width), "T": axis(texture.height) });
    }
    described
}
