//! Reads any valid NIFF file as one skin: its envelopes, and its rigid meshes as full parts.

mod chain;
mod geometry;
mod nodes;

use std::collections::BTreeMap;

use envelope_format::{Niff, NodeRef};
use skinning::{Clip, Keyframe, Skin};

use super::notes;
use crate::Error;
use nodes::Hierarchy;

/// The most frames times nodes that are played.
pub const MAX_NODE_FRAMES: usize = 8_000_000;
/// The most positions and triangles that are read. Parts may share groups, and each use counts.
pub const MAX_VERTEX_COPIES: usize = 16_000_000;
const MAX_EXTERNAL_FILES: usize = 64;

/// A file as a skin, in the file's own units.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The skin. Another tool's file is at rest in frame 0, and has at most one clip.
    pub skin: Skin,
    /// What the file has that is not played.
    pub warnings: Vec<&'static str>,
}

fn parse(bytes: &[u8]) -> Result<Niff<'_>, Error> {
    let (file, faults) = Niff::check(bytes);
    if faults.is_empty() { Ok(file) } else { Err(Error::Niff(faults)) }
}

fn text(name: Option<&[u8]>) -> String {
    String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
}

/// Reads a file. `beside` supplies the files that its external nodes are in, by their bare names.
///
/// # Errors
/// If it or one of those is invalid or past a limit, or an external node is not there.
pub fn read(
    bytes: &[u8],
    beside: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Loaded, Error> {
    let file = parse(bytes)?;
    let mut hierarchy = Hierarchy::default();
    let mut places = hierarchy.add(&file)?;
    let mut note = notes::read_clips(&file.scene.framing.user)
        .map(|(units, clips)| (units, name_clips(&file, clips)));

    let mut wanted: BTreeMap<String, Vec<(u32, u32)>> = BTreeMap::new();
    for envelope in file.envelopes.iter() {
        let nodes = envelope
            .full_weighted_parts
            .iter()
            .map(|part| part.node())
            .chain(envelope.weighted_parts.iter().flat_map(|part| part.nodes()));
        for node in nodes.chain(envelope.morph_parts.iter().flat_map(|part| part.nodes())) {
            if let NodeRef::External { file: other, name } = node {
                wanted
                    .entry(text(file.external_names.text(other)))
                    .or_default()
                    .push((other, name));
            }
        }
    }
    if wanted.len() > MAX_EXTERNAL_FILES {
        return Err(Error::Limit(format!(
            "its nodes are in more files than the limit of {MAX_EXTERNAL_FILES}"
        )));
    }
    for (file_name, nodes) in wanted {
        let fail = |reason: String| {
            Error::External(format!(
                "its nodes are in `{file_name}`, which must lie beside it: {reason}"
            ))
        };
        let bytes = beside(&file_name).map_err(fail)?;
        let other = parse(&bytes).map_err(|error| fail(error.to_string()))?;
        let first = hierarchy.nodes.len();
        hierarchy.add(&other)?;
        let by_name: BTreeMap<_, _> = hierarchy
            .nodes
            .iter()
            .enumerate()
            .skip(first)
            .rev()
            .map(|(place, node)| (&node.name, place as u32))
            .collect();
        for (index, name) in nodes {
            let wanted = text(file.external_names.text(name));
            places.insert(
                NodeRef::External { file: index, name },
                *by_name.get(&wanted).ok_or_else(|| fail(format!("it has no node `{wanted}`")))?,
            );
        }
        if note.as_ref().is_none_or(|(_, clips)| clips.is_empty()) {
            note = notes::read_clips(&other.scene.framing.user)
                .map(|(units, clips)| (units, name_clips(&other, clips)))
                .or(note);
        }
    }

    let mut skin = Skin::default();
    let (units_per_metre, clips) = note.unwrap_or((super::UNITS_PER_METRE, Vec::new()));
    skin.metres_per_unit = 1.0 / units_per_metre;
    skin.clips = play(&hierarchy, clips)?;
    geometry::read(&file, &places, &mut skin)?;
    skin.nodes = hierarchy.nodes;
    Ok(Loaded { skin, warnings: hierarchy.warnings.into_iter().collect() })
}

fn name_clips(file: &Niff, clips: Vec<notes::ClipNote>) -> Vec<(String, usize, f32)> {
    clips
        .into_iter()
        .map(|clip| (text(file.names.text(clip.name_index)), clip.frames as usize, clip.rate))
        .collect()
}

/// Samples every frame, and cuts the timeline into the noted clips if they account for it.
fn play(hierarchy: &Hierarchy, mut clips: Vec<(String, usize, f32)>) -> Result<Vec<Clip>, Error> {
    let noted: usize = clips.iter().map(|clip| clip.1).sum();
    if hierarchy.frames > 1 && noted != hierarchy.frames {
        clips = vec![("animation".into(), hierarchy.frames, hierarchy.rate.unwrap_or(30.0))];
    }
    if clips.iter().map(|clip| clip.1).sum::<usize>().saturating_mul(hierarchy.nodes.len().max(16))
        > MAX_NODE_FRAMES
    {
        return Err(Error::Limit(format!(
            "its animation is past the limit of {MAX_NODE_FRAMES} frames times nodes"
        )));
    }
    let mut timeline =
        (0..).map(|frame| Keyframe { nodes: hierarchy.at(frame), weights: Vec::new() });
    Ok(clips
        .into_iter()
        .map(|(name, frames, rate)| Clip::new(name, rate, timeline.by_ref().take(frames).collect()))
        .collect())
}
