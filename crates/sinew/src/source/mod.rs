//! Whatever can be posed, with its motions: a Poser figure, or a baked skin.

mod baked;
mod poser;
pub(crate) mod shape;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skinning::{Motion, Rig, Rigged, Skin};

use crate::{Error, Finding, Kind, Options, Profile};

pub(crate) struct Source {
    body: Body,
    /// The clips to write. A skin's are turned into dials only if it is to be posed.
    animation: OnceLock<Vec<Motion>>,
    /// Examples besides those.
    pub examples: Vec<Motion>,
    pub shown: Vec<Motion>,
    pub inputs: Vec<PathBuf>,
    pub matches: Vec<crate::Matched>,
    /// The input's bytes, if it is NIFF and its skin has not been changed.
    pub untouched_niff: Option<Vec<u8>>,
}

enum Body {
    Rig(Rig),
    Skin(Skin, Box<OnceLock<Rigged>>),
}

/// Skins are validated as they are read.
fn rigged(skin: &Skin) -> Rigged {
    Rigged::new(skin).expect("a skin that was read is valid")
}

impl Source {
    pub fn open(
        path: &Path,
        options: &Options,
        profile: &Profile,
        warnings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        match Kind::of(path) {
            Kind::Poser => poser::open(path, options, profile, warnings),
            Kind::Bvh => Err(Error::Usage(
                "a BVH file is only motion: give it after --animate, \
                 or with --for FIGURE and a .pz2 output"
                    .into(),
            )),
            _ => baked::open(path, options, profile, warnings),
        }
    }

    /// The input's own skin, if it has one.
    pub fn skin(&self) -> Option<&Skin> {
        match &self.body {
            Body::Rig(_) => None,
            Body::Skin(skin, _) => Some(skin),
        }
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

    pub fn animation(&self) -> &[Motion] {
        self.animation.get_or_init(|| {
            let own = self.skin().zip(self.rigged());
            own.iter()
                .flat_map(|(skin, rigged)| skin.clips.iter().map(|clip| rigged.motion(clip)))
                .collect()
        })
    }
}
