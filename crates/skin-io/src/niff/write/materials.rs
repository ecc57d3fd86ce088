//! Materials, and textures that fit the console's 4 KiB of texture memory.

use envelope_format::{CiImg, ColorPalette, Mat, NONE, Niff, Tex, TexImg};
use skinning::{Mesh, Texture};

use super::words;
use crate::texture::{Coverage, distinct, palette, shrunk};

const TEXTURE_MEMORY_BITS: u32 = 4096 * 8;

/// Returns each material's index in the file. One that no triangle uses is left out.
pub(super) fn add(file: &mut Niff, mesh: &Mesh) -> Vec<u32> {
    let (textures, places) = distinct(&mesh.materials);
    let mut mats = vec![NONE; mesh.materials.len()];
    let mut texs = vec![None; textures.len()];
    let used = mesh
        .triangles
        .iter()
        .map(|triangle| triangle.material as usize)
        .collect::<std::collections::BTreeSet<_>>();
    for index in used {
        let material = &mesh.materials[index];
        let name = file.names.add(material.name.as_bytes());
        let [red, green, blue] = material.color;
        let tex = places[index].map(|place| {
            *texs[place].get_or_insert_with(|| add_texture(file, name, textures[place]))
        });
        let source = if tex.is_some() { Mat::PRIM | Mat::TEX0 } else { Mat::PRIM };
        let mut mat = Mat {
            mat_name_index: name,
            prim_color: [red, green, blue, material.opacity],
            tex_index: words(tex),
            ..Mat::default()
        };
        mat.mat_color_type0 = source;
        mat.mat_alpha_type0 = source << 16;
        mat.set_extension("mat_color_type0_for_fog", source);
        mat.set_extension("mat_alpha_type0_for_fog", source << 16);
        for (word, part) in
            ["prim_red_for_fog", "prim_green_for_fog", "prim_blue_for_fog", "prim_alpha_for_fog"]
                .into_iter()
                .zip(mat.prim_color)
        {
            mat.set_extension(word, part.to_bits());
        }
        mats[index] = file.mats.push(mat);
    }
    mats
}

fn rgba16([red, green, blue, alpha]: [u8; 4]) -> [u8; 2] {
    let five = |part: u8| (u16::from(part) * 31 + 127) / 255;
    (five(red) << 11 | five(green) << 6 | five(blue) << 1 | u16::from(alpha >= 128)).to_be_bytes()
}

fn add_texture(file: &mut Niff, name: u32, texture: &Texture) -> u32 {
    // A palette takes the upper half of texture memory.
    let (tex_type, small) = match Coverage::of_texture(texture) {
        Coverage::Translucent => (Tex::RGBA32, shrunk(texture, TEXTURE_MEMORY_BITS / 32)),
        _ => match shrunk(texture, TEXTURE_MEMORY_BITS / 2 / 4) {
            small if small.width * small.height <= TEXTURE_MEMORY_BITS / 16 => (Tex::RGBA16, small),
            small => (Tex::CI4, small),
        },
    };
    let pixels: Vec<[u8; 4]> =
        small.rgba.as_chunks().0.chunks(small.width as usize).rev().flatten().copied().collect();
    let mut tex = Tex { tex_name_index: name, tex_type, ..Tex::default() };
    let image = if tex_type == Tex::CI4 {
        let (colours, indices) = palette(&pixels);
        tex.set_palette(file.color_palettes.push(ColorPalette {
            color_array: colours.into_iter().map(rgba16).collect(),
            ..ColorPalette::default()
        }));
        let pixel_index_array =
            indices.chunks_exact(2).map(|pair| pair[0] << 4 | pair[1]).collect();
        file.ci_imgs.push(CiImg {
            ci_img_width: small.width,
            ci_img_height: small.height,
            pixel_index_array,
            ..CiImg::default()
        })
    } else {
        let data = if tex_type == Tex::RGBA32 {
            pixels.into_flattened()
        } else {
            pixels.into_iter().flat_map(rgba16).collect()
        };
        file.tex_imgs.push(TexImg { tex_img_data: data.into(), ..TexImg::default() })
    };
    tex.tex_data_area = words([small.width, small.height, small.width, small.height, 0, 0, image]);
    file.texs.push(tex)
}
