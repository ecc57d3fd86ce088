//! Clips as tracks of the joints' channels, with only the keys that are needed.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec3, Vec3};
use packed_format::{CHANNELS, Clip, Event, Node, Packed, Track};
use rayon::prelude::*;
use skinning::{Player, Skin, euler_nearest, euler_unwrapped};

use super::nodes::{self, Layout};
use super::{append_name, morphs, short, tracks};
use crate::Error;

/// How far thinning one channel may move a vertex, in metres.
const TOLERANCE_METRES: f32 = 2.5e-4;
/// For a small model it is this share of the size instead.
const TOLERANCE_SHARE: f32 = 2e-4;
/// How far it may change a morph's weight.
const TOLERANCE_WEIGHT: f32 = 2e-3;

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

/// A channel's tracks in one clip.
pub(super) struct Fitted {
    pub channel: usize,
    pub curves: Vec<tracks::Curve>,
    /// How far they may be from the clip.
    pub tolerance: f64,
}

impl Fitted {
    /// `None` if the channel stays at rest.
    fn new(
        channel: usize,
        changes: &[f64],
        tolerance: f32,
        is_angle: bool,
    ) -> Result<Option<Self>, Error> {
        if !changes.iter().all(|change| change.is_finite()) {
            return Err(Error::NotFinite);
        }
        let tolerance = f64::from(tolerance);
        let curves = tracks::fit(changes, tolerance, is_angle);
        Ok((!curves.is_empty()).then_some(Self { channel, curves, tolerance }))
    }
}

/// Fits clips to the channels of one file's nodes.
pub(super) struct Fitter<'a> {
    skin: &'a Skin,
    file: &'a Packed<'a>,
    layouts: Vec<Layout>,
    scale: f32,
    /// For each of the skeleton's channels.
    tolerances: Vec<f32>,
}

impl<'a> Fitter<'a> {
    /// `scale` takes the skin's lengths to the file's.
    pub fn new(skin: &'a Skin, file: &'a Packed, scale: f32) -> Self {
        let reaches = reaches(skin);
        let size = reaches.iter().copied().fold(0.0, f32::max);
        let tolerance = (TOLERANCE_METRES / skin.metres_per_unit).min(TOLERANCE_SHARE * size);
        let world = skin.world(&skin.rest());
        let allowed = |channel: usize| {
            let (node, own) = (channel / CHANNELS, channel % CHANNELS);
            let rest = file.nodes[node].rest[own].get();
            // A node that moves nothing may be there to hold something.
            let share = tolerance / reaches[node].max(0.1 * size);
            let parent_size = skin.nodes[node]
                .parent
                .map_or(1.0, |parent| world[parent as usize].matrix3.x_axis.length());
            match own {
                0..3 => share.to_degrees(),
                3..6 => tolerance * scale / parent_size,
                _ => share * rest.abs(),
            }
        };
        let tolerances = (0..CHANNELS * skin.nodes.len()).map(allowed).collect();
        Self { skin, file, layouts: nodes::layouts(file), scale, tolerances }
    }

    /// The joints' channels that leave their rest, and then those of `morphs`, each of which is a
    /// channel and its target.
    pub fn fit(
        &self,
        clip: &skinning::Clip,
        morphs: &[(usize, usize)],
    ) -> Result<Vec<Fitted>, Error> {
        let mut all = Vec::new();
        let joints = channels(self.skin, clip, &self.layouts, self.file, self.scale);
        for (channel, values) in joints.into_iter().enumerate() {
            let rest = self.file.nodes[channel / CHANNELS].rest[channel % CHANNELS].get();
            let changes: Vec<_> = values.iter().map(|value| value - f64::from(rest)).collect();
            let is_angle = channel % CHANNELS < 3;
            all.extend(Fitted::new(channel, &changes, self.tolerances[channel], is_angle)?);
        }
        for &(channel, target) in morphs {
            let weights: Vec<f64> =
                clip.frames.iter().map(|frame| morphs::weight(frame, target).into()).collect();
            all.extend(Fitted::new(channel, &weights, TOLERANCE_WEIGHT, false)?);
        }
        Ok(all)
    }
}

/// A clip's record, whose tracks are `tracks` and whose keys start at `first_key`.
pub(super) fn record(
    clip: &skinning::Clip,
    names: &mut Vec<u8>,
    tracks: Range<usize>,
    first_key: usize,
) -> Result<Clip, Error> {
    Ok(Clip {
        name: append_name(names, &clip.name),
        rate: clip.rate.into(),
        frames: short(clip.frames.len(), "frames in a clip")?,
        tracks: short(tracks.len(), "tracks in a clip")?,
        first_track: (tracks.start as u32).into(),
        first_key: (first_key as u32).into(),
    })
}

pub(super) fn events(clips: &[skinning::Clip], names: &mut Vec<u8>) -> Vec<Event> {
    let (mut all, mut known) = (Vec::new(), HashMap::new());
    for (clip, index) in clips.iter().zip(0u32..) {
        let mut own: Vec<_> = clip.events.iter().collect();
        own.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        all.extend(own.into_iter().map(|event| Event {
            name: *known.entry(&event.name).or_insert_with(|| append_name(names, &event.name)),
            clip: index.into(),
            seconds: if event.seconds >= f32::MIN_POSITIVE { event.seconds } else { 0.0 }.into(),
        }));
    }
    all
}

/// `targets` has the skin's target for each of the file's morphs.
pub(super) fn add(
    file: &mut Packed,
    skin: &Skin,
    targets: &[usize],
    scale: f32,
) -> Result<(), Error> {
    let channels = (skin.nodes.len()..).map(|node| CHANNELS * node + Node::WEIGHT_CHANNEL);
    let morphs: Vec<_> = channels.zip(targets.iter().copied()).collect();
    let fitter = Fitter::new(skin, file, scale);
    let fitted: Vec<_> = skin.clips.par_iter().map(|clip| fitter.fit(clip, &morphs)).collect();
    for (clip, fitted) in skin.clips.iter().zip(fitted) {
        let (first_track, first_key) = (file.tracks.len(), file.keys.len());
        for Fitted { channel, curves, .. } in fitted? {
            for curve in curves {
                file.keys.to_mut().extend(curve.keys());
                file.tracks.to_mut().push(Track {
                    channel: (channel as u16).into(),
                    keys: short(curve.keys().len(), "frames in a clip")?,
                    step: curve.step.into(),
                });
            }
        }
        let record = record(clip, file.names.to_mut(), first_track..file.tracks.len(), first_key)?;
        file.clips.to_mut().push(record);
    }
    file.events = events(&skin.clips, file.names.to_mut()).into();
    Ok(())
}
