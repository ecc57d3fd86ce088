//! Finds where one colour meets another along an edge. A reduction that keeps those edges needs no
//! texture for them, and they stay crisp.

use glam::Vec3;

use super::sheet::{Face, Sheet};
use crate::Mesh;
use crate::data::mesh::Grouped;

/// Two colours meet in a border if a part of them differs by this share of white.
const CONTRAST: f32 = 0.1;
/// Where more colours than this meet, the others count as one.
const MOST_COLOURS: usize = 8;

impl Sheet {
    /// Takes out the materials and UVs, which are the `mesh`'s. The corners of a vertex then have
    /// different numbers in place of UVs only if their colours differ.
    pub fn keep_colour_borders(&mut self, mesh: &Mesh) {
        let colors = |face: &Face| {
            // Just inside its corners, since a texture's border may run along its edges.
            let places = Vec3::AXES.map(|corner| corner * 0.94 + 0.02);
            places.map(|place| {
                (!face.is_lid).then(|| mesh.color_at(&face.triangle, place).truncate())
            })
        };
        let colors: Vec<_> = self.faces.iter().flat_map(colors).collect();
        let vertices = self.faces.iter().flat_map(|face| face.triangle.vertices);
        let around = Grouped::new(self.sides.len(), vertices.zip(0usize..));
        for vertex in 0..self.sides.len() as u32 {
            let mut known = Vec::<Vec3>::new();
            for &corner in around.of(vertex) {
                let number = colors[corner].map_or(0, |color| {
                    let is_like = |other: &Vec3| other.abs_diff_eq(color, CONTRAST);
                    known.iter().position(is_like).unwrap_or_else(|| {
                        known.truncate(MOST_COLOURS);
                        known.push(color);
                        known.len() - 1
                    })
                });
                self.faces[corner / 3].triangle.uvs[corner % 3] = number as u32;
            }
        }
        self.faces.iter_mut().for_each(|face| face.triangle.material = 0);
    }
}
