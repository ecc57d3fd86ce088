//! Rigid shapes whose reductions can be worked out by hand.

use glam::{Vec2, Vec3};
use skinning::*;

/// A rig of one joint with these materials, and no triangles yet.
pub fn rigid(materials: impl Into<Vec<Material>>) -> Rig {
    let mut rig = Rig::default();
    rig.joints = vec![Joint::new("root", None, Vec3::ZERO)];
    rig.pieces = vec![Piece::default()];
    rig.mesh.materials = materials.into();
    rig
}

/// Adds the square `middle ± across ± up` as `cuts` by `cuts` cells, welded to what is there. Each
/// corner's UV is its X and Y.
pub fn add_square(rig: &mut Rig, [middle, across, up]: [Vec3; 3], cuts: u32, material: u32) {
    let mut vertex = |column: u32, row: u32| {
        let [x, y] = [column, row].map(|step| 2.0 * step as f32 / cuts as f32 - 1.0);
        let (point, piece) = (middle + across * x + up * y, &mut rig.pieces[0]);
        let known = piece.points.iter().position(|other| other.distance(point) < 1e-5);
        known.unwrap_or_else(|| {
            piece.vertices.push(piece.points.len() as u32);
            piece.points.push(point);
            rig.mesh.uvs.push(Vec2::new(point.x, point.y));
            piece.points.len() - 1
        }) as u32
    };
    for cell in 0..cuts * cuts {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| vertex(cell % cuts + x, cell / cuts + y));
        for corners in [[a, b, c], [a, c, d]] {
            let mut triangle =
                Triangle::new(corners, corners, material, rig.mesh.triangles.len() as u32);
            triangle.crease_deg = 60.0;
            rig.mesh.triangles.push(triangle);
        }
    }
    rig.mesh.vertex_count = rig.mesh.uvs.len();
}

/// The shell, and its vertices at rest.
pub fn shell_of(rig: &Rig, triangles: usize, bake: Option<usize>) -> (Shell, Vec<Vec3>) {
    let deformer = Deformer::new(rig).unwrap();
    let mut options = ShellOptions::new(triangles);
    (options.bake, options.effort) = (bake, Effort::Draft);
    let shell = shell(&deformer, &Ranges::new(&deformer, &[]), &options).unwrap();
    assert!(shell.rig.mesh.triangles.len() <= triangles);
    let rest = Deformer::new(&shell.rig).unwrap().rest().to_vec();
    (shell, rest)
}
