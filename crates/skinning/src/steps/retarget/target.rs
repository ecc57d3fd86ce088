//! The rig that takes a motion: from turns in the world to its dials.

use glam::{Affine3A, Quat, Vec3};

use crate::data::euler::{euler, solutions_near};
use crate::steps::humanoid::RestSkeleton;
use crate::{Deformer, DialId, Pose, Rig};

/// A vertex within this share of the height from the floor may be part of a sole.
const SOLE: f32 = 0.015;

pub(super) struct TargetRig<'r> {
    pub rig: &'r Rig,
    pub skeleton: RestSkeleton,
    /// The lowest Y of its surface.
    pub floor: f32,
    /// The vertices near the floor, each with its joint.
    pub low: Vec<(usize, Vec3)>,
    /// For each joint, what takes an offset in the world to its translation dials.
    shifts: Vec<Affine3A>,
}

/// One frame of it.
#[derive(Clone)]
pub(super) struct TargetFrame {
    pub angles: Vec<Vec3>,
    /// From the rest pose, in the world.
    pub turns: Vec<Quat>,
    /// With the root where it rests.
    pub places: Vec<Vec3>,
}

impl<'r> TargetRig<'r> {
    /// A figure that is placed in a scene is taken as it stands before that.
    pub fn new(deformer: &Deformer<'r>) -> Self {
        let rig = deformer.rig();
        let frames = rig.frames(deformer.rest_values());
        let placed = rig.joints.iter().zip(&frames).next().filter(|(root, _)| root.placed);
        let space = placed.map_or(Affine3A::IDENTITY, |(_, frame)| frame.matrix.inverse());
        let places = frames
            .iter()
            .map(|frame| (space * frame.matrix).transform_point3(frame.pivot))
            .collect();
        let names = rig.joints.iter().map(|joint| joint.name.clone()).collect();
        let parents =
            rig.joints.iter().map(|joint| joint.parent.map(|parent| parent.index())).collect();
        let mut used: Vec<_> =
            rig.mesh.triangles.iter().flat_map(|triangle| triangle.vertices).collect();
        used.sort_unstable();
        used.dedup();
        let place = |vertex: u32| space.transform_point3(deformer.rest()[vertex as usize]);
        let floor = used.iter().map(|&vertex| place(vertex).y).fold(f32::MAX, f32::min);
        let top = floor + SOLE * deformer.height();
        used.retain(|&vertex| place(vertex).y < top);
        let bones = rig.joints.iter().map(|joint| &joint.humanoid_bone);
        Self {
            rig,
            skeleton: RestSkeleton::new(names, parents, places, |_| true).with_bones(bones),
            floor,
            low: used
                .into_iter()
                .map(|vertex| (deformer.owner(vertex).index(), place(vertex)))
                .collect(),
            shifts: frames.iter().map(|frame| (space * frame.outer).inverse()).collect(),
        }
    }

    /// Turns each joint as `wanted` says, as far as its dials allow. The others follow their parents.
    pub fn stand(&self, wanted: &[Option<Quat>], before: Option<&TargetFrame>) -> TargetFrame {
        let mut stance = TargetFrame { angles: Vec::new(), turns: Vec::new(), places: Vec::new() };
        for (index, joint) in self.rig.joints.iter().enumerate() {
            let (parent, rest) = (self.skeleton.parents[index], self.skeleton.places[index]);
            let outer = parent.map_or(Quat::IDENTITY, |parent| stance.turns[parent]);
            let near = before.map_or(Vec3::ZERO, |before| before.angles[index]);
            let angles = wanted[index].map_or(Vec3::ZERO, |turn| {
                let local =
                    joint.orientation.inverse() * outer.inverse() * turn * joint.orientation;
                // Of all the angles that give this turn, those nearest to the last frame's.
                let [one, other] = solutions_near(joint.order, local, near);
                let cost = |angles: Vec3| angles.distance(near) + 0.5 * angles.length();
                let best = if cost(one) <= cost(other) { one } else { other };
                Vec3::from([0, 1, 2].map(|axis| {
                    joint.rotate[axis]
                        .map_or(0.0, |dial| self.rig.dials[dial.index()].clamp(best[axis]))
                }))
            });
            stance.places.push(parent.map_or(rest, |parent| {
                stance.places[parent] + outer * (rest - self.skeleton.places[parent])
            }));
            stance.turns.push(
                outer
                    * joint.orientation
                    * euler(joint.order, angles)
                    * joint.orientation.inverse(),
            );
            stance.angles.push(angles);
        }
        stance
    }

    /// The figure as saved, but with the `driven` joints at these angles, and `root` moved by `offset`.
    pub fn pose(&self, driven: &[bool], angles: &[Vec3], root: usize, offset: Vec3) -> Pose {
        let mut pose = self.rig.dials.saved();
        let mut set = |dials: [Option<DialId>; 3], values: Vec3| {
            for (dial, value) in dials.into_iter().zip(values.to_array()) {
                dial.into_iter().for_each(|dial| pose.0[dial.index()] = value);
            }
        };
        let can_move =
            |&joint: &usize| self.rig.joints[joint].translate.iter().all(Option::is_some);
        for (index, joint) in self
            .rig
            .joints
            .iter()
            .enumerate()
            .filter(|&(index, joint)| driven[index] && !joint.placed)
        {
            set(joint.rotate, angles[index]);
            set(joint.translate, Vec3::ZERO);
        }
        if let Some(mover) = self.skeleton.ancestors(root).find(can_move) {
            set(self.rig.joints[mover].translate, self.shifts[mover].transform_vector3(offset));
        }
        pose
    }
}
