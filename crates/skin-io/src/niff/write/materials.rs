//! Materials, and textures that fit the console's 4 KiB of texture memory.

use envelope_format::{Mat, NONE, Niff, Tex, TexImg};
use skinning::Mesh;

use super::words;
use crate::niff::names::Namer;
use crate::texture::console::{Fitted, Format};
use crate::texture::distinct;

/// Returns each material's index in the file, and the size of the textures on the console. A
/// material that no triangle uses is left out.
pub(super) fn add(file: &mut Niff, mesh: &Mesh, namer: &mut Namer) -> (Vec<u32>, usize) {
    let (textures, places) = distinct(&mesh.materials);
    let mut mats = vec![NONE; mesh.materials.len()];
    let mut texs = vec![None; textures.len()];
    let mut texture_bytes = 0;
    let used = mesh
        .triangles
        .iter()
        .map(|triangle| triangle.material as usize)
        .collect::<std::collections::BTreeSet<_>>();
    let coloured =
        mesh.triangles.iter().filter(|triangle| triangle.colors != skinning::Triangle::WHITE);
    let coloured: std::collections::BTreeSet<_> =
        coloured.map(|triangle| triangle.material).collect();
    let names = namer.distinct(used.iter().map(|&index| mesh.materials[index].name.as_str()));
    for (index, name) in used.into_iter().zip(names) {
        let material = &mesh.materials[index];

        let [red, green, blue] = material.color;
        let tex = places[index].map(|place| {
            *texs[place].get_or_insert_with(|| {
                let fitted = Fitted::new(textures[place]);
                texture_bytes += fitted.byte_count();
                add_texture(file, name, &fitted)
            })
        });
        let source = if tex.is_some() { Mat::PRIM | Mat::TEX0 } else { Mat::PRIM };
        let mut mat = Mat {
            mat_name_index: name,
            prim_color: [red, green, blue, material.opacity],
            tex_index: words(tex),
            ..Mat::default()
        };
        let tinted = if coloured.contains(&(index as u32)) { source | Mat::VTX } else { source };
        mat.mat_color_type0 = tinted;
        mat.mat_alpha_type0 = source << 16;
        mat.set_extension("mat_color_type0_for_fog", tinted);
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
    (mats, texture_bytes)
}

/// A paletted texture is stored in its 16 colours, from which Nintendo's converter makes the palette.
fn add_texture(file: &mut Niff, name: u32, fitted: &Fitted) -> u32 {
    let tex_type = match fitted.format {
        Format::Ci4 => Tex::CI4,
        Format::Rgba16 => Tex::RGBA16,
        Format::Rgba32 => Tex::RGBA32,
    };
    let [width, height] = [fitted.texture.width, fitted.texture.height];
    let rows = fitted.texture.rgba.chunks(4 * width as usize).rev();
    let image = TexImg { tex_img_data: rows.flatten().copied().collect(), ..TexImg::default() };
    let tex_data_area = words([width, height, width, height, 0, 0, file.tex_imgs.push(image)]);
    file.texs.push(Tex { tex_name_index: name, tex_type, tex_data_area, ..Tex::default() })
}
