//! Takes out what a shell has no use for.

use std::collections::HashSet;

use super::sheet::Sheet;

use crate::geometry::triangle_tree::TriangleTree;

/// A component with less area than so many of the result's triangles is a detail.
const DETAIL_TRIANGLES: f32 = 8.0;
/// A detail that lies within this share of an edge's length of a larger component is flat upon it.
const FLAT: f32 = 0.45;

/// A hidden stretch with more than this share of the seen area is a layer under another. A smaller
/// one is a pocket, which collapses by itself.
const LAYER: f32 = 0.03;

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
                .into_iter()
                .flatten()
                .map(|&face| (face, self.faces[face].triangle.corners(self.rest()))),
        );
        let reach = self.detail_reach(budget);
        let is_flat = |component: &&Vec<usize>| {
            let mut corners =
                seen(component).into_iter().flat_map(|face| face.triangle.corners(self.rest()));
            corners.all(|corner| tree.nearest_of(corner, reach, |_| true).is_some())
        };
        let gone: Vec<_> = small.into_iter().filter(is_flat).flatten().copied().collect();
        self.painted.extend(gone.iter().map(|&face| self.faces[face]));
        self.remove(gone);
    }

    /// Drops what lies under clothes, but for a margin that keeps the cut out of sight.
    pub fn drop_layers(&mut self) {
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
        self.remove(stretches.concat());
    }

    /// Drops the least visible of many loose components, until the rest can keep some shape.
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
        for (rank, (_, component)) in components.into_iter().enumerate() {
            spent += component.len().min(LEAST_COMPONENT)
                * self.copies(&self.faces[component[0]].triangle);
            if rank > 0 && spent > budget {
                gone.extend(component);
            }
        }
        self.remove(gone);
    }
}
