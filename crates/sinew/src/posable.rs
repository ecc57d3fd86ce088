//! A character as its own file bends it, for turning its dials.

use std::path::{Path, PathBuf};

use glam::Vec3;
use poser_figure::Library;
use skin_io::picture;
use skinning::{Deformer, Part, Pose, Rig, Shape, Skin};

use crate::character::Character;
use crate::stage::deformer;
use crate::{Error, Finding, Format, Kind, Options, Profile};

/// A character of any kind, with every dial that people can turn, and its textures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Posable {
    /// What a [`Deformer`] takes.
    pub rig: Rig,
    /// Its dials as saved, or as the pose leaves them.
    pub pose: Pose,
    /// The names of its own clips.
    pub clips: Vec<String>,
    /// What was odd, or was not applied.
    pub warnings: Vec<Finding>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    path: PathBuf,
}

impl Posable {
    /// Reads a character, and applies a `pose`, or the first frame of a clip.
    ///
    /// # Errors
    /// If a file is missing or faulty.
    pub fn open(path: &Path, library: &Library, pose: Option<&Path>) -> Result<Self, Error> {
        let mut options = Options::new(Format::Glb);
        options.library = library.clone();
        let is_poser = Kind::of(path) == Kind::Poser;
        let poses = if is_poser { &mut options.apply } else { &mut options.shown };
        poses.extend(pose.map(PathBuf::from));
        let mut profile = Profile::of(&options)?;
        profile.jpeg = false;
        let mut warnings = Vec::new();
        let character = Character::open(path, &options, &profile, None, &mut warnings)?;
        let rig =
            character.rigged().map_or_else(|| character.rig().clone(), |it| it.without_limits());
        let shown = character.shown.first().map(|motion| motion.poses[0].clone());
        let clips = character.skin().into_iter().flat_map(|skin| &skin.clips);
        Ok(Self {
            pose: shown.unwrap_or_else(|| rig.dials.saved()),
            rig,
            clips: clips.map(|clip| clip.name.clone()).collect(),
            warnings,
            inputs: character.inputs,
            path: path.into(),
        })
    }

    /// What poses it.
    ///
    /// # Errors
    /// If its parts do not fit together.
    pub fn deformer(&self) -> Result<Deformer<'_>, Error> {
        deformer(&self.rig, &self.path)
    }

    /// Its surface at these `positions`, as a skin of one node and no normals.
    pub fn still(&self, positions: Vec<Vec3>) -> Skin {
        let mut skin = Skin::default();
        skin.nodes.push(skinning::Node::new("", None, skinning::Transform::IDENTITY));
        skin.parts
            .push(Part::Full(0, Shape { normals: vec![Vec3::ZERO; positions.len()], positions }));
        (skin.mesh, skin.metres_per_unit) = (self.rig.mesh.clone(), self.rig.metres_per_unit);
        skin
    }

    /// A square PNG picture of it.
    ///
    /// # Errors
    /// As [`Self::deformer`].
    pub fn thumbnail(&self, side: u32) -> Result<Vec<u8>, Error> {
        let panel = picture::Panel {
            label: String::new(),
            mesh: &self.rig.mesh,
            positions: self.deformer()?.pose(&self.pose),
            normals: vec![Vec3::ZERO; 3 * self.rig.mesh.triangles.len()],
            colors: None,
        };
        let mut options = picture::Options::default();
        options.size = [side; 2];
        Ok(picture::render(&[panel], &options))
    }
}
