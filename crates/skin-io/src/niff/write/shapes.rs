//! The Objs, Shapes and Parts that draw the envelope.

use std::collections::BTreeMap;

use envelope_format::{Envelope, Niff, Obj, Part, Shape};
use skinning::{Mesh, Skin, Transform};

use super::{anim, words};
use crate::niff::names::Namer;
use crate::texture::Coverage;

/// What the triangles of one Obj have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Layer {
    coverage: Coverage,
    two_sided: bool,
}

/// The triangles of each material and piece.
type Parts = BTreeMap<(usize, usize), Vec<u32>>;

fn layers(mesh: &Mesh) -> BTreeMap<Layer, Parts> {
    let mut of_material = vec![None; mesh.materials.len()];
    let mut layers: BTreeMap<_, Parts> = BTreeMap::new();
    for (triangle, index) in mesh.triangles.iter().zip(0..) {
        let key = (triangle.material as usize, triangle.piece as usize);
        let material = &mesh.materials[key.0];
        let layer = *of_material[key.0].get_or_insert_with(|| Layer {
            coverage: Coverage::of(material),
            two_sided: material.two_sided,
        });
        layers.entry(layer).or_default().entry(key).or_default().push(index);
    }
    layers
}

/// How many Objs a file with this mesh has besides the skin's nodes.
pub fn shape_count(mesh: &Mesh) -> usize {
    layers(mesh).len()
}

/// `mats` has each material's index in the file.
pub(super) fn add(file: &mut Niff, skin: &Skin, mats: &[u32], stem: &str, namer: &mut Namer) {
    let back_faces = skin.console_back_faces();
    for (layer, parts) in layers(&skin.mesh) {
        let (label, render_pri) = match layer.coverage {
            Coverage::Opaque => ("opaque", Obj::OPAQUE),
            Coverage::CutOut => ("cut-out", Obj::CUT_OUT),
            Coverage::Translucent => ("translucent", Obj::TRANSLUCENT),
        };
        let mut shape = Shape {
            shape_name_index: namer.another(&format!("{stem} {label}")),
            shape_tri_link: 0,
            ..Shape::default()
        };
        shape.set_extension("kind_of_node_for_geometry", Envelope::TAG);
        if parts.keys().any(|&(material, _)| back_faces[material]) {
            shape.shape_type &= !Shape::CULL_BACK;
        }
        let links = add_parts(file, &skin.mesh, parts, mats, namer);
        shape.shape_mat_link = file.parts[links[0] as usize].mat_index;
        shape.shape_part_link = words(links);
        add_obj(file, shape, render_pri);
    }
}

/// A Part has its piece's name, or its material's if the mesh is all one piece.
fn add_parts(
    file: &mut Niff,
    mesh: &Mesh,
    parts: Parts,
    mats: &[u32],
    namer: &mut Namer,
) -> Vec<u32> {
    let part = |((material, piece), triangles): ((usize, usize), Vec<u32>)| {
        let mat_index = mats[material];
        let part_name_index = if mesh.pieces.len() > 1 {
            namer.another(&mesh.pieces[piece])
        } else {
            file.mats[mat_index as usize].mat_name_index
        };
        let tri_index = words(triangles);
        file.parts.push(Part { part_name_index, mat_index, tri_index, ..Part::default() })
    };
    parts.into_iter().map(part).collect()
}

fn add_obj(file: &mut Niff, shape: Shape<'static>, render_pri: u32) {
    let name = shape.shape_name_index;
    let mut obj = Obj {
        obj_name_index: name,
        obj_type: 1,
        obj_render_pri: render_pri,
        obj_mat_link: shape.shape_mat_link,
        obj_shape_link: file.shapes.push(shape),
        obj_anim_link: file.anim_groups.push(anim::group(name, &[Transform::IDENTITY], 0.0)),
        ..Obj::default()
    };
    obj.set_extension("obj_render_pri_for_fog", render_pri);
    file.objs.push(obj);
}
