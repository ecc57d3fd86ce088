//! Morph targets, for formats with one position per vertex and no tables: first what users' dials do
//! to the rest shape, and then the [`correctives`].

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::{Fit, Job, correctives};
use crate::data::rig::Frame;
use crate::geometry::lanes::LANES;
use crate::geometry::shading::Shading;
use crate::{Deformer, DialId, JointId, Keyframe, Player, Pose, Target};

/// A normal that a target tilts by less than this, which is 1°, is left alone.
const LEAST_TILT: f32 = 0.017;

/// What sets a target's weight.
#[derive(Clone, Copy, Debug)]
pub(super) enum Driver {
    /// The target's own drive, at this joint's angles.
    Joint(JointId),
    /// A dial that people turn: its own value, less the saved one.
    User(DialId),
}

impl Driver {
    pub fn weight(
        &self,
        target: Option<&Target>,
        deformer: &Deformer,
        pose: &Pose,
        frames: &[Frame],
    ) -> f32 {
        match *self {
            Self::Joint(joint) => target
                .and_then(|target| target.drive.as_ref())
                .map_or(0.0, |drive| drive.weight(frames[joint.index()].angles_deg)),
            Self::User(dial) => {
                let of = &deformer.rig().dials[dial.index()];
                pose.0.get(dial.index()).map_or(0.0, |&own| of.clamp(own) - of.clamp(of.value))
            }
        }
    }
}

/// Gives `fit` its targets. `shaded` has the shading vertex of each of its vertices.
pub(super) fn add(job: &Job, fit: &mut Fit, shading: &Shading, shaded: &[u32]) {
    let (dials, rest) = (&job.deformer.rig().dials, job.deformer.rest());
    let mut users = user_targets(job, fit);
    users.retain(|(_, offsets)| !offsets.is_empty());
    let short = |dial: DialId| {
        dials[dial.index()]
            .name
            .split_once('/')
            .map_or(&dials[dial.index()].name[..], |(_, own)| own)
    };
    let mut uses = BTreeMap::new();
    users.iter().for_each(|&(dial, _)| *uses.entry(short(dial)).or_insert(0) += 1);
    for (dial, offsets) in users {
        let name = if uses[short(dial)] == 1 { short(dial) } else { &dials[dial.index()].name };
        fit.skin.targets.push(Target::new(name, offsets));
        fit.drivers.push(Driver::User(dial));
    }
    let mut counts = BTreeMap::new();
    for found in correctives::find(job, fit) {
        let number = counts.entry(found.joint).and_modify(|count| *count += 1).or_insert(1);
        let offsets = (0..)
            .zip(&fit.sources)
            .filter_map(|(vertex, source)| Some((vertex, *found.offsets.get(source)?)));
        let plain = Target::new(format!("{}~{number}", found.drive.joint), offsets.collect());
        fit.skin.targets.push(Target { drive: Some(found.drive), ..plain });
        fit.drivers.push(Driver::Joint(found.joint));
    }
    let normals: Vec<_> = shaded.iter().map(|&index| shading.normal(index, rest)).collect();
    fit.skin.targets.par_iter_mut().for_each(|target| {
        // A corrective's weight is mostly small, and its shape at 1 may fold where the figure is straight.
        let step = if target.drive.is_some() { 0.25 } else { 1.0 };
        let mut moved = rest.to_vec();
        for &(vertex, offset) in &target.offsets {
            let source = fit.sources[vertex as usize] as usize;
            moved[source] = rest[source] + offset * step;
        }
        let tilt = |&(vertex, _): &(u32, Vec3)| {
            let turned = shading.normal(shaded[vertex as usize], &moved) - normals[vertex as usize];
            (vertex, (turned / step).clamp_length_max(if step < 1.0 { 0.7 } else { 2.0 }))
        };
        target.normals = target
            .offsets
            .iter()
            .map(tilt)
            .filter(|(_, tilt)| tilt.length() > LEAST_TILT)
            .collect();
    });
}

fn user_targets(job: &Job, fit: &Fit) -> Vec<(DialId, Vec<(u32, Vec3)>)> {
    let deformer = job.deformer;
    let rig = job.deformer.rig();
    let saved = rig.dials.saved();
    let held = rig.held_at_rest();
    let player = Player::new(&fit.skin);
    let steps = rig.dials.iter().enumerate().filter(|(_, dial)| dial.for_users).filter_map(
        |(index, dial)| {
            let step = [1.0, -1.0]
                .map(|step| dial.clamp(dial.value + step) - dial.clamp(dial.value))
                .into_iter()
                .find(|&step| step != 0.0)?;
            Some((index, step))
        },
    );
    let targets = |steps: &[(usize, f32)]| {
        let turned = |&(index, step): &(usize, f32)| {
            let mut pose = saved.clone();
            pose.0[index] = rig.dials[index].clamp(pose.0[index]) + step;
            rig.dials.evaluate_with(&pose, |dial| held[dial])
        };
        let values: Vec<_> = steps.iter().map(turned).collect();
        let target = |(at, posed): (usize, Vec<Vec3>)| {
            let ((index, step), values) = (steps[at], &values[at]);
            // A dial may move joints too, and the nodes see to that part.
            let played = player.play(&Keyframe {
                nodes: fit.skeleton.transforms(&rig.frames(values)),
                weights: Vec::new(),
            });
            let offsets = (0..).zip(&fit.sources).map(|(vertex, &source)| {
                (vertex, (posed[source as usize] - played.positions[vertex as usize]) / step)
            });
            let moved = offsets.filter(|(_, offset)| {
                offset.is_finite() && f64::from(offset.length_squared()) > 100.0 * job.noise
            });
            (DialId(index as u32), moved.collect())
        };
        deformer.pose_values(&values).into_iter().enumerate().map(target).collect::<Vec<_>>()
    };
    steps.collect::<Vec<_>>().par_chunks(LANES).flat_map_iter(targets).collect()
}
