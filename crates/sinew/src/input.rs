//! The kinds of input, and reading those that hold a baked skin.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Library};
use skin_io::{glb, niff};
use skinning::Skin;

use crate::{Error, Finding};

/// A kind of input, as its extension tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A Poser file, as anything unknown is taken to be.
    Poser,
    /// NIFF 2.0.
    Niff,
    /// A `.snw` file, or a ROM of ours that holds one.
    Packed,
    /// glTF 2.0, text or binary, or VRM.
    Gltf,
    /// BVH motion, which has no surface.
    Bvh,
    /// A `.sna` file of clips, which has none either.
    Clips,
}

impl Kind {
    /// The kind of the file at `path`.
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "nif" | "niff" => Self::Niff,
            "snw" | "z64" => Self::Packed,
            "glb" | "gltf" | "vrm" => Self::Gltf,
            "bvh" => Self::Bvh,
            "sna" => Self::Clips,
            _ => Self::Poser,
        }
    }

    /// Whether it holds a skin that plays as it is, which [`Baked::open`] reads.
    pub fn is_baked(self) -> bool {
        !matches!(self, Self::Poser | Self::Bvh | Self::Clips)
    }

    /// Its short name, such as `nif`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Poser => "poser",
            Self::Niff => "nif",
            Self::Packed => "snw",
            Self::Gltf => "gltf",
            Self::Bvh => "bvh",
            Self::Clips => "sna",
        }
    }
}

/// A skin as a file holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// In the file's own units.
    pub skin: Skin,
    /// What the file has that is not played.
    pub warnings: Vec<Finding>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// Whether an earlier sinew wrote it in a way that other readers play wrongly.
    pub outdated: bool,
    /// Stretches of its triangles that have a name, such as a glTF file's meshes.
    pub parts: Vec<(String, std::ops::Range<usize>)>,
    /// For each morph target, the weight that is baked into the shape.
    pub(crate) weights: Vec<f32>,
    /// The nodes that are no joints, and only hold the mesh or other things.
    pub(crate) shape_nodes: Vec<u32>,
    /// Whether its bones pointed at their children, as those of a humanoid do.
    pub(crate) aimed_bones: bool,
    /// The file, or the `.snw` file within a ROM.
    pub bytes: Vec<u8>,
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    Library::read(path).map_err(|error| Finding::from(*error).into())
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name from a file, as a part of a file's name on any system.
pub(crate) fn file_safe(name: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || "-_+()".contains(letter);
    name.chars().take(80).map(|letter| if is_safe(letter) { letter } else { '_' }).collect()
}

/// Reads the file of this name that lies in the folder of `path` or below, and adds it to `inputs`.
pub(crate) fn beside(
    path: &Path,
    name: &str,
    inputs: &mut Vec<PathBuf>,
) -> Result<Vec<u8>, String> {
    let folder = path.canonicalize().map_err(|error| error.to_string())?.with_file_name("");
    let real =
        dunce::simplified(&folder).join(name).canonicalize().map_err(|error| error.to_string())?;
    if !real.is_file() || !real.starts_with(&folder) {
        return Err("it is not a file in that folder".into());
    }
    inputs.push(dunce::simplified(&real).into());
    Library::read(&real).map_err(|error| error.message)
}

impl Baked {
    /// Reads a file of a [baked kind](Kind::is_baked), with the files beside it that it needs.
    ///
    /// # Errors
    /// If one of them cannot be read, is faulty, or is past a limit.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::at_rate(path, skinning::RetargetOptions::default().rate)
    }

    /// glTF's clips are sampled at `rate` frames in a second.
    pub(crate) fn at_rate(path: &Path, rate: f32) -> Result<Self, Error> {
        let mut file = Self {
            skin: Skin::default(),
            warnings: Vec::new(),
            inputs: vec![path.into()],
            outdated: false,
            parts: Vec::new(),
            weights: Vec::new(),
            shape_nodes: Vec::new(),
            aimed_bones: false,
            bytes: read(path)?,
        };
        let fault = |error| Error::of_skin_io(path, error);
        let mut fetch = |name: &str| beside(path, name, &mut file.inputs);
        let (mut left_out, mut notes) = (Vec::new(), Vec::new());
        match Kind::of(path) {
            Kind::Packed => {
                if !file.bytes.starts_with(b"SNW")
                    && let Some(inner) = packed_format::rom::packed_in(&file.bytes)
                    && inner.starts_with(b"SNW")
                {
                    file.bytes = inner.to_vec();
                }
                file.skin = skin_io::packed::read(&file.bytes).map_err(fault)?;
            }
            Kind::Gltf => {
                let found = glb::import(&file.bytes, rate, &mut fetch)
                    .map_err(|error| gltf_fault(path, error))?;
                file.shape_nodes = (0..)
                    .zip(found.is_joint)
                    .filter(|(_, is_joint)| !is_joint)
                    .map(|(node, _)| node)
                    .collect();
                (file.aimed_bones, notes) = (found.aimed_bones, found.notes);
                (file.skin, file.parts, file.weights, left_out) =
                    (found.skin, found.parts, found.weights, found.warnings);
            }
            // NIFF files have many extensions, and its reader names any other kind of file.
            Kind::Niff | Kind::Poser | Kind::Bvh | Kind::Clips => {
                let loaded = niff::read(&file.bytes, &mut fetch).map_err(fault)?;
                file.outdated = loaded.format.is_some_and(|format| format < niff::FORMAT);
                left_out.extend(loaded.warnings.iter().map(ToString::to_string));
                (file.skin, file.shape_nodes) = (loaded.skin, loaded.shape_nodes);
            }
        }
        file.warnings = crate::losses::unread(path, &left_out, &notes);
        Ok(file)
    }
}

fn gltf_fault(path: &Path, error: skin_io::Error) -> Error {
    let (code, hint) = match error {
        skin_io::Error::Unsupported(_) => (
            Code::Unsupported,
            "export it again as glTF 2.0 with no Draco, and with PNG, JPEG or WebP images; \
             Blender can import most such files",
        ),
        skin_io::Error::External(_) => (
            Code::MissingGeometry,
            "keep the buffer in the .gltf file's folder, or export a .glb file",
        ),
        error => return Error::of_skin_io(path, error),
    };
    Finding::error(code.name(), path, error, hint).into()
}
