//! Half-edge collapses that keep the surface whole, and its borders where they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, Vec3};

use super::quadric::Quadric;
use crate::{Mesh, Triangle};

/// The weight of a triangle that is never seen, beside one that is.
const HIDDEN: f64 = 0.03;
/// Where the author spent small triangles, as on a face, people look closely. At 0 only area
/// counts, and at 1 every triangle counts alike.
const DETAIL: f64 = 0.7;
/// The weight that holds a border in place, for each squared length of its edges.
const BORDER: f64 = 1.0;
/// The weight that holds a vertex near its place within the surface, which keeps triangles plump.
const SLIDE: f64 = 2e-4;
/// A coarse mesh folds sharply where the original was smooth, and should still be shaded smooth.
const COARSE_CREASE_DEG: f32 = 140.0;
/// A vertex with more triangles than this neither collapses nor gains any.
const MOST_AROUND: usize = 200;

/// What a triangle shows at one corner. An edge with different looks on its sides is a border.
type Look = (u32, u32);

pub(super) struct Collapser<'a> {
    /// The figure in each pose, the rest shape first.
    shapes: &'a [Vec<Vec3>],
    /// None once collapsed.
    triangles: Vec<Option<Triangle>>,
    around: Vec<Vec<u32>>,
    /// For each vertex, one for each pose.
    quadrics: Vec<Quadric>,
    /// Tells a vertex's current entry in the queue from stale ones.
    stamps: Vec<u32>,
    /// Whether borders may give way, which is the last resort.
    loose: bool,
}

fn look(triangle: &Triangle, vertex: u32) -> Look {
    (triangle.material, triangle.uvs[corner(triangle, vertex)])
}

fn corner(triangle: &Triangle, vertex: u32) -> usize {
    triangle.vertices.iter().position(|&own| own == vertex).unwrap_or(0)
}

impl<'a> Collapser<'a> {
    pub fn new(mesh: &Mesh, shapes: &'a [Vec<Vec3>], seen: &[bool]) -> Self {
        // Files often repeat a texture vertex for each face, which is no border.
        let mut first_like = std::collections::HashMap::new();
        let uvs: Vec<u32> = (0..)
            .zip(&mesh.uvs)
            .map(|(index, uv)| *first_like.entry(uv.to_array().map(f32::to_bits)).or_insert(index))
            .collect();
        let whole = |&triangle: &Triangle| {
            let [a, b, c] = triangle.vertices;
            (a != b && b != c && c != a)
                .then_some(Triangle { uvs: triangle.uvs.map(|uv| uvs[uv as usize]), ..triangle })
        };
        let triangles: Vec<_> = mesh.triangles.iter().map(whole).collect();
        let mut around = vec![Vec::new(); mesh.vertex_count];
        for (triangle, index) in triangles.iter().zip(0..) {
            for vertex in triangle.iter().flat_map(|triangle| triangle.vertices) {
                around[vertex as usize].push(index);
            }
        }
        let quadrics = vec![Quadric::default(); mesh.vertex_count * shapes.len()];
        let mut collapser = Self {
            shapes,
            triangles,
            around,
            quadrics,
            stamps: vec![0; mesh.vertex_count],
            loose: false,
        };
        let area = |triangle: &Triangle| {
            f64::from(triangle.area_vector(&shapes[0]).length()).max(f64::MIN_POSITIVE)
        };
        let mean_area = mesh.triangles.iter().map(area).sum::<f64>() / mesh.triangles.len() as f64;
        for (index, &seen) in seen.iter().enumerate() {
            let Some(triangle) = collapser.triangles[index] else { continue };
            let detail = (mean_area / area(&triangle)).clamp(0.7, 1000.0).powf(DETAIL);
            collapser.add_planes(&triangle, if seen { detail } else { HIDDEN });
        }
        collapser
    }

    fn add_planes(&mut self, triangle: &Triangle, weight: f64) {
        let borders = [0, 1, 2]
            .map(|at| self.is_border(triangle.vertices[at], triangle.vertices[(at + 1) % 3]));
        let rest = triangle.corners(&self.shapes[0]);
        let area = f64::from(triangle.area_vector(&self.shapes[0]).length()) * weight;
        for (pose, shape) in self.shapes.iter().enumerate() {
            let corners = triangle.corners(shape).map(|corner| corner.as_dvec3());
            let normal =
                (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
            let mut add = |at: usize, quadric: Quadric| {
                self.quadrics[triangle.vertices[at] as usize * self.shapes.len() + pose]
                    .add(&quadric)
            };
            for (at, next) in [(0, 1), (1, 2), (2, 0)] {
                add(at, Quadric::plane(corners[0], normal, area));
                for axis in DVec3::AXES {
                    add(at, Quadric::plane(corners[at], axis, SLIDE * area));
                }
                if borders[at] {
                    let wall = (corners[next] - corners[at]).cross(normal).normalize_or_zero();
                    let wall = Quadric::plane(
                        corners[at],
                        wall,
                        BORDER * weight * f64::from(rest[at].distance_squared(rest[next])),
                    );
                    for end in [at, next] {
                        add(end, wall);
                    }
                }
            }
        }
    }

    fn fan(&self, vertex: u32) -> impl Iterator<Item = &Triangle> + Clone {
        self.around[vertex as usize]
            .iter()
            .take(MOST_AROUND)
            .filter_map(|&index| self.triangles[index as usize].as_ref())
    }

    fn sides(&self, from: u32, to: u32) -> impl Iterator<Item = &Triangle> + Clone {
        self.fan(from).filter(move |triangle| triangle.vertices.contains(&to))
    }

    fn neighbours(&self, vertex: u32) -> Vec<u32> {
        let mut all: Vec<_> = self
            .fan(vertex)
            .flat_map(|triangle| triangle.vertices)
            .filter(|&other| other != vertex)
            .collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn is_border(&self, from: u32, to: u32) -> bool {
        let mut looks = self.sides(from, to).map(|side| [look(side, from), look(side, to)]);
        let first = looks.next();
        first.is_none() || looks.next() != first || looks.next().is_some()
    }

    /// Collapses until `budget` is met or nothing more can go.
    pub fn run(mut self, budget: usize) -> Vec<Triangle> {
        let mut count = self.triangles.iter().flatten().count();
        for loose in [false, true] {
            self.loose = loose;
            let mut queue: BinaryHeap<_> = (0..self.around.len() as u32)
                .filter(|_| count > budget)
                .filter_map(|vertex| self.entry(vertex))
                .collect();
            while let Some(Reverse((_, from, to, stamp))) = queue.pop().filter(|_| count > budget) {
                if stamp != self.stamps[from as usize] {
                    continue;
                }
                let mut changed = vec![from];
                if self.is_allowed(from, to) {
                    changed.extend(self.neighbours(from).into_iter().chain(self.neighbours(to)));
                    count -= self.collapse(from, to);
                }
                changed.sort_unstable();
                changed.dedup();
                for vertex in changed {
                    self.stamps[vertex as usize] += 1;
                    queue.extend(self.entry(vertex));
                }
            }
        }
        self.triangles.into_iter().flatten().collect()
    }

    /// The cheapest collapse of `from` that is allowed.
    fn entry(&self, from: u32) -> Option<Reverse<(u64, u32, u32, u32)>> {
        let poses = self.shapes.len();
        let cost = |to: u32| {
            let quadrics = self.quadrics[from as usize * poses..]
                .iter()
                .zip(&self.quadrics[to as usize * poses..]);
            let costs = quadrics.zip(self.shapes).map(|((own, other), shape)| {
                own.at(shape[to as usize].as_dvec3()) + other.at(shape[to as usize].as_dvec3())
            });
            // The bits of floats that are not negative sort as the floats do.
            (costs.sum::<f64>().max(0.0).to_bits(), to)
        };
        let mut costs: Vec<_> = self.neighbours(from).into_iter().map(cost).collect();
        costs.sort_unstable();
        let (cost, to) = costs.into_iter().find(|&(_, to)| self.is_allowed(from, to))?;
        Some(Reverse((cost, from, to, self.stamps[from as usize])))
    }

    fn is_allowed(&self, from: u32, to: u32) -> bool {
        let sides = self.sides(from, to);
        let side_count = sides.clone().count();
        let crowd = self.around[from as usize].len() + self.around[to as usize].len();
        if side_count == 0 || crowd > MOST_AROUND || (crowd == 2 * side_count && !self.loose) {
            return false;
        }
        let near = self.neighbours(from);
        let far = self.neighbours(to);
        // Any other neighbour in common would be pinched, and a rim may only slide along itself.
        let pinches = near.iter().filter(|other| far.contains(other)).count() > side_count;
        let leaves_rim =
            side_count > 1 && near.iter().any(|&other| self.sides(from, other).count() == 1);
        if pinches || leaves_rim {
            return false;
        }
        self.fan(from).filter(|triangle| !triangle.vertices.contains(&to)).all(|triangle| {
            let moved = Triangle {
                vertices: triangle.vertices.map(|vertex| if vertex == from { to } else { vertex }),
                ..*triangle
            };
            let before = triangle.area_vector(&self.shapes[0]);
            let after = moved.area_vector(&self.shapes[0]);
            let upright =
                before == Vec3::ZERO || before.dot(after) > 0.2 * before.length() * after.length();
            let doubles = self
                .fan(to)
                .any(|other| other.vertices.iter().all(|vertex| moved.vertices.contains(vertex)));
            // Each look at `from` must go on at `to`, which holds only along a border.
            !doubles
                && upright
                && (self.loose
                    || sides.clone().any(|side| look(side, from) == look(triangle, from)))
        })
    }

    /// Returns how many triangles went.
    fn collapse(&mut self, from: u32, to: u32) -> usize {
        let sides: Vec<_> = self.sides(from, to).copied().collect();
        for index in std::mem::take(&mut self.around[from as usize]) {
            let slot = &mut self.triangles[index as usize];
            if let Some(gone) = slot.take_if(|triangle| triangle.vertices.contains(&to)) {
                for &vertex in gone.vertices.iter() {
                    self.around[vertex as usize].retain(|&other| other != index);
                }
            } else if let Some(triangle) = slot {
                let at = corner(triangle, from);
                let like = sides.iter().find(|side| look(side, from) == look(triangle, from));
                triangle.uvs[at] = like.map_or(triangle.uvs[at], |side| look(side, to).1);
                triangle.vertices[at] = to;
                triangle.polygon = u32::MAX - index;
                triangle.normals = None;
                triangle.crease_deg = triangle.crease_deg.max(COARSE_CREASE_DEG);
                self.around[to as usize].push(index);
            }
        }
        for pose in 0..self.shapes.len() {
            let own = self.quadrics[from as usize * self.shapes.len() + pose];
            self.quadrics[to as usize * self.shapes.len() + pose].add(&own);
        }
        sides.len()
    }
}
