//! Places on one triangle.

use glam::{Vec3, Vec3A};

/// A point this far outside an edge, as a fraction of the triangle, is inside, so that rounding
/// seldom opens a seam.
pub(super) const BLEED: f32 = 1e-5;

/// What the values at a triangle's corners come to at some barycentric coordinates.
#[inline]
pub(crate) fn interpolate([a, b, c]: [Vec3; 3], barycentric: Vec3) -> Vec3 {
    a * barycentric.x + b * barycentric.y + c * barycentric.z
}

/// The barycentric coordinates of the point's foot on the triangle's plane. Outside it, some are
/// negative.
#[inline]
pub(crate) fn barycentric_of([a, b, c]: [Vec3A; 3], point: Vec3A) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let side = |from: Vec3A, to: Vec3A| (to - from).cross(point - from).dot(normal);
    Vec3::new(side(b, c), side(c, a), side(a, b)) / normal.length_squared()
}

/// The barycentric coordinates of the nearest place, and the square of its distance.
#[inline]
pub(crate) fn nearest_on(corners: [Vec3A; 3], point: Vec3A) -> (Vec3, f32) {
    let barycentric = barycentric_of(corners, point);
    if barycentric.cmpgt(Vec3::ZERO).all() {
        let foot =
            corners[0] * barycentric.x + corners[1] * barycentric.y + corners[2] * barycentric.z;
        return (barycentric, point.distance_squared(foot));
    }
    let on_edge = |from: usize, to: usize| {
        let edge = corners[to] - corners[from];
        let fraction =
            1f32.min(((point - corners[from]).dot(edge) / edge.length_squared()).max(0.0));
        (
            Vec3::AXES[from].lerp(Vec3::AXES[to], fraction),
            point.distance_squared(corners[from] + edge * fraction),
        )
    };
    let nearer = |best: (Vec3, f32), next: (Vec3, f32)| if next.1 < best.1 { next } else { best };
    nearer(nearer(on_edge(0, 1), on_edge(1, 2)), on_edge(2, 0))
}

/// The middles of the triangles that one falls into when each edge has so many `cuts`.
pub(crate) fn barycentric_grid(cuts: usize) -> impl Iterator<Item = Vec3> {
    let middle = move |(i, j): (usize, usize)| {
        let [u, v] = [i, j].map(|at| (at as f32 + 1.0 / 3.0) / cuts as f32);
        let (u, v) = if i + j < cuts { (u, v) } else { (1.0 - u, 1.0 - v) };
        Vec3::new(u, v, 1.0 - u - v)
    };
    (0..cuts).flat_map(move |i| (0..cuts).map(move |j| (i, j))).map(middle)
}
