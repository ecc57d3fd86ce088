//! Takes out what a shell has no use for.

use foldhash::HashSet;
use glam::Vec3;

use super::sheet::{Face, Sheet};
use crate::Material;
use crate::geometry::triangle_tree::TriangleTree;

/// A detail that lies within this share of an edge's length of a larger component is flat upon it.
const FLAT: f32 = 0.45;

/// A hidden stretch with more than this share of the seen area is a layer under another. A smaller
/// one is a pocket, which collapses by itself.
const LAYER: f32 = 0.03;

/// A layer is looked for in so many poses, and stays where it shows in this share of the views.
const LAYER_POSES: usize = 3;
const BARED: f32 = 0.3;

/// What a loose component costs at the least, in triangles, and still has a shape.
const LEAST_COMPONENT: usize = 8;

/// The length of an edge, if `area` is cut into `budget` even triangles.
pub(super) fn edge_length(area: f32, budget: usize) -> f32 {
    (4.0 / 3f32.sqrt() * area / budget as f32).sqrt()
}

impl Sheet {
    pub fn seen_area(&self) -> f32 {
        self.faces.iter().filter(|face| face.weight > 0.0).map(|face| self.area(face)).sum()
    }

    /// How far from the shell a detail that was dropped may lie.
    pub fn detail_reach(&self, budget: usize) -> f32 {
        FLAT * edge_length(self.seen_area(), budget)
    }

    /// Leaves these faces to the bake. What they hid, within `reach`, is seen in their place.
    pub fn paint(&mut self, faces: Vec<usize>, reach: f32) {
        self.painted.extend(faces.iter().map(|&face| self.faces[face]));
        self.remove(faces);
        self.uncover(reach);
    }

    pub fn middle(&self, face: &Face) -> Vec3 {
        face.triangle.corners(self.rest()).iter().sum::<Vec3>() / 3.0
    }

    /// What a dropped detail hid is seen in its place.
    fn uncover(&mut self, reach: f32) {
        let seen = self.painted.iter().enumerate().filter(|(_, face)| face.weight > 0.0);
        let tree =
            TriangleTree::new(seen.map(|(at, face)| (at, face.triangle.corners(self.rest()))));
        for at in 0..self.faces.len() {
            let face = self.faces[at];
            if face.weight > 0.0 {
                continue;
            }
            let normal = face.triangle.area_vector(self.rest()).normalize_or(Vec3::Y);
            let hits = tree.along(self.middle(&face), normal, reach);
            if let Some(cover) = hits.iter().find(|hit| hit.distance >= 0.0) {
                self.faces[at].weight = self.painted[cover.triangle].weight;
            }
        }
    }

    /// Drops what lies under clothes in every pose, but for a margin that keeps the cut out of sight.
    pub fn drop_layers(&mut self, materials: &[Material]) {
        for pose in (1..self.shapes.len()).take(LAYER_POSES) {
            let layers = self.layers();
            if layers.is_empty() {
                return;
            }
            let exposure = self.exposure(materials, pose, &layers);
            for face in layers.into_iter().filter(|&face| exposure[face] > BARED) {
                self.faces[face].weight = exposure[face] / LAYER_POSES as f32;
            }
        }
        self.remove(self.layers());
    }

    /// The faces of large stretches that nobody sees.
    fn layers(&self) -> Vec<usize> {
        let seen: HashSet<_> = self
            .faces
            .iter()
            .filter(|face| face.weight > 0.0)
            .flat_map(|face| face.triangle.vertices)
            .collect();
        let least = LAYER * self.seen_area();
        let mut stretches = self
            .components(|face| !face.triangle.vertices.iter().any(|vertex| seen.contains(vertex)));
        stretches.retain(|stretch| {
            stretch.iter().map(|&face| self.area(&self.faces[face])).sum::<f32>() > least
        });
        stretches.concat()
    }

    /// Drops the least visible of many loose components, until the rest can keep some shape. Each
    /// piece keeps its best.
    pub fn drop_loose_components(&mut self, budget: usize) {
        let worth = |component: &Vec<usize>| {
            component
                .iter()
                .map(|&face| self.area(&self.faces[face]) * self.faces[face].weight)
                .sum::<f32>()
        };
        let mut components: Vec<_> = self
            .components(|_| true)
            .into_iter()
            .map(|component| (worth(&component), component))
            .collect();
        components.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut spent, mut gone) = (0, Vec::new());
        let mut pieces = HashSet::default();
        for (_, component) in components {
            let is_best = pieces.insert(self.faces[component[0]].triangle.piece);
            spent += component.len().min(LEAST_COMPONENT)
                * self.copies(&self.faces[component[0]].triangle);
            if !is_best && spent > budget {
                gone.extend(component);
            }
        }
        self.remove(gone);
    }
}
