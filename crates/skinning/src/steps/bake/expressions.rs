//! Paints what a morph of the face does, such as a blink, which is too small for the triangles.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::draw::{Texel, lay_out, places_of, texels_in};
use super::pack::SIDE;
use super::survey::Surveyed;
use super::{Atlas, Canvas};
use crate::geometry::barycentric::barycentric_grid;
use crate::geometry::triangle_tree::TriangleTree;
use crate::steps::face::Region;
use crate::{Expression, Mesh, Texture};

/// Each triangle of the head is compared in the square of so many places.
const CUTS: usize = 5;
/// A place has changed if a part of its colour has, by this share of white.
const CHANGE: f32 = 0.1;
/// An expression changes at least so many texels.
const LEAST_TEXELS: usize = 4;

/// The original and the shell with one morph on.
pub(crate) struct Variant {
    morph: String,
    mesh: Mesh,
    tree: TriangleTree,
    shell: Vec<Vec3>,
}

impl Variant {
    /// `mesh` is the original's, and `shell` has the shell's vertices.
    pub fn new(morph: &str, mesh: &Mesh, [rest, morphed]: [&[Vec3]; 2], shell: Vec<Vec3>) -> Self {
        let mut mesh = mesh.clone();
        let normals = mesh.corner_normals(rest, morphed);
        for (triangle, &corners) in mesh.triangles.iter_mut().zip(normals.as_chunks().0) {
            triangle.normals = Some(corners);
        }
        for material in &mut mesh.materials {
            if let Some(own) = material.expressions.iter().find(|each| each.morph == morph) {
                material.texture = Some(Arc::clone(&own.texture));
            }
        }
        Self { morph: morph.into(), tree: TriangleTree::of_visible(&mesh, morphed), mesh, shell }
    }

    fn with_canvas<T>(&self, plain: &Canvas, work: impl FnOnce(&Canvas) -> T) -> T {
        let original = plain.original.changed(&self.mesh, &self.tree);
        work(&plain.changed(&self.shell, &original))
    }

    /// Which triangles look otherwise with the morph on. Those get detail enough for a texture, and
    /// share it only with a mirror image that changes too.
    pub(super) fn survey(&self, plain: &Canvas, surveyed: &mut [Surveyed]) -> Vec<bool> {
        let changes: Vec<_> = self.with_canvas(plain, |morphed| {
            let change = |index: usize| {
                if plain.region(index) == Region::Body {
                    return [0.0; 2];
                }
                let miss = |at| {
                    (morphed.sample(index, at).0 - plain.sample(index, at).0).abs().max_element()
                };
                let misses: Vec<_> = barycentric_grid(CUTS).map(miss).collect();
                let squares: f32 = misses.iter().map(|miss| miss * miss).sum();
                [(squares / misses.len() as f32).sqrt(), misses.into_iter().fold(0.0, f32::max)]
            };
            (0..surveyed.len()).into_par_iter().map(change).collect()
        });
        let changed: Vec<_> = changes.iter().map(|&[_, worst]| worst > CHANGE).collect();
        for (index, (own, [rms, worst])) in surveyed.iter_mut().zip(changes).enumerate() {
            own.is_copy &=
                plain.images[index].is_some_and(|first| changed[first] == changed[index]);
            if changed[index] {
                (own.detail, own.worst) = (own.detail.max(rms), own.worst.max(worst));
            }
        }
        changed
    }

    /// The atlas's textures that the morph changes, each by its number.
    pub(super) fn paint(
        &self,
        plain: &Canvas,
        (atlas, textures): (&Atlas, &[Texture]),
        changed: &[bool],
    ) -> Vec<(usize, Expression)> {
        let repaint = |morphed: &Canvas, index: usize, own: &Texture| {
            let mut texels = texels_in(&atlas.placed, index);
            let places = places_of(&texels, atlas.has_white_corner);
            texels.retain(|texel| changed[texel.triangle]);
            let compare = |texel: &Texel| {
                let (before, after) = (plain.supersample(texel), morphed.supersample(texel));
                let is_changed =
                    (0..4).any(|at| f32::from(before[at].abs_diff(after[at])) > 255.0 * CHANGE);
                (texel.place, after, is_changed)
            };
            let compared: Vec<_> = texels.par_iter().map(compare).collect();
            // A fit may have drawn the eye that a lid is to cover a texel larger.
            let mut is_near = [[false; SIDE + 2]; SIDE + 2];
            for &([x, y], ..) in compared.iter().filter(|(.., is_changed)| *is_changed) {
                is_near[y..y + 3].iter_mut().for_each(|row| row[x..x + 3].fill(true));
            }
            let colors = compared.into_iter().filter(|([x, y], ..)| is_near[y + 1][x + 1]);
            let colors = colors.map(|(place, after, _)| (place, after));
            let texture = with_texels(own, &places, &colors.collect::<Vec<_>>())?;
            Some((index, Expression::new(&self.morph, Arc::new(texture))))
        };
        self.with_canvas(plain, |morphed| {
            let textures = textures.iter().enumerate();
            textures.filter_map(|(index, own)| repaint(morphed, index, own)).collect()
        })
    }
}

/// The texture with some texels in the nearest of its own colours, so that no other texel flickers
/// when the two are swapped. None if hardly any is changed by that. The gaps between the
/// `places` are filled anew.
fn with_texels(
    texture: &Texture,
    places: &[[usize; 2]],
    colors: &[([usize; 2], [u8; 4])],
) -> Option<Texture> {
    let palette = BTreeSet::from_iter(texture.rgba.as_chunks::<4>().0);
    let (mut painted, mut count) = (texture.clone(), 0);
    for &([x, y], wanted) in colors {
        let distance = |color: &&&[u8; 4]| -> u32 {
            (0..4).map(|at| u32::from(color[at].abs_diff(wanted[at])).pow(2)).sum()
        };
        let (nearest, texel) = (
            **palette.iter().min_by_key(distance)?,
            &mut painted.rgba.as_chunks_mut().0[y * SIDE + x],
        );
        count += usize::from(*texel != nearest);
        *texel = nearest;
    }
    let color = |&[x, y]: &[usize; 2]| painted.rgba.as_chunks().0[y * SIDE + x];
    (count >= LEAST_TEXELS).then(|| lay_out(places, &places.iter().map(color).collect::<Vec<_>>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gaps_beside_a_repainted_chart_take_its_new_colour() {
        let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
        let places = [[0, 0], [1, 0], [0, 1], [1, 1], [40, 40]];
        let plain = lay_out(&places, &[red, red, red, red, blue]);
        assert_eq!(plain.rgba.as_chunks().0[5], red);
        let repainted: Vec<_> = places[..4].iter().map(|&place| (place, blue)).collect();
        assert_eq!(
            with_texels(&plain, &places, &repainted).unwrap().rgba,
            blue.repeat(SIDE * SIDE)
        );
    }
}
