//! Carries a clip's frames and morph weights from one model to another, by name.

use std::collections::HashMap;

use skinning::{Clip, Dial, Keyframe, Retargeted, Rig, Role, Skin, Target, Transform};

/// Two skeletons are one if their bones agree to this share of the longest.
const SAME_BONES: f32 = 0.02;
/// More than so many bones in ten must agree, since a root or two may be named or placed otherwise.
const ALIKE_IN_TEN: usize = 8;

/// A clip of `from` on the nodes of `to`, if those are the same skeleton.
pub(super) fn copied(from: &Skin, clip: &Clip, to: &Skin) -> Option<Clip> {
    let by_name: HashMap<_, _> = from.nodes.iter().map(|node| &node.name).zip(0..).collect();
    let found: Vec<Option<usize>> =
        to.nodes.iter().map(|node| by_name.get(&node.name).copied()).collect();
    let pairs =
        to.nodes.iter().zip(&found).filter_map(|(own, found)| Some((own, &from.nodes[(*found)?])));
    let longest = to.nodes.iter().map(|node| node.rest.translation.length()).fold(0.0, f32::max);
    let scale = from.metres_per_unit / to.metres_per_unit;
    let alike = pairs
        .filter(|(own, its)| {
            own.rest.translation.distance(its.rest.translation * scale) <= SAME_BONES * longest
        })
        .count();
    let is_same = 10 * alike > ALIKE_IN_TEN * to.nodes.len() || alike == to.nodes.len();
    if !is_same {
        return None;
    }
    let frame = |its: &Keyframe| {
        let mut frame = to.rest();
        for (place, found) in frame.nodes.iter_mut().zip(&found) {
            if let Some(found) = *found {
                *place = Transform {
                    translation: its.nodes[found].translation * scale,
                    ..its.nodes[found]
                };
            }
        }
        frame
    };
    let mut copy = Clip::new(&clip.name, clip.rate, clip.frames.iter().map(frame).collect());
    copy.events.clone_from(&clip.events);
    Some(copy)
}

fn weight(frame: &Keyframe, target: usize) -> f32 {
    frame.weights.get(target).copied().unwrap_or(0.0)
}

/// Whether the clip turns the morph target of this index.
pub(crate) fn turns(clip: &Clip, target: usize) -> bool {
    clip.frames.iter().any(|frame| weight(frame, target) != 0.0)
}

/// Gives `copy` the clip's weights for the targets of the same name. Returns the names of the others
/// that it turns, but for correctives, which belong to their own skin.
pub(super) fn copy_weights(from: &Skin, clip: &Clip, to: &Skin, copy: &mut Clip) -> Vec<String> {
    let mut unplayed = Vec::new();
    for (at, target) in from.targets.iter().enumerate().filter(|(at, _)| turns(clip, *at)) {
        let is_twin = |own: &Target| own.name == target.name && own.drive == target.drive;
        let twins: Vec<_> =
            (0..to.targets.len()).filter(|&own| is_twin(&to.targets[own])).collect();
        // Several meshes may each have a target of one name.
        let nth = from.targets[..at].iter().filter(|earlier| is_twin(earlier)).count();
        if let Some(&own) = twins.get(nth) {
            for (frame, source) in copy.frames.iter_mut().zip(&clip.frames) {
                frame.weights.resize(to.targets.len(), 0.0);
                frame.weights[own] = weight(source, at);
            }
        } else if target.drive.is_none() {
            unplayed.push(target.name.clone());
        }
    }
    unplayed
}

/// Turns the rig's morphs in a retargeted motion as the clip turns the targets of the same name.
/// Returns the names of those that the rig lacks.
pub(super) fn turn_morphs(
    source: &Skin,
    clip: &Clip,
    rig: &Rig,
    done: &mut Retargeted,
) -> Vec<String> {
    let mut unplayed = Vec::new();
    for (at, target) in source.targets.iter().enumerate() {
        if target.drive.is_some() || !turns(clip, at) {
            continue;
        }
        let is_twin = |&dial: &usize| {
            let Dial { name, for_users, .. } = &rig.dials[dial];
            let bare = name.split_once('/').map(|(_, name)| name);
            *for_users && (*name == target.name || bare == Some(&target.name))
        };
        let nth = source.targets[..at].iter().filter(|earlier| earlier.name == target.name).count();
        let Some(dial) = (0..rig.dials.len()).filter(is_twin).nth(nth) else {
            unplayed.push(target.name.clone());
            continue;
        };
        for (pose, time) in done.motion.poses.iter_mut().zip(&done.source_frames) {
            let [before, after] =
                [time.floor(), time.ceil()].map(|frame| weight(&clip.frames[frame as usize], at));
            pose.0[dial] = rig.dials[dial].value + before + (after - before) * time.fract() as f32;
        }
    }
    unplayed
}

/// Lets the corrective targets of `skin` follow their joints in a clip that was made without them.
pub(super) fn drive_correctives(skin: &Skin, clip: &mut Clip) {
    let corrective = |(index, target): (usize, &Target)| {
        let drive = target.drive.clone()?;
        let joint =
            skin.nodes.iter().position(|node| node.role() == (&drive.joint, Role::Joint))?;
        Some((index, joint, drive))
    };
    let correctives: Vec<_> = skin.targets.iter().enumerate().filter_map(corrective).collect();
    if correctives.is_empty() {
        return;
    }
    for frame in &mut clip.frames {
        let angles = skin.angles(frame);
        frame.weights.resize(skin.targets.len(), 0.0);
        for (target, joint, drive) in &correctives {
            frame.weights[*target] = angles[*joint].map_or(0.0, |angles| drive.weight(angles));
        }
    }
}
