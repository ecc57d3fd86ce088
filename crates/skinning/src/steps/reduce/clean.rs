//! Takes out what a shell has no use for.

use foldhash::HashSet;
use glam::Vec3;

use super::sheet::{Face, Sheet};
use crate::Material;
use crate::geometry::triangle_tree::TriangleTree;

/// A component with less area than so many of the result's triangles is a detail.
const DETAIL_TRIANGLES: f32 = 8.0;
/// A detail that lies within this share of an edge's length of a larger component is flat upon it.
const FLAT: f32 = 0.45;

/// A hidden stretch with more than this share of the seen area is a layer under another. A smaller
/// one is a pocket, which collapses by itself.
const LAYER: f32 = 0.03;

/// A layer is looked for in so many poses, and stays where it shows in this share of the views.
const LAYER_POSES: usize = 3;
const BARED: f32 = 0.3;
/// A detail covers a gap if nothing lies behind this share of it.
const UNBACKED: f32 = 0.1;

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

    /// Drops components that nobody sees, and details such as eyeballs, lashes and nails.
    pub fn drop_details(&mut self, budget: usize) {
        let (area, components) = (self.seen_area(), self.components(|_| true));
        let seen = |component: &[usize]| {
            component
                .iter()
                .map(|&face| self.faces[face])
                .filter(|face| face.weight > 0.0)
                .collect::<Vec<_>>()
        };
        let is_large = |component: &&Vec<usize>| {
            seen(component).iter().map(|face| self.area(face)).sum::<f32>()
                > DETAIL_TRIANGLES * area / budget as f32
        };
        let (large, small): (Vec<_>, Vec<_>) = components.iter().partition(is_large);
        let tree = TriangleTree::new(
            large
                .iter()
                .copied()
                .flatten()
                .map(|&face| (face, self.faces[face].triangle.corners(self.rest()))),
        );
        let reach = self.detail_reach(budget);
        let is_flat = |component: &&Vec<usize>| {
            let mut corners =
                seen(component).into_iter().flat_map(|face| face.triangle.corners(self.rest()));
            let piece = |face: usize| self.faces[face].triangle.piece;
            let is_own = |face: usize| piece(face) == piece(component[0]);
            component.iter().all(|&face| is_own(face))
                && corners.all(|corner| tree.nearest_of(corner, reach, is_own).is_some())
        };
        let mut owners = vec![0; self.faces.len()];
        for (index, component) in large.iter().enumerate() {
            component.iter().for_each(|&face| owners[face] = index);
        }
        let is_spare =
            |component: &&Vec<usize>| !self.bridges(&seen(component), &tree, &owners, reach);
        let gone: Vec<_> =
            small.into_iter().filter(is_flat).filter(is_spare).flatten().copied().collect();
        self.paint(gone, reach);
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

    /// Whether a `detail` covers a gap between components, as a cuff or a belt may. `owners` has the
    /// component of each face in the `tree`.
    fn bridges(&self, detail: &[Face], tree: &TriangleTree, owners: &[usize], reach: f32) -> bool {
        let corners = detail.iter().flat_map(|face| face.triangle.corners(self.rest()));
        let hits = corners.filter_map(|corner| tree.nearest_of(corner, reach, |_| true));
        let touched: HashSet<_> = hits.map(|hit| owners[hit.triangle]).collect();
        let is_unbacked = |face: &&Face| {
            let normal = face.triangle.area_vector(self.rest()).normalize_or(Vec3::Y);
            tree.along(self.middle(face), normal, reach).is_empty()
        };
        let area = |face: &Face| self.area(face);
        touched.len() > 1
            && detail.iter().filter(is_unbacked).map(area).sum::<f32>()
                > UNBACKED * detail.iter().map(area).sum::<f32>()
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
