//! Points the two bones of an arm or a leg, with the lower one turning about its hinge.

use glam::{Quat, Vec3};

use super::axes::{arc, frame};
use super::sample::SourceFrame;

/// A limb that is bent by less than this sine shows its hinge less than the upper bone's turn does.
pub(super) const STRAIGHT: f32 = 0.15;
/// A lower bone may point this far off, so that it keeps to its hinge.
const PLAY_DEG: f32 = 3.0;
/// And either may point this far off, so that a foot holds.
const LEEWAY_DEG: f32 = 7.0;
/// The steps of the binary search for how much of a shift that allows.
const HALVINGS: u32 = 8;

/// The directions of a limb's upper and lower bone.
pub(super) fn bones([upper, lower, end]: [usize; 3], places: &[Vec3]) -> [Vec3; 2] {
    [places[lower] - places[upper], places[end] - places[lower]]
        .map(|bone| bone.normalize_or(Vec3::NEG_Y))
}

/// One limb of both figures, at rest.
pub(super) struct Limb {
    pub from: [usize; 3],
    pub to: [usize; 3],
    /// The source's hinge, and the joint that turns it.
    pub source_hinge: (Vec3, usize),
    /// The rig's bones, at their lengths.
    pub bones: [Vec3; 2],
    pub hinge: Vec3,
}

impl Limb {
    /// The turns of the upper and lower joint that point both bones as the source's point. The lower
    /// turns about its hinge, but for what the rest pose is askew.
    pub fn turns(&self, moment: &SourceFrame) -> [Quat; 2] {
        let [upper, lower] = bones(self.from, &moment.places);
        let [own_upper, own_lower] = self.bones.map(|bone| bone.normalize_or(Vec3::NEG_Y));
        let (carried, bend) =
            (moment.turns[self.source_hinge.1] * self.source_hinge.0, upper.cross(lower));
        let hinge = carried * STRAIGHT + bend * bend.normalize_or_zero().dot(carried).max(0.0);
        let mut first = frame(upper, hinge) * frame(own_upper, self.hinge).inverse();
        // Twists the upper bone until the lower one lies where the hinge can take it.
        for _ in 0..3 {
            let wanted = first.inverse() * lower;
            let lever = own_upper.cross(wanted).dot(self.hinge);
            let twist = (wanted - own_lower).dot(self.hinge) * lever
                / (lever * lever + 4.0 * STRAIGHT * STRAIGHT);
            first *= Quat::from_axis_angle(own_upper, twist);
        }
        let wanted = first.inverse() * lower;
        let bent = frame(self.hinge, wanted) * frame(self.hinge, own_lower).inverse();
        let askew = arc(bent * own_lower, wanted);
        [
            first,
            (first * askew.rotate_towards(Quat::IDENTITY, PLAY_DEG.to_radians()) * bent)
                .normalize(),
        ]
    }

    /// Two-bone IK: bends the hinge to the length that is wanted, and then swings the whole limb.
    fn solve(&self, turns: [Quat; 2], shift: Vec3) -> [Quat; 2] {
        let [upper, lower] = [0, 1].map(|at| turns[at] * self.bones[at]);
        let (hinge, wanted) = (turns[0] * self.hinge, upper + lower + shift);
        let [flat_upper, flat_lower] = [upper, lower].map(|it| it.reject_from_normalized(hinge));
        let size = flat_upper.length() * flat_lower.length();
        let longer = (wanted.length_squared() - (upper + lower).length_squared()) / 2.0;
        let angle = |dot: f32| libm::acosf((dot / size).clamp(-1.0, 1.0));
        let now = flat_upper.dot(flat_lower);
        let more = angle(now + longer) - angle(now);
        let bend = Quat::from_axis_angle(hinge, if more.is_finite() { more } else { 0.0 });
        let swing = arc(upper + bend * lower, wanted);
        [swing * turns[0], swing * bend * turns[1]].map(Quat::normalize)
    }

    /// The turns that move the end by `shift`, or by as much of it as the leeway allows, and that
    /// share.
    pub fn reach(&self, moment: &SourceFrame, shift: Vec3) -> ([Quat; 2], f32) {
        let (plain, wanted) = (self.turns(moment), bones(self.from, &moment.places));
        let is_near = |share: f32| {
            let turns = self.solve(plain, shift * share);
            (0..2).all(|at| {
                (turns[at] * self.bones[at]).angle_between(wanted[at]) <= LEEWAY_DEG.to_radians()
            })
        };
        let mut share = 1.0;
        if !is_near(share) {
            share = 0.0;
            for halvings in 1..=HALVINGS {
                let larger = share + 1.0 / (1 << halvings) as f32;
                if is_near(larger) {
                    share = larger;
                }
            }
        }
        (self.solve(plain, shift * share), share)
    }
}
