//! The undersides of the rig's feet, which may be of any size and shape.

use glam::{IVec3, Quat, Vec2, Vec3};

use super::axes::arc;
use super::target::{TargetFrame, TargetRig};
use crate::steps::humanoid::{Body, UPPER};

/// How far a swinging foot should pass above the floor, in lengths of a leg, if the source's does.
const CLEARANCE: f32 = 0.01;
/// How far above the floor the middle of a shin is, in lengths of a leg.
const SHINS: f32 = 0.3;
/// The steps in which a foot is tilted from the source's angle to level.
const TILTS: usize = 32;

pub(super) struct Soles {
    /// For each side, each point's joint and its offset from that joint at rest.
    points: [Vec<(usize, Vec3)>; 2],
    /// For each side, the ankle and the joints that hang from it.
    joints: [Vec<usize>; 2],
    /// The same points for the trunk, the head and the thighs.
    body: Vec<(usize, Vec3)>,
    /// The figure's up at rest.
    up: Vec3,
    /// How high it stands along that.
    pub floor: f32,
    pub leg: f32,
}

/// The points that are lowest for some pitch and roll of a foot that is turned by `whole` at rest.
fn underside(points: &[Vec3], whole: Quat) -> Vec<Vec3> {
    let radians = |steps: i32, size: f32| (steps as f32 * size).to_radians();
    let tilts = (-25..=25).flat_map(|pitch| (-3..=3).map(move |roll| (pitch, roll)));
    let lowest = |(pitch, roll): (i32, i32)| {
        let tilt =
            Quat::from_rotation_x(radians(pitch, 4.0)) * Quat::from_rotation_z(radians(roll, 10.0));
        let up = whole * tilt * Vec3::Y;
        (0..points.len()).min_by(|&a, &b| points[a].dot(up).total_cmp(&points[b].dot(up)))
    };
    let found: std::collections::BTreeSet<_> = tilts.filter_map(lowest).collect();
    found.into_iter().map(|at| points[at]).collect()
}

fn placed(points: &[(usize, Vec3)], stance: &TargetFrame) -> impl Iterator<Item = Vec3> {
    points.iter().map(|&(joint, offset)| stance.places[joint] + stance.turns[joint] * offset)
}

/// The points that lie furthest toward each side, edge and corner of a cube.
fn extremes(points: &[Vec3]) -> impl Iterator<Item = Vec3> {
    let ways = (0..27).map(|at| IVec3::new(at % 3, at / 3 % 3, at / 9).as_vec3() - 1.0);
    ways.filter_map(|way| points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))))
}

impl Soles {
    /// `whole` is how the figure stands at rest.
    pub fn new(body: &Body, target: &TargetRig, whole: Quat) -> Self {
        let (skeleton, rest, up) = (&target.skeleton, &target.skeleton.places, whole * Vec3::Y);
        let leg = body.leg(rest);
        let under = |top: usize| -> Vec<_> {
            let own = |joint: usize| {
                underside(&target.surface[joint], whole).into_iter().map(move |it| (joint, it))
            };
            skeleton.subtree(top).into_iter().flat_map(own).collect()
        };
        // A foot may be a part of its shin.
        let soles = body.legs().map(|[_, knee, ankle]| {
            let sole = under(ankle);
            if sole.is_empty() { under(knee) } else { sole }
        });
        let height = |point: &Vec3| point.dot(up);
        let floor = soles.iter().flatten().map(|(_, point)| height(point)).reduce(f32::min);
        let floor = floor.or_else(|| target.surface.iter().flatten().map(height).reduce(f32::min));
        let floor = floor.unwrap_or(0.0);
        let points = [0, 1].map(|side| {
            let (ankle, mut sole) = (body.ankles()[side], soles[side].clone());
            if sole.is_empty() {
                let heel = rest[ankle];
                let ball =
                    body.toes[side].map_or(heel + whole * Vec3::Z * 0.16 * leg, |it| rest[it]);
                sole.extend([heel, ball].map(|it| (ankle, it + up * (floor - height(&it)))));
            }
            sole.into_iter().map(|(joint, point)| (joint, point - rest[joint])).collect()
        });
        let joints = body.ankles().map(|ankle| skeleton.subtree(ankle));
        let seat = body.spine.iter().chain(&body.neck).copied().chain([body.hips, body.pelvis]);
        // What hangs down to the shins, as a robe does, is not sat on.
        let least = floor + SHINS * leg;
        let around = |joint: usize| {
            let points = extremes(&target.surface[joint]).filter(move |it| it.dot(up) > least);
            points.map(move |it| (joint, it - rest[joint]))
        };
        let body = seat.chain(body.legs().map(|leg| leg[UPPER])).flat_map(around).collect();
        Self { points, joints, body, up, floor, leg }
    }

    /// Where one sole's points are.
    pub fn of(&self, side: usize, stance: &TargetFrame) -> impl Iterator<Item = Vec3> {
        placed(&self.points[side], stance)
    }

    /// The lowest Y of one.
    pub fn bottom(&self, side: usize, stance: &TargetFrame) -> f32 {
        self.of(side, stance).map(|point| point.y).fold(f32::MAX, f32::min)
    }

    /// The lowest Y of both.
    pub fn lowest(&self, stance: &TargetFrame) -> f32 {
        self.bottom(0, stance).min(self.bottom(1, stance))
    }

    /// For each sole, the mean Y of its lowest point in two stances, and how far that point moves
    /// across the floor between them.
    pub fn slips(&self, was: &TargetFrame, is: &TargetFrame) -> [(f32, Vec3); 2] {
        [0, 1].map(|side| {
            let points = self.of(side, was).zip(self.of(side, is));
            let slips =
                points.map(|(one, other)| (one.y.midpoint(other.y), (other - one).with_y(0.0)));
            slips.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        })
    }

    /// The turn that lays a foot level.
    fn level(&self, side: usize, stance: &TargetFrame) -> Quat {
        arc(stance.turns[self.joints[side][0]] * self.up, Vec3::Y)
    }

    /// A long foot on a short leg would scrape where the source's is `height` above the other. This is
    /// the least share of the way to level that makes it clear, and how far it must then still be
    /// raised.
    pub fn clearing(&self, side: usize, stance: &TargetFrame, height: f32) -> Vec2 {
        let (pivot, level) = (stance.places[self.joints[side][0]], self.level(side, stance));
        let needed = self.bottom(1 - side, stance) + CLEARANCE.min(height) * self.leg - pivot.y;
        let tilted = |step: usize| {
            let share = step as f32 / TILTS as f32;
            let tilt = Quat::IDENTITY.slerp(level, share);
            let points = self.of(side, stance).map(|point| (tilt * (point - pivot)).y);
            Vec2::new(share, needed - points.fold(needed, f32::min))
        };
        let best = (0..=TILTS).map(tilted).reduce(|best, it| if it.y < best.y { it } else { best });
        best.unwrap_or_default()
    }

    /// Turns a foot in `wanted` by this share of the way to level.
    pub fn tilt(&self, side: usize, stance: &TargetFrame, share: f32, wanted: &mut [Option<Quat>]) {
        let tilt = Quat::IDENTITY.slerp(self.level(side, stance), share);
        for &joint in &self.joints[side] {
            wanted[joint] = wanted[joint].map(|turn| tilt * turn);
        }
    }

    /// The lowest Y of the trunk, the head and the thighs, on which a figure sits or lies.
    pub fn seat(&self, stance: &TargetFrame) -> f32 {
        placed(&self.body, stance).map(|point| point.y).fold(f32::MAX, f32::min)
    }
}
