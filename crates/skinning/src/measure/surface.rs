//! The distance between two surfaces whose vertices do not correspond.

use glam::Vec3;
use rayon::prelude::*;

use super::{Distances, Tally};
use crate::lanes::LANES;
use crate::{Deformer, Keyframe, Mesh, Player, Pose, Skin};

/// Each surface is sampled at about this many points, and at least once in each triangle.
const SAMPLES: f32 = 20_000.0;
const LEAF: usize = 4;

/// From the deformer's visible surface to the nearest point of the skin's, and back. Each is
/// weighted by its area at rest, and is in the rig's units.
pub fn surface_distance(
    deformer: &Deformer,
    skin: &Skin,
    frames: &[(&Pose, &Keyframe)],
) -> [Distances; 2] {
    let rig = deformer.rig();
    let player = Player::new(skin);
    let play = |frame: &Keyframe| {
        player
            .play(frame)
            .positions
            .iter()
            .map(|&point| point * (skin.metres_per_unit / rig.metres_per_unit))
            .collect::<Vec<_>>()
    };
    let samples = [samples(&rig.mesh, deformer.rest()), samples(&skin.mesh, &play(&skin.rest()))];
    let mut tallies = [Tally::new(), Tally::new()];
    for frames in frames.chunks(LANES) {
        let truth =
            deformer.pose_many(&frames.iter().map(|(pose, _)| (*pose).clone()).collect::<Vec<_>>());
        for ((_, frame), truth) in frames.iter().zip(truth) {
            let surfaces = [(&rig.mesh, truth), (&skin.mesh, play(frame))];
            for (from, tally) in tallies.iter_mut().enumerate() {
                let to = &surfaces[1 - from];
                let points = &surfaces[from].1;
                let tree =
                    Tree::new(to.0.visible().map(|triangle| triangle.corners(&to.1)).collect());
                let place = |sample: &Sample| {
                    (0..3).map(|at| points[sample.vertices[at] as usize] * sample.shares[at]).sum()
                };
                let distances: Vec<_> =
                    samples[from].par_iter().map(|sample| tree.distance(place(sample))).collect();
                for (distance, sample) in distances.into_iter().zip(&samples[from]) {
                    tally.add(distance, sample.area);
                }
            }
        }
    }
    tallies.map(|tally| tally.distances())
}

struct Sample {
    vertices: [u32; 3],
    shares: Vec3,
    area: f32,
}

/// The middles of an even subdivision of each triangle.
fn samples(mesh: &Mesh, rest: &[Vec3]) -> Vec<Sample> {
    let total: f32 = mesh.visible().map(|triangle| triangle.area_vector(rest).length()).sum();
    let mut samples = Vec::new();
    for triangle in mesh.visible() {
        let area = triangle.area_vector(rest).length();
        let cuts = ((area / total * SAMPLES).sqrt().round() as usize).clamp(1, 200);
        for (i, j) in (0..cuts).flat_map(|i| (0..cuts).map(move |j| (i, j))) {
            let u = (i as f32 + 1.0 / 3.0) / cuts as f32;
            let v = (j as f32 + 1.0 / 3.0) / cuts as f32;
            let (u, v) = if i + j < cuts { (u, v) } else { (1.0 - u, 1.0 - v) };
            samples.push(Sample {
                vertices: triangle.vertices,
                shares: Vec3::new(u, v, 1.0 - u - v),
                area: area / (cuts * cuts) as f32,
            });
        }
    }
    samples
}

/// Boxes around triangles, halved along their longest side. Node n's halves are 2n and 2n + 1.
struct Tree {
    triangles: Vec<[Vec3; 3]>,
    boxes: Vec<[Vec3; 2]>,
}

impl Tree {
    fn new(mut triangles: Vec<[Vec3; 3]>) -> Self {
        fn build(node: usize, triangles: &mut [[Vec3; 3]], boxes: &mut [[Vec3; 2]]) {
            boxes[node] =
                triangles.iter().flatten().fold([Vec3::MAX, Vec3::MIN], |[low, high], &corner| {
                    [low.min(corner), high.max(corner)]
                });
            if triangles.len() > LEAF {
                let axis = (boxes[node][1] - boxes[node][0]).max_position();
                let half = triangles.len() / 2;
                let middle =
                    |triangle: &[Vec3; 3]| triangle.iter().map(|corner| corner[axis]).sum::<f32>();
                triangles.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
                build(2 * node, &mut triangles[..half], boxes);
                build(2 * node + 1, &mut triangles[half..], boxes);
            }
        }
        let mut boxes = vec![[Vec3::ZERO; 2]; 2 * triangles.len().next_power_of_two()];
        build(1, &mut triangles, &mut boxes);
        Self { triangles, boxes }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let mut best = f32::INFINITY;
        self.search(1, &self.triangles, point, &mut best);
        best.sqrt()
    }

    fn search(&self, node: usize, triangles: &[[Vec3; 3]], point: Vec3, best: &mut f32) {
        if triangles.len() <= LEAF {
            return triangles
                .iter()
                .for_each(|triangle| *best = best.min(distance_squared(point, *triangle)));
        }
        let gap = |node: usize| {
            point.distance_squared(point.max(self.boxes[node][0]).min(self.boxes[node][1]))
        };
        let (first, second) = triangles.split_at(triangles.len() / 2);
        let mut halves =
            [(gap(2 * node), 2 * node, first), (gap(2 * node + 1), 2 * node + 1, second)];
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (gap, node, triangles) in halves {
            if gap < *best {
                self.search(node, triangles, point, best);
            }
        }
    }
}

fn distance_squared(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).powi(2) / normal.length_squared();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        point.distance_squared(from.lerp(
            to,
            1f32.min(((point - from).dot(to - from) / from.distance_squared(to)).max(0.0)),
        ))
    };
    edges.into_iter().map(to_edge).fold(f32::INFINITY, f32::min)
}
