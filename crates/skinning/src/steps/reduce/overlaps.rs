//! Holds the rims that meet another surface, such as a neck in a head or a shirt at a skirt. Little
//! of them is seen, but a gap opens if they shrink.

use foldhash::HashSet;

use super::mend::rim_edges;
use super::sheet::Sheet;
use crate::geometry::triangle_tree::TriangleTree;

/// The least weight of a face on such a rim.
const TUCKED: f32 = 6.0;

impl Sheet {
    /// A rim meets what is within `reach` of it. A card's outline is no such rim.
    pub fn hold_overlaps(&mut self, reach: f32) {
        let mut components = self.components(|_| true);
        components.retain(|faces| faces.iter().any(|&face| self.faces[face].weight > 0.0));
        let mut owners = vec![None; self.faces.len()];
        for (index, component) in components.iter().enumerate() {
            component.iter().for_each(|&face| owners[face] = Some(index));
        }
        self.cards().into_iter().flatten().for_each(|face| owners[face] = None);
        let solid: Vec<_> = (0..owners.len()).filter(|&face| owners[face].is_some()).collect();
        let corners = |&face: &usize| (face, self.faces[face].triangle.corners(self.rest()));
        let tree = TriangleTree::new(solid.iter().map(corners));
        let rim = rim_edges(self.faces.iter().map(|face| &face.triangle));
        let rim: HashSet<_> = rim.into_iter().flatten().collect();
        for face in solid {
            let is_other = |other: usize| owners[other] != owners[face];
            let is_tucked = |vertex: &u32| {
                rim.contains(vertex)
                    && tree.nearest_of(self.rest()[*vertex as usize], reach, is_other).is_some()
            };
            if self.faces[face].triangle.vertices.iter().any(is_tucked) {
                self.faces[face].weight = self.faces[face].weight.max(TUCKED);
            }
        }
    }
}
