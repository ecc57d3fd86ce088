//! From the sheet, which has one half of what is symmetric, to a whole mesh.

use glam::Vec3;

use super::attributes::AttributeTable;
use super::sheet::{Sheet, Side};
use super::symmetry::Symmetry;
use crate::{Mesh, Mirror};

/// The mesh with both its halves.
#[derive(Default)]
pub(super) struct Unfolded {
    /// It has triangles and nothing else.
    pub mesh: Mesh,
    /// For each vertex, its place at rest.
    pub positions: Vec<Vec3>,
    /// For each vertex, the rig's two that it moves as.
    pub sources: Vec<[u32; 2]>,
    /// For each vertex, the sheet's.
    pub origins: Vec<u32>,
    /// For each vertex: −1 if it is an image, 0 if it lies on the mirror plane, and else 1.
    pub signs: Vec<i8>,
    /// For each triangle that is the image of another, that one.
    pub images: Vec<Option<usize>>,
}

impl Unfolded {
    pub fn new(sheet: &Sheet, symmetry: &Symmetry, attributes: Option<&AttributeTable>) -> Self {
        let mut whole = Self::default();
        let mut numbers = vec![[None; 2]; sheet.sides.len()];
        for face in &sheet.faces {
            let first = whole.images.len();
            for side in 0..sheet.copies(&face.triangle) {
                let mut triangle =
                    attributes.map_or(face.triangle, |table| table.restore(face.triangle, side));
                triangle.polygon = whole.images.len() as u32;
                triangle.vertices = triangle.vertices.map(|vertex| {
                    let is_image = side == 1 && sheet.sides[vertex as usize] == Side::Half;
                    *numbers[vertex as usize][usize::from(is_image)].get_or_insert_with(|| {
                        whole.add_vertex(sheet, vertex, is_image.then_some(symmetry))
                    })
                });
                if side == 1 {
                    triangle.normals = triangle.normals.map(|normals| normals.map(Mirror::vector));
                    triangle = Mirror::winding(triangle);
                }
                whole.mesh.triangles.push(triangle);
                whole.images.push((side == 1).then_some(first));
            }
        }
        whole.mesh.vertex_count = whole.positions.len();
        whole
    }

    /// Adds one of the sheet's vertices, or with a `symmetry` its image.
    fn add_vertex(&mut self, sheet: &Sheet, vertex: u32, symmetry: Option<&Symmetry>) -> u32 {
        let (mut sources, mut place) =
            (sheet.sources[vertex as usize], sheet.rest()[vertex as usize]);
        if let Some(Symmetry { mirror, twins }) = symmetry {
            sources = sources.map(|source| twins[source as usize]);
            place = mirror.point(place);
        }
        self.positions.push(place);
        self.sources.push(sources);
        self.origins.push(vertex);
        let is_on_plane = sheet.sides[vertex as usize] == Side::Middle;
        self.signs.push(if symmetry.is_some() { -1 } else { i8::from(!is_on_plane) });
        self.origins.len() as u32 - 1
    }
}
