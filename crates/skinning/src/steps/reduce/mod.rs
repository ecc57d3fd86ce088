//! Fewer triangles, chosen with the figure in motion.
//!
//! Vertices collapse onto their neighbours, cheapest first. The cost is summed over several poses
//! (Mohr and Gleicher, 2003), so a knee keeps the rings that it needs only when bent. [`shell()`]
//! and `reduction` list the steps around that.

mod attributes;
mod borders;
mod clean;
mod collapse;
mod contour;
mod flip;
mod lids;
mod lift;
mod mend;
mod morphs;
mod normals;
mod overlaps;
mod pieces;
mod poses;
mod quadric;
mod reduction;
mod seen;
mod settle;
mod share;
mod sheet;
mod shell;
mod sides;
mod source;
mod straps;
mod symmetry;
mod unfold;
mod weights;
mod wrap;

pub(crate) use collapse::plumpness;
pub use shell::{Effort, Shell, ShellOptions, shell, shell_watched};

/// A budget that cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the mesh cannot go below {least} triangles without tearing")]
#[non_exhaustive]
pub struct ReduceError {
    /// The smallest budget that can.
    pub least: usize,
}
