//! The `.layout` file, which holds what one bake's pictures belong to.
//!
//! Its first line has the format's number. Format 1 has only a checksum after that, and format 2 a
//! [`Layout`] as JSON.

use std::collections::HashSet;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use diagnostics::{Code, Diagnostic};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use skin_io::texture;
use skinning::{Facet, Mesh, Texture};

use crate::read::files::{self, file_safe};

const MARK: &str = "sinew textures";

/// What a file holds.
pub(super) enum Stored {
    /// Format 1.
    Checksum(String),
    Layout(Layout),
    /// What is wrong with it.
    Damaged(String),
}

/// One bake of a character.
#[derive(Serialize, Deserialize)]
pub(super) struct Layout {
    /// The bake's [`checksum`].
    pub bake: String,
    /// The earlier pictures whose touch-ups these were written with, from the folder of textures.
    pub shows: Vec<String>,
    pub pictures: Vec<Picture>,
    triangles: Vec<Triangle>,
}

/// Its material if it has a picture, its corners in the character's own units, and its UVs.
#[derive(Serialize, Deserialize)]
struct Triangle(Option<u32>, [[f32; 3]; 3], [[f32; 2]; 3]);

/// A material's texture, or one of its expressions.
#[derive(Serialize, Deserialize)]
pub(super) struct Picture {
    pub material: u32,
    pub morph: Option<String>,
    /// With no touch-up. None if that is not known, so that all of the picture counts as painted.
    pub baked: Option<Png>,
    /// As sinew wrote it, if that is otherwise.
    pub written: Option<Png>,
    pub size: [u32; 2],
}

/// A picture that is stored as a PNG file in Base64.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Png(pub Texture);

impl From<Png> for String {
    fn from(png: Png) -> Self {
        BASE64_STANDARD.encode(texture::png(&png.0))
    }
}

impl TryFrom<String> for Png {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bytes = BASE64_STANDARD.decode(text).map_err(|error| error.to_string())?;
        texture::decode(&bytes).map(Self).map_err(|error| error.to_string())
    }
}

/// Each texture and expression, with its material and morph.
pub(super) fn textures(mesh: &Mesh) -> Vec<(u32, Option<&str>, &Texture)> {
    let mut all = Vec::new();
    for (material, index) in mesh.materials.iter().zip(0..) {
        if Facet::first_sharing(mesh, index) != index {
            continue;
        }
        all.extend(material.texture.as_deref().map(|own| (index, None, own)));
        all.extend(material.expressions.iter().map(|it| (index, Some(&*it.morph), &*it.texture)));
    }
    all
}

/// A morph's name, as a part of a file's.
pub(super) fn spelt(morph: &str) -> String {
    file_safe(morph.trim_start_matches('/'))
}

fn fnv(bytes: &[u8]) -> String {
    format!("{:016x}", const_fnv1a_hash::fnv1a_hash_64(bytes, None))
}

/// Where each textured triangle lies in the mesh and in its texture.
fn places(mesh: &Mesh) -> Vec<u8> {
    let textured =
        mesh.triangles.iter().filter(|it| mesh.materials[it.material as usize].texture.is_some());
    let numbers = textured.flat_map(|triangle| {
        let uvs = triangle.uvs.map(|uv| mesh.uvs[uv as usize].to_array().map(f32::to_bits));
        let picture = Facet::first_sharing(mesh, triangle.material);
        uvs.into_iter().flatten().chain(triangle.vertices).chain([picture])
    });
    numbers.flat_map(u32::to_le_bytes).collect()
}

/// What format 1 stored.
pub(super) fn checksum_of_places(mesh: &Mesh) -> String {
    fnv(&places(mesh))
}

/// Of a bake's layout and pictures.
pub(super) fn checksum(mesh: &Mesh) -> String {
    let mut bytes = places(mesh);
    for (_, morph, texture) in textures(mesh) {
        bytes.extend(morph.unwrap_or_default().bytes().chain(texture.rgba.iter().copied()));
    }
    fnv(&bytes)
}

impl Layout {
    pub fn new(bake: String, facets: &[Facet], pictures: Vec<Picture>) -> Self {
        let triangle = |facet: &Facet| {
            Triangle(facet.material, facet.corners.map(Into::into), facet.uvs.map(Into::into))
        };
        Self { bake, shows: Vec::new(), pictures, triangles: facets.iter().map(triangle).collect() }
    }

    /// Of a bake, whose pictures are written as the `painted` mesh has them.
    pub fn of_bake(baked: &Mesh, painted: &Mesh, facets: &[Facet]) -> Self {
        let picture = |(material, morph, written): (u32, Option<&str>, &Texture)| {
            let own = &baked.materials[material as usize];
            let expression = own.expressions.iter().find(|it| Some(&*it.morph) == morph);
            let plain = expression.map(|it| &*it.texture).or(own.texture.as_deref());
            Picture {
                material,
                morph: morph.map(Into::into),
                baked: plain.cloned().map(Png),
                written: (plain != Some(written)).then(|| Png(written.clone())),
                size: [written.width, written.height],
            }
        };
        Self::new(checksum(baked), facets, textures(painted).into_iter().map(picture).collect())
    }

    pub fn facets(&self) -> Vec<Facet> {
        let facet = |&Triangle(material, corners, uvs): &Triangle| Facet {
            corners: corners.map(Vec3::from),
            uvs: uvs.map(Vec2::from),
            material,
        };
        self.triangles.iter().map(facet).collect()
    }

    /// The name of each picture's file, for a character of this `name`.
    pub fn file_names(&self, name: &str) -> Vec<String> {
        let mut taken = HashSet::new();
        let file_name = |picture: &Picture| {
            let mut stem = format!("{name}-{}", u64::from(picture.material) + 1);
            if let Some(morph) = &picture.morph {
                stem = format!("{stem}-{}", spelt(morph));
            }
            while !taken.insert(stem.to_lowercase()) {
                stem.push('_');
            }
            stem + ".png"
        };
        self.pictures.iter().map(file_name).collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("a layout has only lists, text and numbers");
        format!("{MARK} 2\n{json}\n").into_bytes()
    }

    fn parse(json: &str) -> Result<Self, String> {
        let layout: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let has_its_size = |picture: &Picture| {
            let mut stored = picture.baked.iter().chain(&picture.written);
            stored.all(|Png(it)| [it.width, it.height] == picture.size)
        };
        if !layout.pictures.iter().all(has_its_size) {
            return Err("a picture in it has the wrong size".into());
        }
        let is_finite = |facet: &Facet| {
            facet.corners.iter().all(|it| it.length_squared().is_finite())
                && facet.uvs.iter().all(|it| it.length_squared().is_finite())
        };
        if !layout.facets().iter().all(is_finite) {
            return Err("a number in it is too large".into());
        }
        Ok(layout)
    }
}

pub(super) fn read(path: &Path) -> Result<Stored, crate::Error> {
    let bytes = files::bytes(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = files::lines(text.trim_start_matches('\u{feff}')).map(|(line, _)| line);
    let first = lines.next().and_then(|line| line.strip_prefix(MARK)).unwrap_or_default();
    let mut words = first.split_whitespace();
    Ok(match words.next().and_then(|word| word.parse::<u32>().ok()) {
        None | Some(0) => Stored::Damaged(format!("it does not start with `{MARK}` and a number")),
        Some(1) => Stored::Checksum(words.collect()),
        Some(2) => {
            Layout::parse(&String::from_iter(lines)).map_or_else(Stored::Damaged, Stored::Layout)
        }
        Some(format) => {
            let message = format!("this file is of format {format}, and this sinew reads 1 and 2");
            let hint = "use a newer sinew";
            return Err(Diagnostic::error(Code::Unsupported, path, message, hint).into());
        }
    })
}
