//! What does not change about each triangle while it is fitted, and how it reads its texture.

use foldhash::HashMap;
use glam::{UVec2, Vec2, Vec3A, Vec4};

use super::Model;
use crate::Filter;
use crate::data::texture::three_points;
use crate::geometry::shading::Shading;
use crate::steps::bake::SIDE;

pub(super) struct Facet {
    pub texturing: Option<Texturing>,
    /// The triangles beside it into which its look carries on with no step, or else itself.
    pub smooth: [u32; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Texturing {
    /// Of its texture, among all texels.
    first_texel: usize,
    /// The column of each corner and its row, where a texel's middle is a whole number.
    pub places: [Vec3A; 2],
    /// Whether it has holes.
    pub is_cut_out: bool,
    pub is_filtered: bool,
}

/// The [three texels](three_points) that the console mixes at some place, and their shares.
pub(super) struct Taps {
    pub texels: [usize; 3],
    pub shares: [f32; 3],
}

pub(super) fn facets(model: &Model, shading: &Shading) -> Vec<Facet> {
    let triangles = &model.mesh.triangles;
    let corner = |index: usize, at: usize| {
        let own = &triangles[index];
        (shading.corners[3 * index + at % 3], own.uvs[at % 3], own.colors[at % 3])
    };
    let edges = |index: usize| [0, 1, 2].map(|at| [corner(index, at), corner(index, at + 1)]);
    let owners = (0..triangles.len()).flat_map(|index| edges(index).map(|edge| (edge, index)));
    let owners: HashMap<_, _> = owners.collect();
    let facet = |index: usize| Facet {
        texturing: model.textures[index].map(|texture| Texturing::new(model, index, texture)),
        smooth: edges(index).map(|[from, to]| *owners.get(&[to, from]).unwrap_or(&index) as u32),
    };
    (0..triangles.len()).map(facet).collect()
}

impl Texturing {
    fn new(model: &Model, index: usize, texture: usize) -> Self {
        let (mesh, first_texel) = (model.mesh, texture * SIDE * SIDE);
        let triangle = &mesh.triangles[index];
        let [a, b, c] = triangle.uvs.map(|uv| {
            let uv = mesh.uvs[uv as usize];
            Vec2::new(uv.x, 1.0 - uv.y) * SIDE as f32 - 0.5
        });
        let low = a.min(b).min(c).as_uvec2();
        let high = (a.max(b).max(c).as_uvec2() + 1).min(UVec2::splat(SIDE as u32 - 1));
        let row =
            |y: u32| (low.x..=high.x).map(move |x| first_texel + y as usize * SIDE + x as usize);
        Self {
            first_texel,
            places: [Vec3A::new(a.x, b.x, c.x), Vec3A::new(a.y, b.y, c.y)],
            is_cut_out: (low.y..=high.y).flat_map(row).any(|at| model.texels[at].w < 1.0),
            is_filtered: mesh.materials[triangle.material as usize].filter == Filter::Linear,
        }
    }

    #[inline(always)]
    pub fn taps(&self, weights: Vec3A) -> Taps {
        let place = Vec2::new(self.places[0].dot(weights), self.places[1].dot(weights));
        let place = place.max(Vec2::ZERO).min(Vec2::splat(SIDE as f32 - 1.001));
        let whole = place.as_ivec2();
        let mut fraction = place - whole.as_vec2();
        if !self.is_filtered {
            fraction = fraction.round();
        }
        let first = self.first_texel + whole.y as usize * SIDE + whole.x as usize;
        let ([a, b, c], shares) = three_points(fraction);
        let texel = |number: usize| first + number / 2 * SIDE + number % 2;
        Taps { texels: [texel(a), texel(b), texel(c)], shares }
    }
}

impl Taps {
    #[inline]
    pub fn mix(&self, texels: &[Vec4]) -> Vec4 {
        texels[self.texels[0]] * self.shares[0]
            + texels[self.texels[1]] * self.shares[1]
            + texels[self.texels[2]] * self.shares[2]
    }

    /// 1 if the second lies to the right of the first and the third below it, or else −1.
    #[inline]
    pub fn direction(&self) -> f32 {
        if self.texels[1] > self.texels[0] { 1.0 } else { -1.0 }
    }
}
