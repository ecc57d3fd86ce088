//! A skin as the bytes of a NIFF or glTF file.

use std::path::Path;

use skin_io::{glb, niff};
use skinning::Skin;

use crate::args::{Fitting, Format, Preset};
use crate::console::Console;
use crate::finding::{Failure, Finding};

/// The console holds coordinates in 16 bits.
pub const LARGEST_COORDINATE: f32 = 32767.0;

/// A skin as a file.
pub struct Encoded {
    pub bytes: Vec<u8>,
    pub beside: Vec<(String, Vec<u8>)>,
    /// For each vertex that a reader finds, the skin's; none if they are the same.
    pub vertices: Option<Vec<u32>>,
    pub largest_coordinate: Option<f32>,
    pub texture_bytes: Option<usize>,
}

pub struct Encoding<'a> {
    /// The input, for messages.
    pub path: &'a Path,
    pub name: &'a str,
    pub fitting: &'a Fitting,
    pub format: Format,
    pub skeleton: Option<(&'a str, &'a Skin)>,
}

/// As glTF, or else as NIFF.
pub fn encode(
    skin: &Skin,
    Encoding { path, name, fitting, format, skeleton }: Encoding,
    console: &Console,
) -> Result<Encoded, Failure> {
    let units_per_metre = fitting.units_per_metre(format);
    let fail = |error| Failure::of_skin_io(path, error);
    if format == Format::Glb {
        let mut options = glb::Options::default();
        options.name = name;
        options.units_per_metre = units_per_metre;
        options.tiny3d = fitting.preset == Some(Preset::Tiny3d);
        let written = glb::write(skin, &options).map_err(fail)?;
        return Ok(Encoded {
            bytes: written.bytes,
            beside: written.images,
            vertices: Some(written.vertices),
            largest_coordinate: None,
            texture_bytes: None,
        });
    }
    let mut options = niff::Options::default();
    options.name = name;
    options.skeleton = skeleton;
    options.units_per_metre =
        skeleton.map_or(units_per_metre, |(_, skin)| 1.0 / skin.metres_per_unit);
    let written = niff::write(skin, &options).map_err(fail)?;
    if let Some(legal) = &written.skeleton_file {
        let message = "NIFF allows no spaces or accents in the name of the skeleton's file";
        console.warn([Finding::warning(
            "niff-external",
            path,
            message,
            format!("for other readers than sinew, rename it to {legal}"),
        )])?;
    }
    if written.largest_coordinate > LARGEST_COORDINATE {
        let message = format!(
            "a coordinate is {:.0}, which does not fit the console's 16 bits",
            written.largest_coordinate
        );
        let hint = format!(
            "give --scale {:.0} or less",
            (options.units_per_metre * LARGEST_COORDINATE / written.largest_coordinate).floor()
        );
        match fitting.preset {
            Some(_) => return Err(Finding::error("budget", path, message, hint).into()),
            None => console.warn([Finding::warning("budget", path, message, hint)])?,
        }
    }
    Ok(Encoded {
        bytes: written.bytes,
        beside: Vec::new(),
        vertices: None,
        largest_coordinate: Some(written.largest_coordinate),
        texture_bytes: Some(written.texture_bytes),
    })
}
