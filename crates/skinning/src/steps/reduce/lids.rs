//! Closes a shell's small hollows and holes, such as a mouth or an eye socket, with flat lids.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::Vec3;

use super::clean::edge_length;
use super::sheet::{Face, Sheet};
use crate::Triangle;
use crate::geometry::triangle_tree::box_around;

/// A vertex that shows in less than this share of views lies in a hollow.
const SUNKEN: f32 = 0.4;
/// A hollow is closed if it is less than so many of the result's edges wide.
const HOLLOW: f32 = 2.0;
/// A hole is closed if its rim is shorter than so many.
const SMALL_RIM: f32 = 4.0;
/// How much a lid matters, beside the faces around it.
const WEIGHT: f32 = 0.5;

fn edges(face: &Face) -> [[u32; 2]; 3] {
    [0, 1, 2].map(|at| [face.triangle.vertices[at], face.triangle.vertices[(at + 1) % 3]])
}

/// The loops that some edges make, and whether every edge is in one.
fn loops(edges: impl Iterator<Item = [u32; 2]>) -> (Vec<Vec<u32>>, bool) {
    let mut onward = BTreeMap::<_, Vec<_>>::new();
    edges.for_each(|[from, to]| onward.entry(from).or_default().push(to));
    let (mut found, mut all_closed) = (Vec::new(), true);
    for first in Vec::from_iter(onward.keys().copied()) {
        let mut path = vec![first];
        while let Some(next) = onward.get_mut(&path[path.len() - 1]).and_then(Vec::pop) {
            if next == first {
                found.push(std::mem::replace(&mut path, vec![first]));
            } else {
                path.push(next);
            }
        }
        all_closed &= path.len() == 1;
    }
    (found, all_closed)
}

fn pairs(rim: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    rim.iter().copied().zip(rim.iter().copied().cycle().skip(1))
}

impl Sheet {
    /// For each vertex, the mean of something over its faces.
    fn means(&self, of: impl Fn(&Face) -> f32) -> Vec<f32> {
        let mut sums = vec![(0.0, f32::MIN_POSITIVE); self.sides.len()];
        for face in &self.faces {
            for vertex in face.triangle.vertices {
                let (sum, count) = &mut sums[vertex as usize];
                (*sum, *count) = (*sum + of(face), *count + 1.0);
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
            exposure: SUNKEN,
            is_lid: true,
            is_flat: false,
        }));
    }

    /// Whether lids on the `rims` would add to the figure. On a neck in a collar, or a scalp under a
    /// hat, they would cut it off.
    fn is_concave(&self, faces: &[usize], rims: &[Vec<u32>]) -> bool {
        let rest = self.rest();
        let ends = || rims.iter().flatten().map(|&vertex| rest[vertex as usize]);
        let middle = ends().sum::<Vec3>() / ends().count() as f32;
        let volume = |&face: &usize| {
            let triangle = &self.faces[face].triangle;
            (triangle.corners(rest)[0] - middle).dot(triangle.area_vector(rest))
        };
        rims.is_empty() || faces.iter().map(volume).sum::<f32>() <= 0.0
    }

    pub fn close_hollows(&mut self, budget: usize) {
        let (exposure, weights) =
            (self.means(|face| face.exposure), self.means(|face| face.weight));
        let widest = HOLLOW * edge_length(self.seen_area(), budget);

        let is_sunken = |face: &Face| {
            face.triangle.vertices.iter().all(|&vertex| exposure[vertex as usize] < SUNKEN)
        };
        let outside: HashSet<_> =
            self.faces.iter().filter(|face| !is_sunken(face)).flat_map(edges).collect();
        let mut gone = Vec::new();
        for hollow in self.components(is_sunken) {
            let all = hollow.iter().flat_map(|&face| edges(&self.faces[face]));
            let (rims, all_closed) = loops(all.filter(|&[from, to]| outside.contains(&[to, from])));
            // One that opens in some pose, as an armpit does, must not get a web.
            let width_in = |shape: &Vec<Vec3>| {
                let ends = rims.iter().flatten().map(|&vertex| shape[vertex as usize].into());
                let [low, high] = box_around(ends);
                low.distance(high)
            };
            let width = self.shapes.iter().map(width_in).fold(0.0, f32::max);
            if all_closed && width < widest && self.is_concave(&hollow, &rims) {
                let piece = self.faces[hollow[0]].triangle.piece;
                rims.iter().for_each(|rim| self.add_lid(rim, &weights, piece));
                gone.extend(hollow);
            }
        }
        self.remove(gone);
    }

    pub fn close_holes(&mut self, budget: usize) {
        let weights = self.means(|face| face.weight);
        let longest = SMALL_RIM * edge_length(self.seen_area(), budget);
        let present: HashSet<_> = self.faces.iter().flat_map(edges).collect();
        for component in self.components(|_| true) {
            let area: f32 = component.iter().map(|&face| self.area(&self.faces[face])).sum();
            let reversed = component
                .iter()
                .flat_map(|&face| edges(&self.faces[face]))
                .map(|[from, to]| [to, from]);
            for rim in loops(reversed.filter(|edge| !present.contains(edge))).0 {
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
