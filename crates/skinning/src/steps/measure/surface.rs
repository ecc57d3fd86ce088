//! The distance between two surfaces whose vertices do not correspond.

use glam::Vec3;
use rayon::prelude::*;

use super::{Distances, Tally};
use crate::geometry::barycentric::barycentric_grid;
use crate::geometry::lanes::LANES;
use crate::geometry::triangle_tree::TriangleTree;
use crate::{Deformer, Keyframe, Mesh, Player, Pose, Skin};

/// Each surface is sampled at about this many points, and at least once in each triangle.
const SAMPLES: f32 = 20_000.0;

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
                let tree = TriangleTree::of_visible(to.0, &to.1);
                let place = |sample: &Sample| {
                    (0..3)
                        .map(|at| points[sample.vertices[at] as usize] * sample.barycentric[at])
                        .sum()
                };
                let distances: Vec<_> = samples[from]
                    .par_iter()
                    .map(|sample| {
                        tree.nearest(place(sample)).map_or(f32::INFINITY, |found| found.distance)
                    })
                    .collect();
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
    barycentric: Vec3,
    area: f32,
}

/// The middles of an even subdivision of each triangle.
fn samples(mesh: &Mesh, rest: &[Vec3]) -> Vec<Sample> {
    let total: f32 = mesh.visible().map(|triangle| triangle.area_vector(rest).length()).sum();
    let mut samples = Vec::new();
    for triangle in mesh.visible() {
        let area = triangle.area_vector(rest).length();
        let cuts = ((area / total * SAMPLES).sqrt().round() as usize).clamp(1, 200);
        samples.extend(barycentric_grid(cuts).map(|barycentric| Sample {
            vertices: triangle.vertices,
            barycentric,
            area: area / (cuts * cuts) as f32,
        }));
    }
    samples
}
