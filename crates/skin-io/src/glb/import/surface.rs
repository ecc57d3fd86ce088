//! The meshes of all nodes, as one surface.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat3A, Vec2, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use skinning::{Influence, MorphTarget, Part, Shape, Skin, Triangle};

use super::data::Data;
use super::faulty;
use super::materials::{Mapping, to_srgb};
use super::nodes::Nodes;
use crate::Error;

/// One node's copy of a vertex: the node's number in the skin, its weight, a position and a normal.
type VertexCopy = (u32, f32, Vec3, Vec3);

pub(super) struct Surface<'a> {
    pub data: &'a Data<'a>,
    pub nodes: &'a Nodes,
    pub mappings: Vec<Mapping>,
    pub skin: Skin,
    pub vertices: Vec<Vec<VertexCopy>>,
    pub warnings: BTreeSet<String>,
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

impl Surface<'_> {
    fn corners(&mut self, primitive: &Primitive, count: usize) -> Result<Vec<[usize; 3]>, Error> {
        let all: Vec<_> = match primitive.indices {
            Some(indices) => {
                self.data.rows(indices)?.into_iter().map(|[index]| index as usize).collect()
            }
            None => (0..count).collect(),
        };
        if let Some(past) = all.iter().find(|&&index| index >= count) {
            return Err(faulty(format!("a triangle names vertex {past} of {count}")));
        }
        let mut corners: Vec<_> = match primitive.mode {
            Valid(Mode::Triangles) => all.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => (2..all.len())
                .map(|at| [all[at - 2], all[at - 1 + at % 2], all[at - at % 2]])
                .collect(),
            Valid(Mode::TriangleFan) => {
                (2..all.len()).map(|at| [all[at - 1], all[at], all[0]]).collect()
            }
            _ => {
                self.warnings.insert("points and lines are left out".into());
                Vec::new()
            }
        };
        corners.retain(|[a, b, c]| a != b && b != c && c != a);
        Ok(corners)
    }

    /// For each vertex, some of the `joints` in the skin's order, with weights that sum to 1.
    fn weights(
        &self,
        primitive: &Primitive,
        joints: &[(usize, Affine3A)],
        count: usize,
    ) -> Result<Vec<Vec<(usize, f32)>>, Error> {
        let mut all = vec![Vec::new(); count];
        for set in (0..).take_while(|_| joints.len() > 1) {
            let Some((which, weights)) = attribute(primitive, Semantic::Joints(set))
                .zip(attribute(primitive, Semantic::Weights(set)))
            else {
                break;
            };
            let rows = self
                .data
                .exactly::<4>(which, count)?
                .into_iter()
                .zip(self.data.exactly::<4>(weights, count)?);
            for (own, (which, weights)) in all.iter_mut().zip(rows) {
                own.extend(
                    which
                        .map(|joint| joint as usize)
                        .into_iter()
                        .zip(weights)
                        .filter(|&(_, weight)| weight > 0.0),
                );
            }
        }
        for own in &mut all {
            if let Some((past, _)) = own.iter().find(|&&(joint, _)| joint >= joints.len()) {
                return Err(faulty(format!("a vertex names joint {past} of {}", joints.len())));
            }
            let total: f32 = own.iter().map(|&(_, weight)| weight).sum();
            own.sort_by_key(|&(joint, _)| self.nodes.numbers[joints[joint].0]);
            let merged = own
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0, same.iter().map(|each| each.1 / total).sum()));
            *own = if own.is_empty() { vec![(0, 1.0)] } else { merged.collect() };
        }
        Ok(all)
    }

    /// Each vertex's texture coordinates and colour.
    fn uvs_and_colors(
        &mut self,
        primitive: &Primitive,
        material: usize,
        count: usize,
    ) -> Result<Vec<(Vec2, [u8; 3])>, Error> {
        let (mapping, mut attributes) =
            (self.mappings[material], vec![(Vec2::ZERO, [u8::MAX; 3]); count]);
        if let Some(uvs) = attribute(primitive, Semantic::TexCoords(mapping.set)) {
            for (vertex, uv) in attributes.iter_mut().zip(self.data.exactly(uvs, count)?) {
                let uv = mapping.transform.transform_point2(uv.into());
                vertex.0 = uv.with_y(1.0 - uv.y);
            }
        }
        if !mapping.ignores_colors
            && let Some(colors) = attribute(primitive, Semantic::Colors(0))
        {
            let colors = self.data.exactly::<4>(colors, count)?;
            let modes = self.data.root.materials.get(material).map(|own| own.alpha_mode);
            let blends = modes.is_some_and(|mode| mode != Valid(AlphaMode::Opaque));
            if blends && colors.iter().any(|color| color[3] < 1.0) {
                self.warnings.insert("the alpha of vertex colours is left out".into());
            }
            for (vertex, [red, green, blue, _]) in attributes.iter_mut().zip(colors) {
                vertex.1 = [red, green, blue].map(|part| (255.0 * to_srgb(part)).round() as u8);
            }
        }
        Ok(attributes)
    }

    /// Adds a primitive that these `joints` move, each with the matrix into its space. Its morph
    /// targets are the skin's from `first_target` on.
    pub fn add(
        &mut self,
        primitive: &Primitive,
        joints: &[(usize, Affine3A)],
        first_target: usize,
    ) -> Result<(), Error> {
        let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(()) };
        let positions: Vec<_> = self.data.rows(positions)?.into_iter().map(Vec3::from).collect();
        let count = positions.len();
        let material = primitive
            .material
            .map(|index| self.data.get(index).map(|_| index.value()))
            .transpose()?
            .unwrap_or(self.mappings.len() - 1);
        let (mut corners, weights, attributes) = (
            self.corners(primitive, count)?,
            self.weights(primitive, joints, count)?,
            self.uvs_and_colors(primitive, material, count)?,
        );
        // Each new vertex: the file's, and its normal. With no normals, triangles are flat and share none.
        let made: Vec<(usize, Vec3)> = match attribute(primitive, Semantic::Normals) {
            Some(normals) => {
                self.data.exactly(normals, count)?.into_iter().map(Vec3::from).enumerate().collect()
            }
            None => {
                let flat = |&[a, b, c]: &[usize; 3]| {
                    [a, b, c].map(|at| {
                        (at, (positions[b] - positions[a]).cross(positions[c] - positions[a]))
                    })
                };
                let made = corners.iter().flat_map(flat).collect();
                corners = (0..corners.len()).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
                made
            }
        };
        let (nodes, first) = (self.nodes, self.vertices.len() as u32);
        // How each vertex goes from the mesh to the rest shape.
        let resting = |at: usize| {
            weights[at]
                .iter()
                .map(|&(joint, weight)| {
                    nodes.world[joints[joint].0].matrix3 * joints[joint].1.matrix3 * weight
                })
                .sum::<Mat3A>()
        };
        for &(at, normal) in &made {
            let copy = |&(joint, weight): &(usize, f32)| {
                let ((node, unbind), world) = (joints[joint], nodes.world[joints[joint].0].matrix3);
                let outward = (world * unbind.matrix3).inverse().transpose() * normal;
                (
                    nodes.numbers[node],
                    weight,
                    unbind.transform_point3(positions[at]) * nodes.sizes[node],
                    (world.inverse() * outward).normalize_or(Vec3::Y),
                )
            };
            self.vertices.push(weights[at].iter().map(copy).collect());
            self.skin.mesh.uvs.push(attributes[at].0);
        }
        for mut corners in corners {
            if resting(made[corners[0]].0).determinant() < 0.0 {
                corners.swap(1, 2);
            }
            let vertices = corners.map(|at| first + at as u32);
            let mut triangle = Triangle::new(
                vertices,
                vertices,
                material as u32,
                self.skin.mesh.triangles.len() as u32,
            );
            triangle.colors = corners.map(|at| attributes[made[at].0].1);
            self.skin.mesh.triangles.push(triangle);
        }
        for (own, target) in
            primitive.targets.iter().flatten().zip(&mut self.skin.targets[first_target..])
        {
            for (accessor, list, is_normal) in [
                (own.positions, &mut target.offsets, false),
                (own.normals, &mut target.normals, true),
            ] {
                let Some(accessor) = accessor else { continue };
                let rows = self.data.exactly::<3>(accessor, count)?;
                let offset = |(vertex, &(at, _)): (u32, &(usize, Vec3))| {
                    let moved = resting(at) * Vec3::from(rows[at]);
                    (
                        vertex,
                        if is_normal {
                            moved.normalize_or_zero() * Vec3::from(rows[at]).length()
                        } else {
                            moved
                        },
                    )
                };
                list.extend(
                    (first..).zip(&made).filter(|(_, (at, _))| rows[*at] != [0.0; 3]).map(offset),
                );
            }
        }
        Ok(())
    }

    /// The skin, with vertices that have the same nodes in one part.
    pub fn finish(self) -> Skin {
        let Self { mut skin, vertices, .. } = self;
        let mut members: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, copies) in vertices.iter().enumerate() {
            members
                .entry((copies.len(), copies.iter().map(|copy| copy.0).collect::<Vec<_>>()))
                .or_default()
                .push(index);
        }
        for ((count, nodes), own) in &members {
            let influence = |at: usize| {
                let each = || own.iter().map(|&vertex| vertices[vertex][at]);
                let (positions, normals) = each().map(|copy| (copy.2, copy.3)).unzip();
                Influence {
                    node: nodes[at],
                    weights: each().map(|copy| copy.1).collect(),
                    shape: Shape { positions, normals },
                }
            };
            skin.parts.push(if *count == 1 {
                Part::Full(nodes[0], influence(0).shape)
            } else {
                Part::Weighted((0..*count).map(influence).collect())
            });
        }
        let mut numbers = vec![0; vertices.len()];
        members
            .into_values()
            .flatten()
            .zip(0..)
            .for_each(|(vertex, number)| numbers[vertex] = number);
        skin.mesh.vertex_count = vertices.len();
        skin.mesh.triangles.iter_mut().for_each(|triangle| {
            triangle.vertices = triangle.vertices.map(|vertex| numbers[vertex as usize])
        });
        for list in skin
            .targets
            .iter_mut()
            .flat_map(|MorphTarget { offsets, normals, .. }| [offsets, normals])
        {
            list.iter_mut().for_each(|(vertex, _)| *vertex = numbers[*vertex as usize]);
            list.sort_by_key(|&(vertex, _)| vertex);
        }
        skin.drop_unused_vertices();
        skin
    }
}
