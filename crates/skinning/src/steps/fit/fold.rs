//! Which joints go without a node, under a limit on nodes.

use std::collections::BTreeSet;

use super::FitOptions;
use super::fold_error::{FoldError, fold_errors};
use crate::geometry::ranges::Ranges;
use crate::{Deformer, JointId};

/// One node in this many is kept back for helpers and hinges. With nothing to blend, only helpers
/// can round a joint, and twice as many are.
const RESERVED: usize = 4;
/// Folding is plain to see once the clips leave the surface this far off on average, as a share of
/// the height. A figure's outline is then wrong by about one percent of its area.
const VISIBLE: f64 = 0.001;

/// The order in which joints are folded away, and how far down it a fit goes.
pub(super) struct Folding {
    joint_count: usize,
    folds: Vec<Fold>,
    /// How many of the folds are made.
    made: usize,
    /// The most nodes of all kinds.
    pub budget: Option<usize>,
}

/// A joint and its counterpart go together, so that the figure moves alike on both sides.
struct Fold {
    joints: BTreeSet<usize>,
    /// Whether they move no surface at all.
    is_free: bool,
    /// How many joints are left after it.
    left: usize,
    /// The surface's mean distance in the clips, after it and all before it.
    distance: f64,
}

impl Folding {
    /// Joints whose loss would be plain to see come first, then helpers, then the other joints.
    pub fn new(deformer: &Deformer, options: &FitOptions, ranges: &Ranges, areas: &[f64]) -> Self {
        let joint_count = deformer.rig().joints.len();
        let mut folding = Self { joint_count, folds: Vec::new(), made: 0, budget: options.nodes };
        let Some(most) = options.nodes.filter(|_| options.skeleton.is_none()) else {
            return folding;
        };
        let errors = fold_errors(deformer, ranges, areas);
        folding.folds = order(deformer, ranges, &errors, &options.keep);

        let visible = VISIBLE * f64::from(deformer.height());
        let unseen = folding.folds.iter().take_while(|fold| fold.distance <= visible).count();
        let wanted = folding.folds_to_reach(most - reserve(options, most, joint_count));
        let ceiling = options.node_ceiling.unwrap_or(most).max(most);
        folding.made = wanted.min(unseen).max(folding.folds_to_reach(ceiling));
        folding.budget = Some(folding.left().clamp(most, ceiling));
        folding
    }

    /// For each joint, whether it has a node.
    pub fn kept(&self) -> Vec<bool> {
        let mut kept = vec![true; self.joint_count];
        for &joint in self.folds[..self.made].iter().flat_map(|fold| &fold.joints) {
            kept[joint] = false;
        }
        kept
    }

    /// Spends what is left of the budget, after `used` nodes, on joints that move some surface.
    /// Returns whether any came back.
    pub fn give_back(&mut self, used: usize) -> bool {
        let spare = self.budget.map_or(0, |budget| budget.saturating_sub(used));
        let least = self.folds_to_reach(self.left() + spare);
        let Some(first) = (least..self.made).find(|&at| !self.folds[at].is_free) else {
            return false;
        };
        self.made = first;
        true
    }

    fn left(&self) -> usize {
        self.folds[..self.made].last().map_or(self.joint_count, |fold| fold.left)
    }

    /// The fewest folds that leave at most so many joints, or else all of them.
    fn folds_to_reach(&self, joints: usize) -> usize {
        self.folds.iter().take_while(|fold| fold.left + fold.joints.len() > joints).count()
    }
}

/// How many of `most` nodes are kept back for helpers and hinges.
fn reserve(options: &FitOptions, most: usize, joint_count: usize) -> usize {
    let parts = if options.influences == 1 { 2 } else { 1 };
    let reserve = (most.saturating_mul(parts) / RESERVED).min(options.helpers);
    // Half is given up if that saves every joint.
    if joint_count + reserve / 2 <= most { reserve / 2 } else { reserve }
}

/// Tips first, and of those the ones that add least error for each node that they free.
fn order(
    deformer: &Deformer,
    ranges: &Ranges,
    errors: &[FoldError],
    spared: &[JointId],
) -> Vec<Fold> {
    let joints = &deformer.rig().joints;
    let mut children = vec![0usize; joints.len()];
    // What each adds to the error that its children have caused already.
    let mut added = errors.to_vec();
    for (joint, error) in joints.iter().zip(errors) {
        if let Some(parent) = joint.parent {
            children[parent.index()] += 1;
            added[parent.index()].square -= error.square;
            added[parent.index()].distance -= error.distance;
        }
    }
    let twin = |index: usize| ranges.joints[index].counterpart.unwrap_or(index);
    let cost = |index: usize| added[index].square + added[twin(index)].square;
    let may_fold =
        |index: usize| joints[index].parent.is_some() && !spared.contains(&JointId(index as u32));
    let mut open: Vec<_> = (0..joints.len()).map(may_fold).collect();
    let (mut left, mut distance) = (joints.len(), 0.0);
    let mut folds = Vec::new();
    loop {
        let is_tip = |index: usize| open[index] && children[index] == 0;
        let tips = (0..joints.len()).filter(|&index| is_tip(index) && is_tip(twin(index)));
        let Some(tip) = tips.min_by(|&a, &b| cost(a).total_cmp(&cost(b))) else { return folds };
        let pair = BTreeSet::from([tip, twin(tip)]);
        for &gone in &pair {
            open[gone] = false;
            children[joints[gone].parent.unwrap_or_default().index()] -= 1;
            left -= 1;
            distance += added[gone].distance;
        }
        let is_free = pair.iter().all(|&gone| errors[gone].square == 0.0);
        folds.push(Fold { joints: pair, is_free, left, distance });
    }
}
