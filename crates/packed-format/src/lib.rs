#![doc = include_str!("../README.md")]

mod file;
mod records;
pub mod rom;
mod validate;

pub use file::{Packed, VERSION};
pub use records::*;

/// The C runtime and its example, by file name.
pub const RUNTIME: [(&str, &str); 3] = [
    ("sinew.h", include_str!("../runtime/sinew.h")),
    ("sinew.c", include_str!("../runtime/sinew.c")),
    ("example.c", include_str!("../runtime/example.c")),
];

/// Why bytes are not a file that can be played, or a model does not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The bytes do not start as a `.snw` file does.
    #[error("this is not a .snw file")]
    NotPacked,
    /// A later sinew wrote it.
    #[error(
        "this file is in format {0} of .snw, and needs a later sinew than this, which reads up to {VERSION}"
    )]
    Version(u16),
    /// A section lies outside the file, or one of its records is not sound.
    #[error("the {section} of this file are damaged, at record {record}")]
    Damaged {
        /// The section's name.
        section: &'static str,
        /// The first record that is not sound.
        record: usize,
    },
    /// The ROM's player and the model need more memory than the console has.
    #[error("the character needs {} kB of the console's memory, and {} kB are free", .0 / 1000, rom::FREE_BYTES / 1000)]
    Memory(usize),
}
