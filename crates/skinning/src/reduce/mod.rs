//! Fewer triangles, chosen with the figure in motion.
//!
//! Vertices collapse onto their neighbours, cheapest first. The cost is summed over several poses
//! (Mohr and Gleicher, 2003), so a knee keeps the rings that it needs only when bent. No vertex
//! moves, so the rig's zones and morphs still apply, and the welded mesh cannot crack.

mod collapse;
mod quadric;
mod seen;

use crate::{Deformer, Motion, Rig, trial_poses};
use collapse::Collapser;

/// Besides the rest shape.
const POSES: usize = 7;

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
/// # Errors
/// If that would tear the surface.
pub fn reduce(
    deformer: &Deformer,
    examples: &[Motion],
    triangles: usize,
) -> Result<Rig, ReduceError> {
    let mut rig = deformer.rig().clone();
    if rig.mesh.triangles.len() <= triangles {
        return Ok(rig);
    }
    rig.mesh.triangles = rig.mesh.visible().copied().collect();
    if rig.mesh.triangles.len() > triangles {
        let mut shapes = vec![deformer.rest().to_vec()];
        shapes.extend(deformer.pose_many(&trial_poses(deformer, examples, POSES)));
        rig.mesh.triangles =
            Collapser::new(&rig.mesh, &shapes, &seen::seen(&rig.mesh, deformer.rest()))
                .run(triangles);
    }
    match rig.mesh.triangles.len() {
        least if least > triangles => Err(ReduceError { least }),
        _ => Ok(rig),
    }
}
