//! Keeps the user's own materials, UVs and colours through a reduction. A half that will be mirrored
//! carries those of both sides, so a border on either holds.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3A};

use super::mirror::Mirror;
use super::sheet::Sheet;
use crate::geometry::triangle_tree::{Tree, mix, shares_of};
use crate::{Mesh, Triangle};

/// UVs that agree to this are the same. Those of the far side are worked out, and so are not exact.
const UV_STEP: f32 = 1.0 / 4096.0;

/// What a corner shows.
type Look = (Vec2, Vec3);

/// While it is reduced, a triangle's `uvs` and `material` are indices into these.
#[derive(Default)]
pub(super) struct Looks {
    /// For its own side, and then the other.
    corners: Vec<[Look; 2]>,
    materials: Vec<[u32; 2]>,
    known: HashMap<[(glam::IVec2, glam::IVec3); 2], u32>,
}

fn look(mesh: &Mesh, triangle: &Triangle, shares: Vec3) -> Look {
    let uv = mix(triangle.uvs.map(|uv| mesh.uvs[uv as usize].extend(0.0)), shares).truncate();
    (uv, mix(triangle.colors.map(|color| color.map(f32::from).into()), shares))
}

impl Looks {
    fn index(&mut self, pair: [Look; 2]) -> u32 {
        let key =
            pair.map(|(uv, color)| ((uv / UV_STEP).round().as_ivec2(), color.round().as_ivec3()));
        *self.known.entry(key).or_insert_with(|| {
            self.corners.push(pair);
            self.corners.len() as u32 - 1
        })
    }

    /// Numbers the looks of the sheet, whose triangles are still the mesh's.
    pub fn number(sheet: &mut Sheet, mesh: &Mesh, rest: &[Vec3], mirror: &Mirror) -> Self {
        let mut looks = Self::default();
        let mut pairs = HashMap::new();
        let tree = Tree::of_visible(mesh, rest);
        for at in 0..sheet.faces.len() {
            let own = sheet.faces[at].triangle;
            let images = own.corners(rest).map(|corner| mirror.reflect(corner));
            // The far side may be cut into triangles another way, so each corner asks just inside itself.
            let far = |shares: Vec3| {
                if sheet.copies(&own) == 1 {
                    None
                } else {
                    Some(&mesh.triangles[tree.nearest(mix(images, shares))?.triangle])
                }
            };
            let materials = [
                own.material,
                far(Vec3::splat(1.0 / 3.0)).map_or(own.material, |far| far.material),
            ];
            let uvs = [0, 1, 2].map(|corner| {
                let near = look(mesh, &own, Vec3::AXES[corner]);
                let other = far(Vec3::splat(0.03) + Vec3::AXES[corner] * 0.91).map(|far| {
                    let shares =
                        shares_of(far.corners(rest).map(Vec3A::from), images[corner].into());
                    look(
                        mesh,
                        far,
                        Vec3::AXES[if shares.is_finite() { shares.max_position() } else { 0 }],
                    )
                });
                looks.index([near, other.unwrap_or(near)])
            });
            let material = *pairs.entry(materials).or_insert_with(|| {
                looks.materials.push(materials);
                looks.materials.len() as u32 - 1
            });
            sheet.faces[at].triangle = Triangle { uvs, material, ..own };
        }
        looks
    }

    pub fn between(&mut self, from: u32, to: u32, way: f32) -> u32 {
        let [from, to] = [from, to].map(|end| self.corners[end as usize]);
        self.index(
            [0, 1].map(|side| {
                (from[side].0.lerp(to[side].0, way), from[side].1.lerp(to[side].1, way))
            }),
        )
    }

    /// The UVs that [`Self::restore`] refers to.
    pub fn uvs(&self) -> Vec<Vec2> {
        self.corners.iter().flatten().map(|&(uv, _)| uv).collect()
    }

    /// The triangle as it is on its own `side`, 0, or on the other, 1.
    pub fn restore(&self, triangle: Triangle, side: usize) -> Triangle {
        Triangle {
            uvs: triangle.uvs.map(|look| 2 * look + side as u32),
            colors: triangle.uvs.map(|look| {
                self.corners[look as usize][side].1.round().to_array().map(|part| part as u8)
            }),
            material: self.materials[triangle.material as usize][side],
            ..triangle
        }
    }
}
