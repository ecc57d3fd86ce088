//! Small pictures of a cluster among its surroundings, which tell the better of two stand-ins for it.

use glam::Vec3;

use super::super::seen::{axes, projection};
use crate::rasterise;

/// What a pixel's error gains for each squared unit between its two normals.
const TURNED: f32 = 0.06;

/// The most that a pixel which both cover is wrong by, where a hole is wrong by 1.
const MISPLACED: f32 = 0.5;

/// What one pixel shows.
#[derive(Clone, Copy)]
struct Pixel {
    /// In pixels, toward the eye.
    depth: f32,
    /// The facet's, if it is one of the cluster's.
    normal: Option<Vec3>,
}

/// A triangle's corners, and whether it is drawn from behind too.
pub(super) type Facet = ([Vec3; 3], bool);

pub(super) struct Pictures {
    bounds: [Vec3; 2],
    side: usize,
    /// A depth counts as a share of so many pixels.
    far: f32,
    /// For each axis and pixel, from both ends.
    surroundings: Vec<Vec<[Pixel; 2]>>,
    original: Vec<Vec<[Pixel; 2]>>,
}

impl Pictures {
    /// Of what lies within `bounds`, where the result's triangles will be about an `edge` long.
    pub fn new(own: &[Facet], around: &[Facet], bounds: [Vec3; 2], pixel: f32, edge: f32) -> Self {
        let side = (bounds[0].distance(bounds[1]) / pixel) as usize + 2;
        let bare = vec![[Pixel { depth: f32::MIN, normal: None }; 2]; side * side];
        let surroundings = vec![bare; axes().len()];
        let mut pictures =
            Self { bounds, side, far: edge / pixel, surroundings, original: Vec::new() };
        pictures.surroundings = pictures.with(around, false);
        pictures.original = pictures.with(own, true);
        pictures
    }

    fn with(&self, facets: &[Facet], are_own: bool) -> Vec<Vec<[Pixel; 2]>> {
        let mut all = self.surroundings.clone();
        for (pixels, axis) in all.iter_mut().zip(axes()) {
            let project = projection(axis, self.bounds, self.side);
            for (corners, is_two_sided) in facets {
                let [a, b, c] = corners.each_ref().map(&project);
                let (depths, normal) =
                    (Vec3::new(a.z, b.z, c.z), (b - a).cross(c - a).normalize_or_zero());
                rasterise([a, b, c], [self.side; 2], |at, weights| {
                    for (pixel, sign) in pixels[at].iter_mut().zip([1.0, -1.0]) {
                        let (depth, facing) =
                            (sign * weights.dot(depths), (sign * normal.z).signum());
                        if depth > pixel.depth && (*is_two_sided || facing > 0.0) {
                            *pixel = Pixel { depth, normal: are_own.then_some(normal * facing) };
                        }
                    }
                });
            }
        }
        all
    }

    /// How many pixels are wrong with these `facets` in place of the cluster. One that is only too near
    /// or too far, or faces another way, counts in part.
    pub fn error(&self, facets: &[Facet]) -> f32 {
        let error = |(wanted, found): (&Pixel, &Pixel)| match (wanted.normal, found.normal) {
            (None, None) => 0.0,
            (Some(normal), Some(its)) => ((wanted.depth - found.depth).abs() / self.far
                + normal.distance_squared(its) * TURNED)
                .min(MISPLACED),
            _ => 1.0,
        };
        let found = self.with(facets, true);
        self.original
            .iter()
            .flatten()
            .flatten()
            .zip(found.iter().flatten().flatten())
            .map(error)
            .sum()
    }
}
