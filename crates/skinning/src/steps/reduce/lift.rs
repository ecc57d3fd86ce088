//! Keeps each [`Layer`] over the body. The two are reduced apart, and so may come to cross.

use std::collections::BTreeSet;

use glam::Vec3;

use super::source::Source;
use super::unfold::Unfolded;
use crate::Mesh;
use crate::data::layer::Layer;
use crate::data::mesh::Grouped;
use crate::geometry::barycentric::{barycentric_grid, interpolate};
use crate::geometry::triangle_tree::{Hit, TriangleTree};

/// A triangle is tried in the square of so many places.
const CUTS: usize = 5;
/// A layer keeps at least this share of its height over the body.
const CLEARANCE: f32 = 0.5;

/// A mesh at rest, and a tree of its triangles.
struct Surface<'a> {
    mesh: &'a Mesh,
    rest: &'a [Vec3],
    tree: &'a TriangleTree,
}

impl Surface<'_> {
    /// How far a point is over the outermost of the body's surfaces that face `outward` within `reach`.
    fn height(&self, point: Vec3, outward: Vec3, reach: f32) -> Option<f32> {
        let mut hits = self.tree.along(point, outward, reach);
        hits.retain(|hit| self.mesh.triangles[hit.triangle].layer == Layer::BODY);
        let faces_out =
            |hit: &Hit| self.mesh.triangles[hit.triangle].area_vector(self.rest).dot(outward) > 0.0;
        // What lies beyond a gap, as the next finger does, is not beneath this layer.
        let own = hits.iter().take_while(|hit| hit.distance < 0.0 || faces_out(hit));
        let top = own.filter(|hit| faces_out(hit)).last();
        top.map(|hit| -hit.distance)
    }
}

/// For each triangle of a layer, the places on it that have a vertex of the body beneath them.
fn peaks(&Surface { mesh, rest, tree }: &Surface, reach: f32) -> Grouped<Vec3> {
    let is_layer = |index: usize| mesh.triangles[index].layer != Layer::BODY;
    let body = mesh.triangles.iter().filter(|triangle| triangle.layer == Layer::BODY);
    let vertices = BTreeSet::from_iter(body.flat_map(|triangle| triangle.vertices));
    let hits =
        vertices.into_iter().filter_map(|at| tree.nearest_of(rest[at as usize], reach, is_layer));
    let places: Vec<_> = hits.map(|hit| (hit.triangle as u32, hit.barycentric)).collect();
    Grouped::new(mesh.triangles.len(), places.into_iter())
}

/// Moves a layer's vertices outward where the body has come too near. The shell lies within `reach` of
/// the `source`, and nearly all of it within `error`, which is as far as a vertex is moved.
pub(super) fn lift(whole: &mut Unfolded, source: &Source, reach: f32, error: f32) {
    let (mesh, positions) = (&whole.mesh, &whole.positions);
    if mesh.triangles.iter().all(|triangle| triangle.layer == Layer::BODY) {
        return;
    }
    let before = Surface { mesh: &source.mesh, rest: source.rest, tree: &source.tree };
    let corners = mesh.triangles.iter().map(|triangle| triangle.corners(positions));
    let after = Surface { mesh, rest: positions, tree: &TriangleTree::new(corners.enumerate()) };
    // By the sheet's vertices, so that mirror images move alike.
    let mut lifts = foldhash::HashMap::<u32, f32>::default();
    let mut normals = vec![Vec3::ZERO; positions.len()];
    let peaks = peaks(&after, reach);
    let all = mesh.triangles.iter().zip(0..);
    for (triangle, index) in all.filter(|(triangle, _)| triangle.layer != Layer::BODY) {
        let sign = if triangle.layer == Layer::HULL { -1.0 } else { 1.0 };
        let outward = sign * triangle.area_vector(positions).normalize_or(Vec3::Y);
        let lack = |barycentric: Vec3| {
            let point = interpolate(triangle.corners(positions), barycentric);
            let height = after.height(point, outward, reach)?;
            let is_own = |index: usize| source.mesh.triangles[index].layer == triangle.layer;
            let hit = source.tree.nearest_of(point, reach, is_own)?;
            let own = source.mesh.triangles[hit.triangle].corners(source.rest);
            let was = before.height(interpolate(own, hit.barycentric), outward, 2.0 * reach)?;
            (was > 0.0).then_some(CLEARANCE * was.min(reach) - height)
        };
        let most = barycentric_grid(CUTS)
            .chain(peaks.of(index).iter().copied())
            .filter_map(lack)
            .fold(0.0, f32::max)
            .min(error);
        for vertex in triangle.vertices {
            let own = lifts.entry(whole.origins[vertex as usize]).or_default();
            *own = own.max(most);
            normals[vertex as usize] += outward;
        }
    }
    // A vertex that the body shares stays where it is.
    for triangle in mesh.triangles.iter().filter(|triangle| triangle.layer == Layer::BODY) {
        triangle.vertices.iter().for_each(|&vertex| normals[vertex as usize] = Vec3::ZERO);
    }
    for ((position, normal), origin) in whole.positions.iter_mut().zip(normals).zip(&whole.origins)
    {
        *position += normal.normalize_or_zero() * lifts.get(origin).copied().unwrap_or_default();
    }
}
