//! Bakes morph targets into a skin's shape, or takes them out.

use glam::{Affine3A, Vec3};

use super::{Part, Shape, Skin};

impl Skin {
    /// Adds each target to the rest shape by its weight. Clips then add to that.
    pub fn bake_targets(&mut self, weights: &[f32]) {
        let mut sums = vec![[Vec3::ZERO; 2]; self.mesh.vertex_count];
        for (target, &weight) in
            self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            for (kind, list) in [&target.offsets, &target.normals].into_iter().enumerate() {
                list.iter()
                    .for_each(|&(vertex, offset)| sums[vertex as usize][kind] += offset * weight);
            }
        }
        let unbind: Vec<_> = self.world(&self.rest()).iter().map(Affine3A::inverse).collect();
        let mut left = &sums[..];
        for part in &mut self.parts {
            let own;
            (own, left) = left.split_at(part.vertex_count());
            let add = |node: u32, shape: &mut Shape| {
                for (at, sums) in
                    own.iter().enumerate().filter(|(_, sums)| **sums != [Vec3::ZERO; 2])
                {
                    let [offset, tilt] =
                        sums.map(|sum| unbind[node as usize].transform_vector3(sum));
                    shape.positions[at] += offset;
                    shape.normals[at] = (shape.normals[at] + tilt).normalize_or(shape.normals[at]);
                }
            };
            match part {
                Part::Full(node, shape) => add(*node, shape),
                Part::Weighted(influences) => {
                    influences.iter_mut().for_each(|each| add(each.node, &mut each.shape))
                }
                Part::Tables([node, _], tables) => {
                    tables.iter_mut().for_each(|table| add(*node, table))
                }
            }
        }
    }

    /// Keeps only the targets whose index `keep` accepts, and their weights in the clips.
    pub fn retain_targets(&mut self, keep: impl Fn(usize) -> bool) {
        let kept: Vec<_> = (0..self.targets.len()).map(keep).collect();
        super::trim::retain(&mut self.targets, &kept);
        for frame in self.clips.iter_mut().flat_map(|clip| &mut clip.frames) {
            super::trim::retain(&mut frame.weights, &kept);
        }
    }
}
