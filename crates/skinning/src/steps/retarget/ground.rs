//! What the source's feet do: where its floor is, and when each stands on it.

use glam::Vec3;

use super::sample::SourceFrame;
use crate::steps::humanoid::{Body, RestSkeleton, middle};

/// In lengths of a leg: a foot is on the ground below the first height, and off it above the second.
const LOW: [f32; 2] = [0.04, 0.08];
/// In lengths of a leg a second: a foot stands below the first speed, and moves above the second.
const SLOW: [f32; 2] = [0.35, 0.7];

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
    /// Where the hips are.
    pub hips: Vec<Vec3>,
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
    pub fn new(
        (body, skeleton): (&Body, &RestSkeleton),
        moments: &[SourceFrame],
        rate: f32,
    ) -> Self {
        // A clip may be of another size than the rest pose.
        let leg = body.leg(&moments[0].places).max(f32::MIN_POSITIVE);
        let path = |joint: usize| -> Vec<_> {
            moments.iter().map(|moment| moment.places[joint] / leg).collect()
        };
        let ankles = body.limbs[0].map(|leg| leg[2]);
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
            hips: moments.iter().map(|it| middle(body.limbs[0], &it.places) / leg).collect(),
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

    /// From 0 where no foot stands, to 1 where one surely does.
    pub fn support(&self, at: usize) -> f32 {
        let [left, right] = self.touching[at];
        (2.0 * left.max(right)).min(1.0)
    }
}
