//! Envelopes and rigid meshes as parts, triangles and materials.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use envelope_format::{
    Envelope, FullWeightedPart, NONE, Niff, NodeRef, Obj, TriGroup, WeightedPart, Word, Xyz,
    node_kind,
};
use glam::{Vec2, Vec3};
use skinning::{Influence, Material, Part, Shape, Skin, Texture, Triangle};

use super::{MAX_VERTEX_COPIES, materials};
use crate::Error;
use crate::niff::names::Spellings;

struct Reader<'a> {
    file: &'a Niff<'a>,
    places: &'a BTreeMap<NodeRef, u32>,
    skin: &'a mut Skin,
    /// Each st group's first entry among the mesh's.
    first_uvs: Vec<u32>,
    spent: usize,
    spellings: &'a Spellings<'a>,
    /// Whether Parts are named for pieces, and not just for their materials.
    has_named_parts: bool,
    /// The mesh's pieces, by name.
    pieces: HashMap<String, u32>,
}

/// A triangle's material and piece.
#[derive(Clone, Copy)]
struct Membership {
    material: u32,
    piece: u32,
}

/// The file must be valid.
pub(super) fn read(
    file: &Niff,
    spellings: &Spellings,
    places: &BTreeMap<NodeRef, u32>,
    skin: &mut Skin,
) -> Result<(), Error> {
    let has_named_parts = file.parts.iter().any(|part| {
        let mat = file.mats.get(part.mat_index as usize);
        mat.is_some_and(|mat| ![NONE, mat.mat_name_index].contains(&part.part_name_index))
    });
    let mut reader = Reader {
        file,
        places,
        skin,
        first_uvs: Vec::new(),
        spent: 0,
        spellings,
        has_named_parts,
        pieces: HashMap::new(),
    };
    reader.materials()?;
    for group in file.st_groups.iter() {
        reader.first_uvs.push(reader.skin.mesh.uvs.len() as u32);
        reader.skin.mesh.uvs.extend(group.st.iter().map(|[s, t]| Vec2::new(s.get(), t.get())));
    }
    reader.skin.mesh.uvs.push(Vec2::ZERO);

    let coarser: BTreeSet<_> =
        file.objs.iter().flat_map(|obj| obj.obj_lod_link.iter().map(|link| link.get())).collect();
    let mut envelope_users = vec![Vec::new(); file.envelopes.len()];
    let mut rigid = Vec::new();
    for (index, obj) in (0..).zip(file.objs.iter()).filter(|(index, _)| !coarser.contains(index)) {
        let Some(shape) = file.shapes.get(obj.obj_shape_link as usize) else { continue };
        match shape.extension("kind_of_node_for_geometry").unwrap_or(TriGroup::TAG) {
            Envelope::TAG => envelope_users
                .get_mut(shape.shape_tri_link as usize)
                .into_iter()
                .for_each(|users| users.push(obj)),
            TriGroup::TAG => rigid.extend(
                file.tri_groups.get(shape.shape_tri_link as usize).map(|group| (index, obj, group)),
            ),
            _ => {}
        }
    }
    file.envelopes
        .iter()
        .zip(envelope_users)
        .try_for_each(|(envelope, users)| reader.envelope(envelope, &users))?;
    rigid.into_iter().try_for_each(|(index, obj, group)| reader.rigid(index, obj, group))
}

fn vector(stored: Option<&Xyz>) -> Vec3 {
    stored.map_or(Vec3::ZERO, |xyz| xyz.map(|part| part.get()).into())
}

impl Reader<'_> {
    fn spend(&mut self, count: usize) -> Result<(), Error> {
        self.spent += count;
        if self.spent > MAX_VERTEX_COPIES {
            Err(Error::Limit(format!(
                "its geometry is past the limit of {MAX_VERTEX_COPIES} positions, triangles and texels"
            )))
        } else {
            Ok(())
        }
    }

    /// The last material stands in where the file names none.
    fn materials(&mut self) -> Result<(), Error> {
        let file = self.file;
        let mut textures = Vec::new();
        let readable = file
            .texs
            .iter()
            .map(|tex| file.texels(tex).ok().filter(|texels| !texels.size().contains(&0)));
        for texels in readable {
            self.spend(
                texels
                    .map_or(0, |texels| texels.size().iter().map(|&side| side as usize).product()),
            )?;
            textures.push(texels.map(|texels| {
                let [width, height] = texels.size();
                let pixels = texels.rgba().collect::<Vec<_>>();
                Arc::new(Texture {
                    width,
                    height,
                    rgba: pixels
                        .chunks(width as usize)
                        .rev()
                        .flatten()
                        .flatten()
                        .copied()
                        .collect(),
                })
            }));
        }
        for mat in file.mats.iter() {
            let name = self.spellings.own(mat.mat_name_index).unwrap_or_default();
            self.skin.mesh.materials.push(materials::material(file, mat, name, &textures));
        }
        let mut default = Material::new("default");
        default.two_sided = false;
        self.skin.mesh.materials.push(default);
        Ok(())
    }

    /// The piece that has this name of the file's.
    fn piece(&mut self, name_index: u32) -> u32 {
        let name = self.spellings.own(name_index).unwrap_or_else(|| "unnamed".into());
        let names = &mut self.skin.mesh.pieces;
        *self.pieces.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() as u32 - 1
        })
    }

    /// The material and piece of each of `count` triangles, as the Objs that draw them have it. Those
    /// in no named Part are of the piece `name_index`. A material becomes two-sided if any Shape
    /// draws its back.
    fn memberships(
        &mut self,
        count: usize,
        users: &[&Obj],
        name_index: u32,
    ) -> Result<Vec<Membership>, Error> {
        let file = self.file;
        let shape = |obj: &Obj| &file.shapes[obj.obj_shape_link as usize];
        let culls = |obj: &Obj| shape(obj).shape_type & envelope_format::Shape::CULL_BACK != 0;
        let fallback = |obj: &Obj| {
            [shape(obj).shape_mat_link, obj.obj_mat_link].into_iter().find(|&mat| mat != NONE)
        };
        self.spend(count)?;
        let first = users.first().copied();
        let default = first.and_then(fallback).unwrap_or(file.mats.len() as u32);
        // For each triangle: its material, its Part's piece, and whether its back is culled.
        let mut drawn = vec![(default, None, first.is_some_and(culls)); count];
        for obj in users {
            for link in shape(obj).shape_part_link.iter() {
                let part = &file.parts[link.get() as usize];
                self.spend(part.tri_index.len().max(1))?;
                let material = match part.mat_index {
                    NONE | envelope_format::Part::SHAPE_MAT => fallback(obj),
                    own => Some(own),
                };
                let Some(material) = material else { continue };
                let is_named = self.has_named_parts
                    && shape(obj).is_envelope()
                    && part.part_name_index != NONE;
                let piece = is_named.then(|| self.piece(part.part_name_index));
                for index in part.tri_index.iter() {
                    drawn[index.get() as usize] = (material, piece, culls(obj));
                }
            }
        }
        let mut whole = None;
        let membership = |(material, piece, is_culled): (u32, Option<u32>, bool)| {
            self.skin.mesh.materials[material as usize].two_sided |= !is_culled;
            let piece =
                piece.unwrap_or_else(|| *whole.get_or_insert_with(|| self.piece(name_index)));
            Membership { material, piece }
        };
        Ok(drawn.into_iter().map(membership).collect())
    }

    fn uv(&self, group: u32, index: u32) -> u32 {
        self.first_uvs
            .get(group as usize)
            .filter(|_| index != NONE)
            .map_or(self.skin.mesh.uvs.len() as u32 - 1, |first| first + index)
    }

    /// `vertices` pairs a position's index with a normal's.
    fn shape(
        &mut self,
        vtx: u32,
        vtx_nv: u32,
        vertices: impl ExactSizeIterator<Item = (u32, u32)>,
    ) -> Result<Shape, Error> {
        self.spend(vertices.len())?;
        let positions = &self.file.vtx_groups[vtx as usize].vtx;
        let normals = self.file.vectors.vtx.get(vtx_nv as usize);
        let vertex = |(position, normal): (u32, u32)| {
            (
                vector(positions.get(position as usize)),
                vector(normals.and_then(|group| group.vtx_nv.get(normal as usize))),
            )
        };
        let (positions, normals) = vertices.map(vertex).unzip();
        Ok(Shape { positions, normals })
    }

    fn push(&mut self, part: Part) -> u32 {
        self.skin.mesh.vertex_count += part.vertex_count();
        let first = self.skin.mesh.vertex_count - part.vertex_count();
        self.skin.parts.push(part);
        first as u32
    }

    fn envelope(&mut self, envelope: &Envelope, users: &[&Obj]) -> Result<(), Error> {
        let file = self.file;
        let count = |group: u32| file.vtx_groups[group as usize].vtx.len() as u32;
        let all = |group: u32| (0..count(group)).map(|at| (at, at));
        // A weighted vertex is a position with a weight. Nearly always the two have one index.
        let mut weighted = Vec::new();
        for part in &envelope.weighted_parts {
            self.spend(count(part.weight_vtx_group_index[0].get()) as usize)?;
            weighted.push(all(part.weight_vtx_group_index[0].get()).collect::<Vec<_>>());
        }
        let mut others = HashMap::new();
        for triangle in envelope.envelope_tris().flatten() {
            for corner in triangle.envelope_vtx.iter().filter(|corner| {
                corner.kind_of_part == WeightedPart::TAG && corner.weight_index != corner.vtx_index
            }) {
                let list = &mut weighted[corner.part_index.get() as usize];
                let pair = (corner.vtx_index.get(), corner.weight_index.get());
                others.entry((corner.part_index, pair)).or_insert_with(|| {
                    list.push(pair);
                    list.len() as u32 - 1
                });
            }
        }

        // For each kind of part, each one's first vertex, its st group and its colour group.
        let mut homes: [Vec<(u32, u32, u32)>; 3] = Default::default();
        for part in &envelope.full_weighted_parts {
            let shape = self.shape(
                part.full_weighted_vtx_group_index,
                part.full_weighted_vtx_nv_group_index,
                all(part.full_weighted_vtx_group_index),
            )?;
            homes[0].push((
                self.push(Part::Full(self.places[&part.node()], shape)),
                part.full_weighted_st_group_index,
                part.full_weighted_vtx_color_group_index,
            ));
        }
        for (part, vertices) in envelope.weighted_parts.iter().zip(&weighted) {
            let influence = |(at, node): (usize, NodeRef)| {
                let stored = &file.weight_groups[part.weight_group_index[at].get() as usize].weight;
                let weights = vertices
                    .iter()
                    .map(|&(_, index)| {
                        stored
                            .get(index as usize)
                            .map_or(f32::from(at == 0), |percent| percent.get() / 100.0)
                    })
                    .collect();
                let shape = self.shape(
                    part.weight_vtx_group_index[at].get(),
                    part.weight_vtx_nv_group_index[at].get(),
                    vertices.iter().map(|&(at, _)| (at, at)),
                )?;
                Ok(Influence { node: self.places[&node], weights, shape })
            };
            let influences =
                part.nodes().enumerate().map(influence).collect::<Result<_, Error>>()?;
            homes[1].push((
                self.push(Part::Weighted(influences)),
                part.weight_st_group_index,
                part.weight_vtx_color_group_index[0].get(),
            ));
        }
        for part in &envelope.morph_parts {
            let table =
                |(vtx, vtx_nv): (&Word, &Word)| self.shape(vtx.get(), vtx_nv.get(), all(vtx.get()));
            let tables = part
                .morph_vtx_group_index
                .iter()
                .zip(&*part.morph_vtx_nv_group_index)
                .map(table)
                .collect::<Result<_, _>>()?;
            homes[2].push((
                self.push(Part::Tables(part.nodes().map(|node| self.places[&node]), tables)),
                part.morph_st_group_index,
                part.morph_vtx_color_group_index[0].get(),
            ));
        }

        let memberships =
            self.memberships(envelope.envelope_tris.len(), users, envelope.envelope_name_index)?;
        for (triangle, membership) in envelope.envelope_tris().flatten().zip(memberships) {
            let corners = [0, 1, 2].map(|at| {
                let corner = triangle.envelope_vtx[at];
                // The index into `homes`. The file is valid, so any other tag is a MorphPart's.
                let kind = match corner.kind_of_part.get() {
                    FullWeightedPart::TAG => 0,
                    WeightedPart::TAG => 1,
                    _ => 2,
                };
                let vertex = corner.vtx_index.get();
                let (first, st_group, color_group) = homes[kind][corner.part_index.get() as usize];
                let other = others.get(&(corner.part_index, (vertex, corner.weight_index.get())));
                (
                    first + other.unwrap_or(&vertex),
                    self.uv(st_group, corner.st_index.get()),
                    self.color(membership.material, color_group, corner.vtx_color_index.get()),
                )
            });
            self.add_triangle(corners, membership);
        }
        Ok(())
    }

    /// A corner's colour, if its material asks for it.
    fn color(&self, material: u32, group: u32, index: u32) -> [u8; 3] {
        let asks = self.file.mats.get(material as usize).is_some_and(|mat| {
            mat.mat_color_type0 != NONE && mat.mat_color_type0 & envelope_format::Mat::VTX != 0
        });
        match self
            .file
            .colors
            .vtx
            .get(group as usize)
            .and_then(|group| group.vtx_color.get(index as usize))
        {
            Some(stored) if asks => {
                [0, 1, 2].map(|part| (stored[part].get() * 255.0).round() as u8)
            }
            _ => [u8::MAX; 3],
        }
    }

    /// Each corner is a vertex, a UV and a colour.
    fn add_triangle(&mut self, corners: [(u32, u32, [u8; 3]); 3], membership: Membership) {
        let triangles = &mut self.skin.mesh.triangles;
        let mut triangle = Triangle::new(
            corners.map(|corner| corner.0),
            corners.map(|corner| corner.1),
            membership.material,
            triangles.len() as u32,
        );
        triangle.piece = membership.piece;
        triangle.colors = corners.map(|corner| corner.2);
        triangles.push(triangle);
    }

    /// Unlike an envelope, a TriGroup may pair one position with several normals.
    fn rigid(&mut self, index: u32, obj: &Obj, group: &TriGroup) -> Result<(), Error> {
        let Some([vtx, _, colors, _, vtx_nv, st]) = group.first_groups() else { return Ok(()) };
        let first = self.skin.mesh.vertex_count as u32;
        let mut vertices = Vec::new();
        let mut known = HashMap::new();
        let memberships = self.memberships(group.tris.len(), &[obj], obj.obj_name_index)?;
        for (triangle, membership) in group.tris().flatten().zip(memberships) {
            let corners = triangle.corners.map(|[position, uv, normal, color]| {
                let vertex = known.entry((position, normal)).or_insert_with(|| {
                    vertices.push((position, normal));
                    first + vertices.len() as u32 - 1
                });
                (*vertex, self.uv(st, uv), self.color(membership.material, colors, color))
            });
            self.add_triangle(corners, membership);
        }
        let shape = self.shape(vtx, vtx_nv, vertices.into_iter())?;
        self.push(Part::Full(self.places[&NodeRef::Local { kind: node_kind::OBJ, index }], shape));
        Ok(())
    }
}
