//! The poses that the pictures are taken in, and the shell in those.

use glam::{Mat3A, Vec3, Vec3A};

use crate::geometry::deform::Batch;
use crate::geometry::lanes::LANES;
use crate::{Deformer, Ranges};

/// The fractions of its multiples spread evenly, however many there are.
pub(super) const GOLDEN: f32 = 0.618_034;

/// Every dial's final value in `count` poses, which lie between the rest pose and frames of the clips or
/// random poses. None is one that a result is measured in.
pub(super) fn values(deformer: &Deformer, ranges: &Ranges, count: usize) -> Vec<Vec<f32>> {
    let (rig, frames) = (deformer.rig(), ranges.frames(count));
    let random = ranges.look_poses(deformer, count);
    let between = |at: usize| {
        let random = rig.dials.evaluate(&random[at]);
        let far =
            if frames.len() >= count / 2 { frames[at * frames.len() / count] } else { &random };
        let share = 0.05 + 0.9 * (GOLDEN * at as f32).fract();
        let all = deformer.rest_values().iter().zip(far);
        let mut values: Vec<_> = all.map(|(rest, far)| rest + (far - rest) * share).collect();
        rig.folded_dials().for_each(|(dial, value)| values[dial.index()] = value);
        values
    };
    (0..count).map(between).collect()
}

/// A vertex of the shell in one pose.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub position: Vec3A,
    /// What the pose makes of a small step at rest.
    pub turn: Mat3A,
}

/// For each pose of the batch, the vertices that move as their `sources` and `rest` at these places.
pub(super) fn carried(
    deformer: &Deformer,
    batch: &Batch,
    sources: &[[u32; 2]],
    rest: &[Vec3],
) -> Vec<Vec<Carried>> {
    let step = 0.01 * deformer.height();
    let posed = |by: Vec3| {
        let vertices =
            sources.iter().zip(rest).map(|(&sources, &place)| (sources, place + by * step));
        deformer.pose_anchored(&Vec::from_iter(vertices), batch)
    };
    let (own, stepped) = (posed(Vec3::ZERO), Vec3::AXES.map(posed));
    let vertex = |lane: usize, at: usize| {
        let position = own[at].lane(lane);
        let [x, y, z] =
            [0, 1, 2].map(|axis| Vec3A::from(stepped[axis][at].lane(lane) - position) / step);
        Carried { position: position.into(), turn: Mat3A::from_cols(x, y, z) }
    };
    (0..LANES).map(|lane| (0..rest.len()).map(|at| vertex(lane, at)).collect()).collect()
}
