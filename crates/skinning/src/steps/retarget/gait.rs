//! Moves the rig's root and bends its legs, so that its own soles hold where the source's feet stand.

use glam::{Quat, Vec2, Vec3};

use super::aim::Aim;
use super::ground::Footing;
use super::sample::SourceFrame;
use super::soles::Soles;
use super::target::{TargetFrame, TargetRig};

/// A point of a sole that is this share of a leg above the lowest has 1/e of its weight.
const SUPPORT: f32 = 0.008;
/// In this many seconds, a foot that has left the ground gives up all but 1/e of what it was held by.
const RELEASE: f32 = 0.12;
/// What the figure's own shape asks of the root and the feet is spread over so many seconds each way.
const STEADY: f32 = 0.1;
/// Beyond that, the root is moved for a foot's sake by at most so many legs a second,
const NUDGE: f32 = 0.6;
/// and raised or lowered by this share of a leg.
const SETTLE: f32 = 0.012;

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
fn lower(slips: [(f32, Vec3); 2]) -> usize {
    usize::from(slips[1].0 < slips[0].0)
}

/// Each value as a mean of those around it, of which the nearer count more.
fn steadied<T>(values: &[T], rate: f32) -> Vec<T>
where
    T: Copy + Default + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let reach = STEADY * rate;
    let mean = |at: usize| {
        let near = at.saturating_sub(reach as usize)..(at + reach as usize + 1).min(values.len());
        let weights = near.map(|other| (other, reach - at.abs_diff(other) as f32));
        let total: f32 = weights.clone().map(|(_, weight)| weight).sum();
        weights.fold(T::default(), |sum, (other, weight)| sum + values[other] * (weight / total))
    };
    (0..values.len()).map(mean).collect()
}

impl Gait<'_> {
    /// Each frame's stance, and how far the root is from its rest.
    ///
    /// The root goes as the source's does, and drifts from that as the figure's own soles need. The legs
    /// then take up each foot's slip, and the root takes what little they cannot.
    pub fn walk(&self, rate: f32) -> (Vec<TargetFrame>, Vec<Vec3>) {
        let (soles, mut steps) = (self.soles, self.steps(rate));
        let mut free = Vec::<TargetFrame>::new();
        for (at, step) in steps.iter().enumerate() {
            free.push(self.stand(at, step, &mut [Vec3::ZERO; 2], free.last()));
        }
        let (mut stances, mut travel) = (Vec::<TargetFrame>::new(), Vec::new());
        let (mut holds, mut offset) = ([Vec3::ZERO; 2], Vec3::ZERO);
        let kept = libm::expf(-1.0 / (RELEASE * rate));
        for (at, (step, path)) in steps.iter_mut().zip(self.path(&free, rate)).enumerate() {
            let (support, stride) = (self.footing.support(at), path.with_y(0.0));
            let slips = soles.slips(&free[at.saturating_sub(1)], &free[at]);
            for (side, hold) in holds.iter_mut().enumerate() {
                let down =
                    if side == lower(slips) { support } else { self.footing.touching[at][side] };
                *hold = (*hold * kept).lerp(*hold - slips[side].1 - stride, down);
                step.lifts[side] += (soles.floor - path.y - soles.bottom(side, &free[at])).max(0.0);
            }
            let stance = self.stand(at, step, &mut holds, stances.last());
            let slips = soles.slips(stances.last().unwrap_or(&stance), &stance);
            // A swinging foot that is lowest and cannot be held must skim the floor.
            let (most, misses) = (NUDGE * soles.leg / rate, slips.map(|(_, slip)| -slip - stride));
            let lowest = misses[lower(slips)];
            let miss = if lowest.length() <= most {
                lowest
            } else {
                misses[self.footing.standing(at)].clamp_length_max(most)
            };
            offset += stride + miss * support;
            let sunk = (self.rise(at, &stance) - path.y) * support;
            travel
                .push(offset.with_y(path.y + sunk.clamp(-SETTLE * soles.leg, SETTLE * soles.leg)));
            stances.push(stance);
        }
        (stances, travel)
    }

    /// Each frame's turns, with a swinging foot tilted and raised so that it clears the floor.
    fn steps(&self, rate: f32) -> Vec<Step> {
        let (mut steps, mut plain) = (Vec::new(), Vec::<TargetFrame>::new());
        for moment in self.moments {
            let wanted = self.aim.turns(moment, &self.target.skeleton);
            plain.push(self.target.stand(&wanted, plain.last()));
            steps.push(Step { wanted, lifts: [0.0; 2] });
        }
        for side in 0..2 {
            let need = |(at, stance): (usize, &TargetFrame)| {
                let touching = self.footing.touching[at];
                let swinging = (touching[1 - side] - touching[side]).max(0.0);
                self.soles.clearing(side, stance, self.footing.heights[at][side]) * swinging
            };
            let needs: Vec<_> = plain.iter().enumerate().map(need).collect();
            // A mean alone would fall short where most is needed.
            let reach = (STEADY * rate / 2.0).round() as usize;
            let most = |at: usize| {
                let near = needs.iter().take(at + reach + 1).skip(at.saturating_sub(reach));
                near.fold(Vec2::ZERO, |most, need| most.max(*need))
            };
            let needs = steadied(&Vec::from_iter((0..needs.len()).map(most)), rate);
            for ((step, stance), need) in steps.iter_mut().zip(&plain).zip(needs) {
                self.soles.tilt(side, stance, need.x, &mut step.wanted);
                step.lifts[side] = need.y;
            }
        }
        steps
    }

    /// The height of the root that puts the lower sole where the source's is, and nothing else under
    /// the floor.
    fn rise(&self, at: usize, stance: &TargetFrame) -> f32 {
        let soles = self.soles;
        let seat = if self.footing.is_seated(at) { soles.seat(stance) } else { f32::MAX };
        soles.floor - seat.min(soles.lowest(stance) - self.footing.flight(at) * soles.leg)
    }

    /// For each frame, the root's step across the floor, and as Y its height.
    fn path(&self, stances: &[TargetFrame], rate: f32) -> Vec<Vec3> {
        let [left, right] = [0, 1].map(|side| self.aim.limbs[side].to[0]);
        let copied = |at: usize| {
            let places = &stances[at].places;
            self.footing.hips[at] * self.soles.leg - places[left].midpoint(places[right])
        };
        let both = |at: usize| {
            let plain = (copied(at) - copied(at.saturating_sub(1))).with_y(copied(at).y);
            let [left, right] = self.footing.touching[at];
            let own = plain.lerp(self.stride(at, stances), left.max(right));
            (plain, own.with_y(self.rise(at, &stances[at])) - plain)
        };
        let (plain, drift): (Vec<_>, Vec<_>) = (0..stances.len()).map(both).unzip();
        let mut path: Vec<_> =
            plain.iter().zip(steadied(&drift, rate)).map(|(a, b)| a + b).collect();
        path[0] *= Vec3::Y;
        path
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

    /// How far the standing feet carry the root to reach this frame.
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
        -slip / total
    }
}
