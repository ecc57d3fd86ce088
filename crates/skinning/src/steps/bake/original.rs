//! What the original looks like from a point of the shell.

use glam::{Vec3, Vec4};

use crate::Mesh;
use crate::geometry::triangle_tree::{Found, Tree, mix};

/// How dark the deepest crease is.
const OCCLUSION: f32 = 0.15;
/// A place that shows in this share of its views is not darkened at all.
const OPEN: f32 = 0.45;
/// How much of the shading of the lost detail is painted on.
const RELIEF: f32 = 1.0;

pub(crate) struct Original<'a> {
    /// Its triangles have their normals.
    mesh: &'a Mesh,
    tree: Tree,
    /// For each vertex, the share of views in which it shows.
    exposure: Vec<f32>,
    /// How far from the shell it is looked for.
    reach: f32,
}

impl<'a> Original<'a> {
    /// `exposure` is for each triangle.
    pub fn new(mesh: &'a Mesh, rest: &[Vec3], exposure: &[f32], reach: f32) -> Self {
        let mut sums = vec![[0.0, f32::MIN_POSITIVE]; mesh.vertex_count];
        for (triangle, exposure) in mesh.triangles.iter().zip(exposure) {
            for vertex in triangle.vertices {
                let [sum, count] = &mut sums[vertex as usize];
                (*sum, *count) = (*sum + exposure, *count + 1.0);
            }
        }
        let exposure = sums.into_iter().map(|[sum, count]| sum / count).collect();
        Self { mesh, tree: Tree::of_visible(mesh, rest), exposure, reach }
    }

    fn normal(&self, found: &Found) -> Vec3 {
        mix(self.mesh.triangles[found.triangle].normals.unwrap_or_default(), found.shares)
            .normalize_or_zero()
    }

    /// The colour and alpha at a place, for a shell whose normal there is `outward`.
    fn paint(&self, found: &Found, outward: Vec3) -> Vec4 {
        let triangle = &self.mesh.triangles[found.triangle];
        let material = &self.mesh.materials[triangle.material as usize];
        let uv = mix(triangle.uvs.map(|uv| self.mesh.uvs[uv as usize].extend(0.0)), found.shares)
            .truncate();
        let tint =
            mix(triangle.colors.map(|color| color.map(f32::from).into()), found.shares) / 255.0;
        let exposure = Vec3::from(triangle.vertices.map(|vertex| self.exposure[vertex as usize]))
            .dot(found.shares);
        let open = 1.0 - OCCLUSION * (1.0 - exposure / OPEN).max(0.0);
        // Light mostly comes from the viewer's side and from above, whichever way the figure faces.
        let toward = (outward + Vec3::Y * 0.6).normalize_or(outward);
        let lit = |normal: Vec3| 0.4 + 0.6 * normal.dot(toward).max(0.0);
        let normal = self.normal(found);
        let relief =
            1.0 + RELIEF * (lit(normal * normal.dot(outward).signum()) / lit(outward) - 1.0);
        let own = (Vec3::from(material.color) * tint * open * relief).extend(material.opacity);
        own * material.texture.as_ref().map_or(Vec4::ONE, |texture| texture.sample(uv))
    }

    /// What one sees on looking straight at the shell at `point`: every layer, from the outside in.
    pub fn look(&self, point: Vec3, outward: Vec3) -> Vec4 {
        let mut hits = self.tree.along(point, outward, self.reach);
        // What lies beyond the back of something else, as the next finger does, belongs to that.
        let is_back = |hit: &Found| self.normal(hit).dot(outward) < 0.0;
        let is_solid = |hit: &Found| self.paint(hit, outward).w > 0.99;
        let first_front = hits.iter().position(|hit| !is_back(hit)).unwrap_or(hits.len());
        let beyond = hits
            .iter()
            .skip(first_front)
            .position(|hit| hit.distance > 0.0 && is_back(hit) && is_solid(hit));
        hits.truncate(beyond.map_or(hits.len(), |beyond| first_front + beyond));
        if first_front == hits.len() {
            hits = self.tree.nearest(point).into_iter().collect();
        }
        let mut seen = Vec4::ZERO;
        for hit in hits.iter().rev() {
            let layer = self.paint(hit, outward);
            seen += layer.truncate().extend(1.0) * layer.w * (1.0 - seen.w);
            if seen.w > 0.99 {
                break;
            }
        }
        (seen.truncate() / seen.w.max(1e-6)).min(Vec3::ONE).extend(seen.w)
    }
}
