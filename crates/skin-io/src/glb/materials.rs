//! Materials, and the Fast64 description of them that tiny3d reads.

use serde_json::{Value, json};
use skinning::{Material, Mesh, Texture};

use super::buffer::Buffer;
use super::{Options, without_empty};
use crate::texture::console::shrunk;
use crate::texture::{Coverage, distinct, png};

/// RGBA16 fills texture memory with this many.
const TINY3D_PIXELS: u32 = 2048;

#[derive(Default)]
pub(super) struct Looks {
    pub materials: Vec<Value>,
    pub images: Vec<Value>,
    pub files: Vec<(String, Vec<u8>)>,
}

fn linear(material: &Material) -> [f32; 4] {
    let [red, green, blue] = material.color.map(|part| {
        if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4).min(1.0) }
    });
    [red, green, blue, material.opacity]
}

pub(super) fn build(mesh: &Mesh, options: &Options, buffer: &mut Buffer) -> Looks {
    let mut looks = Looks::default();
    let (textures, places) = distinct(&mesh.materials);
    for texture in &textures {
        let bytes =
            if options.tiny3d { png(&shrunk(texture, TINY3D_PIXELS)) } else { png(texture) };
        looks
            .images
            .push(json!({ "bufferView": buffer.view(bytes, None), "mimeType": "image/png" }));
    }
    for (material, place) in mesh.materials.iter().zip(places) {
        let coverage = Coverage::of(material);
        let extras = options.tiny3d.then(|| {
            let texture =
                place.map(|place| tinted(shrunk(textures[place], TINY3D_PIXELS), material.color));
            let name = texture.as_ref().map(|texture| {
                let bytes = png(texture);
                let index = looks
                    .files
                    .iter()
                    .position(|(_, known)| *known == bytes)
                    .unwrap_or(looks.files.len());
                let name = format!("{}_{index}.rgba16.png", options.name);
                looks.files.extend((index == looks.files.len()).then(|| (name.clone(), bytes)));
                name
            });
            json!({ "f3d_mat": fast64(material, coverage, name.zip(texture)) })
        });
        let texture = place.map(|index| json!({ "index": index }));
        let surface = without_empty(json!({
            "baseColorFactor": linear(material),
            "baseColorTexture": texture,
            "metallicFactor": 0,
            "roughnessFactor": 0.8,
        }));
        let mode = ["OPAQUE", "MASK", "BLEND"][coverage as usize];
        looks.materials.push(without_empty(json!({
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "alphaMode": mode,
            "doubleSided": true,
            "extras": extras,
        })));
    }
    looks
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
    without_empty(json!({
        "combiner1": combiner,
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
        "tex0": texture.map(|(name, texture)| json!({
            "tex": { "name": name },
            "S": axis(texture.width),
            "T": axis(texture.height),
        })),
    }))
}
