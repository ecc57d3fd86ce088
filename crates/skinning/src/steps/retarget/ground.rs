//! Where the floor is, and how the root must travel so that feet stay on it. Only the root is moved,
//! so limbs keep the source's directions.

use glam::{Quat, Vec3};

use super::aim::{nearest_axis, trunk};
use super::puppet::Stance;
use super::soles::Soles;
use super::take::Moment;
use crate::steps::humanoid::{Body, Tree};

/// In lengths of a leg: a foot is on the ground below the first height, and off it above the second.
const LOW: [f32; 2] = [0.04, 0.08];
/// In lengths of a leg a second: a foot stands below the first speed, and moves above the second.
const SLOW: [f32; 2] = [0.35, 0.7];
/// A point of a sole that is this share of a leg above the lowest has 1/e of its say.
const SUPPORT: f32 = 0.008;

fn below(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((high - value) / (high - low)).clamp(0.0, 1.0)
}

pub(super) fn leg_length(body: &Body, tree: &Tree) -> f32 {
    let length = |leg: &[usize; 3]| {
        leg.windows(2).map(|pair| tree.places[pair[0]].distance(tree.places[pair[1]])).sum::<f32>()
    };
    body.limbs[0].iter().map(length).sum::<f32>() / 2.0
}

/// Turns the motion so that Y is up.
pub(super) fn stand_up(body: &Body, tree: &Tree, moments: &mut [Moment]) {
    let count = moments.len() as f32;
    let mean = moments.iter().map(|moment| trunk(body, &moment.places)).sum::<Vec3>() / count;
    let (moving, resting) = (nearest_axis(mean), nearest_axis(trunk(body, &tree.places)));
    let lowest = |moment: &Moment| {
        body.limbs[0].iter().map(|leg| moment.places[leg[2]].dot(moving)).fold(f32::MAX, f32::min)
    };
    // Someone who lies along an axis has no floor across it.
    let stands =
        (moments.iter().map(lowest).sum::<f32>() / count).abs() < 0.3 * leg_length(body, tree);
    let is_upright = mean.dot(moving) > 0.7 && (moving == Vec3::Y || stands || resting != Vec3::Y);
    let turn = Quat::from_rotation_arc(if is_upright { moving } else { resting }, Vec3::Y);
    for moment in moments {
        moment.turns.iter_mut().for_each(|own| *own = turn * *own);
        moment.places.iter_mut().for_each(|place| *place = turn * *place);
    }
}

/// What the source's feet do in each moment, in lengths of its leg.
pub(super) struct Footing {
    /// How high the lower foot is.
    heights: Vec<f32>,
    /// How much all of each foot stands still on the ground.
    pub planted: Vec<[f32; 2]>,
    /// How much its heel or its ball does.
    pub touching: Vec<[f32; 2]>,
    hips: Vec<Vec3>,
}

impl Footing {
    pub fn new(body: &Body, tree: &Tree, moments: &[Moment], rate: f32) -> Self {
        let leg = leg_length(body, tree);
        let track = |joint: usize| {
            let places: Vec<_> = moments.iter().map(|moment| moment.places[joint] / leg).collect();
            let mut heights: Vec<_> = places.iter().map(|place| place.y).collect();
            heights.sort_by(f32::total_cmp);
            let floor = heights[heights.len() / 10];
            let state = |at: usize| {
                let step = (places[at] - places[at.saturating_sub(1)]).with_y(0.0).length();
                (places[at].y - floor, below(places[at].y - floor, LOW) * below(step * rate, SLOW))
            };
            (floor, (0..places.len()).map(state).collect::<Vec<_>>())
        };
        let ankles = body.limbs[0].map(|leg| leg[2]);
        let toes = ankles.map(|ankle| tree.children[ankle].first().copied().unwrap_or(ankle));
        // A foot that is held up all the time has not found a floor of its own.
        let tracks = [ankles, toes].map(|pair| {
            let mut both = pair.map(track);
            let lower = both[0].0.min(both[1].0);
            for (floor, states) in both.iter_mut().filter(|(floor, _)| *floor > lower + LOW[1]) {
                states.iter_mut().for_each(|state| *state = (state.0 + *floor - lower, 0.0));
            }
            both.map(|(_, states)| states)
        });
        let all = |at: usize| tracks.as_flattened().iter().map(move |track| track[at]);
        let each = || 0..moments.len();
        Self {
            heights: each()
                .map(|at| all(at).map(|state| state.0).fold(f32::MAX, f32::min))
                .collect(),
            planted: each()
                .map(|at| [0, 1].map(|side| tracks[0][side][at].1 * tracks[1][side][at].1))
                .collect(),
            touching: each()
                .map(|at| [0, 1].map(|side| tracks[0][side][at].1.max(tracks[1][side][at].1)))
                .collect(),
            hips: moments.iter().map(|moment| moment.places[body.hips] / leg).collect(),
        }
    }

    /// How far the rig's root is from its rest in each stance.
    pub fn travel(&self, soles: &Soles, floor: f32, stances: &[Stance]) -> Vec<Vec3> {
        let (leg, mut offset) = (soles.leg, Vec3::ZERO);
        let step = |at: usize| {
            let before = at.saturating_sub(1);
            let (was, is) = (&stances[before], &stances[at]);
            let (was_lowest, lowest) = (soles.lowest(was), soles.lowest(is));
            let (mut slip, mut says) = (Vec3::ZERO, f32::MIN_POSITIVE);
            let touching = self.touching[at];
            // A foot that swings in the source has no say, however low it passes.
            for (side, stands) in touching.into_iter().enumerate() {
                for (one, other) in soles.of(side, was).zip(soles.of(side, is)) {
                    let low =
                        libm::expf((was_lowest - one.y + lowest - other.y) / (2.0 * SUPPORT * leg));
                    let say = low * stands * stands;
                    (slip, says) = (slip + (other - one) * say, says + say);
                }
            }
            offset += ((self.hips[at] - self.hips[before]) * leg)
                .lerp(-slip / says, touching[0].max(touching[1]));
            let height = self.heights[at].max(0.0) * (1.0 - below(self.heights[at], LOW));
            offset.with_y(floor + height * leg - lowest)
        };
        (0..stances.len()).map(step).collect()
    }
}
