//! Our conversion of glTF files, against three.js playing the originals.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::Value;
use sinew::skinning::Player;

use super::rigs::points;
use crate::Result;
use crate::shell::{self, root};

const MOST_PERCENT: f32 = 0.01;

pub fn files() -> Vec<PathBuf> {
    let real = shell::corpus().into_iter().flat_map(|corpus| {
        ["Knight.glb", "Fox.glb", "rigged_simple.gltf"].map(|name| corpus.join("gltf").join(name))
    });
    real.chain([root().join("testdata/gltf/crane.gltf")]).collect()
}

/// three.js has left some vertices of every frame, and other ones each time.
pub fn compare(files: &[PathBuf], folder: &Path) -> Result {
    for (index, file) in files.iter().enumerate() {
        let written = folder.join("imported.nif");
        shell::output(shell::sinew()?.arg("convert").arg(file).arg("-o").arg(&written))?;
        let skin = sinew::Baked::open(&written)?.skin;
        let frames: Vec<Value> =
            serde_json::from_slice(&std::fs::read(folder.join(format!("import-{index}.json")))?)?;
        let player = Player::new(&skin);
        let [low, high] = skin.mesh.bounds(&player.play(&skin.rest()).positions);
        let mut worst = 0f32;
        for (frame, theirs) in skin.timeline().zip(&frames) {
            let ours = player.play(frame).positions;
            let nearest = |point: Vec3| {
                ours.iter()
                    .map(|own| own.distance_squared(point / skin.metres_per_unit))
                    .fold(f32::MAX, f32::min)
            };
            worst = points(theirs).into_iter().map(nearest).fold(worst, f32::max);
        }
        let (name, percent) = (
            file.file_name().unwrap_or_default().display(),
            100.0 * worst.sqrt() / (high.y - low.y),
        );
        println!("{name}: within {percent:.5}% of height of three.js, in {} frames", frames.len());
        if frames.len() != skin.timeline().count() || percent > MOST_PERCENT {
            return Err(format!("{name} does not play as in three.js").into());
        }
    }
    Ok(())
}
