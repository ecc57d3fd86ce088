//! Brings the files of earlier releases up to date, so that no vertex, node or key changes. The
//! readers call this first, and know only today's formats.

#[cfg(feature = "niff")]
pub(crate) mod niff;
#[cfg(feature = "packed")]
mod packed;

#[cfg(feature = "niff")]
pub use niff::niff;
#[cfg(feature = "packed")]
pub use packed::{packed, packed_in_rom, packed_records};
