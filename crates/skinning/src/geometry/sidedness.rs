//! Whose back faces are drawn. A material says whether they may be. The console, which pays for
//! each, also leaves out those that a closed surface hides.

use std::collections::HashSet;

use glam::Vec3;

use crate::{Mesh, Player, Skin, Triangle};

/// A surface is open if more than one in so many of its edges has no triangle across it.
const OPEN_EDGES: usize = 50;
/// It is open too if the triangles on such edges have this fraction of its area, as a plain cape does.
const OPEN_AREA: f32 = 0.05;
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
        let [low, high] = self.bounds(positions);
        let cell_size = CELL * low.distance(high);
        let edges = |triangle: &Triangle| {
            let [a, b, c] =
                triangle.corners(positions).map(|at| (at / cell_size).round().as_ivec3());
            [[a, b], [b, c], [c, a]]
        };
        let present: HashSet<_> = self.triangles.iter().flat_map(edges).collect();
        let mut rims = vec![Rim::default(); self.materials.len()];
        for triangle in &self.triangles {
            let is_open = |[from, to]: &[_; 2]| !present.contains(&[*to, *from]);
            let open = edges(triangle).iter().filter(|edge| is_open(edge)).count();
            rims[triangle.material as usize].add(open, triangle.area_vector(positions).length());
        }
        rims.iter().map(Rim::is_open).collect()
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
