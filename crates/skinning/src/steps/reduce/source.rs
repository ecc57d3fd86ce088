//! The surface that is reduced, and how much each part of it matters.

use glam::Vec3;

use super::seen;
use super::sheet::Sheet;
use crate::geometry::triangle_tree::TriangleTree;
use crate::steps::face::{self, Region};
use crate::{Deformer, Mesh, Ranges, Triangle};

/// Besides the rest shape.
const POSES: usize = 7;
/// A triangle that shows in this share of its views counts in full, and below the other not at all.
const EXPOSED: [f32; 2] = [0.03, 0.5];
/// Where the author spent small triangles people look closely. At 0 only area counts, and at 1 every
/// triangle counts alike.
const DETAIL: f32 = 0.25;
/// How much more the head counts, since that is where people look.
const HEAD: f32 = 25.0;
/// How much more a lamp or a screen counts, since no texture hides a change in its outline.
const LAMP: f32 = 10.0;

/// The visible part of a rig, at rest.
pub(super) struct Source<'a> {
    /// Its triangles have their normals.
    pub mesh: Mesh,
    pub rest: &'a [Vec3],
    pub tree: TriangleTree,
    /// For each triangle, the share of views in which it shows.
    pub exposure: Vec<f32>,
    /// For each vertex.
    pub regions: Vec<Region>,
}

impl<'a> Source<'a> {
    /// `mesh` is the visible part of the deformer's.
    pub fn new(deformer: &'a Deformer, mut mesh: Mesh) -> Self {
        let rest = deformer.rest();
        let groups: Vec<_> = mesh.triangles.iter().map(|triangle| mesh.group(triangle)).collect();
        let ((normals, regions), (tree, exposure)) = rayon::join(
            || (mesh.corner_normals(rest, rest), face::regions(deformer)),
            || {
                let all = Vec::from_iter(0..groups.len());
                (TriangleTree::of_visible(&mesh, rest), seen::exposure(&mesh, &groups, rest, &all))
            },
        );
        for (triangle, &corners) in mesh.triangles.iter_mut().zip(normals.as_chunks().0) {
            triangle.normals = Some(corners);
        }
        Self { mesh, rest, tree, exposure, regions }
    }

    pub fn is_exposed(&self, triangle: usize) -> bool {
        self.exposure[triangle] > EXPOSED[0]
    }

    /// Its triangles in several poses, each with its weight.
    pub fn sheet(&self, deformer: &Deformer, ranges: &Ranges) -> Sheet {
        let mut shapes = vec![self.rest.to_vec()];
        shapes.extend(deformer.pose_many(&ranges.trial_poses(deformer, POSES)));
        Sheet::new(&self.mesh, shapes, &self.weights(), &self.exposure)
    }

    /// How much each unit of each triangle's area matters.
    fn weights(&self) -> Vec<f32> {
        let triangles = &self.mesh.triangles;
        let area =
            |triangle: &Triangle| triangle.area_vector(self.rest).length().max(f32::MIN_POSITIVE);
        let mean_area = triangles.iter().map(area).sum::<f32>() / triangles.len() as f32;
        let weight = |(triangle, exposure): (&Triangle, &f32)| {
            let seen = ((exposure - EXPOSED[0]) / (EXPOSED[1] - EXPOSED[0])).clamp(0.0, 1.0);
            let detail = libm::powf((mean_area / area(triangle)).clamp(0.7, 100.0), DETAIL);
            let attention = match Region::of_triangle(triangle.vertices, &self.regions) {
                Region::Body => 1.0,
                Region::Head | Region::Face => HEAD,
            };
            seen * detail * attention * if triangle.layer.is_lamp() { LAMP } else { 1.0 }
        };
        triangles.iter().zip(&self.exposure).map(weight).collect()
    }
}
