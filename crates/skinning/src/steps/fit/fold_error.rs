//! The error of folding a joint, with all that hangs from it, into its parent.
//!
//! Each joint's surface is summed up as its second moments, so no vertex is posed.

use glam::{Affine3A, DMat4, Mat4};
use rayon::prelude::*;

use crate::Deformer;
use crate::geometry::ranges::Ranges;

/// The most frames of the clips that are looked at.
const CLIP_POSES: usize = 512;
const RANGE_POSES: usize = 64;
/// How much the poses within the ranges count, beside the clips' frames.
const RANGE_WEIGHT: f64 = 0.125;

/// Means over the whole surface.
#[derive(Clone, Copy, Default)]
pub(super) struct FoldError {
    /// The squared distance, in the clips and within the joints' ranges.
    pub square: f64,
    /// The distance in the clips alone.
    pub distance: f64,
}

/// One for each joint. `areas` sum to 1.
pub(super) fn fold_errors(deformer: &Deformer, ranges: &Ranges, areas: &[f64]) -> Vec<FoldError> {
    let moments = moments(deformer, areas);
    let frames = &ranges.example_values;
    let in_clips: Vec<_> = frames
        .par_iter()
        .step_by(frames.len().div_ceil(CLIP_POSES).max(1))
        .map(|values| errors_in_pose(deformer, &moments, values))
        .collect();
    let in_ranges: Vec<_> = ranges
        .trial_poses(deformer, RANGE_POSES)
        .par_iter()
        .map(|pose| errors_in_pose(deformer, &moments, &deformer.rig().dials.evaluate(pose)))
        .collect();
    let mut errors = vec![FoldError::default(); moments.len()];
    for pose in &in_clips {
        for (sum, error) in errors.iter_mut().zip(pose) {
            sum.square += error.square / in_clips.len() as f64;
            sum.distance += error.distance / in_clips.len() as f64;
        }
    }
    for pose in &in_ranges {
        for (sum, error) in errors.iter_mut().zip(pose) {
            sum.square += RANGE_WEIGHT * error.square / in_ranges.len() as f64;
        }
    }
    errors
}

/// For each joint, the sum of `area · p · pᵀ` over the points `p = (x, y, z, 1)` that it moves.
fn moments(deformer: &Deformer, areas: &[f64]) -> Vec<DMat4> {
    let rig = deformer.rig();
    let mut moments = vec![DMat4::ZERO; rig.joints.len()];
    for (vertex, (&area, point)) in (0..).zip(areas.iter().zip(deformer.rest())) {
        let p = point.extend(1.0).as_dvec4();
        let moment = DMat4::from_cols(p * p.x, p * p.y, p * p.z, p) * area;
        let Some(blend) = &rig.blend else {
            moments[deformer.owner(vertex).index()] += moment;
            continue;
        };
        for copy in blend.copies.of(deformer.source(vertex)) {
            let joint = blend.movers[copy.node as usize].joint();
            moments[joint.index()] += moment * f64::from(copy.weight.abs());
        }
    }
    moments
}

/// With `M` the motion of a point's joint and `P` that of the node that takes it over, the sum of
/// `|Mp - Pp|²` expands into three sums that do not depend on `P`, and so add up toward the root.
fn errors_in_pose(deformer: &Deformer, moments: &[DMat4], values: &[f32]) -> Vec<FoldError> {
    let rig = deformer.rig();
    let widen = |matrix: Affine3A| Mat4::from(matrix).as_dmat4();
    let motions: Vec<_> = std::iter::zip(rig.frames(values), rig.frames(deformer.rest_values()))
        .map(|(posed, rest)| widen(posed.matrix) * widen(rest.matrix).inverse())
        .collect();
    let mut at_rest = moments.to_vec();
    let mut mixed: Vec<_> = motions.iter().zip(moments).map(|(&m, &moment)| m * moment).collect();
    let mut posed: Vec<_> = mixed.iter().zip(&motions).map(|(&a, &b)| dot(a, b)).collect();
    let mut errors = vec![FoldError::default(); moments.len()];
    for (index, joint) in rig.joints.iter().enumerate().rev() {
        let Some(parent) = joint.parent.map(|parent| parent.index()) else { continue };
        let (motion, carried, cross) = (motions[parent], at_rest[index], mixed[index]);
        let square = posed[index] - 2.0 * dot(cross, motion) + dot(motion * carried, motion);
        let square = square.max(0.0);
        errors[index] = FoldError { square, distance: (square * carried.w_axis.w).sqrt() };
        at_rest[parent] += carried;
        mixed[parent] += cross;
        posed[parent] += posed[index];
    }
    errors
}

/// The sum of the products of like elements.
fn dot(a: DMat4, b: DMat4) -> f64 {
    (0..4).map(|column| a.col(column).dot(b.col(column))).sum()
}
