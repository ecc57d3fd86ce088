//! What the source's feet do: where its floor is, and when each stands on it.

use glam::Vec3;

use super::sample::SourceFrame;
use crate::steps::humanoid::{Body, RestSkeleton, middle};

/// In lengths of a leg: a foot is on the ground below the first height, and off it above the second.
const LOW: [f32; 2] = [0.04, 0.08];
/// In lengths of a leg a second: a foot stands below the first speed, and moves above the second.
const SLOW: [f32; 2] = [0.35, 0.7];
/// Hips that are less than so many legs above the floor may sit on it.
const SEATED: f32 = 0.5;

fn below(value: f32, [low, high]: [f32; 2]) -> f32 {
    ((high - value) / (high - low)).clamp(0.0, 1.0)
}

/// What the source's feet do in each moment, in lengths of its leg.
pub(super) struct Footing {
    /// How high each foot is.
    pub heights: Vec<[f32; 2]>,
    /// How much all of each foot stands still on the ground.
    pub planted: Vec<[f32; 2]>,
    /// How much its heel or its ball does.
    pub touching: Vec<[f32; 2]>,
    /// Where the hips are, from the height of a standing ankle.
    pub hips: Vec<Vec3>,
    /// Whether the source walks on the spot. All of this is then as if it went on.
    pub is_on_the_spot: bool,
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

/// How far the floor goes by in a frame, under hips that stay where they are.
fn treadmill(hips: &[Vec3], feet: &[[Vec3; 2]], rate: f32) -> Vec3 {
    let floor = feet.as_flattened().iter().map(|ankle| ankle.y).fold(f32::MAX, f32::min);
    let step = |pair: &[[Vec3; 2]]| {
        let side = usize::from(pair[0][1].y < pair[0][0].y);
        (pair[0][side].y < floor + LOW[1]).then(|| pair[1][side] - pair[0][side])
    };
    let mut steps: Vec<_> = feet.windows(2).filter_map(step).collect();
    let mut median = |axis: usize| {
        steps.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        steps.get(steps.len() / 2).map_or(0.0, |step| step[axis])
    };
    let belt = Vec3::new(median(0), 0.0, median(2));
    let way = (hips[hips.len() - 1] - hips[0]).with_y(0.0).length();
    let is_belt = belt.length() * rate > SLOW[0] && way < 0.25 * belt.length() * hips.len() as f32;
    if is_belt { belt } else { Vec3::ZERO }
}

impl Footing {
    pub fn new(
        (body, skeleton): (&Body, &RestSkeleton),
        moments: &[SourceFrame],
        rate: f32,
    ) -> Self {
        // A clip may be of another size than the rest pose.
        let leg = body.leg(&moments[0].places).max(f32::MIN_POSITIVE);
        let ankles = body.ankles();
        let hips: Vec<_> = moments.iter().map(|it| middle(body.legs(), &it.places) / leg).collect();
        let feet: Vec<_> = moments.iter().map(|it| ankles.map(|at| it.places[at] / leg)).collect();
        let belt = treadmill(&hips, &feet, rate);
        let going = |(at, place): (usize, Vec3)| place - belt * at as f32;
        let path = |joint: usize| -> Vec<_> {
            moments.iter().map(|moment| moment.places[joint] / leg).enumerate().map(going).collect()
        };
        let floor = Vec3::Y * feet.as_flattened().iter().map(|it| it.y).fold(f32::MAX, f32::min);
        let toes = [0, 1].map(|side| {
            let first = skeleton.children[ankles[side]].first().copied();
            body.toes[side].or(first).unwrap_or(ankles[side])
        });
        let [heels, balls] = [ankles, toes]
            .map(|pair| on_one_floor(pair.map(|joint| contacts_of(&path(joint), rate))));
        let mut footing = Self {
            heights: Vec::new(),
            planted: Vec::new(),
            touching: Vec::new(),
            hips: hips.into_iter().enumerate().map(|it| going(it) - floor).collect(),
            is_on_the_spot: belt != Vec3::ZERO,
        };
        for at in 0..moments.len() {
            footing.add_frame([0, 1].map(|side| [heels[side][at], balls[side][at]]));
        }
        footing
    }

    /// Takes the heel and the ball of each foot.
    fn add_frame(&mut self, feet: [[Contact; 2]; 2]) {
        self.heights.push(feet.map(|[heel, ball]| heel.height.min(ball.height).max(0.0)));
        self.planted.push(feet.map(|[heel, ball]| heel.strength * ball.strength));
        self.touching.push(feet.map(|[heel, ball]| heel.strength.max(ball.strength)));
    }

    /// How far the lower foot is off the floor.
    pub fn flight(&self, at: usize) -> f32 {
        let [left, right] = self.heights[at];
        left.min(right) * (1.0 - below(left.min(right), LOW))
    }

    /// The side that stands the more.
    pub fn standing(&self, at: usize) -> usize {
        usize::from(self.touching[at][1] > self.touching[at][0])
    }

    pub fn is_seated(&self, at: usize) -> bool {
        self.hips[at].y < SEATED
    }

    /// From 0 where no foot stands, to 1 where one surely does.
    pub fn support(&self, at: usize) -> f32 {
        let [left, right] = self.touching[at];
        (2.0 * left.max(right)).min(1.0)
    }
}
