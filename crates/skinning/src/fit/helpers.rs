//! Spends helper nodes and hinges, one at a time, where each removes most error.
//!
//! Offers are judged on a sample of the vertices, drawn by how much they matter, and on half of the
//! training poses.

use rayon::prelude::*;

use super::hinge::Hinge;
use super::ranges::Ranges;
use super::region::{Area, Column, Region, Trace, follow};
use super::skeleton::Skeleton;
use super::solve::{Set, Solver, allowed, swapped};
use super::{Job, Positions, Tables};
use crate::lanes::{Affines, Vec3s};
use crate::{Axis, JointId, Ramp, Role};

const SAMPLES: usize = 640;
const BATCHES: usize = 32;
/// A node must remove this share of the tolerance's square, averaged over the whole surface.
const WORTH: f64 = 0.01;
/// What a hinge must remove for each of its two nodes, as a multiple of that. Its tables are large.
const HINGE_WORTH: f64 = 3.0;
/// Shares are percentages, searched in these steps. A ramp's ends move by as many degrees.
const STEPS: [i16; 2] = [25, 10];

struct Sample {
    vertex: u32,
    joints: Vec<JointId>,
    /// The share of the surface that it stands for.
    weight: f64,
    posed: Vec<Vec3s>,
    trace: Trace,
    set: Set,
    error: f64,
    table_error: f64,
}

impl Sample {
    fn gain(&self, error: f64) -> f64 {
        self.weight * (self.error.min(self.table_error) - error).max(0.0)
    }
}

struct Search<'a> {
    job: &'a Job<'a>,
    solver: Solver,
    batches: usize,
    regions: Vec<(Region, Vec<Sample>)>,
}

/// What is known of one joint's best helper.
#[derive(Clone, Copy)]
struct Offer {
    /// With no role yet, the most that any could gain.
    gain: f64,
    role: Option<Role>,
    fresh: bool,
}

/// Adds helpers to the skeleton, and returns the hinges worth having.
pub(super) fn add(
    job: &Job,
    ranges: &Ranges,
    areas: &[Area],
    skeleton: &mut Skeleton,
) -> Vec<Hinge> {
    let options = job.options;
    let wants_hinges = options.targets
        || (options.tables != Tables::Off && options.positions == Positions::PerNode);
    if let Some(names) = &options.skeleton {
        return adopt(job, names, skeleton, wants_hinges);
    } else if options.helpers == 0 && !wants_hinges {
        return Vec::new();
    }
    let mut search = Search::new(job, areas, skeleton);
    let joints: Vec<_> = (0..job.deformer.rig().joints.len() as u32).map(JointId).collect();
    let worth = (WORTH * job.tolerance).max(job.noise);
    let mut offers: Vec<_> = joints
        .iter()
        .map(|&joint| Offer { gain: search.stake(joint), role: None, fresh: false })
        .collect();
    let promising = joints
        .par_iter()
        .filter(|joint| wants_hinges && offers[joint.index()].gain > 2.0 * HINGE_WORTH * worth);
    let mut hinges: Vec<_> =
        promising.filter_map(|&joint| search.best_hinge(skeleton, joint)).collect();

    let (mut taken, mut helpers) = (Vec::new(), 0);
    loop {
        let room = options
            .nodes
            .map_or(usize::MAX, |most| most.saturating_sub(skeleton.nodes.len() + 2 * taken.len()));
        let helper = if helpers < options.helpers && room >= 1 {
            search.best_offer(ranges, skeleton, &mut offers, worth)
        } else {
            None
        };
        let gains = hinges
            .iter()
            .map(|(hinge, errors)| search.hinge_gain(hinge.joint, errors) / 2.0)
            .enumerate();
        let hinge = gains
            .filter(|&(_, gain)| room >= 2 && gain > HINGE_WORTH * worth)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        // With no limit on nodes a hinge costs no helper, so it goes first.
        match (hinge, helper) {
            (Some((at, gain)), _)
                if options.nodes.is_none() || helper.is_none_or(|(_, _, other)| gain >= other) =>
            {
                let (hinge, errors) = hinges.remove(at);
                search.samples_mut(hinge.joint).zip(&errors).for_each(|(sample, &error)| {
                    sample.table_error = sample.table_error.min(error)
                });
                taken.push((hinge, errors));
            }
            (_, Some((joint, role, _))) => {
                search.take(skeleton, joint, role);
                offers[joint.index()].role = None;
                helpers += 1;
            }
            _ => break,
        }
        offers.iter_mut().for_each(|offer| offer.fresh = false);
    }
    // Helpers at a joint may have overtaken its tables. Targets need no nodes, and all stay.
    search
        .regions
        .iter_mut()
        .flat_map(|(_, samples)| samples)
        .for_each(|sample| sample.table_error = f64::INFINITY);
    taken.retain(|(hinge, errors)| {
        options.targets || search.hinge_gain(hinge.joint, errors) > HINGE_WORTH * worth
    });
    skeleton
        .nodes
        .extend(taken.iter().filter(|_| !options.targets).flat_map(|(hinge, _)| hinge.nodes()));
    taken.into_iter().map(|(hinge, _)| hinge).collect()
}

/// Takes over the helpers and hinges of another fit, from their names.
fn adopt(job: &Job, names: &[String], skeleton: &mut Skeleton, wants_hinges: bool) -> Vec<Hinge> {
    let mut hinges = Vec::new();
    for (name, role) in names.iter().map(|name| Role::parse(name)) {
        let Some(joint) =
            job.deformer.rig().joints.iter().position(|joint| joint.name == name && !joint.placed)
        else {
            continue;
        };
        match role {
            Role::Helper { .. } => skeleton.nodes.push((JointId(joint as u32), role)),
            Role::HingeBase { shares, axis, low_deg } if wants_hinges => {
                let hinge = Hinge::new(job, skeleton, JointId(joint as u32), axis, low_deg, shares);
                if names.contains(&skeleton.name(hinge.nodes()[1])) {
                    skeleton.nodes.extend(hinge.nodes());
                    hinges.push(hinge);
                }
            }
            _ => {}
        }
    }
    hinges
}

impl<'a> Search<'a> {
    fn new(job: &'a Job<'a>, areas: &[Area], skeleton: &Skeleton) -> Self {
        let (solver, batches) = (Solver::new(job.options), job.training.batches.len().min(BATCHES));
        let tracks: Vec<_> = skeleton
            .nodes
            .par_iter()
            .map(|&node| skeleton.track(node, &job.training, batches))
            .collect();
        let rest = job.deformer.rest();
        // How far a vertex strays from its owner in a few poses tells how much it matters.
        let importance = |area: &Area| {
            let stray = |&(vertex, _): &(u32, _)| {
                let posed = follow(job, vertex, batches.min(2));
                let misses =
                    posed.iter().zip(&tracks[area.owner as usize]).map(|(&posed, owner)| {
                        posed - owner.point(Vec3s::splat(rest[vertex as usize]))
                    });
                job.areas[vertex as usize] * super::region::mean_square(misses).sqrt()
            };
            area.vertices.iter().map(stray).collect::<Vec<_>>()
        };
        let importances: Vec<_> = areas.par_iter().map(importance).collect();
        let step = importances.iter().flatten().sum::<f64>() / SAMPLES as f64;
        let draw = |(area, importances): (&Area, &Vec<f64>)| {
            let region = Region::new(job, area, skeleton, &tracks);
            let mut owed = 0.5;
            let mut samples = Vec::new();
            for ((vertex, joints), importance) in area.vertices.iter().zip(importances) {
                let chance = (importance / step).clamp(0.0, 1.0);
                owed += chance;
                if owed >= 1.0 {
                    owed -= 1.0;
                    let posed = follow(job, *vertex, batches);
                    let trace = region.trace(rest[*vertex as usize], &posed);
                    let sets = solver.search(
                        &trace,
                        &region.columns,
                        &allowed(&region.columns, joints),
                        job.influences(),
                        0.0,
                    );
                    let (error, set) = sets
                        .into_iter()
                        .min_by(|a, b| a.0.total_cmp(&b.0))
                        .unwrap_or((trace.energy, vec![0]));
                    let weight = job.areas[*vertex as usize] / chance;
                    samples.push(Sample {
                        vertex: *vertex,
                        joints: joints.clone(),
                        weight,
                        posed,
                        trace,
                        set,
                        error,
                        table_error: f64::INFINITY,
                    });
                }
            }
            (region, samples)
        };
        Self {
            job,
            solver,
            batches,
            regions: areas.par_iter().zip(&importances).map(draw).collect(),
        }
    }

    fn samples(&self, joint: JointId) -> impl Iterator<Item = &Sample> {
        self.regions
            .iter()
            .flat_map(|(_, samples)| samples)
            .filter(move |sample| sample.joints.contains(&joint))
    }

    fn samples_mut(&mut self, joint: JointId) -> impl Iterator<Item = &mut Sample> {
        self.regions
            .iter_mut()
            .flat_map(|(_, samples)| samples)
            .filter(move |sample| sample.joints.contains(&joint))
    }

    /// All the error that is left around a joint.
    fn stake(&self, joint: JointId) -> f64 {
        self.samples(joint).map(|sample| sample.gain(0.0)).sum()
    }

    fn hinge_gain(&self, joint: JointId, errors: &[f64]) -> f64 {
        self.samples(joint).zip(errors).map(|(sample, &error)| sample.gain(error)).sum()
    }

    /// With its error for each of the joint's samples.
    fn best_hinge(&self, skeleton: &Skeleton, joint: JointId) -> Option<(Hinge, Vec<f64>)> {
        let candidates = Hinge::candidates(self.job, skeleton, joint);
        let first = candidates.first()?;
        let tables: Vec<_> =
            self.samples(joint).map(|sample| first.positions(self.job, sample.vertex)).collect();
        let judged = candidates.into_iter().rev().map(|hinge| {
            let errors: Vec<_> = self
                .samples(joint)
                .zip(&tables)
                .map(|(sample, tables)| hinge.error(tables, &sample.posed))
                .collect();
            (hinge, errors)
        });
        judged.max_by(|a, b| self.hinge_gain(joint, &a.1).total_cmp(&self.hinge_gain(joint, &b.1)))
    }

    /// Gains mostly fall as nodes are added, so only the leading offer is brought up to date.
    fn best_offer(
        &self,
        ranges: &Ranges,
        skeleton: &Skeleton,
        offers: &mut [Offer],
        worth: f64,
    ) -> Option<(JointId, Role, f64)> {
        loop {
            let (index, offer) = offers
                .iter_mut()
                .enumerate()
                .filter(|(_, offer)| offer.gain > worth)
                .max_by(|a, b| a.1.gain.total_cmp(&b.1.gain))?;
            let joint = JointId(index as u32);
            let (gain, role) = match offer.role {
                Some(role) if offer.fresh => return Some((joint, role, offer.gain)),
                Some(role) => (self.gain(skeleton, joint, role), role),
                None => self.best_helper(&ranges.joints[index], skeleton, joint),
            };
            *offer = Offer { gain, role: Some(role), fresh: true };
        }
    }

    /// Tries likely helpers, then walks from the best of them while a step in any share gains.
    fn best_helper(
        &self,
        range: &super::ranges::JointRange,
        skeleton: &Skeleton,
        joint: JointId,
    ) -> (f64, Role) {
        let twist = self.job.deformer.rig().joints[joint.index()].order[0];
        let split = |of_twist: i16, of_swing: i16| {
            Axis::ALL.map(|axis| if axis == twist { of_twist } else { of_swing })
        };
        let turning = [
            split(50, 50),
            split(0, 100),
            split(0, 50),
            split(50, 100),
            split(100, 50),
            split(25, 25),
            split(75, 75),
        ];
        let mut next: Vec<([i16; 3], Option<Ramp>)> = turning.map(|shares| (shares, None)).into();
        if self.job.options.positions == Positions::PerNode && self.job.influences() > 1 {
            let halves = Axis::ALL.into_iter().flat_map(|axis| {
                [range.low_deg, range.high_deg].map(|end| Ramp {
                    axis,
                    from_deg: 0,
                    to_deg: (end[axis.index()] / 15.0).round() as i16 * 15,
                })
            });
            let ramps = range
                .ramps
                .iter()
                .copied()
                .take(8)
                .chain(halves.filter(|ramp| ramp.to_deg.unsigned_abs() >= 45));
            next.extend(ramps.map(|ramp| (split(0, 50), Some(ramp))));
        }
        let mut tried = Vec::new();
        let mut best = (-1.0, next[0]);
        let mut steps = STEPS.into_iter().peekable();
        while let Some(&step) = steps.peek() {
            let gains: Vec<_> = next
                .par_iter()
                .map(|&(shares, grow)| self.gain(skeleton, joint, Role::Helper { shares, grow }))
                .collect();
            best = gains
                .into_iter()
                .zip(next.iter().copied())
                .fold(best, |best, next| if next.0 > 1.002 * best.0 { next } else { best });
            tried.append(&mut next);
            next.extend(neighbours(best.1, step).filter(|helper| !tried.contains(helper)));
            steps.next_if(|_| next.is_empty());
        }
        (best.0, Role::Helper { shares: best.1.0, grow: best.1.1 })
    }

    fn column(
        region: &Region,
        samples: &[Sample],
        node: usize,
        joint: JointId,
        track: &[Affines],
    ) -> Option<Column> {
        samples
            .iter()
            .any(|sample| sample.joints.contains(&joint))
            .then(|| region.column(node as u32, vec![joint], track))
    }

    fn gain(&self, skeleton: &Skeleton, joint: JointId, role: Role) -> f64 {
        if skeleton.nodes.contains(&(joint, role)) {
            return 0.0;
        }
        let track = skeleton.track((joint, role), &self.job.training, self.batches);
        let mut gain = 0.0;
        for (region, samples) in &self.regions {
            let Some(column) = Self::column(region, samples, skeleton.nodes.len(), joint, &track)
            else {
                continue;
            };
            for sample in samples.iter().filter(|sample| sample.joints.contains(&joint)) {
                let member = (&column, column.moment(&sample.trace.misses));
                gain += sample.gain(
                    self.solver
                        .bring_in(
                            &sample.trace,
                            &region.columns,
                            &sample.set,
                            member,
                            self.job.influences(),
                        )
                        .0,
                );
            }
        }
        gain
    }

    fn take(&mut self, skeleton: &mut Skeleton, joint: JointId, role: Role) {
        skeleton.nodes.push((joint, role));
        let track = skeleton.track((joint, role), &self.job.training, self.batches);
        for (region, samples) in &mut self.regions {
            let Some(column) =
                Self::column(region, samples, skeleton.nodes.len() - 1, joint, &track)
            else {
                continue;
            };
            for sample in samples.iter_mut() {
                let moment = column.moment(&sample.trace.misses);
                sample.trace.moments.push(moment);
                let (error, out) = self.solver.bring_in(
                    &sample.trace,
                    &region.columns,
                    &sample.set,
                    (&column, moment),
                    self.job.influences(),
                );
                if error < sample.error && sample.joints.contains(&joint) {
                    (sample.error, sample.set) = (error, swapped(&sample.set, out, column.index));
                }
            }
            region.columns.push(column);
        }
    }
}

/// The helpers that differ from one by a step in a single number.
fn neighbours(
    (shares, grow): ([i16; 3], Option<Ramp>),
    step: i16,
) -> impl Iterator<Item = ([i16; 3], Option<Ramp>)> {
    let change = move |(at, step): (usize, i16)| {
        let (mut shares, mut grow) = (shares, grow);
        match at {
            0..3 => shares[at] += step,
            3 => grow.as_mut()?.from_deg += step,
            _ => grow.as_mut()?.to_deg += step,
        }
        // A ramp lies on one side of zero, so that a helper has its joint's size at rest.
        let is_sound = |ramp: Ramp| {
            ramp.from_deg.signum() != -ramp.to_deg.signum()
                && (ramp.from_deg.abs() + 20..=200).contains(&ramp.to_deg.abs())
        };
        (shares.iter().all(|share| (-100..=200).contains(share))
            && (at < 3 || grow.is_some_and(is_sound)))
        .then_some((shares, grow))
    };
    (0..5).flat_map(move |at| [(at, step), (at, -step)]).filter_map(change)
}
