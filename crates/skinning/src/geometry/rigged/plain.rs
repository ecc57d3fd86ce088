//! What other tools make of a skin with too many weights, to compare a fit with.

use glam::Vec3;

use super::Rigged;
use crate::{Deformer, Influence, Part, Pose, Shape, Skin};

impl Rigged {
    /// The deformer's mesh on the skin's own nodes, with only the `most` largest weights of each
    /// vertex. The deformer runs this rig, or a reduced copy, and the vertices are numbered as its are.
    pub fn largest_weights(&self, deformer: &Deformer, most: usize) -> Skin {
        let (mesh, rest) = (&deformer.rig().mesh, deformer.rest());
        let mut normals = vec![Vec3::Y; rest.len()];
        for (vertex, normal) in mesh
            .triangles
            .iter()
            .flat_map(|triangle| triangle.vertices)
            .zip(mesh.corner_normals(rest, rest))
        {
            normals[vertex as usize] = normal;
        }
        // The deformer may hold folded joints in another pose than the skin rests in.
        let at_rest = self.keyframe(&Pose(deformer.rest_values().to_vec()));
        let unbind: Vec<_> = self.skeleton.world(&at_rest).iter().map(|it| it.inverse()).collect();
        let part = |vertex: usize| {
            let source = deformer.source(vertex as u32);
            let mut copies: Vec<_> =
                self.rig.blend.iter().flat_map(|blend| blend.copies.of(source)).collect();
            copies.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            copies.truncate(most.max(1));
            let total: f32 = copies.iter().map(|copy| copy.weight).sum();
            let influence = |copy: &&crate::data::rig::blend::VertexCopy| {
                let space = unbind[copy.node as usize];
                let shape = Shape {
                    positions: vec![space.transform_point3(rest[vertex])],
                    normals: vec![space.transform_vector3(normals[vertex])],
                };
                Influence { node: copy.node, weights: vec![copy.weight / total], shape }
            };
            Part::Weighted(copies.iter().map(influence).collect())
        };
        Skin {
            parts: (0..rest.len()).map(part).collect(),
            mesh: mesh.clone(),
            metres_per_unit: self.rig.metres_per_unit,
            ..self.skeleton.clone()
        }
    }
}
