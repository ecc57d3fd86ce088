#![doc = include_str!("../README.md")]

#[macro_use]
mod layout;

mod dump;
mod fault;
mod field;
mod file;
mod form;
mod framing;
mod list;
mod records;
mod texels;
mod validate;

use fault::MAX_FAULTS;

pub use dump::{Entry, Value};
pub use fault::{Fault, FaultKind};
pub use field::{Float, NONE, Packed, Word, Xyz};
pub use file::Niff;
pub use framing::{Framing, Record};
pub use list::{EnvelopeList, List, RawList, SplitList};
pub use records::*;
pub use texels::Texels;
