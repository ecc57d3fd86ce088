//! Which joints go without a node, under a limit on nodes.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::geometry::ranges::Ranges;
use crate::{Deformer, JointId};

/// Folds away, tips first, the joints whose turning moves the least surface the least far. A joint
/// and its counterpart go together, so that the figure moves alike on both sides.
pub(super) fn fold(
    deformer: &Deformer,
    ranges: &Ranges,
    areas: &[f64],
    most: usize,
    spared: &[JointId],
    kept: &mut [bool],
) {
    let joints = &deformer.rig().joints;
    let costs = costs(deformer, ranges, areas);
    let mut children = vec![0usize; joints.len()];
    for parent in joints.iter().filter_map(|joint| joint.parent) {
        children[parent.index()] += 1;
    }
    let twin = |index: usize| ranges.joints[index].counterpart.unwrap_or(index);
    let mut count = joints.len();
    while count > most {
        let is_tip = |index: usize| {
            kept[index]
                && children[index] == 0
                && joints[index].parent.is_some()
                && !spared.contains(&JointId(index as u32))
        };
        let cost = |index: usize| costs[index].max(costs[twin(index)]);
        let tips = (0..joints.len()).filter(|&index| is_tip(index) && is_tip(twin(index)));
        let Some(tip) = tips.min_by(|&a, &b| cost(a).total_cmp(&cost(b))) else { return };
        for gone in BTreeSet::from([tip, twin(tip)]) {
            kept[gone] = false;
            children[joints[gone].parent.unwrap_or_default().index()] -= 1;
            count -= 1;
        }
    }
}

/// A surface's area, and its first and second moment about the origin.
#[derive(Clone, Copy, Default)]
struct Moments {
    area: f64,
    first: DVec3,
    second: f64,
}

impl Moments {
    fn add(&mut self, other: Self) {
        self.area += other.area;
        self.first += other.first;
        self.second += other.second;
    }

    fn second_about(self, pivot: DVec3) -> f64 {
        self.second - 2.0 * self.first.dot(pivot) + self.area * pivot.length_squared()
    }
}

/// For each joint, the second moment of all that it carries, times the square of its range.
fn costs(deformer: &Deformer, ranges: &Ranges, areas: &[f64]) -> Vec<f64> {
    let joints = &deformer.rig().joints;
    let frames = deformer.rig().frames(deformer.rest_values());
    let mut carried = vec![Moments::default(); joints.len()];
    for (vertex, (&area, point)) in (0..).zip(areas.iter().zip(deformer.rest())) {
        let (first, second) = (point.as_dvec3() * area, f64::from(point.length_squared()) * area);
        carried[deformer.owner(vertex).index()].add(Moments { area, first, second });
    }
    let mut costs = vec![0.0; joints.len()];
    for (index, joint) in joints.iter().enumerate().rev() {
        let (own, range) = (carried[index], &ranges.joints[index]);
        let pivot = frames[index].matrix.transform_point3(frames[index].pivot).as_dvec3();
        let span = (range.high_deg - range.low_deg).length_squared();
        costs[index] = own.second_about(pivot) * f64::from(span);
        if let Some(parent) = joint.parent {
            carried[parent.index()].add(own);
        }
    }
    costs
}
