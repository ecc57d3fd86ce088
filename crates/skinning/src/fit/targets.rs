//! Morph targets, for formats with one position per vertex and no tables.
//!
//! Corrective targets take up what the weights leave, each as a function of joint angles. Users'
//! targets are what their dials do to the rest shape.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::hinge::Hinge;
use super::ranges::rotation_dials;
use super::region::{Column, Trace};
use super::solve::solve_symmetric;
use super::{Fit, Job};
use crate::lanes::{Affines, Floats, LANES, Vec3s, gather, total};
use crate::rig::Frame;
use crate::{Deformer, DialId, JointId, Keyframe, LinkOp, Player, Pose, Ramp, Target};

/// A hinge gets a target for each this much of its angle.
const RAMP_DEG: i16 = 45;
const RIDGE: f64 = 2e-4;
const MOST_PER_VERTEX: usize = 16;

/// What sets a target's weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Driver {
    /// A dial that joints drive: its final value, less that at rest.
    Corrective(DialId),
    Hinge(JointId, Ramp),
    /// A dial that people turn: its own value, less the saved one.
    User(DialId),
}

impl Driver {
    pub fn weight(
        &self,
        deformer: &Deformer,
        pose: &Pose,
        values: &[f32],
        frames: &[Frame],
    ) -> f32 {
        match *self {
            Self::Corrective(dial) => values[dial.index()] - deformer.rest_values()[dial.index()],
            Self::Hinge(joint, ramp) => ramp.at(frames[joint.index()].angles_deg),
            Self::User(dial) => {
                let of = &deformer.rig().dials[dial.index()];
                pose.0.get(dial.index()).map_or(0.0, |&own| of.clamp(own) - of.clamp(of.value))
            }
        }
    }
}

/// The corrective drivers, with their weights in the training poses.
#[derive(Default)]
pub(super) struct Features {
    all: Vec<(Driver, Vec<Floats>)>,
    of_dial: BTreeMap<DialId, usize>,
}

impl Features {
    pub fn new(job: &Job, hinges: &[Hinge]) -> Self {
        let mut features = Self::default();
        if !job.options.targets {
            return features;
        }
        let deformer = job.deformer;
        let rig = job.deformer.rig();
        let rotations = rotation_dials(deformer);
        let drivers = rig.dials.drivers(&rotations);
        let corrective = rig
            .pieces
            .iter()
            .flat_map(|piece| &piece.morphs)
            .map(|morph| morph.dial)
            .filter(|dial| !drivers[dial.index()].is_empty());
        for dial in corrective {
            // Neighbouring actors' halves of one morph copy one master, and make one target.
            let master = match rig.dials[dial.index()].links[..] {
                [ref link] if link.op == LinkOp::Add(1.0) && !rotations[link.master.index()] => {
                    link.master
                }
                _ => dial,
            };
            let rest = Floats::splat(deformer.rest_values()[master.index()]);
            let index = features
                .all
                .iter()
                .position(|(driver, _)| *driver == Driver::Corrective(master))
                .unwrap_or_else(|| {
                    let weights = job
                        .training
                        .batches
                        .iter()
                        .map(|batch| batch.dials[master.index()] - rest)
                        .collect();
                    features.all.push((Driver::Corrective(master), weights));
                    features.all.len() - 1
                });
            features.of_dial.insert(dial, index);
        }
        for hinge in hinges {
            let angles: Vec<_> =
                job.training.angles_deg(hinge.joint.index(), job.training.batches.len()).collect();
            for (step, sign) in (0..180 / RAMP_DEG).flat_map(|step| [(step, 1), (step, -1)]) {
                let ramp = Ramp {
                    axis: hinge.axis,
                    from_deg: sign * step * RAMP_DEG,
                    to_deg: sign * (step + 1) * RAMP_DEG,
                };
                if angles.iter().filter(|&&angles| ramp.at(angles) > 0.25).count() * 32
                    > angles.len()
                {
                    let weights = angles
                        .chunks(LANES)
                        .map(|angles| gather(LANES, |lane| ramp.at(angles[lane])))
                        .collect();
                    features.all.push((Driver::Hinge(hinge.joint, ramp), weights));
                }
            }
        }
        features
    }

    /// The offsets that bring a vertex with these weights closest to the deformer.
    pub fn solve(
        &self,
        job: &Job,
        vertex: u32,
        joints: &[JointId],
        trace: &Trace,
        blend: &[(&Column, f32)],
    ) -> Vec<(usize, Vec3)> {
        let hinged = (0..self.all.len()).filter(|&index| match self.all[index].0 {
            Driver::Hinge(joint, _) => joints.contains(&joint),
            _ => false,
        });
        let mut used: Vec<_> = job
            .deformer
            .morph_dials(vertex)
            .filter_map(|dial| self.of_dial.get(&dial).copied())
            .chain(hinged)
            .collect();
        used.sort_unstable();
        used.dedup();
        used.truncate(MOST_PER_VERTEX);
        let size = 3 * used.len();
        let point = Vec3s::splat(trace.point.truncate().as_vec3());
        let mut matrix = vec![Floats::ZERO; size * size];
        let mut vector = vec![Floats::ZERO; size];
        for (batch, &miss) in trace.misses.iter().enumerate().filter(|_| size > 0) {
            let mut moving = Affines::splat(Affine3A::IDENTITY);
            for (column, weight) in blend {
                for (sum, offset) in moving.0.iter_mut().zip(column.offsets[batch].0) {
                    *sum = *sum + offset * Floats::splat(*weight);
                }
            }
            let pull = moving.transposed(miss + point - moving.point(point));
            let squares = [0, 1, 2].map(|axis| moving.transposed(moving.0[axis]));
            for row in 0..size {
                let weight = self.all[used[row / 3]].1[batch];
                vector[row] += weight * pull.0[row % 3];
                let scaled = squares[row % 3] * weight;
                for column in row..size {
                    matrix[row * size + column] +=
                        scaled.0[column % 3] * self.all[used[column / 3]].1[batch];
                }
            }
        }
        let mean = |sums: Vec<Floats>| {
            sums.into_iter()
                .map(|sum| total(sum) / (trace.misses.len() * LANES) as f64)
                .collect::<Vec<_>>()
        };
        let mut matrix = mean(matrix);
        let mut vector = mean(vector);
        for row in 0..size {
            matrix[row * size + row] += RIDGE;
        }
        solve_symmetric(&mut matrix, &mut vector);
        let offsets =
            vector.chunks_exact(3).map(|offset| glam::DVec3::from_slice(offset).as_vec3());
        used.into_iter()
            .zip(offsets)
            .filter(|(_, offset)| {
                offset.is_finite() && f64::from(offset.length_squared()) > job.tolerance / 16.0
            })
            .collect()
    }

    /// Gives `fit` its targets. `offsets` has each vertex's result from [`Self::solve`].
    pub fn add_to<'a>(
        &self,
        job: &Job,
        offsets: impl Fn(u32) -> &'a [(usize, Vec3)],
        fit: &mut Fit,
    ) {
        let rig = job.deformer.rig();
        let mut correctives: Vec<_> =
            self.all.iter().map(|(driver, _)| (*driver, Vec::new())).collect();
        for (vertex, &source) in (0..).zip(&fit.sources) {
            for &(index, offset) in offsets(source).iter() {
                correctives[index].1.push((vertex, offset));
            }
        }
        let all: Vec<_> = user_targets(job, fit)
            .into_iter()
            .chain(correctives)
            .filter(|(_, offsets)| !offsets.is_empty())
            .collect();
        let name = |driver: Driver| match driver {
            Driver::Corrective(dial) | Driver::User(dial) => rig.dials[dial.index()].name.clone(),
            Driver::Hinge(joint, ramp) => format!("{}~{ramp}", rig.joints[joint.index()].name),
        };
        let short = |driver: Driver| {
            name(driver).split_once('/').map_or_else(|| name(driver), |(_, dial)| dial.to_owned())
        };
        let mut uses = BTreeMap::new();
        for (driver, _) in all.iter() {
            *uses.entry(short(*driver)).or_insert(0) += 1;
        }
        for (driver, offsets) in all {
            fit.skin.targets.push(Target::new(
                if uses[&short(driver)] == 1 { short(driver) } else { name(driver) },
                offsets,
            ));
            fit.drivers.push(driver);
        }
    }
}

fn user_targets(job: &Job, fit: &Fit) -> Vec<(Driver, Vec<(u32, Vec3)>)> {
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
            (Driver::User(DialId(index as u32)), moved.collect())
        };
        deformer.pose_values(&values).into_iter().enumerate().map(target).collect::<Vec<_>>()
    };
    steps.collect::<Vec<_>>().par_chunks(LANES).flat_map_iter(targets).collect()
}
