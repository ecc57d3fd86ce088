//! Finding inputs, and writing outputs so that a failure leaves what was there.

mod in_place;
mod staging;
mod walk;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use poser_figure::Library;
use sinew::Finding;

use crate::failure::Failure;
pub use in_place::{Replacement, replace, replace_all};
pub use staging::hold_signals_while_writing;
use staging::{Output, write_all};
pub use walk::{expand, expand_poses};

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn is_baked(path: &Path) -> bool {
    sinew::Kind::of(path).is_baked()
}

/// A Mac leaves a `._` twin of each file in archives.
pub fn is_mac_twin(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    Library::read(path).map_err(|error| Finding::from(*error).into())
}

/// Refuses the first of the `outputs` that is one of the `inputs`, under any name.
pub fn refuse_overwrite<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: &[PathBuf],
) -> Result<(), Failure> {
    let real_inputs: LazyCell<BTreeSet<_>, _> =
        LazyCell::new(|| inputs.iter().flat_map(dunce::canonicalize).collect());
    for output in outputs {
        if dunce::canonicalize(output).is_ok_and(|real| real_inputs.contains(&real)) {
            return Err(overwrites_input(output));
        }
    }
    Ok(())
}

pub fn overwrites_input(output: &Path) -> Failure {
    let output = output.display();
    Failure::Usage(format!("{output} is an input, and would be overwritten; give another output"))
}

/// A value that is equal for all spellings of one file's path, whether or not the file exists yet.
pub fn identity(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = |known: &Path| {
        let mut real = dunce::canonicalize(known).ok()?;
        real.extend(whole.strip_prefix(known).ok()?);
        Some(real)
    };
    let real = whole.ancestors().find_map(resolved).unwrap_or_else(|| whole.clone());
    if cfg!(any(windows, target_os = "macos")) {
        real.to_string_lossy().to_lowercase().into()
    } else {
        real
    }
}

pub fn make_folder_for(file: &Path) -> Result<(), Failure> {
    let Some(folder) = file.parent() else { return Ok(()) };
    std::fs::create_dir_all(folder).map_err(|error| Failure::io(folder, error))
}

/// Writes all of the files or none.
pub fn write(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<(), Failure> {
    let mut places = BTreeSet::new();
    if let Some((path, _)) = files.iter().find(|(path, _)| !places.insert(identity(path))) {
        return Err(Failure::Usage(format!(
            "two outputs would both be written to {}; give each a file of its own",
            path.display()
        )));
    }
    refuse_overwrite(files.iter().map(|(path, _)| path.as_path()), inputs)?;
    let outputs = files.iter().map(|(path, bytes)| Output { path, bytes, model: None });
    write_all(&outputs.collect::<Vec<_>>())
}
