//! Clips as tracks of the joints' channels, with only the keys that are needed.

use glam::{DVec3, Vec3};
use packed_format::{CHANNELS, Clip, Packed, Track};
use skinning::{Player, Skin, euler_nearest, euler_unwrapped};

use super::nodes::Layout;
use super::{short, tracks};
use crate::Error;

/// How far thinning one channel may move a vertex, in metres.
const TOLERANCE_METRES: f32 = 2.5e-4;
/// For a small model it is this share of the size instead.
const TOLERANCE_SHARE: f32 = 2e-4;

/// For each node, how far from it the vertices that it moves can be.
fn reaches(skin: &Skin) -> Vec<f32> {
    let world = skin.world(&skin.rest());
    let origin = |node: usize| Vec3::from(world[node].translation);
    let joints = skin.driving_joints();
    let mut reaches = vec![0f32; skin.nodes.len()];
    for (position, nodes) in
        Player::new(skin).play(&skin.rest()).positions.into_iter().zip(skin.weights())
    {
        for node in nodes.iter().map(|&(node, _)| node as usize) {
            for mover in [node, joints[node].unwrap_or(node)] {
                reaches[mover] = reaches[mover].max(position.distance(origin(mover)));
            }
        }
    }
    for (index, node) in skin.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.map(|parent| parent as usize) {
            reaches[parent] =
                reaches[parent].max(reaches[index] + origin(index).distance(origin(parent)));
        }
    }
    reaches
}

/// For each node and channel, its value in each frame. Angles do not jump at ±180°.
fn channels(
    skin: &Skin,
    clip: &skinning::Clip,
    layouts: &[Layout],
    file: &Packed,
    scale: f32,
) -> Vec<Vec<f64>> {
    let mut values = vec![Vec::new(); CHANNELS * layouts.len()];
    let mut last: Vec<_> = file
        .nodes
        .iter()
        .map(|node| Vec3::from([0, 1, 2].map(|axis| node.rest[axis].get())))
        .collect();
    // Whole turns are counted apart, so that a long spin loses no precision.
    let mut turns = vec![DVec3::ZERO; layouts.len()];
    for frame in &clip.frames {
        let led = skin.angles(frame);
        for (node, (layout, place)) in layouts.iter().zip(&frame.nodes).enumerate() {
            last[node] = match *layout {
                Layout::Computed => continue,
                Layout::Leader => euler_unwrapped(led[node].unwrap_or_default(), last[node]),
                Layout::Free { before, after, order } => {
                    let turn = before.inverse() * place.rotation * after.inverse();
                    euler_nearest(order, turn, last[node])
                }
            };
            let whole = (last[node] / 360.0).round();
            last[node] -= 360.0 * whole;
            turns[node] += whole.as_dvec3();
            let angles = last[node].as_dvec3() + 360.0 * turns[node];
            let all = [angles, (place.translation * scale).as_dvec3(), place.scale.as_dvec3()]
                .into_iter()
                .flat_map(|each| each.to_array());
            values[CHANNELS * node..]
                .iter_mut()
                .zip(all)
                .for_each(|(track, value)| track.push(value));
        }
    }
    values
}

pub(super) fn add(
    file: &mut Packed,
    skin: &Skin,
    layouts: &[Layout],
    scale: f32,
) -> Result<(), Error> {
    let reaches = reaches(skin);
    let size = reaches.iter().copied().fold(0.0, f32::max);
    let tolerance = (TOLERANCE_METRES / skin.metres_per_unit).min(TOLERANCE_SHARE * size);
    let world = skin.world(&skin.rest());
    for clip in &skin.clips {
        let (first_track, first_key) = (file.tracks.len(), file.keys.len());
        for (channel, values) in channels(skin, clip, layouts, file, scale).into_iter().enumerate()
        {
            let (node, kind) = (channel / CHANNELS, channel % CHANNELS / 3);
            let rest = file.nodes[node].rest[channel % CHANNELS].get();
            let changes: Vec<_> = values.iter().map(|value| value - f64::from(rest)).collect();
            // A node that moves nothing may be there to hold something.
            let share = tolerance / reaches[node].max(0.1 * size);
            let parent_size = skin.nodes[node]
                .parent
                .map_or(1.0, |parent| world[parent as usize].matrix3.x_axis.length());
            let allowed =
                [share.to_degrees(), tolerance * scale / parent_size, share * rest.abs()][kind];
            if !changes.iter().all(|change| change.is_finite()) {
                return Err(Error::NotFinite);
            }
            for curve in tracks::fit(&changes, allowed.into(), kind == 0) {
                file.keys.to_mut().extend(curve.keys());
                file.tracks.to_mut().push(Track {
                    channel: (channel as u16).into(),
                    keys: short(curve.keys().len(), "frames in a clip")?,
                    step: curve.step.into(),
                });
            }
        }
        let record = Clip {
            name: super::add_name(file, &clip.name),
            rate: clip.rate.into(),
            frames: short(clip.frames.len(), "frames in a clip")?,
            tracks: short(file.tracks.len() - first_track, "tracks in a clip")?,
            first_track: (first_track as u32).into(),
            first_key: (first_key as u32).into(),
        };
        file.clips.to_mut().push(record);
    }
    Ok(())
}
