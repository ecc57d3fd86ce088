//! Which named piece each reduced triangle belongs to.

use glam::Vec3;
use rayon::prelude::*;

use super::source::Source;
use crate::Mesh;
use crate::geometry::barycentric::{barycentric_grid, interpolate};

/// A triangle is sampled in the square of so many places.
const CUTS: usize = 2;

/// Gives each triangle, in place of its group, its layer and the piece that most of it stands for. The
/// one that it started in will not do, since it may have been stretched, mirrored or made up.
pub(super) fn assign(mesh: &mut Mesh, positions: &[Vec3], source: &Source, same_material: bool) {
    for triangle in &mut mesh.triangles {
        triangle.layer = Mesh::layer_of_group(triangle.piece);
    }
    if source.mesh.pieces.len() < 2 && source.mesh.apart.is_empty() {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.piece = 0);
        return;
    }
    let originals = &source.mesh.triangles;
    mesh.triangles.par_iter_mut().for_each(|triangle| {
        let is_alike = |index: usize| {
            source.mesh.group(&originals[index]) == triangle.piece
                && (!same_material || originals[index].material == triangle.material)
        };
        let corners = triangle.corners(positions);
        let reach = corners[0].distance(corners[1]).max(corners[0].distance(corners[2]));
        let piece_at = |barycentric: Vec3| {
            let point = interpolate(corners, barycentric);
            // What lies under clothes may be the nearer.
            let outer =
                source.tree.nearest_of(point, reach, |at| is_alike(at) && source.is_exposed(at));
            let hit = outer.or_else(|| source.tree.nearest_of(point, f32::INFINITY, is_alike))?;
            Some(originals[hit.triangle].piece)
        };
        let votes: Vec<_> = barycentric_grid(CUTS).filter_map(piece_at).collect();
        let count = |piece: &&u32| votes.iter().filter(|vote| vote == piece).count();
        let of_group = || originals.iter().find(|own| source.mesh.group(own) == triangle.piece);
        let best = votes.iter().max_by_key(count).copied();
        triangle.piece = best.or_else(|| Some(of_group()?.piece)).unwrap_or_default();
    });
}
