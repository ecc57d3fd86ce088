//! Closes a shell's small holes, such as an eye socket, with flat lids.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::Vec3;

use super::clean::edge_length;
use super::sheet::{Face, Sheet};
use crate::Triangle;

/// A hole is closed if its rim is shorter than so many of the result's edges.
const SMALL_RIM: f32 = 4.0;
/// How much a lid matters, beside the faces around it.
const WEIGHT: f32 = 0.5;

fn edges(face: &Face) -> [[u32; 2]; 3] {
    [0, 1, 2].map(|at| [face.triangle.vertices[at], face.triangle.vertices[(at + 1) % 3]])
}

/// The loops that some edges make.
fn loops(edges: impl Iterator<Item = [u32; 2]>) -> Vec<Vec<u32>> {
    let mut onward = BTreeMap::<_, Vec<_>>::new();
    edges.for_each(|[from, to]| onward.entry(from).or_default().push(to));
    let mut found = Vec::new();
    for first in Vec::from_iter(onward.keys().copied()) {
        let mut path = vec![first];
        while let Some(next) = onward.get_mut(&path[path.len() - 1]).and_then(Vec::pop) {
            if next == first {
                found.push(std::mem::replace(&mut path, vec![first]));
            } else {
                path.push(next);
            }
        }
    }
    found
}

fn pairs(rim: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    rim.iter().copied().zip(rim.iter().copied().cycle().skip(1))
}

impl Sheet {
    /// For each vertex, the mean weight of its faces.
    fn vertex_weights(&self) -> Vec<f32> {
        let mut sums = vec![(0.0, f32::MIN_POSITIVE); self.sides.len()];
        for face in &self.faces {
            for vertex in face.triangle.vertices {
                let (sum, count) = &mut sums[vertex as usize];
                (*sum, *count) = (*sum + face.weight, *count + 1.0);
            }
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }

    fn add_lid(&mut self, rim: &[u32], weights: &[f32], piece: u32) {
        let (middle, count) = (self.sides.len() as u32, rim.len() as f32);
        for shape in &mut self.shapes {
            shape.push(rim.iter().map(|&vertex| shape[vertex as usize]).sum::<Vec3>() / count);
        }
        self.sources.push([rim[0], rim[rim.len() / 2]].map(|end| self.sources[end as usize][0]));
        self.sides.push(self.sides[rim[0] as usize]);
        let weight =
            WEIGHT * rim.iter().map(|&vertex| weights[vertex as usize]).sum::<f32>() / count;
        let fan = pairs(rim)
            .map(|(a, b)| Triangle { piece, ..Triangle::new([a, b, middle], [0; 3], 0, 0) });
        self.faces.extend(fan.map(|triangle| Face {
            triangle,
            weight,
            is_lid: true,
            is_flat: false,
        }));
    }

    pub fn close_holes(&mut self, budget: usize) {
        let weights = self.vertex_weights();
        let longest = SMALL_RIM * edge_length(self.seen_area(), budget);
        let present: HashSet<_> = self.faces.iter().flat_map(edges).collect();
        for component in self.components(|_| true) {
            let area: f32 = component.iter().map(|&face| self.area(&self.faces[face])).sum();
            let reversed = component
                .iter()
                .flat_map(|&face| edges(&self.faces[face]))
                .map(|[from, to]| [to, from]);
            for rim in loops(reversed.filter(|edge| !present.contains(edge))) {
                let length: f32 = pairs(&rim)
                    .map(|(a, b)| self.rest()[a as usize].distance(self.rest()[b as usize]))
                    .sum();
                // The rim of a small card is its outline, and no hole.
                if rim.len() >= 3 && length <= longest && length * length <= area {
                    self.add_lid(&rim, &weights, self.faces[component[0]].triangle.piece);
                }
            }
        }
    }
}
