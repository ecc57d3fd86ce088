//! Checks our glTF and web pages with real clients: Khronos's validator, three.js and Chromium.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Result;
use crate::shell::{self, ANTONIA, ANTONIA_POSES, MANNEQUIN, command, root};

const MARKUP: &str = "<img src=x onerror=alert(1)><!--</script>";

pub fn run() -> Result {
    let clients = root().join("xtask/clients");
    let npm = |args: &[&str]| shell::run(command("npm").args(args).current_dir(&clients));
    npm(&["ci", "--no-audit", "--no-fund"])?;
    npm(&["run", "--silent", "lint"])?;

    let folder = root().join("target/clients");
    std::fs::create_dir_all(&folder)?;
    let walk = vec![shell::sample_pose("Walk")];
    let mut figures =
        vec![("pip", shell::sample(), walk.clone(), 10), ("markup", markup(&folder)?, walk, 10)];
    if let Some(corpus) = shell::corpus() {
        let poses = ["Crawl.pz2", "PartialPoses/Kneel.pz2"]
            .map(|pose| corpus.join(ANTONIA_POSES).join(pose))
            .to_vec();
        figures.extend([
            ("antonia", corpus.join(ANTONIA), poses.clone(), 1),
            ("mannequin", corpus.join(MANNEQUIN), poses, 1),
        ]);
    } else {
        println!("real figures skipped: SINEW_CORPUS is not set");
    }
    let cases = figures
        .iter()
        .map(|(name, figure, poses, frame)| case(&folder, name, figure, poses, *frame))
        .collect::<Result<Vec<_>>>()?;
    let flag = root().join("testdata/figure/parts/flag.pp2");
    shell::output(shell::sinew()?.arg("convert").arg(flag).arg("-o").arg(folder.join("flag.glb")))?;
    std::fs::write(folder.join("cases.json"), Value::from(cases).to_string())?;
    shell::run(command("node").arg(clients.join("check.mjs")).arg(&folder))
}

/// The sample, with markup in the names of its file, a joint, a dial and a material.
fn markup(folder: &Path) -> Result<PathBuf> {
    let text = std::fs::read_to_string(shell::sample())?
        .replace("head:1", &format!("{MARKUP}:1"))
        .replace("Grin", MARKUP);
    let path = folder.join(if cfg!(windows) { "markup.cr2" } else { "<b>markup.cr2" });
    std::fs::write(&path, text)?;
    Ok(path)
}

/// Writes one figure in every form, with one frame as our own playback has it.
fn case(
    folder: &Path,
    name: &str,
    figure: &Path,
    poses: &[PathBuf],
    frame: usize,
) -> Result<Value> {
    let file = |ending: &str| folder.join(format!("{name}{ending}"));
    let write = |verb: &str, ending: &str, options: &[&str]| {
        shell::output(
            shell::sinew()?
                .arg(verb)
                .arg(figure)
                .args(["--runtime", "testdata"])
                .args(options)
                .arg("-o")
                .arg(file(ending))
                .arg("--animate")
                .args(poses),
        )
    };
    write("convert", ".glb", &[])?;
    write("convert", "-tiny3d.glb", &["--preset", "tiny3d"])?;
    write("convert", ".nif", &[])?;
    write("view", ".html", &[])?;
    let recode = |ending: &str, options: &[&str]| {
        shell::output(
            shell::sinew()?
                .arg("convert")
                .arg(file(".nif"))
                .args(options)
                .arg("-o")
                .arg(file(ending)),
        )
    };
    recode("-from-nif.glb", &[])?;
    recode(".obj", &["--frame", &frame.to_string(), "--scale", "1"])?;
    let (clip, frame) = if poses.len() > 1 { (frame, 0) } else { (0, frame) };
    let player = shell::build(shell::cargo(), &["--package", "skin-io", "--example", "frame"])?;
    // A still pose has two frames in glTF.
    std::fs::write(
        file("-glb.obj"),
        shell::output(command(player).arg(file(".glb")).arg((2 * clip + frame).to_string()))?,
    )?;
    Ok(json!({
        "name": name,
        "clip": clip,
        "frame": frame,
        "markup": (name == "markup").then_some(MARKUP),
    }))
}
