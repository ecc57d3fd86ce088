//! What every reader yields, and the same made ready to pose.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use diagnostics::{Code, Diagnostic, Remedy, Tool};
use skinning::{Clip, Deformer, DialId, Keyframe, Mesh, Motion, Rig, RigError, Rigged, Skin};

use crate::Error;

/// A skeleton, a way from a pose to vertices, and the pieces, materials, morphs and clips.
pub(crate) struct Character {
    /// The file that messages about it name.
    pub path: PathBuf,
    pub body: Body,
    /// Examples of how it will move, besides its clips.
    pub examples: Vec<Motion>,
    /// The poses to score or show.
    pub shown: Vec<Motion>,
}

/// The two ways from a pose to vertices, each with the clips to write.
pub(crate) enum Body {
    Rig(Box<Rig>, Vec<Motion>),
    Skin(Box<Skin>),
}

/// A character that can be posed by its dials. Making one of a skin takes a while.
pub(crate) struct Source<'c> {
    pub character: &'c Character,
    pub deformer: Deformer<'c>,
    /// For a skin, the way between its frames and the dials.
    pub rigged: Option<Rigged>,
}

impl Character {
    pub fn new(path: &Path, body: Body) -> Self {
        Self { path: path.into(), body, examples: Vec::new(), shown: Vec::new() }
    }

    pub fn skin(&self) -> Option<&Skin> {
        match &self.body {
            Body::Rig(..) => None,
            Body::Skin(skin) => Some(skin),
        }
    }

    pub fn skin_mut(&mut self) -> Option<&mut Skin> {
        match &mut self.body {
            Body::Rig(..) => None,
            Body::Skin(skin) => Some(skin),
        }
    }

    /// Whether a clip to write, an example or a pose to show has more than one frame.
    pub fn moves(&self) -> bool {
        let any_moves = |motions: &[Motion]| motions.iter().any(|motion| motion.poses.len() > 1);
        let is_animated = match &self.body {
            Body::Rig(_, motions) => any_moves(motions),
            Body::Skin(skin) => skin.clips.iter().any(|clip| clip.frames.len() > 1),
        };
        is_animated || any_moves(&self.examples) || any_moves(&self.shown)
    }

    pub fn mesh(&self) -> &Mesh {
        match &self.body {
            Body::Rig(rig, _) => &rig.mesh,
            Body::Skin(skin) => &skin.mesh,
        }
    }

    pub fn mesh_mut(&mut self) -> &mut Mesh {
        match &mut self.body {
            Body::Rig(rig, _) => &mut rig.mesh,
            Body::Skin(skin) => &mut skin.mesh,
        }
    }
}

/// Skins are validated as they are read.
pub(crate) fn rigged(skin: &Skin) -> Rigged {
    Rigged::new(skin).expect("a skin that was read is valid")
}

impl<'c> Source<'c> {
    pub fn new(character: &'c Character) -> Result<Self, Error> {
        let (deformer, rigged) = match &character.body {
            Body::Rig(rig, _) => (deformer(rig, &character.path)?, None),
            Body::Skin(skin) => {
                let rigged = rigged(skin);
                (owning_deformer(rigged.rig.clone(), &character.path)?, Some(rigged))
            }
        };
        Ok(Self { character, deformer, rigged })
    }

    pub fn rig(&self) -> &Rig {
        self.deformer.rig()
    }

    /// The clips to write, as the values of dials.
    pub fn animation(&self) -> Cow<'c, [Motion]> {
        match &self.character.body {
            Body::Rig(_, motions) => motions.into(),
            Body::Skin(skin) => skin.clips.iter().map(|clip| self.motion(clip)).collect(),
        }
    }

    /// A skin's clip as the values of dials.
    pub fn motion(&self, clip: &Clip) -> Motion {
        self.rigged.as_ref().expect("only a skin has frames").motion(clip)
    }

    /// The character's own skin, if it has one, with `motions` as its clips.
    pub fn skin_playing(&self, motions: &[Motion]) -> Option<Skin> {
        let (mut skin, rigged) = (self.character.skin()?.clone(), self.rigged.as_ref()?);
        skin.clips = motions.iter().map(|motion| rigged.clip(motion)).collect();
        Some(skin)
    }

    /// The dials of its morphs, but for those that only correct the bending.
    pub fn morph_dials(&self) -> Vec<DialId> {
        if let Some((skin, rigged)) = self.character.skin().zip(self.rigged.as_ref()) {
            let own = (0..skin.targets.len()).filter(|&at| skin.targets[at].drive.is_none());
            return own.map(|at| rigged.target_dial(at)).collect();
        }
        let dials = self.rig().dials.iter().zip(0..);
        dials.filter(|(dial, _)| dial.for_users).map(|(_, at)| DialId(at)).collect()
    }
}

fn rig_fault(path: &Path, error: RigError) -> Error {
    let remedy = Remedy::run("look for the cause", Tool::Check);
    Diagnostic::error(Code::Unreadable, path, error, remedy).into()
}

/// What poses the `rig` that was read from `path`.
///
/// # Errors
/// If its parts do not fit together.
pub fn deformer<'r>(rig: &'r Rig, path: &Path) -> Result<Deformer<'r>, Error> {
    Deformer::new(rig).map_err(|error| rig_fault(path, error))
}

pub(crate) fn owning_deformer(rig: Rig, path: &Path) -> Result<Deformer<'static>, Error> {
    Deformer::owning(rig).map_err(|error| rig_fault(path, error))
}

/// A frame of the timeline. A skin with no animation has only frame 0, its rest shape.
///
/// # Errors
/// If there is no such frame.
pub fn frame(skin: &Skin, frame: usize) -> Result<Keyframe, Error> {
    let last = skin.timeline().count().max(1) - 1;
    let found = skin.timeline().nth(frame).cloned().or_else(|| (frame == 0).then(|| skin.rest()));
    found.ok_or_else(|| Error::no_frame(frame, last))
}
