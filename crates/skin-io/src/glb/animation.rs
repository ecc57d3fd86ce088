//! A clip as a glTF animation.

use glam::Quat;
use serde_json::{Value, json};
use skinning::{Clip, Keyframe, Skin, Transform};

use super::buffer::Buffer;

/// `surface` is the node that has the mesh.
pub(super) fn build(
    skin: &Skin,
    clip: &Clip,
    scale: f32,
    surface: usize,
    buffer: &mut Buffer,
) -> Value {
    // A still pose lasts one frame, since some importers pass over a clip that takes no time.
    let frames: Vec<&Keyframe> =
        clip.frames.iter().cycle().take(clip.frames.len().max(2)).collect();
    let times: Vec<_> = (0..frames.len()).map(|frame| [frame as f32 / clip.rate]).collect();
    let input = buffer.bounded("SCALAR", &times, None);
    let mut samplers = Vec::new();
    let mut channels = Vec::new();
    let mut add = |node: usize, path: &str, output: usize| {
        channels
            .push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(json!({ "input": input, "output": output }));
    };
    for (index, node) in skin.nodes.iter().enumerate() {
        let track = || frames.iter().map(|frame| frame.nodes[index]);
        // What any clip moves, every clip sets, so that nothing lingers from the one before.
        let moves = |differs: fn(&Transform, &Transform) -> bool| {
            skin.timeline().any(|frame| differs(&frame.nodes[index], &node.rest))
        };
        if moves(|a, b| a.translation != b.translation) {
            add(
                index,
                "translation",
                buffer.floats(
                    "VEC3",
                    &track()
                        .map(|place| (place.translation * scale).into())
                        .collect::<Vec<[f32; 3]>>(),
                    None,
                ),
            );
        }
        if index == 0 || moves(|a, b| a.rotation != b.rotation) {
            let nearest = |last: &mut Quat, place: Transform| {
                *last = place.rotation.normalize() * 1f32.copysign(place.rotation.dot(*last));
                Some(last.to_array())
            };
            add(
                index,
                "rotation",
                buffer.floats(
                    "VEC4",
                    &track().scan(Quat::IDENTITY, nearest).collect::<Vec<_>>(),
                    None,
                ),
            );
        }
        if moves(|a, b| a.scale != b.scale) {
            add(
                index,
                "scale",
                buffer.floats(
                    "VEC3",
                    &track().map(|place| place.scale.into()).collect::<Vec<[f32; 3]>>(),
                    None,
                ),
            );
        }
    }
    if !skin.targets.is_empty() {
        let weights = frames.iter().flat_map(|frame| {
            (0..skin.targets.len())
                .map(|target| [frame.weights.get(target).copied().unwrap_or(0.0)])
        });
        add(surface, "weights", buffer.floats("SCALAR", &weights.collect::<Vec<_>>(), None));
    }
    json!({ "name": clip.name, "samplers": samplers, "channels": channels })
}
