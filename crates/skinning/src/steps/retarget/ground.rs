//! Where the floor is, and how the root must travel so that feet stay on it. Only the root is moved,
//! so limbs keep the source's directions.

use glam::{Quat, Vec3};

use super::aim::{nearest_axis, trunk};
use super::sample::SourceFrame;
use super::soles::Soles;
use super::target::TargetFrame;
use crate::steps::humanoid::{Body, RestSkeleton};

/// In lengths of a leg: a foot is on the ground below the first height, and off it above the second.
const LOW: [f32; 2] = [0.04, 0.08];
/// In lengths of a leg a second: a foot stands below the first speed, and moves above the second.
const SLOW: [f32; 2] = [0.35, 0.7];
/// A point of a sole that is this share of a leg above the lowest has 1/e of its weight.
const SUPPORT: f32 = 0.008;

fn below(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((high - value) / (high - low)).clamp(0.0, 1.0)
}

pub(super) fn leg_length(body: &Body, skeleton: &RestSkeleton) -> f32 {
    let length = |leg: &[usize; 3]| {
        leg.windows(2)
            .map(|pair| skeleton.places[pair[0]].distance(skeleton.places[pair[1]]))
            .sum::<f32>()
    };
    body.limbs[0].iter().map(length).sum::<f32>() / 2.0
}

/// Turns the motion so that Y is up.
pub(super) fn stand_up(body: &Body, skeleton: &RestSkeleton, moments: &mut [SourceFrame]) {
    let count = moments.len() as f32;
    let mean = moments.iter().map(|moment| trunk(body, &moment.places)).sum::<Vec3>() / count;
    let (moving, resting) = (nearest_axis(mean), nearest_axis(trunk(body, &skeleton.places)));
    let lowest = |moment: &SourceFrame| {
        body.limbs[0].iter().map(|leg| moment.places[leg[2]].dot(moving)).fold(f32::MAX, f32::min)
    };
    // Someone who lies along an axis has no floor across it.
    let stands =
        (moments.iter().map(lowest).sum::<f32>() / count).abs() < 0.3 * leg_length(body, skeleton);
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

/// An ankle or a toe in one frame.
#[derive(Clone, Copy)]
struct Contact {
    /// Above its floor.
    height: f32,
    /// From 0 in the air to 1 where it stands still.
    strength: f32,
}

/// A joint's contacts, with the floor that its own path shows.
fn contacts_of(path: &[Vec3], rate: f32) -> (f32, Vec<Contact>) {
    let mut heights: Vec<_> = path.iter().map(|place| place.y).collect();
    heights.sort_by(f32::total_cmp);
    let floor = heights[heights.len() / 10];
    let contact = |at: usize| {
        let speed = (path[at] - path[at.saturating_sub(1)]).with_y(0.0).length() * rate;
        let height = path[at].y - floor;
        Contact { height, strength: below(height, LOW) * below(speed, SLOW) }
    };
    (floor, (0..path.len()).map(contact).collect())
}

/// A foot that is held up all the time has not found a floor of its own, and takes the other's.
fn on_one_floor(both: [(f32, Vec<Contact>); 2]) -> [Vec<Contact>; 2] {
    let lower = both[0].0.min(both[1].0);
    both.map(|(floor, mut contacts)| {
        if floor > lower + LOW[1] {
            for contact in &mut contacts {
                *contact = Contact { height: contact.height + floor - lower, strength: 0.0 };
            }
        }
        contacts
    })
}

impl Footing {
    pub fn new(body: &Body, skeleton: &RestSkeleton, moments: &[SourceFrame], rate: f32) -> Self {
        let leg = leg_length(body, skeleton);
        let path = |joint: usize| -> Vec<_> {
            moments.iter().map(|moment| moment.places[joint] / leg).collect()
        };
        let ankles = body.limbs[0].map(|leg| leg[2]);
        let toes = ankles.map(|ankle| skeleton.children[ankle].first().copied().unwrap_or(ankle));
        let [heels, balls] = [ankles, toes]
            .map(|pair| on_one_floor(pair.map(|joint| contacts_of(&path(joint), rate))));
        let mut footing = Self {
            heights: Vec::new(),
            planted: Vec::new(),
            touching: Vec::new(),
            hips: path(body.hips),
        };
        for at in 0..moments.len() {
            footing.add_frame([0, 1].map(|side| [heels[side][at], balls[side][at]]));
        }
        footing
    }

    /// Takes the heel and the ball of each foot.
    fn add_frame(&mut self, feet: [[Contact; 2]; 2]) {
        let heights = feet.as_flattened().iter().map(|contact| contact.height);
        self.heights.push(heights.fold(f32::MAX, f32::min));
        self.planted.push(feet.map(|[heel, ball]| heel.strength * ball.strength));
        self.touching.push(feet.map(|[heel, ball]| heel.strength.max(ball.strength)));
    }

    /// How far the rig's root is from its rest in each stance.
    pub fn travel(&self, soles: &Soles, floor: f32, stances: &[TargetFrame]) -> Vec<Vec3> {
        let (leg, mut offset) = (soles.leg, Vec3::ZERO);
        let step = |at: usize| {
            let before = at.saturating_sub(1);
            let (was, is) = (&stances[before], &stances[at]);
            let (was_lowest, lowest) = (soles.lowest(was), soles.lowest(is));
            let (mut slip, mut total) = (Vec3::ZERO, f32::MIN_POSITIVE);
            let touching = self.touching[at];
            // A foot that swings in the source does not count, however low it passes.
            for (side, stands) in touching.into_iter().enumerate() {
                for (one, other) in soles.of(side, was).zip(soles.of(side, is)) {
                    let low =
                        libm::expf((was_lowest - one.y + lowest - other.y) / (2.0 * SUPPORT * leg));
                    let weight = low * stands * stands;
                    (slip, total) = (slip + (other - one) * weight, total + weight);
                }
            }
            offset += ((self.hips[at] - self.hips[before]) * leg)
                .lerp(-slip / total, touching[0].max(touching[1]));
            let height = self.heights[at].max(0.0) * (1.0 - below(self.heights[at], LOW));
            offset.with_y(floor + height * leg - lowest)
        };
        (0..stances.len()).map(step).collect()
    }
}
