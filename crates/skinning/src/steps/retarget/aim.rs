//! How each joint of a human figure must turn to follow another's, whatever their rest poses.

use glam::{Mat3, Quat, Vec3};

use super::sample::SourceFrame;
use super::target::TargetRig;
use crate::steps::humanoid::{Body, RestSkeleton};

/// A limb that is bent by less than this sine shows its hinge less than the upper bone's turn does.
const STRAIGHT: f32 = 0.15;

/// A lower bone may point this far off, so that it keeps to its hinge.
const PLAY_DEG: f32 = 3.0;

/// The turn that takes X to `first`, and Y as near as it can to `second`.
fn frame(first: Vec3, second: Vec3) -> Quat {
    let x = first.normalize_or(Vec3::X);
    let y = second.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// From the middle of the legs to that of the arms.
pub(super) fn trunk(body: &Body, places: &[Vec3]) -> Vec3 {
    let [legs, arms] = body.limbs.map(|[left, right]| places[left[0]] + places[right[0]]);
    (arms - legs).normalize_or(Vec3::Y)
}

/// Takes a figure whose left is +X and whose up is +Y to this one at rest.
fn facing(body: &Body, skeleton: &RestSkeleton) -> Quat {
    let left: Vec3 = body
        .limbs
        .iter()
        .map(|[left, right]| skeleton.places[left[0]] - skeleton.places[right[0]])
        .sum();
    frame(nearest_axis(left), nearest_axis(trunk(body, &skeleton.places)))
}

fn bones([upper, lower, end]: [usize; 3], places: &[Vec3]) -> [Vec3; 2] {
    [places[lower] - places[upper], places[end] - places[lower]]
        .map(|bone| bone.normalize_or(Vec3::NEG_Y))
}

/// The axis about which a knee bends back, or an elbow forward.
fn natural_hinge(is_arm: bool, upper: Vec3, facing: Quat) -> Vec3 {
    let forward = facing * if is_arm { Vec3::Z } else { Vec3::NEG_Z };
    upper.cross(forward).normalize_or(facing * Vec3::NEG_X)
}

/// One limb of both figures, at rest.
struct Limb {
    from: [usize; 3],
    to: [usize; 3],
    source_hinge: Vec3,
    bones: [Vec3; 2],
    hinge: Vec3,
    /// Lays the rig's hand or foot on the source's.
    end: Quat,
}

impl Limb {
    /// The turns of the upper and lower joint that point both bones as the source's point. The lower
    /// turns about its hinge, but for what the rest pose is askew.
    fn turns(&self, moment: &SourceFrame) -> [Quat; 2] {
        let ([upper, lower], [own_upper, own_lower]) =
            (bones(self.from, &moment.places), self.bones);
        let (carried, bend) = (moment.turns[self.from[0]] * self.source_hinge, upper.cross(lower));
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
        let wanted = (first.inverse() * lower).normalize();
        let bent = frame(self.hinge, wanted) * frame(self.hinge, own_lower).inverse();
        let askew = Quat::from_rotation_arc((bent * own_lower).normalize(), wanted);
        [
            first,
            (first * askew.rotate_towards(Quat::IDENTITY, PLAY_DEG.to_radians()) * bent)
                .normalize(),
        ]
    }
}

/// A joint that turns as one of the source's does, or between two.
struct Follower {
    pub joint: usize,
    pub leaders: [usize; 2],
    pub fraction: f32,
    /// Lays it on its leader at rest.
    pub rest: Quat,
}

pub(super) struct Aim {
    limbs: Vec<Limb>,
    followers: Vec<Follower>,
    /// Lays the rig on the source, both at rest.
    pub rest: Quat,
}

/// Spreads a chain's joints evenly along another. The last follows the last.
fn spread(from: &[usize], below: usize, to: &[usize], rest: Quat) -> Vec<Follower> {
    let leaders = [&[below], from].concat();
    let follower = |(index, &joint): (usize, &usize)| {
        let at = ((index + 1) * from.len()) as f32 / to.len() as f32;
        let before = (at.ceil() as usize).saturating_sub(1);
        Follower {
            joint,
            leaders: [leaders[before], leaders[(before + 1).min(from.len())]],
            fraction: at - before as f32,
            rest,
        }
    };
    to.iter().enumerate().map(follower).collect()
}

impl Aim {
    /// `planted` has each foot's share of standing still on the ground, in each moment.
    pub fn new(
        source: (&Body, &RestSkeleton),
        target: (&Body, &TargetRig),
        moments: &[SourceFrame],
        planted: &[[f32; 2]],
    ) -> Self {
        let ((from, skeleton), (to, target)) = (source, target);
        let facings = [facing(from, skeleton), facing(to, &target.skeleton)];
        let rest = facings[0] * facings[1].inverse();
        let limb = |(kind, side): (usize, usize)| {
            let (from, to) = (from.limbs[kind][side], to.limbs[kind][side]);
            let (source_bones, own) =
                (bones(from, &skeleton.places), bones(to, &target.skeleton.places));
            // The motion shows best how the source's limb bends.
            let bend = |moment: &SourceFrame| {
                let [upper, lower] = bones(from, &moment.places);
                moment.turns[from[0]].inverse() * upper.cross(lower) / moments.len() as f32
            };
            let natural = natural_hinge(kind == 1, source_bones[0], facings[0]);
            let source_hinge =
                (natural * 0.03 + moments.iter().map(bend).sum::<Vec3>()).normalize_or(natural);
            let axes = target.rig.joints[to[1]].orientation;
            // A limb that is modelled bent shows its own hinge.
            let (natural, bent) =
                (natural_hinge(kind == 1, own[0], facings[1]), own[0].cross(own[1]));
            let natural = if bent.dot(natural) > STRAIGHT { bent.normalize() } else { natural };
            let snapped = axes * nearest_axis(axes.inverse() * natural);
            let hinge = if snapped.dot(natural) > 0.8 { snapped } else { natural };
            let mut end = Quat::from_rotation_arc(rest * own[1], source_bones[1]) * rest;
            if kind == 0 {
                // A foot is flat where it stands, whatever it is in the rest pose.
                let ups = moments.iter().zip(planted).map(|(moment, planted)| {
                    moment.turns[from[2]].inverse() * Vec3::Y * planted[side]
                });
                let guess = end * Vec3::Y;
                let up = ups.sum::<Vec3>().try_normalize().filter(|up| up.dot(guess) > 0.75);
                end = Quat::from_rotation_arc(guess, up.unwrap_or(guess)) * end;
            }
            Limb { from, to, source_hinge, bones: own, hinge, end }
        };
        let limbs: Vec<_> = [(0, 0), (0, 1), (1, 0), (1, 1)].map(limb).into();
        let plain = |joint: usize, leader: usize, rest: Quat| Follower {
            joint,
            leaders: [leader; 2],
            fraction: 0.0,
            rest,
        };
        let mut followers = vec![plain(to.hips, from.hips, rest)];
        followers.extend(spread(&from.spine, from.hips, &to.spine, rest));
        followers.extend(spread(
            &from.neck,
            from.spine.last().copied().unwrap_or(from.hips),
            &to.neck,
            rest,
        ));
        for (side, limb) in limbs.iter().enumerate().take(2) {
            followers.extend(
                to.collars[side].zip(from.collars[side]).map(|(to, from)| plain(to, from, rest)),
            );
            followers.extend(
                to.toes[side].zip(from.toes[side]).map(|(to, from)| plain(to, from, limb.end)),
            );
        }
        followers.extend(limbs.iter().map(|limb| plain(limb.to[2], limb.from[2], limb.end)));
        Self { limbs, followers, rest }
    }

    /// For skeletons that are alike, and need not be human.
    pub fn none() -> Self {
        Self { limbs: Vec::new(), followers: Vec::new(), rest: Quat::IDENTITY }
    }

    /// Each of these joints of the rig that follows nothing yet follows its pair in the source.
    pub fn with_pairs(mut self, pairs: &[[usize; 2]]) -> Self {
        for &[joint, leader] in pairs {
            if self.pairs().iter().all(|pair| pair[0] != joint) {
                let rest = self.rest;
                self.followers.push(Follower { joint, leaders: [leader; 2], fraction: 0.0, rest });
            }
        }
        self
    }

    /// Each of the rig's joints that moves, with the source's that it mostly follows.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let limbs =
            self.limbs.iter().flat_map(|limb| [0, 1].map(|at| [limb.to[at], limb.from[at]]));
        let mut pairs: Vec<_> = limbs
            .chain(
                self.followers
                    .iter()
                    .map(|each| [each.joint, each.leaders[usize::from(each.fraction >= 0.5)]]),
            )
            .collect();
        pairs.sort_unstable();
        pairs
    }

    /// For each of the rig's joints, its turn in the world.
    pub fn turns(&self, moment: &SourceFrame, joints: usize) -> Vec<Option<Quat>> {
        let mut turns = vec![None; joints];
        for &Follower { joint, leaders: [one, other], fraction, rest } in &self.followers {
            turns[joint] = Some(moment.turns[one].slerp(moment.turns[other], fraction) * rest);
        }
        for limb in &self.limbs {
            [turns[limb.to[0]], turns[limb.to[1]]] = limb.turns(moment).map(Some);
        }
        turns
    }
}
