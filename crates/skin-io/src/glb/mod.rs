//! A skin to binary glTF 2.0, and our own files back, so that they can be scored.

mod animation;
mod buffer;
mod materials;
mod mesh;
mod read;

use glam::{Affine3A, Mat4};
use serde_json::{Value, json};
use skinning::{Skin, Transform};

pub use read::read;

use crate::Error;
use buffer::Buffer;

/// The most nodes that move one vertex.
pub const INFLUENCES: usize = 4;

/// Settings for [`write()`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The name of the mesh, and the start of each image file's.
    pub name: &'a str,
    /// glTF is in metres, so 1 is true to size.
    pub units_per_metre: f32,
    /// Adds Fast64 material data and small image files, as tiny3d's importer wants them.
    pub tiny3d: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { name: "figure", units_per_metre: 1.0, tiny3d: false }
    }
}

/// A file, and what goes with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// The `.glb` file.
    pub bytes: Vec<u8>,
    /// Files to put beside it, by their bare names.
    pub images: Vec<(String, Vec<u8>)>,
    /// For each vertex that [`read()`] finds, the skin's. glTF splits them at UV and material
    /// borders.
    pub vertices: Vec<u32>,
}

/// Writes a skin that has one position per vertex and at most [`INFLUENCES`] nodes for each: one
/// fitted with [`skinning::Positions::Shared`], or any after [`Skin::flatten`].
///
/// # Errors
/// If a number is not finite, or there are no triangles or too many nodes.
pub fn write(skin: &Skin, options: &Options) -> Result<Written, Error> {
    skin.validate()?;
    if skin.mesh.triangles.is_empty() {
        return Err(Error::Unreadable("there are no triangles to write".into()));
    } else if skin.nodes.len() > usize::from(u16::MAX) {
        return Err(Error::Limit(format!("glTF has a limit of {} joints", u16::MAX)));
    }
    let scale = skin.metres_per_unit * options.units_per_metre;
    let mut buffer = Buffer::default();
    let mut children = vec![Vec::new(); skin.nodes.len() + 1];
    for (index, node) in skin.nodes.iter().enumerate() {
        children[node.parent.map_or(skin.nodes.len(), |parent| parent as usize)].push(index);
    }
    let node = |(node, children): (&skinning::Node, &Vec<usize>)| {
        let Transform { translation, rotation, scale: size } = node.rest;
        let translation = (translation * scale).to_array();
        let rotation = rotation.normalize().to_array();
        without_empty(json!({
            "name": node.name,
            "translation": translation,
            "rotation": rotation,
            "scale": size.to_array(),
            "children": children,
        }))
    };
    let mut nodes: Vec<_> = skin.nodes.iter().zip(&children).map(node).collect();
    let skeleton = nodes.len();
    let surface = nodes.len() + 1;
    nodes.push(
        json!({ "name": format!("{} skeleton", options.name), "children": children[skeleton] }),
    );
    nodes.push(json!({ "name": format!("{} mesh", options.name), "mesh": 0, "skin": 0 }));

    // Depth first, which tiny3d's importer counts on.
    let mut joints = Vec::new();
    let mut pending = Vec::from_iter(children[skeleton].iter().rev().copied());
    while let Some(node) = pending.pop() {
        joints.push(node);
        pending.extend(children[node].iter().rev());
    }
    let world = skin.world(&skin.rest());
    let unbind = |&node: &usize| {
        Mat4::from(
            Affine3A { translation: world[node].translation * scale, ..world[node] }.inverse(),
        )
        .to_cols_array()
    };
    let inverse_binds = buffer.floats("MAT4", &joints.iter().map(unbind).collect::<Vec<_>>(), None);

    let (mesh, vertices) = mesh::build(skin, scale, &joints, options, &mut buffer);
    let looks = materials::build(&skin.mesh, options, &mut buffer);
    let animations: Vec<_> = skin
        .clips
        .iter()
        .map(|clip| animation::build(skin, clip, scale, surface, &mut buffer))
        .collect();
    let root = json!({
        "asset": { "version": "2.0", "generator": "sinew" },
        "scene": 0,
        "scenes": [{ "name": options.name, "nodes": [skeleton, surface] }],
        "nodes": nodes,
        "skins": [{ "joints": joints, "inverseBindMatrices": inverse_binds }],
        "meshes": [mesh],
        "materials": looks.materials,
        "textures": (0..looks.images.len()).map(|source| json!({
            "source": source,
        })).collect::<Vec<_>>(),
        "images": looks.images,
        "animations": animations,
    });
    Ok(Written { bytes: buffer.finish(without_empty(root))?, images: looks.files, vertices })
}

/// glTF forbids empty arrays.
fn without_empty(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
        });
    }
    object
}
