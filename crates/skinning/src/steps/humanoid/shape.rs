//! Finds limbs whose names say nothing, as two pairs of like branches of the tree.

use glam::Vec3;

use super::RestSkeleton;

/// A pair's lengths agree to this share.
const ALIKE: f32 = 0.1;
/// A limb is at least this share of the longest branch.
const LONG: f32 = 0.25;

/// For the legs and then the arms, and for the left and then the right: the upper joint, the lower,
/// and the end.
pub(super) fn limbs(skeleton: &RestSkeleton) -> Option<[[[usize; 3]; 2]; 2]> {
    let count = skeleton.parents.len();
    let length = |joint: usize| {
        skeleton.parents[joint]
            .map_or(0.0, |parent| skeleton.places[joint].distance(skeleton.places[parent]))
    };
    // For each joint: the longest way down from its parent, and the next joint on it.
    let mut reach: Vec<_> = (0..count).map(|joint| (length(joint), None)).collect();
    for joint in (0..count).rev() {
        if let Some(parent) = skeleton.parents[joint]
            && length(parent) + reach[joint].0 >= reach[parent].0
        {
            reach[parent] = (length(parent) + reach[joint].0, Some(joint));
        }
    }
    let line = |first: usize| {
        std::iter::successors(Some(first), |&joint| reach[joint].1).collect::<Vec<_>>()
    };
    let longest = (0..count).map(|joint| reach[joint].0 - length(joint)).fold(0.0, f32::max);
    // The two longest bones in a row, of which neither is much the longer.
    let limb = |first: usize| {
        let size = |joints: &&[usize]| length(joints[1]).min(length(joints[2]));
        line(first)
            .windows(3)
            .max_by(|a, b| size(a).total_cmp(&size(b)))
            .map(|joints| [joints[0], joints[1], joints[2]])
    };
    let pair = |parent: usize| {
        let branches: Vec<_> = skeleton.children[parent]
            .iter()
            .copied()
            .filter(|&child| reach[child].0 > LONG * longest)
            .take(8)
            .collect();
        let pairs = branches.iter().flat_map(|&one| {
            branches.iter().filter(move |&&other| other > one).map(move |&other| [one, other])
        });
        let apart = |[one, other]: [usize; 2]| (reach[one].0 / reach[other].0 - 1.0).abs();
        let best = pairs
            .filter(|&[one, other]| line(one).len() == line(other).len())
            .min_by(|&a, &b| apart(a).total_cmp(&apart(b)))?;
        (apart(best) < ALIKE).then_some([limb(best[0])?, limb(best[1])?])
    };
    let mut branchings: Vec<_> = (0..count)
        .filter_map(|joint| Some((skeleton.ancestors(joint).count(), pair(joint)?)))
        .collect();
    branchings.sort_by_key(|&(depth, _)| depth);
    let [(_, legs), (_, arms), ..] = branchings[..] else { return None };
    let middle =
        |[one, other]: [[usize; 3]; 2]| skeleton.places[one[0]].midpoint(skeleton.places[other[0]]);
    let up = (middle(arms) - middle(legs)).try_normalize()?;
    // Feet point forward. With no feet, figures face +Z, or −Y if Z is up.
    let toes: Vec3 = legs
        .iter()
        .filter_map(|leg| Some(skeleton.places[*line(leg[2]).last()?] - skeleton.places[leg[2]]))
        .sum();
    let usual = if up.z.abs() > 0.7 { -Vec3::Y } else { Vec3::Z };
    let toes = toes.reject_from_normalized(up);
    let left = up.cross(if toes.length() > 0.02 * longest { toes } else { usual });
    Some([legs, arms].map(|[one, other]| {
        if (skeleton.places[one[1]] - skeleton.places[other[1]]).dot(left) > 0.0 {
            [one, other]
        } else {
            [other, one]
        }
    }))
}
