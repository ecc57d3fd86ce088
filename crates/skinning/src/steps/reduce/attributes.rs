//! Keeps the user's own materials, UVs and colours through a reduction. A half that will be mirrored
//! carries those of both sides, so a border on either holds.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec3A};

use super::sheet::Sheet;
use crate::geometry::barycentric::{barycentric_of, interpolate};
use crate::geometry::triangle_tree::TriangleTree;
use crate::{Mesh, Mirror, Triangle};

/// UVs that agree to this are the same. Those of the far side are worked out, and so are not exact.
const UV_STEP: f32 = 1.0 / 4096.0;

/// A corner's UV and colour.
type Attributes = (Vec2, Vec3);

/// While it is reduced, a triangle's `uvs` and `material` are indices into these.
#[derive(Default)]
pub(super) struct AttributeTable {
    /// For its own side, and then the other.
    corners: Vec<[Attributes; 2]>,
    materials: Vec<[u32; 2]>,
    known: HashMap<[(glam::IVec2, glam::IVec3); 2], u32>,
}

fn attributes_at(mesh: &Mesh, triangle: &Triangle, barycentric: Vec3) -> Attributes {
    let uv = interpolate(triangle.uvs.map(|uv| mesh.uvs[uv as usize].extend(0.0)), barycentric)
        .truncate();
    (uv, interpolate(triangle.colors.map(|color| color.map(f32::from).into()), barycentric))
}

impl AttributeTable {
    fn index(&mut self, pair: [Attributes; 2]) -> u32 {
        let key =
            pair.map(|(uv, color)| ((uv / UV_STEP).round().as_ivec2(), color.round().as_ivec3()));
        *self.known.entry(key).or_insert_with(|| {
            self.corners.push(pair);
            self.corners.len() as u32 - 1
        })
    }

    /// Numbers the attributes of the sheet, whose triangles are still the mesh's. `tree` is of
    /// that mesh.
    pub fn number(
        sheet: &mut Sheet,
        mesh: &Mesh,
        rest: &[Vec3],
        tree: &TriangleTree,
        mirror: Mirror,
    ) -> Self {
        let mut table = Self::default();
        let mut pairs = HashMap::default();
        for at in 0..sheet.faces.len() {
            let own = sheet.faces[at].triangle;
            let images = own.corners(rest).map(|corner| mirror.point(corner));
            // A lining lies in the same place, and faces the other way.
            let facing = (images[2] - images[0]).cross(images[1] - images[0]);
            let is_alike = |far: usize| mesh.triangles[far].area_vector(rest).dot(facing) >= 0.0;
            // The far side may be cut into triangles another way, so each corner asks just inside itself.
            let is_mirrored = sheet.copies(&own) > 1;
            let far = |barycentric: Vec3| {
                let image = is_mirrored.then(|| interpolate(images, barycentric))?;
                Some(&mesh.triangles[tree.nearest_of(image, f32::INFINITY, is_alike)?.triangle])
            };
            let materials = [
                own.material,
                far(Vec3::splat(1.0 / 3.0)).map_or(own.material, |far| far.material),
            ];
            let uvs = [0, 1, 2].map(|corner| {
                let near = attributes_at(mesh, &own, Vec3::AXES[corner]);
                let other = far(Vec3::splat(0.03) + Vec3::AXES[corner] * 0.91).map(|far| {
                    let barycentric =
                        barycentric_of(far.corners(rest).map(Vec3A::from), images[corner].into());
                    attributes_at(
                        mesh,
                        far,
                        Vec3::AXES
                            [if barycentric.is_finite() { barycentric.max_position() } else { 0 }],
                    )
                });
                table.index([near, other.unwrap_or(near)])
            });
            let material = *pairs.entry(materials).or_insert_with(|| {
                table.materials.push(materials);
                table.materials.len() as u32 - 1
            });
            sheet.faces[at].triangle = Triangle { uvs, material, ..own };
        }
        table
    }

    pub fn between(&mut self, from: u32, to: u32, fraction: f32) -> u32 {
        let [from, to] = [from, to].map(|end| self.corners[end as usize]);
        self.index([0, 1].map(|side| {
            (from[side].0.lerp(to[side].0, fraction), from[side].1.lerp(to[side].1, fraction))
        }))
    }

    /// The UVs that [`Self::restore`] refers to.
    pub fn uvs(&self) -> Vec<Vec2> {
        self.corners.iter().flatten().map(|&(uv, _)| uv).collect()
    }

    /// The triangle as it is on its own `side`, 0, or on the other, 1.
    pub fn restore(&self, triangle: Triangle, side: usize) -> Triangle {
        Triangle {
            uvs: triangle.uvs.map(|index| 2 * index + side as u32),
            colors: triangle.uvs.map(|index| {
                self.corners[index as usize][side].1.round().to_array().map(|part| part as u8)
            }),
            material: self.materials[triangle.material as usize][side],
            ..triangle
        }
    }
}
