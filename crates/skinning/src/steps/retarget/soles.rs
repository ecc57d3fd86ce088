//! The undersides of the rig's feet, which may be of any size and shape.

use glam::{Quat, Vec3};

use super::ground::leg_length;
use super::target::{TargetFrame, TargetRig};
use crate::steps::humanoid::Body;

/// The most points that stand for a sole.
const POINTS: usize = 128;
/// How far a swinging foot should pass above the floor, in lengths of a leg.
const CLEARANCE: f32 = 0.01;
/// The steps in which a foot is tilted from the source's angle to level.
const TILTS: usize = 32;

pub(super) struct Soles {
    /// For each side, each point's joint and its offset from that joint at rest.
    points: [Vec<(usize, Vec3)>; 2],
    /// For each side, the ankle and the joints that hang from it.
    joints: [Vec<usize>; 2],
    ankles: [usize; 2],
    pub leg: f32,
}

impl Soles {
    pub fn new(body: &Body, target: &TargetRig) -> Self {
        let (leg, rest) = (leg_length(body, &target.skeleton), &target.skeleton.places);
        let left = rest[body.limbs[0][0][0]] - rest[body.limbs[0][1][0]];
        let forward = left.cross(Vec3::Y).normalize_or(Vec3::Z);
        let ankles = body.limbs[0].map(|leg| leg[2]);
        let joints = ankles.map(|ankle| {
            let hangs = |&joint: &usize| target.skeleton.ancestors(joint).any(|each| each == ankle);
            (0..rest.len()).filter(hangs).collect::<Vec<_>>()
        });
        let points = [0, 1].map(|side| {
            let own = target.low.iter().filter(|(joint, _)| joints[side].contains(joint));
            let mut sole: Vec<_> = own.copied().collect();
            if sole.is_empty() {
                // The foot has no surface of its own down there, so its heel and ball are guessed.
                let heel = rest[ankles[side]];
                let ball = body.toes[side].map_or(heel + forward * 0.16 * leg, |toes| rest[toes]);
                sole.extend([heel, ball].map(|point| (ankles[side], point.with_y(target.floor))));
            }
            let some = sole.iter().step_by(sole.len().div_ceil(POINTS));
            some.map(|&(joint, point)| (joint, point - rest[joint])).collect()
        });
        Self { points, joints, ankles, leg }
    }

    /// Where one sole's points are.
    pub fn of(&self, side: usize, stance: &TargetFrame) -> impl Iterator<Item = Vec3> {
        self.points[side]
            .iter()
            .map(|&(joint, offset)| stance.places[joint] + stance.turns[joint] * offset)
    }

    fn bottom(&self, side: usize, stance: &TargetFrame) -> f32 {
        self.of(side, stance).map(|point| point.y).fold(f32::MAX, f32::min)
    }

    /// The lowest Y of both.
    pub fn lowest(&self, stance: &TargetFrame) -> f32 {
        self.bottom(0, stance).min(self.bottom(1, stance))
    }

    /// A long foot on a short leg would scrape where the source's clears the floor. This tilts the
    /// swinging foot toward level in `wanted`, as little as it needs. `touching` says how much each
    /// of the source's feet stands.
    pub fn lift(&self, stance: &TargetFrame, touching: [f32; 2], wanted: &mut [Option<Quat>]) {
        let side = usize::from(touching[1] < touching[0]);
        let (ankle, swinging) = (self.ankles[side], touching[1 - side] - touching[side]);
        let pivot = stance.places[ankle];
        let needed = self.bottom(1 - side, stance) + CLEARANCE * self.leg - pivot.y;
        let level = Quat::from_rotation_arc((stance.turns[ankle] * Vec3::Y).normalize(), Vec3::Y);
        let tilt = |step: f32| Quat::IDENTITY.slerp(level, step / TILTS as f32);
        let height = |step: usize| {
            let tilt = tilt(step as f32);
            self.of(side, stance).map(|point| (tilt * (point - pivot)).y).fold(needed, f32::min)
        };
        // The first of the best steps, since none counts as higher than is needed.
        let best = (0..=TILTS)
            .map(|step| (step, height(step)))
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        let tilt = tilt(best.map_or(0.0, |(step, _)| step as f32) * swinging);
        for &joint in &self.joints[side] {
            wanted[joint] = wanted[joint].map(|turn| tilt * turn);
        }
    }
}
