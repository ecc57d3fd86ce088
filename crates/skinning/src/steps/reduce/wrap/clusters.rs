//! Finds the components that touch each other and move as one.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::super::sheet::{Sheet, Side};
use super::voxels::sample;
use crate::geometry::components::components;

/// A component follows a node if that carries this share of its corners.
const MOST: f32 = 0.6;

/// Each cluster as its components, each as its faces. Those lie within about `gap` of each other, are
/// of one piece, and follow one node. `carriers` has the node of each of the rig's vertices.
pub(super) fn find(sheet: &Sheet, carriers: &[u32], gap: f32) -> Vec<Vec<Vec<usize>>> {
    let mut all = sheet.components(|_| true);
    let (mut firsts, mut links) = (HashMap::default(), Vec::new());
    for (component, index) in all.iter().zip(0u32..) {
        let Some(node) = carrier(sheet, component, carriers) else { continue };
        let triangle = &sheet.faces[component[0]].triangle;
        let kind =
            (node, triangle.piece, sheet.sides[triangle.vertices[0] as usize] == Side::Whole);
        let mut last = None;
        for &face in component {
            sample(sheet.faces[face].triangle.corners(sheet.rest()), gap, |point| {
                let cell = (point / gap).floor().as_ivec3();
                if last.replace(cell) != Some(cell) {
                    let link = [index, index, *firsts.entry((kind, cell)).or_insert(index)];
                    if links.last() != Some(&link) {
                        links.push(link);
                    }
                }
            });
        }
    }
    let linked = components(all.len(), links.iter().copied().enumerate());
    let members = |group: Vec<usize>| {
        let taken = group.into_iter().map(|link| std::mem::take(&mut all[links[link][0] as usize]));
        taken.filter(|component| !component.is_empty()).collect()
    };
    linked.into_iter().map(members).collect()
}

fn carrier(sheet: &Sheet, component: &[usize], carriers: &[u32]) -> Option<u32> {
    let mut counts = BTreeMap::new();
    for vertex in component.iter().flat_map(|&face| sheet.faces[face].triangle.vertices) {
        *counts.entry(carriers[sheet.sources[vertex as usize][0] as usize]).or_insert(0) += 1;
    }
    let (node, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (count as f32 >= MOST * (3 * component.len()) as f32).then_some(node)
}
