//! A repair, from its diff to the file.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sinew::Error;
use sinew::poser_figure::Library;
use sinew::poser_figure::edit::{self, Editor};

use crate::answer::finding;

/// A repair that the user has been shown.
pub(crate) struct Repair {
    pub path: PathBuf,
    old: Vec<u8>,
    new: Vec<u8>,
}

impl Repair {
    /// What to show, and the repair if it changes anything.
    pub fn propose(path: &Path, library: &Library) -> Result<(Value, Option<Self>), Error> {
        let (old, edited) = Editor::repair(path, library, edit::Repair::ALL)?;
        let diff = edited.diff(&path.file_name().unwrap_or_default().to_string_lossy(), &old);
        let shown = json!({
            "changes": edited.changes,
            "diff": String::from_utf8_lossy(&diff),
            "findings": edited.warnings.iter().map(finding).collect::<Value>(),
        });
        let changes = edited.text != old;
        Ok((shown, changes.then(|| Self { path: path.into(), old, new: edited.into_bytes() })))
    }

    /// Returns the backup.
    pub fn apply(self) -> Result<PathBuf, Error> {
        Ok(safe_write::replace(&self.path, &self.old, self.new)?)
    }
}
