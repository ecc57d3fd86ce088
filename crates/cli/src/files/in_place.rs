//! Replaces Poser files with their edits, under a lock and with backups.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use poser_figure::Code;
use sinew::Finding;

use super::read;
use super::staging::{Output, READ_ONLY, cannot_write, write_all};
use crate::failure::Failure;

/// An edit of a Poser file in its place.
pub struct Replacement {
    pub path: PathBuf,
    /// The text that was edited, unpacked.
    pub old: Vec<u8>,
    /// The bytes to write.
    pub new: Vec<u8>,
}

/// Replaces a Poser file whose text was `old`, and returns the backup that now holds that.
pub fn replace(path: &Path, old: &[u8], new: Vec<u8>) -> Result<PathBuf, Failure> {
    Ok(replace_all(&[Replacement { path: path.into(), old: old.into(), new }])?.remove(0))
}

/// Replaces all of the files or none, and returns their backups in the same order.
pub fn replace_all(replacements: &[Replacement]) -> Result<Vec<PathBuf>, Failure> {
    let mut real_paths = BTreeSet::new();
    for Replacement { path, .. } in replacements {
        if !real_paths.insert(dunce::canonicalize(path).map_err(|error| Failure::io(path, error))?)
        {
            return Err(Failure::Usage(format!("{} is given twice; give it once", path.display())));
        }
    }
    // An edit that had to wait for these finds the text changed.
    let _locks = lock(&real_paths)?;
    let backups = replacements.iter().map(Backup::of).collect::<Result<Vec<_>, _>>()?;
    let old = backups.iter().map(|Backup { path, bytes, model }| Output {
        path,
        bytes,
        model: Some(model),
    });
    let new = replacements.iter().zip(&backups).map(|(replacement, backup)| Output {
        path: &replacement.path,
        bytes: &replacement.new,
        model: Some(&backup.model),
    });
    write_all(&old.chain(new).collect::<Vec<_>>())?;
    Ok(backups.into_iter().map(|backup| backup.path).collect())
}

/// Makes other edits of these files wait. The files themselves stay closed, since Windows neither
/// reads a locked file nor replaces an open one.
fn lock(files: &BTreeSet<PathBuf>) -> Result<Vec<File>, Failure> {
    let hold = |path: &Path, file: io::Result<File>| {
        file.and_then(|file| file.lock().map(|()| file)).map_err(|error| Failure::io(path, error))
    };
    if cfg!(windows) {
        // Windows locks no folder, but its temporary folder is the user's own.
        let path = std::env::temp_dir().join("sinew-edit.lock");
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        return Ok(vec![hold(&path, file)?]);
    }
    // Every edit takes them in the same order, so that no two wait for each other.
    let folders: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    folders.into_iter().map(|folder| hold(folder, File::open(folder))).collect()
}

/// A file as it is before an edit, and the place for that.
struct Backup {
    path: PathBuf,
    bytes: Vec<u8>,
    model: Metadata,
}

impl Backup {
    fn of(Replacement { path, old, .. }: &Replacement) -> Result<Self, Failure> {
        let model = path.metadata().map_err(|error| Failure::io(path, error))?;
        if model.permissions().readonly() {
            return Err(cannot_write(path, &io::Error::other(READ_ONLY)));
        }
        let bytes = read(path)?;
        if poser_syntax::gzip::decompress(bytes.clone()).ok().as_ref() != Some(old) {
            let message =
                "this file was changed while it was being edited, so the edit is not saved";
            return Err(Finding::error(Code::Io.name(), path, message, "run the edit again").into());
        }
        // An earlier backup is never replaced.
        let names = ["bak".into()].into_iter().chain((2..).map(|number| format!("{number}.bak")));
        let path = names
            .map(|name| path.with_added_extension(name))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default();
        Ok(Self { path, bytes, model })
    }
}
