//! Moves the rig's root and bends its legs, so that its own soles hold where the source's feet stand.

use glam::{Quat, Vec3};

use super::aim::Aim;
use super::ground::Footing;
use super::sample::SourceFrame;
use super::soles::Soles;
use super::target::{TargetFrame, TargetRig};

/// A point of a sole that is this share of a leg above the lowest has 1/e of its weight.
const SUPPORT: f32 = 0.008;
/// In this many seconds, a foot that has left the ground gives up all but 1/e of what it was held by.
const RELEASE: f32 = 0.12;

pub(super) struct Gait<'a> {
    pub aim: &'a Aim,
    pub target: &'a TargetRig<'a>,
    pub soles: &'a Soles,
    pub footing: &'a Footing,
    pub moments: &'a [SourceFrame],
}

/// One frame before its feet are held.
struct Step {
    wanted: Vec<Option<Quat>>,
    /// How far each foot is raised to clear the floor.
    lifts: [f32; 2],
}

/// The side whose slip is the lower.
pub(super) fn lower(slips: [(f32, Vec3); 2]) -> usize {
    usize::from(slips[1].0 < slips[0].0)
}

impl Gait<'_> {
    /// Each frame's stance, and how far the root is from its rest.
    ///
    /// The root goes as the standing feet on the whole carry it. The legs then take up each foot's own
    /// slip, and the root takes what little they cannot.
    pub fn walk(&self, rate: f32) -> (Vec<TargetFrame>, Vec<Vec3>) {
        let (mut steps, mut free) = (Vec::new(), Vec::<TargetFrame>::new());
        for (at, moment) in self.moments.iter().enumerate() {
            let mut wanted = self.aim.turns(moment, &self.target.skeleton);
            let plain = self.target.stand(&wanted, free.last());
            let lifts = self.soles.lift(&plain, (self.footing, at), &mut wanted);
            let step = Step { wanted, lifts };
            free.push(self.stand(at, &step, &mut [Vec3::ZERO; 2], free.last()));
            steps.push(step);
        }
        let (mut stances, mut travel) = (Vec::<TargetFrame>::new(), Vec::new());
        let (mut holds, mut offset) = ([Vec3::ZERO; 2], Vec3::ZERO);
        let kept = libm::expf(-1.0 / (RELEASE * rate));
        for (at, step) in steps.iter().enumerate() {
            let (support, stride) = (self.footing.support(at), self.stride(at, &free));
            let slips = self.soles.slips(&free[at.saturating_sub(1)], &free[at]);
            for (side, hold) in holds.iter_mut().enumerate() {
                let down =
                    if side == lower(slips) { support } else { self.footing.touching[at][side] };
                *hold = (*hold * kept).lerp(*hold - slips[side].1 - stride, down);
            }
            let stance = self.stand(at, step, &mut holds, stances.last());
            let slips = self.soles.slips(stances.last().unwrap_or(&stance), &stance);
            offset += stride.lerp(-slips[lower(slips)].1, support);
            let height = self.soles.floor + self.footing.flight(at) * self.soles.leg;
            travel.push(offset.with_y(height - self.soles.lowest(&stance)));
            stances.push(stance);
        }
        (stances, travel)
    }

    /// With each foot moved by its lift and its hold. A hold is cut to what the leg can give.
    fn stand(
        &self,
        at: usize,
        step: &Step,
        holds: &mut [Vec3; 2],
        before: Option<&TargetFrame>,
    ) -> TargetFrame {
        let mut wanted = step.wanted.clone();
        for ((leg, hold), lift) in self.aim.limbs.iter().zip(holds).zip(step.lifts) {
            let (turns, share) = leg.reach(&self.moments[at], *hold + Vec3::Y * lift);
            [wanted[leg.to[0]], wanted[leg.to[1]]] = turns.map(Some);
            *hold *= share;
        }
        self.target.stand(&wanted, before)
    }

    /// How far the root goes across the floor to reach this frame.
    fn stride(&self, at: usize, stances: &[TargetFrame]) -> Vec3 {
        let (soles, before) = (self.soles, at.saturating_sub(1));
        let (was, is) = (&stances[before], &stances[at]);
        let floor = soles.lowest(was).midpoint(soles.lowest(is));
        let (mut slip, mut total) = (Vec3::ZERO, f32::MIN_POSITIVE);
        let touching = self.footing.touching[at];
        // A foot that swings in the source does not count, however low it passes.
        for (side, stands) in touching.into_iter().enumerate() {
            for (one, other) in soles.of(side, was).zip(soles.of(side, is)) {
                let low = libm::expf((floor - one.y.midpoint(other.y)) / (SUPPORT * soles.leg));
                let weight = low * stands * stands;
                (slip, total) = (slip + (other - one) * weight, total + weight);
            }
        }
        let hips = |stance: &TargetFrame| {
            stance.places[self.aim.limbs[0].to[0]].midpoint(stance.places[self.aim.limbs[1].to[0]])
        };
        let sources = (self.footing.hips[at] - self.footing.hips[before]) * soles.leg;
        let unheld = sources - (hips(is) - hips(was));
        unheld.lerp(-slip / total, touching[0].max(touching[1])).with_y(0.0)
    }
}
