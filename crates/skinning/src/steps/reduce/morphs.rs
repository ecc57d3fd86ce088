//! The shapes of the morphs that are to survive a reduction.

use glam::Vec3;

use crate::steps::face::Region;
use crate::{Deformer, DialId};

/// So many morphs are looked at. Any others go where the triangles happen to be.
const MOST: usize = 32;
/// Collapses are judged in at most so many shapes. Beyond that, morphs share them.
const MOST_SHAPES: usize = 6;
/// An expression makes at least this share of its movement on the head.
const ON_HEAD: f32 = 0.8;

/// The dials of one name, turned on together.
pub(super) struct Morphed {
    pub name: String,
    pub shape: Vec<Vec3>,
}

pub(super) fn morphed(deformer: &Deformer, dials: &[DialId]) -> Vec<Morphed> {
    let rig = deformer.rig();
    let mut groups = Vec::<(&String, Vec<DialId>)>::new();
    for &dial in dials {
        let name = &rig.dials[dial.index()].name;
        match groups.iter().position(|(known, _)| *known == name) {
            Some(known) => groups[known].1.push(dial),
            None if groups.len() < MOST => groups.push((name, vec![dial])),
            None => {}
        }
    }
    let values: Vec<_> = groups.iter().map(|(_, dials)| rig.morphed_values(dials)).collect();
    let shapes = groups.into_iter().zip(deformer.pose_values(&values));
    let all = shapes.map(|((name, _), shape)| Morphed { name: name.clone(), shape });
    all.filter(|morph| morph.shape.iter().all(|point| point.is_finite())).collect()
}

/// The shapes that the collapses are to keep, besides those of the poses.
pub(super) fn shapes(morphs: &[Morphed], rest: &[Vec3]) -> Vec<Vec<Vec3>> {
    let mut shapes = vec![rest.to_vec(); morphs.len().min(MOST_SHAPES)];
    for (index, morph) in morphs.iter().enumerate() {
        for ((sum, moved), still) in
            shapes[index % MOST_SHAPES].iter_mut().zip(&morph.shape).zip(rest)
        {
            *sum += moved - still;
        }
    }
    shapes
}

impl Morphed {
    /// Whether it is the head's. So is one that moves nothing, and may have textures of its own.
    pub fn is_expression(&self, rest: &[Vec3], regions: &[Region]) -> bool {
        let (mut on_head, mut all) = (0.0, 0.0);
        for ((moved, still), &region) in self.shape.iter().zip(rest).zip(regions) {
            all += moved.distance(*still);
            on_head += if region == Region::Body { 0.0 } else { moved.distance(*still) };
        }
        on_head >= ON_HEAD * all
    }
}
