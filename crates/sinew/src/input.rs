//! The kinds of input, and reading those that hold a baked skin.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Library};
use skin_io::niff;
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
}

impl Kind {
    /// The kind of the file at `path`.
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "nif" | "niff" => Self::Niff,
            "snw" | "z64" => Self::Packed,
            _ => Self::Poser,
        }
    }

    /// Whether it holds a skin that plays as it is, which [`Baked::open`] reads.
    pub fn is_baked(self) -> bool {
        self != Self::Poser
    }

    /// Its short name, such as `nif`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Poser => "poser",
            Self::Niff => "nif",
            Self::Packed => "snw",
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
    /// The nodes that only hold the mesh.
    pub(crate) shape_nodes: Vec<u32>,
    /// The file, or the `.snw` file within a ROM.
    pub bytes: Vec<u8>,
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    Library::read(path).map_err(|error| Finding::from(*error).into())
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Reads the file of this name that lies in the folder of `path` or below, and adds it to `inputs`.
pub(crate) fn beside(
    path: &Path,
    name: &str,
    inputs: &mut Vec<PathBuf>,
) -> Result<Vec<u8>, String> {
    let folder = path.canonicalize().map_err(|error| error.to_string())?.with_file_name("");
    let real = folder.join(name).canonicalize().map_err(|error| error.to_string())?;
    if !real.is_file() || !real.starts_with(&folder) {
        return Err("it is not a file in that folder".into());
    }
    inputs.push(real.clone());
    Library::read(&real).map_err(|error| error.message)
}

impl Baked {
    /// Reads a file of a [baked kind](Kind::is_baked), with the files beside it that it needs.
    ///
    /// # Errors
    /// If one of them cannot be read, is faulty, or is past a limit.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (bytes, mut inputs) = (read(path)?, vec![path.into()]);
        if Kind::of(path) == Kind::Packed {
            let bytes = packed_format::rom::packed_in(&bytes)
                .filter(|inner| inner.starts_with(b"SNW") && !bytes.starts_with(b"SNW"))
                .unwrap_or(&bytes)
                .to_vec();
            let skin =
                skin_io::packed::read(&bytes).map_err(|error| Error::of_skin_io(path, error))?;
            return Ok(Self {
                skin,
                warnings: Vec::new(),
                inputs,
                outdated: false,
                shape_nodes: Vec::new(),
                bytes,
            });
        }
        let loaded = niff::read(&bytes, &mut |name| beside(path, name, &mut inputs))
            .map_err(|error| Error::of_skin_io(path, error))?;
        let warning = |message| {
            Finding::warning(
                Code::Unsupported.name(),
                path,
                message,
                "the rest of the file is played as usual",
            )
        };
        Ok(Self {
            warnings: loaded.warnings.iter().map(warning).collect(),
            outdated: loaded.format.is_some_and(|format| format < niff::FORMAT),
            skin: loaded.skin,
            shape_nodes: loaded.shape_nodes,
            inputs,
            bytes,
        })
    }
}
