//! Finds a hand's fingers.

use super::limbs::Limb;
use super::names::Word;
use super::skeleton::{Reach, RestSkeleton};

/// The most joints of a finger.
const SEGMENTS: usize = 3;

pub(crate) struct Hand {
    /// What turns as the palm does: the wrist, a joint below it, or the forearm if there is no wrist.
    pub palm: usize,
    /// From the thumb to the little finger, the joints of each that it has, from the knuckle.
    pub fingers: [Vec<usize>; 5],
}

/// Without the marker at its tip, and without the bones that lie in the palm.
fn segments(skeleton: &RestSkeleton, mut joints: Vec<usize>) -> Vec<usize> {
    joints.retain(|&joint| !skeleton.is_tip(joint));
    let is_marker = |&joint: &usize| skeleton.children[joint].is_empty();
    if joints.len() > SEGMENTS && joints.last().is_some_and(is_marker) {
        joints.pop();
    }
    joints.split_off(joints.len().saturating_sub(SEGMENTS))
}

fn by_name(skeleton: &RestSkeleton, forearm: usize) -> [Vec<usize>; 5] {
    let all = skeleton.subtree(forearm);
    [0, 1, 2, 3, 4].map(|finger| {
        let is_own = |&joint: &usize| skeleton.part(joint).word == Some(Word::Finger(finger));
        let last = all.iter().copied().rfind(is_own);
        let line = last.map(|last| skeleton.between(forearm, last)).unwrap_or_default();
        segments(skeleton, line.into_iter().filter(is_own).collect())
    })
}

/// Of five branches, the thumb starts nearest to the wrist, and the others lie in a row from it.
fn by_shape(skeleton: &RestSkeleton, palm: usize) -> Option<[Vec<usize>; 5]> {
    let reach = Reach::new(skeleton);
    let lines = skeleton.children[palm].iter().map(|&first| reach.line(first).collect());
    let mut fingers: Vec<_> =
        lines.map(|line| segments(skeleton, line)).filter(|finger| finger.len() > 1).collect();
    let sort = |fingers: &mut [Vec<usize>], from: usize| {
        let distance =
            |finger: &[usize]| skeleton.places[finger[0]].distance(skeleton.places[from]);
        fingers.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    };
    sort(&mut fingers, palm);
    let thumb = fingers.first()?[1];
    sort(&mut fingers[1..], thumb);
    fingers.try_into().ok()
}

impl Hand {
    pub(super) fn find(skeleton: &RestSkeleton, [_, forearm, wrist]: Limb) -> Self {
        let named = by_name(skeleton, forearm);
        let holds = |finger: &Vec<usize>| finger.iter().all(|&it| skeleton.is_under(it, wrist));
        let is_hand = |&joint: &usize| skeleton.part(joint).word == Some(Word::Hand);
        let palm = if skeleton.is_tip(wrist) || !named.iter().all(holds) {
            forearm
        } else {
            let next = |&joint: &usize| skeleton.children[joint].iter().copied().find(is_hand);
            std::iter::successors(Some(wrist), next).last().unwrap_or(wrist)
        };
        let fingers = match named.iter().all(Vec::is_empty) {
            true => by_shape(skeleton, palm).unwrap_or_default(),
            false => named,
        };
        Self { palm, fingers }
    }
}
