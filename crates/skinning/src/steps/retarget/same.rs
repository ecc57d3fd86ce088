//! Moves clips between two files of one skeleton, whatever axes each gives its joints.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::Retargeted;
use super::sample::rest_axes;
use crate::data::rig::read_triple;
use crate::{
    Clip, Joint, Keyframe, Motion, Pose, Rig, Rigged, Skin, SkinError, Transform, euler,
    euler_solutions,
};

/// Two skeletons are one if their bones agree to this share of the longest,
const SAME_BONES: f32 = 0.02;
/// and if this share of the joints of one of them are the other's too.
const SHARED_JOINTS: f32 = 0.8;

/// A node whose axes rest further than this from another's, in radians, has another roll.
const SAME_AXES: f32 = 0.01;

/// A skin's joints, matched by name with a rig's.
pub struct SameSkeleton<'r> {
    source: Rigged,
    rig: &'r Rig,
    /// For each of the rig's joints, the source's.
    found: Vec<Option<usize>>,
    /// From the source's lengths to the rig's.
    scale: f32,
}

impl<'r> SameSkeleton<'r> {
    /// Matches the joints. The two may be of any size.
    ///
    /// # Errors
    /// If the source's nodes fail [`Skin::validate`].
    pub fn new(source: &Skin, rig: &'r Rig) -> Result<Self, SkinError> {
        let source = Rigged::new(&source.skeleton())?;
        let by_name: HashMap<_, _> =
            source.rig.joints.iter().map(|joint| &joint.name).zip(0..).collect();
        let found = rig.joints.iter().map(|joint| by_name.get(&joint.name).copied()).collect();
        let scale = source.rig.metres_per_unit / rig.metres_per_unit;
        let mut same = Self { source, rig, found, scale };
        let [its, own] =
            [0, 1].map(|side| same.bones().map(|(_, bones)| bones[side].length()).sum::<f32>());
        if (own / its).is_normal() {
            same.scale = own / its;
        }
        Ok(same)
    }

    fn pairs(&self) -> impl Iterator<Item = (&Joint, &Joint)> {
        let pairs = self.rig.joints.iter().zip(&self.found);
        pairs.filter_map(|(own, found)| Some((&self.source.rig.joints[(*found)?], own)))
    }

    /// Each joint with the way to it from its parent: in the source, and in the rig.
    fn bones(&self) -> impl Iterator<Item = (&Joint, [Vec3; 2])> {
        self.pairs().filter_map(|(its, own)| {
            let parent = own.parent?.index();
            let its_parent = &self.source.rig.joints[self.found[parent]?];
            Some((
                own,
                [its.origin - its_parent.origin, own.origin - self.rig.joints[parent].origin],
            ))
        })
    }

    /// The joint that rests furthest from where the source has it, if that is plain to see.
    pub fn misplaced(&self) -> Option<&str> {
        let longest = self.bones().map(|(_, [_, own])| own.length()).fold(0.0, f32::max);
        let misses =
            self.bones().map(|(joint, [its, own])| (joint, own.distance(its * self.scale)));
        let (joint, miss) = misses.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (miss > SAME_BONES * longest).then_some(&joint.name)
    }

    /// One of the source's clips on the nodes of `skin`, of which the rig was made, if it can be copied
    /// node for node. That is exact, and needs no rest pose in common, but each bone must have the
    /// same axes in both. [`Self::motion`] does without that.
    pub fn copy(&self, clip: &Clip, skin: &Skin) -> Option<Clip> {
        let from = self.source.skeleton();
        let by_name: HashMap<_, _> = from.nodes.iter().map(|node| &node.name).zip(0..).collect();
        let found: Vec<Option<usize>> =
            skin.nodes.iter().map(|node| by_name.get(&node.name).copied()).collect();
        let pairs = || found.iter().enumerate().filter_map(|(own, its)| Some((own, (*its)?)));
        let scale = from.metres_per_unit / skin.metres_per_unit;
        let longest =
            skin.nodes.iter().map(|node| node.rest.translation.length()).fold(0.0, f32::max);
        let is_near = |own: Vec3, its: Vec3| own.distance(its * scale) <= SAME_BONES * longest;
        let has_its_bone = |&(own, its): &(usize, usize)| {
            is_near(skin.nodes[own].rest.translation, from.nodes[its].rest.translation)
        };
        if pairs().filter(has_its_bone).count() as f32 <= SHARED_JOINTS * skin.nodes.len() as f32 {
            return None;
        }
        // Where the two rest alike, a node that is turned otherwise is not posed but rolled.
        let [own_axes, its_axes] = [skin, from].map(rest_axes);
        let is_rolled =
            |(own, its): (usize, usize)| own_axes[own].angle_between(its_axes[its]) > SAME_AXES;
        if pairs().any(is_rolled) && self.plays(clip) {
            return None;
        }
        let frame = |frame: &Keyframe| {
            let mut copy = skin.rest();
            for (own, its) in pairs() {
                let place = frame.nodes[its];
                copy.nodes[own] = Transform { translation: place.translation * scale, ..place };
            }
            copy
        };
        let frames = clip.frames.iter().map(frame).collect();
        Some(Clip { events: clip.events.clone(), ..Clip::new(&clip.name, clip.rate, frames) })
    }

    /// Whether the rig plays the clip just as the source does, but for joints that it lacks.
    pub fn plays(&self, clip: &Clip) -> bool {
        let joints = &self.source.rig.joints;
        let (mut is_matched, mut carries) = (vec![false; joints.len()], vec![false; joints.len()]);
        self.found.iter().flatten().for_each(|&joint| is_matched[joint] = true);
        for (index, joint) in joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                carries[parent.index()] |= carries[index] || is_matched[index];
            }
        }
        let skipped = (0..joints.len()).filter(|&at| carries[at] && !is_matched[at]);
        let skipped: Vec<_> = skipped.map(|at| self.source.node_of(at)).collect();
        let is_still = |frame: &Keyframe| {
            skipped
                .iter()
                .all(|&(node, rest)| frame.nodes[node].matrix().abs_diff_eq(rest.matrix(), 1e-4))
        };
        let matched_parent = |joint: &Joint| {
            let mut line =
                std::iter::successors(joint.parent, |above| joints[above.index()].parent);
            line.find(|above| is_matched[above.index()]).map(|above| above.index())
        };
        let hangs_alike = |(its, own): (&Joint, &Joint)| {
            let mut line =
                std::iter::successors(own.parent, |above| self.rig.joints[above.index()].parent);
            line.find_map(|above| self.found[above.index()]) == matched_parent(its)
        };
        self.pairs().count() as f32
            >= SHARED_JOINTS * joints.len().min(self.rig.joints.len()).max(1) as f32
            && self.pairs().all(hangs_alike)
            && self.misplaced().is_none()
            && clip.frames.iter().all(is_still)
    }

    /// One of the source's clips, frame for frame.
    pub fn motion(&self, clip: &Clip) -> Retargeted {
        let saved = self.rig.dials.saved();
        let linked = self.rig.dials.evaluate(&saved);
        let poses = clip.frames.par_iter().map(|frame| self.pose(frame, &saved, &linked)).collect();
        Retargeted {
            motion: Motion {
                events: clip.events.clone(),
                ..Motion::new(&clip.name, clip.rate, poses)
            },
            agreement: None,
            pairs: self.pairs().map(|(its, own)| (its.name.clone(), own.name.clone())).collect(),
            source_frames: (0..clip.frames.len()).map(|frame| frame as f64).collect(),
        }
    }

    /// `linked` has the final value of each `saved` dial.
    fn pose(&self, frame: &Keyframe, saved: &Pose, linked: &[f32]) -> Pose {
        let (values, mut pose) = (self.source.pose(frame).0, saved.clone());
        let read = |dials| read_triple(&values, dials);
        for (its, own) in self.pairs() {
            let mut angles = read(its.rotate);
            if own.order != its.order || !own.orientation.abs_diff_eq(its.orientation, 1e-3) {
                let into_own = own.orientation.inverse() * its.orientation;
                angles = euler_solutions(
                    own.order,
                    into_own * euler(its.order, angles) * into_own.inverse(),
                )[0];
            }
            for (dials, wanted) in
                [(own.rotate, angles), (own.translate, read(its.translate) * self.scale)]
            {
                for (dial, wanted) in dials.into_iter().zip(wanted.to_array()) {
                    let Some(dial) = dial.map(crate::DialId::index) else { continue };
                    pose.0[dial] += if own.placed { wanted } else { wanted - linked[dial] };
                }
            }
            for &(axis, dial) in &own.propagating_scale {
                if let Some(&(_, its)) = its.propagating_scale.iter().find(|(its, _)| *its == axis)
                {
                    pose.0[dial.index()] *= values[its.index()];
                }
            }
        }
        pose
    }
}
