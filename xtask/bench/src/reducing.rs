//! Reducing the mesh, beside meshoptimizer.

use std::collections::HashMap;

use meshopt::{SimplifyOptions, VertexDataAdapter};
use skinning::{
    Deformer, FitOptions, Pose, Ranges, Rig, ShellOptions, Triangle, fit, shell, surface_distance,
};

use crate::fitting::UNSEEN;
use crate::{Result, Setting};

const TRIANGLES: usize = 1500;

/// Both meshes are fitted alike, and compared with the full figure's surface in poses.
pub fn run(setting: &Setting) -> Result {
    let figure = setting.load(&UNSEEN)?;
    let full = Deformer::new(&figure.rig)?;
    let poses: Vec<_> = figure.motions.iter().flat_map(|motion| motion.poses.clone()).collect();
    let reduced = shell(&full, &Ranges::new(&full, &[]), &ShellOptions::new(TRIANGLES))?;
    let ours = error_percent(&full, &reduced.rig, &poses)?;
    let simplified = simplify(&full)?;
    let theirs = error_percent(&full, &simplified, &poses)?;
    let count = simplified.mesh.triangles.len();
    println!(
        "| RMS surface distance at {TRIANGLES} triangles, in six unseen poses | {ours:.2}% \
         | meshopt, {count} triangles: {theirs:.2}% | {:.2} |",
        theirs / ours
    );
    Ok(())
}

/// The larger of the two directions.
fn error_percent(full: &Deformer, reduced: &Rig, poses: &[Pose]) -> Result<f32> {
    let deformer = Deformer::new(reduced)?;
    let fit = fit(&deformer, &FitOptions::default())?;
    let frames: Vec<_> = poses.iter().map(|pose| fit.keyframe(&deformer, pose)).collect();
    let pairs: Vec<_> = poses.iter().zip(&frames).collect();
    let [there, back] = surface_distance(full, &fit.skin, &pairs);
    Ok(100.0 * there.rms.max(back.rms) / full.height())
}

/// meshopt gets the visible rest shape, with vertices split at UV and material borders, which is how
/// it learns to keep those.
fn simplify(full: &Deformer) -> Result<Rig> {
    let mut rig = full.rig().clone();
    let (mut corners, mut numbers, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    for triangle in rig.mesh.visible() {
        for (vertex, uv) in triangle.vertices.into_iter().zip(triangle.uvs) {
            let place = rig.mesh.uvs[uv as usize].to_array().map(f32::to_bits);
            indices.push(*numbers.entry((vertex, place, triangle.material)).or_insert_with(|| {
                corners.push((vertex, uv, triangle.material));
                corners.len() as u32 - 1
            }));
        }
    }
    let positions: Vec<_> =
        corners.iter().map(|corner| full.rest()[corner.0 as usize].to_array()).collect();
    let vertices = VertexDataAdapter::new(meshopt::typed_to_bytes(&positions), 12, 0)?;
    let kept =
        meshopt::simplify(&indices, &vertices, 3 * TRIANGLES, 1.0, SimplifyOptions::None, None);
    let triangle = |(polygon, three): (u32, &[u32; 3])| {
        let three = three.map(|index| corners[index as usize]);
        Triangle::new(three.map(|each| each.0), three.map(|each| each.1), three[0].2, polygon)
    };
    rig.mesh.triangles = (0..).zip(kept.as_chunks().0).map(triangle).collect();
    Ok(rig)
}
