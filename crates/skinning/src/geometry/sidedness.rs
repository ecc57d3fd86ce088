//! Whose back faces are drawn. A material says whether they may be. The console, which pays for
//! each, also leaves out those that a closed surface hides.

use foldhash::{HashMap, HashMapExt, HashSet};
use glam::Vec3;

use super::components::components;
use crate::{Mesh, Player, Skin};

/// A surface is open if more than one in so many of its edges has no triangle across it.
const OPEN_EDGES: usize = 50;
/// It is open too if the triangles on such edges have this fraction of its area, as a plain cape does.
const OPEN_AREA: f32 = 0.05;
/// A component with this fraction of the mesh's area is a sheet, however much else its material has,
const SHEET_AREA: f32 = 0.01;
/// if its area vectors add up to this fraction of its area. A closed surface's add up to nothing.
const SHEET_FACING: f32 = 0.5;
/// Vertices are one if they round to the same cell, of this fraction of the mesh's diagonal.
const CELL: f32 = 1e-4;

impl Mesh {
    /// For each material, whether the console draws its back faces: only if it is two-sided and its
    /// surface is open.
    pub fn console_back_faces(&self, positions: &[Vec3]) -> Vec<bool> {
        let materials = self.materials.iter().zip(self.open_materials(positions));
        materials.map(|(material, is_open)| material.two_sided && is_open).collect()
    }

    /// A seam, or a border with another material, leaves a surface closed.
    fn open_materials(&self, positions: &[Vec3]) -> Vec<bool> {
        let welded = self.welded_corners(positions);
        let edges = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]];
        let present: HashSet<_> = welded.iter().flat_map(edges).collect();
        let mut rims = vec![Rim::default(); self.materials.len()];
        for (triangle, corners) in self.triangles.iter().zip(&welded) {
            let is_open = |[from, to]: &[u32; 2]| !present.contains(&[*to, *from]);
            let open = edges(corners).iter().filter(|edge| is_open(edge)).count();
            rims[triangle.material as usize].add(open, triangle.area_vector(positions).length());
        }
        let mut are_open: Vec<_> = rims.iter().map(Rim::is_open).collect();
        for triangle in self.sheets(positions, &welded).into_iter().flatten() {
            are_open[self.triangles[triangle].material as usize] = true;
        }
        are_open
    }

    /// For each corner, the first vertex that is in its place.
    fn welded_corners(&self, positions: &[Vec3]) -> Vec<[u32; 3]> {
        let [low, high] = self.bounds(positions);
        let cell_size = CELL * low.distance(high);
        let mut firsts = HashMap::new();
        let mut first = |vertex: u32| {
            let cell = (positions[vertex as usize] / cell_size).round().as_ivec3();
            *firsts.entry(cell).or_insert(vertex)
        };
        self.triangles.iter().map(|triangle| triangle.vertices.map(&mut first)).collect()
    }

    /// The triangles of each large component that mostly faces one way.
    fn sheets(&self, positions: &[Vec3], welded: &[[u32; 3]]) -> Vec<Vec<usize>> {
        let vectors: Vec<_> = self.triangles.iter().map(|it| it.area_vector(positions)).collect();
        let whole_area: f32 = vectors.iter().map(|vector| vector.length()).sum();
        let mut sheets = components(positions.len(), welded.iter().copied().enumerate());
        sheets.retain(|component| {
            let own = || component.iter().map(|&triangle| vectors[triangle]);
            let area: f32 = own().map(Vec3::length).sum();
            area > SHEET_AREA * whole_area && own().sum::<Vec3>().length() > SHEET_FACING * area
        });
        sheets
    }
}

/// How much of one material's surface lies on edges that have no triangle across them.
#[derive(Clone, Default)]
struct Rim {
    open_edges: usize,
    closed_edges: usize,
    open_area: f32,
    area: f32,
}

impl Rim {
    fn add(&mut self, open_edges: usize, area: f32) {
        self.open_edges += open_edges;
        self.closed_edges += 3 - open_edges;
        self.open_area += if open_edges > 0 { area } else { 0.0 };
        self.area += area;
    }

    fn is_open(&self) -> bool {
        self.open_edges * OPEN_EDGES > self.closed_edges || self.open_area > OPEN_AREA * self.area
    }
}

impl Skin {
    /// [`Mesh::console_back_faces`], at rest. The skin must be valid.
    pub fn console_back_faces(&self) -> Vec<bool> {
        self.mesh.console_back_faces(&Player::new(self).play(&self.rest()).positions)
    }
}
