//! Clips as tracks of the joints' channels, with only the keys that are needed.

use glam::Vec3;
use packed_format::{CHANNELS, Clip, DEGREES_PER_STEP, Key, Packed, Track};
use skinning::{Player, Skin, euler_nearest, euler_unwrapped};

use super::nodes::Layout;
use super::short;
use crate::Error;

/// How far thinning one channel may move a vertex, in metres.
const TOLERANCE_METRES: f32 = 2.5e-4;
/// For a small model it is this share of the size instead.
const TOLERANCE_SHARE: f32 = 2e-4;
/// Half a turn, in steps of an angle. Keys are nearer than this, since angles go the short way round.
const HALF_TURN: f32 = 32767.0;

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
) -> Vec<Vec<f32>> {
    let mut values = vec![Vec::new(); CHANNELS * layouts.len()];
    let mut last: Vec<_> = file
        .nodes
        .iter()
        .map(|node| Vec3::from([0, 1, 2].map(|axis| node.rest[axis].get())))
        .collect();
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
            let all = [last[node], place.translation * scale, place.scale]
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

/// The frames to keep, so that straight lines between them stay within `tolerance` of every value.
/// No line rises by more than `most`.
fn thinned(values: &[f32], tolerance: f32, most: f32) -> Vec<usize> {
    if values.iter().all(|value| (value - values[0]).abs() <= tolerance) {
        return vec![0];
    }
    let mut kept = vec![0];
    // The slopes from the last key that pass close to every value since.
    let (mut from, mut low, mut high) = (0, f32::MIN, f32::MAX);
    for frame in 1..values.len() {
        let rise = |from: usize| values[frame] - values[from];
        let slope = rise(from) / (frame - from) as f32;
        if from < frame - 1 && (slope < low || slope > high || rise(from).abs() >= most) {
            (from, low, high) = (frame - 1, f32::MIN, f32::MAX);
            kept.push(from);
        }
        low = low.max((rise(from) - tolerance) / (frame - from) as f32);
        high = high.min((rise(from) + tolerance) / (frame - from) as f32);
    }
    kept.push(values.len() - 1);
    kept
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
            let changes: Vec<_> = values.iter().map(|value| value - rest).collect();
            let largest = changes.iter().fold(0.0, |most, change| change.abs().max(most));
            // A node that moves nothing may be there to hold something.
            let share = tolerance / reaches[node].max(0.1 * size);
            let parent_size = skin.nodes[node]
                .parent
                .map_or(1.0, |parent| world[parent as usize].matrix3.x_axis.length());
            let allowed =
                [share.to_degrees(), tolerance * scale / parent_size, share * rest.abs()][kind];
            if !changes.iter().all(|change| change.is_finite()) {
                return Err(Error::NotFinite);
            } else if largest <= allowed || largest == 0.0 {
                continue;
            }
            let (step, most) = if kind == 0 {
                (DEGREES_PER_STEP, HALF_TURN)
            } else {
                (largest / f32::from(i16::MAX), f32::MAX)
            };
            let steps: Vec<_> = changes.iter().map(|change| (change / step).round()).collect();
            let kept = thinned(&steps, allowed / step, most);
            // An angle's steps wrap round with the turn.
            file.keys.to_mut().extend(kept.iter().map(|&frame| Key {
                frame: (frame as u16).into(),
                value: (steps[frame] as i64 as i16).into(),
            }));
            file.tracks.to_mut().push(Track {
                channel: (channel as u16).into(),
                keys: short(kept.len(), "frames in a clip")?,
                step: step.into(),
            });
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
