//! Materials, and textures in the console's own formats.

use std::collections::HashMap;

use packed_format::{Material, NONE, Packed, Texture};
use skinning::{Player, Skin};

use crate::texture::console::{Fitted, Format, rgba16};
use crate::texture::{Coverage, distinct};

/// A material is drawn from both sides if more than one in so many of its edges is open.
const OPEN_EDGES: usize = 50;

fn add_texture(file: &mut Packed, texture: &skinning::Texture) -> u16 {
    let Fitted { format, texture } = Fitted::new(texture);
    let pixels = texture.rgba.as_chunks::<4>().0;
    let colours = pixels.iter().map(|&pixel| rgba16(pixel));
    let first = file.texels.len() as u32;
    let texels = file.texels.to_mut();
    let bits: u32 = match format {
        Format::Rgba32 => {
            texels.extend(&texture.rgba);
            32
        }
        Format::Rgba16 => {
            texels.extend(colours.flat_map(u16::to_be_bytes));
            16
        }
        Format::Ci4 => {
            let mut palette: Vec<_> = colours.clone().collect();
            palette.sort_unstable();
            palette.dedup();
            let indices: Vec<_> = colours
                .map(|colour| palette.partition_point(|&other| other < colour) as u8)
                .collect();
            palette.resize(16, 0);
            texels.extend(palette.into_iter().flat_map(u16::to_be_bytes));
            texels.extend(indices.chunks_exact(2).map(|pair| pair[0] << 4 | pair[1]));
            4
        }
    };
    file.textures.to_mut().push(Texture {
        width: (texture.width as u16).into(),
        height: (texture.height as u16).into(),
        bits: bits.into(),
        texels: first.into(),
    });
    file.textures.len() as u16 - 1
}

/// For each material, whether its surface has so many open edges that its back will be seen.
fn open_materials(skin: &Skin) -> Vec<bool> {
    let rest = Player::new(skin).play(&skin.rest()).positions;
    let [low, high] = skin.mesh.bounds(&rest);
    let cell =
        |vertex: u32| (rest[vertex as usize] / (1e-4 * low.distance(high))).round().as_ivec3();
    let edges = || {
        skin.mesh.triangles.iter().flat_map(|triangle| {
            [0, 1, 2]
                .map(|at| (triangle, [at, (at + 1) % 3].map(|end| cell(triangle.vertices[end]))))
        })
    };
    let present: std::collections::HashSet<_> = edges().map(|(_, edge)| edge).collect();
    let mut counts = vec![[0; 2]; skin.mesh.materials.len()];
    for (triangle, [from, to]) in edges() {
        counts[triangle.material as usize][usize::from(present.contains(&[to, from]))] += 1;
    }
    counts.into_iter().map(|[open, closed]| open * OPEN_EDGES > closed).collect()
}

/// Adds the materials that are in use, in the order to draw them in. Returns the skin's index of each.
pub(super) fn add(file: &mut Packed, skin: &Skin) -> Vec<usize> {
    let materials = &skin.mesh.materials;
    let (textures, places) = distinct(materials);
    let mut used: Vec<_> =
        skin.mesh.triangles.iter().map(|triangle| triangle.material as usize).collect();
    used.sort_unstable();
    used.dedup();
    used.sort_by_cached_key(|&index| (Coverage::of(&materials[index]), places[index]));
    let open = open_materials(skin);
    let mut added = HashMap::new();
    for &index in &used {
        let material = &materials[index];
        let [red, green, blue] = material.color;
        let coverage = Coverage::of(material);
        let record = Material {
            name: super::add_name(file, &material.name),
            color: [red, green, blue, material.opacity].map(|part| (part * 255.0).round() as u8),
            texture: places[index]
                .map_or(NONE, |place| {
                    *added.entry(place).or_insert_with(|| add_texture(file, textures[place]))
                })
                .into(),
            coverage: coverage as u8,
            two_sided: open[index].into(),
        };
        file.materials.to_mut().push(record);
    }
    used
}
