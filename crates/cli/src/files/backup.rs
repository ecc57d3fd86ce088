//! The copy that is kept of a file which is replaced.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use super::staging::{Contents, cannot_write, require_replaceable};
use crate::failure::Failure;

/// A file as it is now, and the place for that.
pub struct Backup {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub model: Metadata,
}

impl Backup {
    pub fn of(file: &Path) -> Result<Self, Failure> {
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

    pub fn contents(&self) -> Contents<'_> {
        Contents { path: &self.path, bytes: &self.bytes, model: Some(&self.model) }
    }
}
