//! The surface while it is being reduced.

use glam::Vec3;

use super::{normals, seen};
use crate::geometry::components::components;
use crate::{Material, Mesh, Triangle};

/// Where a vertex stands toward the mirror plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// It is in a component that has no mirror image.
    Whole,
    /// It stands for itself and its mirror image.
    Half,
    /// It lies on the plane.
    Middle,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    /// While edges collapse, its piece is its [group](Mesh::group).
    pub triangle: Triangle,
    /// How much each unit of its area matters.
    pub weight: f32,
    /// Whether it spans a hole or wraps others, and so may have been folded there.
    pub is_lid: bool,
    /// Whether it is shaded as a facet.
    pub is_flat: bool,
}

#[derive(Default)]
pub(super) struct Sheet {
    /// The figure in each pose, the rest shape first.
    pub shapes: Vec<Vec<Vec3>>,
    /// For each vertex, the two of the rig's that it lies between, or the same one twice.
    pub sources: Vec<[u32; 2]>,
    pub sides: Vec<Side>,
    /// For each of the rig's vertices, the [side](super::sides) whose limbs move it.
    pub limb_sides: Vec<i8>,
    pub faces: Vec<Face>,
    /// Details that were dropped, and will be painted on. The shell should still pass near them.
    pub painted: Vec<Face>,
}

impl Sheet {
    /// Triangles with two corners at one vertex are left out.
    pub fn new(mesh: &Mesh, shapes: Vec<Vec<Vec3>>, weights: &[f32]) -> Self {
        let flat = normals::flat_materials(mesh, &shapes[0]);
        let faces = mesh.triangles.iter().zip(weights).map(|(&triangle, &weight)| Face {
            triangle,
            weight,
            is_lid: false,
            is_flat: flat[triangle.material as usize],
        });
        let is_whole = |face: &Face| {
            let [a, b, c] = face.triangle.vertices;
            a != b && b != c && c != a
        };
        Self {
            shapes,
            sources: (0..mesh.vertex_count as u32).map(|vertex| [vertex; 2]).collect(),
            sides: vec![Side::Whole; mesh.vertex_count],
            limb_sides: vec![0; mesh.vertex_count],
            faces: faces.filter(is_whole).collect(),
            painted: Vec::new(),
        }
    }

    /// The same vertices with other faces.
    pub fn with_faces(&self, faces: Vec<Face>) -> Self {
        let Self { shapes, sources, sides, limb_sides, .. } = self;
        let (shapes, sources, sides) = (shapes.clone(), sources.clone(), sides.clone());
        Self { shapes, sources, sides, limb_sides: limb_sides.clone(), faces, painted: Vec::new() }
    }

    pub fn rest(&self) -> &[Vec3] {
        &self.shapes[0]
    }

    /// 1 for a vertex that only the limbs on +X move, -1 for one of the others', and else 0.
    pub fn limb_side(&self, vertex: u32) -> i8 {
        let [one, other] = self.sources[vertex as usize].map(|it| self.limb_sides[it as usize]);
        if one == other { one } else { 0 }
    }

    /// How far a vertex lies on the +X side of the mirror `plane`. A limb is on its own side, even where
    /// it reaches over the plane.
    pub fn height_over(&self, plane: f32, vertex: u32) -> f32 {
        let (height, side) =
            (self.rest()[vertex as usize].x - plane, f32::from(self.limb_side(vertex)));
        if side == 0.0 || self.sides[vertex as usize] == Side::Middle {
            height
        } else {
            side * height.abs().max(f32::EPSILON)
        }
    }

    pub fn area(&self, face: &Face) -> f32 {
        face.triangle.area_vector(self.rest()).length()
    }

    /// For each face that is `asked` about, the share of views in which it shows in one of the shapes.
    pub fn exposure(&self, materials: &[Material], shape: usize, asked: &[usize]) -> Vec<f32> {
        let triangles = self.faces.iter().map(|face| face.triangle).collect();
        let mesh = Mesh { triangles, materials: materials.to_vec(), ..Mesh::default() };
        let groups: Vec<_> = self.faces.iter().map(|face| face.triangle.piece).collect();
        seen::exposure(&mesh, &groups, &self.shapes[shape], asked)
    }

    /// How many triangles of the result one stands for.
    pub fn copies(&self, triangle: &Triangle) -> usize {
        // One that lies in the plane, as a fin may, is its own image.
        if triangle.vertices.iter().any(|&vertex| self.sides[vertex as usize] == Side::Half) {
            2
        } else {
            1
        }
    }

    pub fn count(&self) -> usize {
        self.faces.iter().map(|face| self.copies(&face.triangle)).sum()
    }

    /// The faces that are `wanted`, in groups that hang together by their vertices.
    pub fn components(&self, wanted: impl Fn(&Face) -> bool) -> Vec<Vec<usize>> {
        let faces = self.faces.iter().enumerate().filter(|(_, face)| wanted(face));
        components(self.sides.len(), faces.map(|(index, face)| (index, face.triangle.vertices)))
    }

    pub fn remove(&mut self, faces: impl IntoIterator<Item = usize>) {
        let mut gone = vec![false; self.faces.len()];
        faces.into_iter().for_each(|face| gone[face] = true);
        let mut gone = gone.into_iter();
        self.faces.retain(|_| gone.next() == Some(false));
    }
}
