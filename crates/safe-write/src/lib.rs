#![doc = include_str!("../README.md")]

mod backup;
mod in_place;
mod signals;
mod staging;

use std::path::Path;

use diagnostics::{Code, Diagnostic};

pub use backup::Backup;
pub use in_place::{Replacement, replace, replace_all};
pub use signals::hold_signals_while_writing;
pub use staging::{Contents, write_all};

/// Why a file was not written.
pub type Error = Box<Diagnostic>;

/// The system's `error` at `path`.
pub fn io_error(path: &Path, error: impl ToString) -> Error {
    let hint = "check the path, its permissions and the room on the disk";
    Diagnostic::error(Code::Io, path, error, hint).into()
}
