//! Every typed record, in the manual's words and order.

mod anim;
mod chain;
mod envelope;
mod geometry;
mod material;
mod name;
mod scene;

pub use anim::*;
pub use chain::*;
pub use envelope::*;
pub use geometry::*;
pub use material::*;
pub use name::*;
pub use scene::*;

/// An array of words, borrowed from the file or owned.
pub type Words<'a> = std::borrow::Cow<'a, [crate::Word]>;
