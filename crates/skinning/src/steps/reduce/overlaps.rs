//! Holds the rims that meet another surface, such as a neck in a head or a shirt at a skirt. Little
//! of them is seen, but a gap opens if they shrink.

use foldhash::HashSet;

use super::mend::rim_edges;
use super::sheet::Sheet;
use crate::geometry::triangle_tree::TriangleTree;

/// The least weight of a face on such a rim, and of the one that it meets.
const TUCKED: f32 = 6.0;

/// A component is a card if more than this share of its corners lie on its rim.
const ON_RIM: f32 = 0.4;

impl Sheet {
    /// A rim meets what is within `reach` of it. A card's outline is no such rim.
    pub fn hold_overlaps(&mut self, reach: f32) {
        let rim = rim_edges(self.faces.iter().map(|face| &face.triangle));
        let rim: HashSet<_> = rim.into_iter().flatten().collect();
        let is_card = |faces: &[usize]| {
            let corners = faces.iter().flat_map(|&face| self.faces[face].triangle.vertices);
            let on_rim = corners.filter(|vertex| rim.contains(vertex)).count();
            on_rim as f32 > ON_RIM * (3 * faces.len()) as f32
        };
        let mut components = self.components(|_| true);
        components.retain(|faces| {
            faces.iter().any(|&face| self.faces[face].weight > 0.0) && !is_card(faces)
        });
        let mut owners = vec![None; self.faces.len()];
        for (index, component) in components.iter().enumerate() {
            component.iter().for_each(|&face| owners[face] = Some(index));
        }
        let solid: Vec<_> = (0..owners.len()).filter(|&face| owners[face].is_some()).collect();
        let corners = |&face: &usize| (face, self.faces[face].triangle.corners(self.rest()));
        let tree = TriangleTree::new(solid.iter().map(corners));
        for face in solid {
            let is_other = |other: usize| owners[other] != owners[face];
            let on_rim =
                self.faces[face].triangle.vertices.into_iter().filter(|it| rim.contains(it));
            let met =
                on_rim.filter_map(|it| tree.nearest_of(self.rest()[it as usize], reach, is_other));
            for held in Vec::from_iter(met.flat_map(|hit| [face, hit.triangle])) {
                self.faces[held].weight = self.faces[held].weight.max(TUCKED);
            }
        }
    }
}
