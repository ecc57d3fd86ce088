//! Fewer triangles, chosen with the figure in motion.
//!
//! Vertices collapse onto their neighbours, cheapest first. The cost is summed over several poses
//! (Mohr and Gleicher, 2003), so a knee keeps the rings that it needs only when bent. [`shell()`]
//! lists the steps around that.

mod attributes;
mod clean;
mod collapse;
mod flip;
mod lids;
mod mend;
mod morphs;
mod normals;
mod overlaps;
mod pieces;
mod quadric;
mod seen;
mod settle;
mod sheet;
mod shell;
mod source;
mod symmetry;
mod unfold;
mod wrap;

pub use shell::{Shell, ShellOptions, shell};

use crate::{Deformer, Motion, Ranges, Rig};

/// A budget that cannot be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the mesh cannot go below {least} triangles without tearing")]
#[non_exhaustive]
pub struct ReduceError {
    /// The smallest budget that can.
    pub least: usize,
}

/// The deformer's rig with at most `triangles` triangles. Invisible ones go first. Vertices keep
/// their numbers, though most are then in no triangle.
///
/// This is [`shell()`] without the steps that add or move vertices, so that comes closer.
///
/// # Errors
/// If no surface would be left.
pub fn reduce(
    deformer: &Deformer,
    examples: &[Motion],
    triangles: usize,
) -> Result<Rig, ReduceError> {
    let options = ShellOptions::keeping_vertices(triangles);
    let rig = shell(deformer, &Ranges::new(deformer, examples), &options)?.rig;
    match rig.mesh.triangles.len() {
        least if least > triangles => Err(ReduceError { least }),
        _ => Ok(rig),
    }
}
