//! Corrective targets, which take up what the weights leave. Each follows one joint's angles, so a
//! few lines of code can drive them in any program.
//!
//! Each vertex's miss is first explained by all the [`terms`] of its joints. The principal components
//! of that, joint by joint, become the targets' weights. The offsets are then solved for again.

mod terms;

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::solve::solve_symmetric;
use super::{Fit, Problem};
use crate::geometry::lanes::{Affines, Floats, LANES, Vec3s, total};
use crate::geometry::ranges::rotation_dials;
use crate::{Corrective, JointId};
use terms::{Basis, Series, mean_product, series};

const RIDGE: f64 = 2e-4;
/// A vertex is corrected for at most so many joints, and by at most so many targets.
const MOST_JOINTS: usize = 5;
const MOST_PER_VERTEX: usize = 24;
const MOST_PER_JOINT: usize = 12;
/// A target must remove this share of the tolerance's square, averaged over the whole surface.
const WORTH: f64 = 0.005;
/// Rounds of sharing a miss among joints, and of the search for a principal component.
const SHARING: usize = 4;
const SEARCHING: usize = 60;

/// A corrective target, with an offset for some of the rig's vertices.
pub(super) struct Found {
    pub joint: JointId,
    pub drive: Corrective,
    pub offsets: BTreeMap<u32, Vec3>,
}

/// One of the rig's vertices.
struct Vertex {
    index: u32,
    nodes: Vec<(u32, f32)>,
    joints: Vec<usize>,
}

struct Corrector<'a> {
    problem: &'a Problem<'a>,
    tracks: Vec<Vec<Affines>>,
}

fn mean(sum: Vec3s, batches: usize) -> Vec3 {
    Vec3::from(sum.0.map(|lanes| (total(lanes) / (batches * LANES) as f64) as f32))
}

/// The skin's vertices, once for each of the rig's, with the joints that bend them or drive their morphs.
fn vertices(problem: &Problem, fit: &Fit) -> Vec<Vertex> {
    let rig = problem.deformer.rig();
    let drivers = rig.dials.drivers(&rotation_dials(problem.deformer));
    let turned = rig.joints.iter().enumerate().flat_map(|(index, joint)| {
        joint.rotate.into_iter().flatten().map(move |dial| (dial, index))
    });
    let joint_of: BTreeMap<_, _> = turned.collect();
    let vertex = |(index, nodes): (u32, Vec<(u32, f32)>)| {
        let morphing = problem
            .deformer
            .morph_dials(index)
            .flat_map(|dial| &drivers[dial.index()])
            .map(|dial| joint_of[dial]);
        let mut joints = Vec::new();
        for joint in problem.deformer.bending_joints(index).map(JointId::index).chain(morphing) {
            if !joints.contains(&joint) && fit.skeleton.has_node(joint) && !rig.joints[joint].placed
            {
                joints.push(joint);
            }
        }
        joints.truncate(MOST_JOINTS);
        Vertex { index, nodes, joints }
    };
    let each: BTreeMap<_, _> = fit.sources.iter().copied().zip(fit.skin.weights()).collect();
    each.into_iter().map(vertex).filter(|vertex| !vertex.joints.is_empty()).collect()
}

/// The unit vectors along which a covariance is largest, each with its size there.
fn components(mut covariance: Vec<Vec<f64>>) -> Vec<(f64, Vec<f32>)> {
    let count = covariance.len();
    let component = |_| {
        let (mut size, mut direction) =
            (0.0, (0..count).map(|row| covariance[row][row].abs().sqrt()).collect::<Vec<_>>());
        for _ in 0..SEARCHING {
            direction = covariance
                .iter()
                .map(|row| row.iter().zip(&direction).map(|(a, b)| a * b).sum())
                .collect();
            size = direction.iter().map(|part| part * part).sum::<f64>().sqrt();
            direction.iter_mut().for_each(|part| *part /= size.max(f64::MIN_POSITIVE));
        }
        for (row, own) in covariance.iter_mut().zip(&direction) {
            row.iter_mut().zip(&direction).for_each(|(entry, other)| *entry -= size * own * other);
        }
        (size, direction.into_iter().map(|part| part as f32).collect())
    };
    (0..count.min(MOST_PER_JOINT)).map(component).collect()
}

impl Corrector<'_> {
    /// For each batch of poses: how the weights move a vertex, and its miss taken back by the
    /// transpose of that. None if it is within the tolerance.
    fn misses(&self, vertex: &Vertex) -> Option<Vec<(Affines, Vec3s)>> {
        let (batches, rest) = (
            &self.problem.training.batches,
            Vec3s::splat(self.problem.deformer.rest()[vertex.index as usize]),
        );
        let mut squares = Floats::ZERO;
        let miss = |(at, batch)| {
            let mut moving = Affines::splat(Affine3A::ZERO);
            for &(node, weight) in &vertex.nodes {
                let track: &Affines = &self.tracks[node as usize][at];
                moving
                    .0
                    .iter_mut()
                    .zip(track.0)
                    .for_each(|(sum, column)| *sum = *sum + column * Floats::splat(weight));
            }
            let miss = self.problem.deformer.vertex(vertex.index, batch) - moving.point(rest);
            squares += miss.dot(miss);
            (moving, moving.transposed(miss))
        };
        let misses: Vec<_> = batches.iter().enumerate().map(miss).collect();
        (total(squares) / (batches.len() * LANES) as f64 > self.problem.tolerance).then_some(misses)
    }

    /// For each of a vertex's joints and each mix of its terms, an offset. `overlaps` has the mean
    /// products of two joints' mixes.
    fn explain(
        &self,
        vertex: &Vertex,
        bases: &[Basis],
        overlaps: &BTreeMap<[usize; 2], Vec<Vec<f32>>>,
    ) -> Option<Vec<Vec<Vec3>>> {
        let misses = self.misses(vertex)?;
        let moment = |(values, _): &(Series, _)| {
            mean(
                misses
                    .iter()
                    .zip(values)
                    .fold(Vec3s::ZERO, |sum, (miss, &value)| sum + miss.1 * value),
                misses.len(),
            )
        };
        let moments: Vec<Vec<_>> = vertex
            .joints
            .iter()
            .map(|&joint| bases[joint].mixes.iter().map(moment).collect())
            .collect();
        let mut offsets = moments.clone();
        for own in (0..moments.len()).cycle().take(SHARING * moments.len()) {
            let mut left = moments[own].clone();
            for other in (0..moments.len()).filter(|&other| other != own) {
                for (left, row) in
                    left.iter_mut().zip(&overlaps[&[vertex.joints[own], vertex.joints[other]]])
                {
                    *left -= row
                        .iter()
                        .zip(&offsets[other])
                        .map(|(&overlap, &offset)| offset * overlap)
                        .sum::<Vec3>();
                }
            }
            offsets[own] = left;
        }
        Some(offsets)
    }

    /// The offsets that bring a vertex closest, for targets with these weights.
    fn solve(&self, vertex: &Vertex, weights: &[&Series]) -> Vec<Vec3> {
        let Some(misses) = self.misses(vertex) else { return Vec::new() };
        let size = 3 * weights.len();
        let (mut matrix, mut vector) = (vec![Floats::ZERO; size * size], vec![Floats::ZERO; size]);
        for (batch, (moving, pull)) in misses.iter().enumerate() {
            let squares = [0, 1, 2].map(|axis| moving.transposed(moving.0[axis]));
            for row in 0..size {
                let weight = weights[row / 3][batch];
                vector[row] += weight * pull.0[row % 3];
                let scaled = squares[row % 3] * weight;
                let sums = matrix[row * size..][..size].as_chunks_mut::<3>().0;
                for (sums, other) in sums.iter_mut().zip(weights).skip(row / 3) {
                    sums.iter_mut()
                        .zip(scaled.0)
                        .for_each(|(sum, part)| *sum += part * other[batch]);
                }
            }
        }
        let [mut matrix, mut vector] = [matrix, vector].map(|sums| {
            sums.into_iter()
                .map(|sum| total(sum) / (misses.len() * LANES) as f64)
                .collect::<Vec<_>>()
        });
        (0..size).for_each(|row| matrix[row * size + row] += RIDGE);
        solve_symmetric(&mut matrix, &mut vector);
        vector.chunks_exact(3).map(|offset| glam::DVec3::from_slice(offset).as_vec3()).collect()
    }

    /// The joints and drives of the targets that remove most error, the best first.
    fn choose(&self, vertices: &[Vertex], angles: &[Vec<Vec3>]) -> Vec<(usize, Corrective)> {
        let problem = self.problem;
        let bases: Vec<_> = angles.par_iter().map(|angles| Basis::new(angles)).collect();
        let mut overlaps = BTreeMap::new();
        for joints in vertices.iter().map(|vertex| &vertex.joints) {
            for [one, other] in joints
                .iter()
                .flat_map(|&one| joints.iter().map(move |&other| [one, other]))
                .filter(|[one, other]| one != other)
            {
                let row = |own: &(Series, _)| {
                    bases[other].mixes.iter().map(|its| mean_product(&own.0, &its.0)).collect()
                };
                overlaps
                    .entry([one, other])
                    .or_insert_with(|| bases[one].mixes.iter().map(row).collect());
            }
        }
        let mut covariances: Vec<_> = bases
            .iter()
            .map(|basis| vec![vec![0.0; basis.mixes.len()]; basis.mixes.len()])
            .collect();
        // A stretch at a time, to bound the memory.
        for vertices in vertices.chunks(4096) {
            let explained: Vec<_> =
                vertices.par_iter().map(|vertex| self.explain(vertex, &bases, &overlaps)).collect();
            for (vertex, explained) in vertices.iter().zip(explained) {
                for (&joint, offsets) in vertex.joints.iter().zip(explained.unwrap_or_default()) {
                    for (row, own) in covariances[joint].iter_mut().zip(&offsets) {
                        row.iter_mut().zip(&offsets).for_each(|(sum, other)| {
                            *sum +=
                                problem.areas[vertex.index as usize] * f64::from(own.dot(*other))
                        });
                    }
                }
            }
        }
        let offers = covariances.into_iter().enumerate().flat_map(|(joint, covariance)| {
            components(covariance).into_iter().map(move |(gain, loadings)| (gain, joint, loadings))
        });
        let mut offers: Vec<_> = offers
            .filter(|(gain, ..)| *gain > (WORTH * problem.tolerance).max(problem.noise))
            .collect();
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let drive = |(_, joint, loadings): (f64, usize, Vec<f32>)| {
            (
                joint,
                bases[joint].corrective(
                    &problem.deformer.rig().joints[joint].name,
                    &loadings,
                    &angles[joint],
                ),
            )
        };
        offers.into_iter().take(problem.options.correctives).map(drive).collect()
    }
}

/// The targets for a skin that has one position for each vertex, joint by joint.
pub(super) fn find(problem: &Problem, fit: &Fit) -> Vec<Found> {
    let batches = problem.training.batches.len();
    let corrector = Corrector { problem, tracks: fit.skeleton.tracks(&problem.training, batches) };
    let angles: Vec<Vec<_>> = (0..problem.deformer.rig().joints.len())
        .map(|joint| problem.training.angles_deg(joint, batches).collect())
        .collect();
    let vertices = vertices(problem, fit);
    let chosen = corrector.choose(&vertices, &angles);
    let weights: Vec<_> = chosen
        .iter()
        .map(|(joint, drive)| series(&angles[*joint], |angles| drive.weight(angles)))
        .collect();
    let solve = |vertex: &Vertex| {
        let used: Vec<_> = (0..chosen.len())
            .filter(|&at| vertex.joints.contains(&chosen[at].0))
            .take(MOST_PER_VERTEX)
            .collect();
        let offsets =
            corrector.solve(vertex, &used.iter().map(|&at| &weights[at]).collect::<Vec<_>>());
        used.into_iter().zip(offsets).collect::<Vec<_>>()
    };
    let solved: Vec<_> = vertices.par_iter().map(solve).collect();
    let mut found: Vec<_> = chosen
        .into_iter()
        .map(|(joint, drive)| Found {
            joint: JointId(joint as u32),
            drive,
            offsets: BTreeMap::new(),
        })
        .collect();
    for (vertex, offsets) in vertices.iter().zip(solved) {
        for (target, offset) in offsets {
            if offset.is_finite() && f64::from(offset.length_squared()) > problem.tolerance / 4.0 {
                found[target].offsets.insert(vertex.index, offset);
            }
        }
    }
    found.retain(|target| !target.offsets.is_empty());
    found.sort_by_key(|target| target.joint);
    found
}
