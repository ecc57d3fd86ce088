//! Recasts a skin for formats with one position per vertex, when there is no rig to fit again.

use glam::{Mat3A, Vec3};
use rayon::prelude::*;

use crate::{Influence, Keyframe, MorphTarget, Part, Player, Shape, Skin};

/// Targets are added until no frame's RMS error is above this share of the skin's size.
const GOOD_ENOUGH: f32 = 2e-4;
/// Targets are drawn from at most this many frames.
const MOST_FRAMES: usize = 256;

/// Copies of a vertex that are within this share of the skin's size are at one place.
const SAME_PLACE: f32 = 1e-4;

impl Skin {
    /// Whether it has no tables, at most `influences` nodes to a vertex, and one position for each.
    pub fn is_flat(&self, influences: usize) -> bool {
        let world = self.world(&self.rest());
        let [low, high] = self.mesh.bounds(&Player::new(self).play(&self.rest()).positions);
        let near = SAME_PLACE * low.distance(high);
        let is_flat = |part: &Part| match part {
            Part::Full(..) => true,
            Part::Tables(..) => false,
            Part::Weighted(all) => (0..part.vertex_count()).all(|at| {
                let used = all.iter().filter(|each| each.weights[at] != 0.0);
                let copies: Vec<_> = used
                    .map(|each| {
                        world[each.node as usize].transform_point3(each.shape.positions[at])
                    })
                    .collect();
                // A shape that is not finite is left for the writer to refuse.
                copies.len() <= influences
                    && !copies.iter().any(|copy| copy.distance(copies[0]) > near)
            }),
        };
        self.parts.iter().all(is_flat)
    }

    /// The same skin with every copy of a vertex at its rest position, no tables, and at most
    /// `influences` nodes to a vertex. Up to `targets` morph targets, which the clips drive, make
    /// up for the difference in the clips' own frames.
    pub fn flatten(&self, influences: usize, targets: usize) -> Self {
        let player = Player::new(self);
        let rest_world = self.world(&self.rest());
        let rest = player.play(&self.rest());
        let mut flat = Self { parts: Vec::new(), ..self.clone() };
        let mut first = 0;
        for part in &self.parts {
            let range = first..first + part.vertex_count();
            first = range.end;
            let influence = |(node, weights): (u32, Vec<f32>)| {
                let unbind = rest_world[node as usize].inverse();
                let positions = rest.positions[range.clone()]
                    .iter()
                    .map(|&point| unbind.transform_point3(point))
                    .collect();
                let normals = rest.normals[range.clone()]
                    .iter()
                    .map(|&normal| unbind.transform_vector3(normal).normalize_or(Vec3::Y))
                    .collect();
                Influence { node, weights, shape: Shape { positions, normals } }
            };
            let mut weights = plain_weights(self, part, &rest.positions[range.clone()]);
            for at in 0..range.len() {
                keep_heaviest(&mut weights, at, influences.max(1));
            }
            flat.parts.push(Part::Weighted(weights.into_iter().map(influence).collect()));
        }
        if targets > 0 {
            flat.add_corrections(&player, targets);
        }
        flat
    }

    /// Picks, again and again, the frame that the targets so far explain worst.
    fn add_corrections(&mut self, original: &Player, most: usize) {
        let plain = self.clone();
        let player = Player::new(&plain);
        let weights = plain.weights().collect::<Vec<_>>();
        let rest_world = plain.world(&plain.rest());
        let offsets = |frame: &Keyframe| {
            let moving: Vec<_> = plain
                .world(frame)
                .iter()
                .zip(&rest_world)
                .map(|(now, rest)| now.matrix3 * rest.matrix3.inverse())
                .collect();
            let wanted = original.play(frame).positions;
            let found = player.play(frame).positions;
            let offset = |(at, nodes): (usize, &Vec<(u32, f32)>)| {
                let blend: Mat3A =
                    nodes.iter().map(|&(node, weight)| moving[node as usize] * weight).sum();
                // Damped, because a blend across a fully bent joint is nearly flat.
                (blend.transpose() * blend + Mat3A::IDENTITY * 1e-3).inverse()
                    * (blend.transpose() * (wanted[at] - found[at]))
            };
            weights.iter().enumerate().map(offset).collect::<Vec<Vec3>>()
        };
        let dot = |a: &[Vec3], b: &[Vec3]| {
            a.iter().zip(b).map(|(a, b)| f64::from(a.dot(*b))).sum::<f64>() as f32
        };
        let frames: Vec<_> = plain.timeline().collect();
        let mut left: Vec<_> = frames
            .par_iter()
            .step_by(frames.len().div_ceil(MOST_FRAMES).max(1))
            .map(|frame| offsets(frame))
            .collect();
        let [low, high] = plain.mesh.bounds(&player.play(&plain.rest()).positions);
        let small = (GOOD_ENOUGH * low.distance(high)).powi(2);
        let mut shapes: Vec<Vec<Vec3>> = Vec::new();
        while shapes.len() < most {
            let worst = left
                .iter()
                .map(|offsets| (dot(offsets, offsets), offsets))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((size, shape)) =
                worst.filter(|(size, _)| size.is_finite() && *size > small * weights.len() as f32)
            else {
                break;
            };
            let shape = shape.clone();
            left.par_iter_mut().for_each(|offsets| {
                let share = dot(offsets, &shape) / size;
                for (offset, along) in offsets.iter_mut().zip(&shape) {
                    *offset -= *along * share;
                }
            });
            let offsets = (0..)
                .zip(shape.iter().copied())
                .filter(|(_, offset)| offset.length_squared() > small / 100.0)
                .collect();
            self.targets
                .push(MorphTarget::new(format!("correction {}", shapes.len() + 1), offsets));
            shapes.push(shape);
        }
        if shapes.is_empty() {
            return;
        }
        for clip in &mut self.clips {
            clip.frames.par_iter_mut().for_each(|frame| {
                let offsets = offsets(frame);
                frame.weights.resize(plain.targets.len(), 0.0);
                frame
                    .weights
                    .extend(shapes.iter().map(|shape| dot(&offsets, shape) / dot(shape, shape)));
            });
        }
    }
}

/// Each of a part's nodes, with its weight for each vertex.
fn plain_weights(skin: &Skin, part: &Part, rest: &[Vec3]) -> Vec<(u32, Vec<f32>)> {
    match part {
        Part::Full(node, _) => vec![(*node, vec![1.0; rest.len()])],
        Part::Weighted(influences) => {
            influences.iter().map(|influence| (influence.node, influence.weights.clone())).collect()
        }
        Part::Tables([base, tip], tables) => {
            // A vertex that follows the tip fully swings half a turn from the first table to the
            // last.
            let world = skin.world(&skin.rest());
            let pivot = world[*base as usize]
                .inverse()
                .transform_point3(world[*tip as usize].translation.into());
            let swing = |at: usize| {
                let steps = tables.windows(2).map(|pair| {
                    (pair[0].positions[at] - pivot).angle_between(pair[1].positions[at] - pivot)
                });
                1f32.min((steps.sum::<f32>() / std::f32::consts::PI).max(0.0))
            };
            let weights: Vec<_> = (0..rest.len()).map(swing).collect();
            vec![(*base, weights.iter().map(|weight| 1.0 - weight).collect()), (*tip, weights)]
        }
    }
}

fn keep_heaviest(nodes: &mut [(u32, Vec<f32>)], vertex: usize, most: usize) {
    let mut order: Vec<_> = (0..nodes.len()).collect();
    order.sort_by(|&a, &b| nodes[b].1[vertex].total_cmp(&nodes[a].1[vertex]));
    let kept: f32 = order.iter().take(most).map(|&at| nodes[at].1[vertex]).sum();
    for (rank, at) in order.into_iter().enumerate() {
        nodes[at].1[vertex] = if rank < most { nodes[at].1[vertex] / kept } else { 0.0 };
    }
}
