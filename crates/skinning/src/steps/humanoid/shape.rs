//! Finds limbs whose names say nothing, as two pairs of like branches of the tree.

use super::skeleton::{Reach, RestSkeleton};

/// A pair's lengths agree to this share.
const ALIKE: f32 = 0.1;
/// A limb is at least this share of the longest branch.
const LONG: f32 = 0.25;
/// The most branches of one joint that are compared.
const BRANCHES: usize = 8;

/// The first joints of the legs and then of the arms. Which side each is on is not known.
pub(super) fn branches(skeleton: &RestSkeleton, reach: &Reach) -> Option<[[usize; 2]; 2]> {
    let joints = 0..skeleton.names.len();
    let below = |joint: usize| reach.lengths[joint] - skeleton.length(joint);
    // A root on the floor is no part of the body.
    let forks = joints.clone().filter(|&joint| skeleton.children[joint].len() > 1);
    let longest = forks.map(below).fold(0.0, f32::max);
    let pair = |parent: usize| {
        let is_limb =
            |&child: &usize| below(child) > LONG * longest && skeleton.carries_surface(child);
        let children = Some(&skeleton.children[parent]).filter(|children| children.len() > 1)?;
        let long: Vec<_> = children.iter().copied().filter(is_limb).take(BRANCHES).collect();
        let pairs = long.iter().flat_map(|&one| {
            long.iter().filter(move |&&other| other > one).map(move |&other| [one, other])
        });
        let apart = |[one, other]: [usize; 2]| (below(one) / below(other) - 1.0).abs();
        let best = pairs
            .filter(|&[one, other]| reach.line(one).count() == reach.line(other).count())
            .min_by(|&a, &b| apart(a).total_cmp(&apart(b)))?;
        (apart(best) < ALIKE).then_some(best)
    };
    let mut pairs = skeleton.order().into_iter().filter_map(pair);
    Some([pairs.next()?, pairs.next()?])
}
