//! The character and the clips of the example game.

use std::path::PathBuf;

use crate::Result;
use crate::shell::{self, root};

/// Where the `.snw` file and the `.sna` file are kept.
pub fn files() -> [PathBuf; 2] {
    let folder = root().join("crates/packed-format/runtime/tiny3d/example");
    ["character.snw", "moves.sna"].map(|name| folder.join(name))
}

/// Each of [`files`], with its bytes as they are made now.
pub fn make() -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let folder = tempfile::tempdir()?;
    let made = ["character.snw", "moves.sna"].map(|name| folder.path().join(name));
    let poses = ["Idle", "Run", "Attack"].map(shell::sample_pose);
    let mut model = shell::sinew()?;
    model.arg("convert").arg(shell::sample()).arg("--fit").args(&poses);
    model.args(["--triangles", "500", "--piece", "shirt", "--morphs", "Grin"]);
    shell::output(model.args(["--keep", "lHand", "rHand", "head", "-o"]).arg(&made[0]))?;
    let mut clips = shell::sinew()?;
    clips.arg("convert").args(&poses);
    clips.args(["--events", "testdata/Pip.events", "--for"]).arg(&made[0]);
    shell::output(clips.arg("-o").arg(&made[1]))?;
    files().into_iter().zip(made).map(|(path, made)| Ok((path, std::fs::read(made)?))).collect()
}
