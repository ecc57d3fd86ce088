//! The copy that is kept of a file which is replaced.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::staging::{Contents, cannot_write, require_replaceable};

/// A file as it is now, and the place for that.
pub struct Backup {
    /// A free name beside the file.
    pub path: PathBuf,
    pub(crate) bytes: Vec<u8>,
    pub(crate) model: Metadata,
}

impl Backup {
    /// Reads the file, and writes nothing yet.
    ///
    /// # Errors
    /// If it cannot be read, or could not be replaced.
    pub fn of(file: &Path) -> Result<Self, Error> {
        let read = || -> io::Result<_> {
            let model = file.metadata()?;
            require_replaceable(&model)?;
            Ok((model, std::fs::read(file)?))
        };
        let (model, bytes) = read().map_err(|error| cannot_write(file, &error))?;
        // An earlier backup is never replaced.
        let names = ["bak".into()].into_iter().chain((2..).map(|number| format!("{number}.bak")));
        let path = names
            .map(|name| file.with_added_extension(name))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default();
        Ok(Self { path, bytes, model })
    }

    /// What to write.
    pub fn contents(&self) -> Contents<'_> {
        Contents { path: &self.path, bytes: &self.bytes, model: Some(&self.model) }
    }
}
