//! Fewer triangles, chosen with the figure in motion.
//!
//! Vertices collapse onto their neighbours, cheapest first. The cost is summed over several poses
//! (Mohr and Gleicher, 2003), so a knee keeps the rings that it needs only when bent. [`reduce`] does
//! only that. [`shell()`] also cleans the surface, mirrors it, and moves the vertices that are left.

mod clean;
mod collapse;
mod flip;
mod lids;
mod looks;
mod mirror;
mod normals;
mod quadric;
pub(crate) mod seen;
mod settle;
mod sheet;
mod shell;

pub(crate) use shell::turned_over;
pub use shell::{Shell, ShellOptions, shell};

use crate::{Deformer, Mesh, Motion, Ranges, Rig};
use collapse::Collapser;
use sheet::Sheet;

/// Besides the rest shape.
const POSES: usize = 7;
/// A triangle that shows in this share of its views counts in full, and below the other not at all.
const EXPOSED: [f32; 2] = [0.03, 0.5];
/// Where the author spent small triangles people look closely. At 0 only area counts, and at 1 every
/// triangle counts alike.
const DETAIL: f32 = 0.25;

/// The rig's visible triangles, in several poses, each with its weight. The head counts `head` times.
fn sheet(deformer: &Deformer, ranges: &Ranges, mesh: &Mesh, exposure: &[f32], head: f32) -> Sheet {
    let rest = deformer.rest();
    let mut shapes = vec![rest.to_vec()];
    shapes.extend(deformer.pose_many(&ranges.trial_poses(deformer, POSES)));
    let in_head = deformer.head().map(|head| deformer.carried_by(head));
    let area =
        |triangle: &crate::Triangle| triangle.area_vector(rest).length().max(f32::MIN_POSITIVE);
    let mean_area = mesh.triangles.iter().map(area).sum::<f32>() / mesh.triangles.len() as f32;

    let weight = |(triangle, exposure): (&crate::Triangle, &f32)| {
        let seen = ((exposure - EXPOSED[0]) / (EXPOSED[1] - EXPOSED[0])).clamp(0.0, 1.0);
        let is_head =
            in_head.as_ref().is_some_and(|carried| carried[triangle.vertices[0] as usize]);
        seen * libm::powf((mean_area / area(triangle)).clamp(0.7, 100.0), DETAIL)
            * if is_head { head } else { 1.0 }
    };
    Sheet::new(
        mesh,
        shapes,
        &mesh.triangles.iter().zip(exposure).map(weight).collect::<Vec<_>>(),
        exposure,
    )
}

fn visible(mesh: &Mesh) -> Mesh {
    Mesh { triangles: mesh.visible().copied().collect(), ..mesh.clone() }
}

/// Files often repeat a texture vertex for each face, which is no border.
fn merge_uvs(mesh: &mut Mesh) {
    let mut first_like = std::collections::HashMap::new();
    let first = |(index, uv): (u32, &glam::Vec2)| {
        *first_like.entry(uv.to_array().map(f32::to_bits)).or_insert(index)
    };
    let uvs: Vec<u32> = (0..).zip(&mesh.uvs).map(first).collect();
    for triangle in &mut mesh.triangles {
        triangle.uvs = triangle.uvs.map(|uv| uvs[uv as usize]);
    }
}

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
/// If no surface would be left.
pub fn reduce(
    deformer: &Deformer,
    examples: &[Motion],
    triangles: usize,
) -> Result<Rig, ReduceError> {
    let mut rig = deformer.rig().clone();
    if rig.mesh.triangles.len() <= triangles {
        return Ok(rig);
    }
    rig.mesh = visible(&rig.mesh);
    if rig.mesh.triangles.len() > triangles {
        merge_uvs(&mut rig.mesh);
        let exposure = seen::exposure(&rig.mesh, deformer.rest());
        let sheet = sheet(deformer, &Ranges::new(deformer, examples), &rig.mesh, &exposure, 1.0);
        rig.mesh.triangles =
            Collapser::new(&sheet).run(triangles).iter().map(|face| face.triangle).collect();
    }
    match rig.mesh.triangles.len() {
        least if least > triangles => Err(ReduceError { least }),
        _ => Ok(rig),
    }
}
