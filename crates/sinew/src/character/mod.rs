//! What every reader yields, and the steps that shape it. No step asks what kind of file it was.

mod clips;
mod events;
mod morphs;
mod pieces;
mod read;
mod shape;
mod transfer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skinning::{Mesh, Motion, Rig, Rigged, Skin};

use crate::{Error, Finding, Matched, Options, Profile};

pub(crate) use transfer::turns;

/// A skeleton, a way from a pose to vertices, and the pieces, materials, morphs and clips.
pub(crate) struct Character {
    /// The input.
    path: PathBuf,
    body: Body,
    /// The clips to write. A skin's are turned into dials only if it is to be posed.
    animation: OnceLock<Vec<Motion>>,
    /// Examples besides those.
    pub examples: Vec<Motion>,
    /// The poses to score or show.
    pub shown: Vec<Motion>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    pub matches: Vec<Matched>,
    /// What the clips to write turned in their own files, and cannot turn here.
    pub unplayed_morphs: Vec<UnplayedMorphs>,
    /// The morph targets that the profile has no place for, and that no clip turns.
    pub dropped_targets: Vec<skinning::Target>,
    /// Whether the input is a skin with morph targets.
    pub had_targets: bool,
    /// Whether its unit was chosen for a game, and so is worth keeping.
    pub has_own_units: bool,
    /// Whether its bones pointed at their children.
    pub has_aimed_bones: bool,
    /// Whether the options' frame rate was used, on the input or on a motion.
    pub was_resampled: bool,
    /// Whether a clip was cut to a range, looped or held on the spot.
    pub was_trimmed: bool,
    /// The input's bytes, if it is NIFF and its skin has not been changed.
    pub untouched_niff: Option<Vec<u8>>,
    /// The input's bytes, if it is a `.snw` file and has not been resized.
    pub packed: Option<Vec<u8>>,
    /// The clips that had events, by name, before any was retargeted or trimmed.
    pub clips_with_events: Vec<String>,
    /// For each clip to write, whether it is already trimmed or is to stay whole.
    spared_by_trim: Vec<bool>,
    /// The motions that the reader had to read with the body, by their files.
    native_motions: HashMap<PathBuf, Motion>,
    /// Other names that pieces go by, each with its piece. A glTF mesh has its own and its node's.
    piece_aliases: Vec<(String, u32)>,
    /// For each morph target, the weight that the file has in its shape.
    saved_weights: Vec<f32>,
    /// The nodes that are no joints, and only hold the mesh or other things.
    shape_nodes: Vec<u32>,
    /// Whether the skeleton is as an animator left it: its joints have no order of axes, and some
    /// may be only handles.
    has_authoring_skeleton: bool,
}

/// Morph targets that a borrowed clip turns, but that are not turned on the character.
pub(crate) struct UnplayedMorphs {
    /// The clip's file.
    pub path: PathBuf,
    pub clip: String,
    pub targets: Vec<String>,
}

/// The two ways from a pose to vertices.
enum Body {
    Rig(Box<Rig>),
    /// With the same as a rig, once that is needed.
    Skin(Box<Skin>, Box<OnceLock<Rigged>>),
}

/// Skins are validated as they are read.
fn rigged(skin: &Skin) -> Rigged {
    Rigged::new(skin).expect("a skin that was read is valid")
}

impl Character {
    /// Reads the file at `path`, and shapes it as the options ask. `skeleton` is the file whose
    /// nodes it will get.
    pub fn open(
        path: &Path,
        options: &Options,
        profile: &Profile,
        skeleton: Option<&[u8]>,
        warnings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let mut character = read::read(path, options, profile, warnings)?;
        character.hide(&options.hide)?;
        character.set_pieces_apart(&options.pieces, warnings)?;
        character.set_targets(&options.set)?;
        character.drop_idle_nodes(&options.keep, profile)?;
        character.choose_own_clips(options.clips.as_deref())?;
        character.add_motions(options, skeleton, warnings)?;
        character.note_events();
        character.trim_animation(options)?;
        character.add_events(options, warnings)?;
        character.choose_morphs(options.morphs.as_deref(), profile)?;
        character.resize(options.height)?;
        if options.scale.is_some() {
            (character.untouched_niff, character.packed) = (None, None);
        }
        Ok(character)
    }

    fn new(path: &Path, body: Body, inputs: Vec<PathBuf>) -> Self {
        Self {
            path: path.into(),
            had_targets: matches!(&body, Body::Skin(skin, _) if !skin.targets.is_empty()),
            body,
            animation: OnceLock::new(),
            examples: Vec::new(),
            shown: Vec::new(),
            inputs,
            matches: Vec::new(),
            unplayed_morphs: Vec::new(),
            dropped_targets: Vec::new(),
            has_own_units: false,
            has_aimed_bones: false,
            was_resampled: false,
            was_trimmed: false,
            untouched_niff: None,
            packed: None,
            clips_with_events: Vec::new(),
            spared_by_trim: Vec::new(),
            native_motions: HashMap::new(),
            piece_aliases: Vec::new(),
            saved_weights: Vec::new(),
            shape_nodes: Vec::new(),
            has_authoring_skeleton: false,
        }
    }

    /// The input's own skin, if it has one.
    pub fn skin(&self) -> Option<&Skin> {
        match &self.body {
            Body::Rig(_) => None,
            Body::Skin(skin, _) => Some(skin),
        }
    }

    /// The same, to change. What was worked out from it is forgotten.
    fn skin_mut(&mut self) -> Option<&mut Skin> {
        let Body::Skin(skin, made) = &mut self.body else { return None };
        made.take();
        self.animation.take();
        Some(skin)
    }

    pub fn rigged(&self) -> Option<&Rigged> {
        match &self.body {
            Body::Rig(_) => None,
            Body::Skin(skin, made) => Some(made.get_or_init(|| rigged(skin))),
        }
    }

    pub fn rig(&self) -> &Rig {
        match &self.body {
            Body::Rig(rig) => rig,
            Body::Skin(skin, made) => &made.get_or_init(|| rigged(skin)).rig,
        }
    }

    pub fn mesh(&self) -> &Mesh {
        match &self.body {
            Body::Rig(rig) => &rig.mesh,
            Body::Skin(skin, _) => &skin.mesh,
        }
    }

    pub fn animation(&self) -> &[Motion] {
        self.animation.get_or_init(|| {
            let Some((skin, rigged)) = self.skin().zip(self.rigged()) else { return Vec::new() };
            skin.clips.iter().map(|clip| rigged.motion(clip)).collect()
        })
    }
}
