//! The C runtime's blends, player and sockets: against slerp, hand-worked values and three.js.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{Affine3A, Quat};
use sinew::packed_format::ClipFile;

use super::runtime::Program;
use crate::shell::{self, command, root};
use crate::{Result, clients, example};

/// How far a joint may be from slerp.
const MOST_DEGREES: f32 = 2.0;
/// How far a socket may be from three.js's bone, as a share of the way to the furthest one.
const MOST_SHIFT: f32 = 0.01;
const MOST_WEIGHT: f32 = 0.02;

/// A `.snw` file and a `.sna` file.
type Files = [PathBuf; 2];
/// A matrix for each bone and a weight for each morph, by name.
type Pose = BTreeMap<String, Vec<f32>>;

/// `rate` is that of the source's keys, so that what is compared is the runtime and not the sampling.
fn convert(source: &Path, rate: &str, out: &Path) -> Result<Files> {
    let files = ["snw", "sna"].map(|ending| out.join("motion").with_extension(ending));
    let [model, clips] = &files;
    let all_joints = ["--nodes", "128", "-o"];
    shell::output(shell::sinew()?.arg("convert").arg(source).args(all_joints).arg(model))?;
    shell::output(
        shell::sinew()?
            .arg("convert")
            .arg(source)
            .args(["--fps", rate, "--for"])
            .arg(model)
            .arg("-o")
            .arg(clips),
    )?;
    Ok(files)
}

fn check_blends(blends: &Program, name: &str, files: &Files) -> Result {
    for (whose, mut program) in blends.commands() {
        let text = shell::output(program.args(files))?;
        let [blended, tweened] = numbers(&text)[..] else { return Err(text.into()) };
        let result = format!(
            "{name}, on {whose}: blends are {blended:.2}° from slerp, and {tweened:.2}° between frames"
        );
        if blended.max(tweened) > MOST_DEGREES {
            return Err(result.into());
        }
        println!("{result}");
    }
    Ok(())
}

fn numbers(text: &str) -> Vec<f32> {
    text.split_whitespace().flat_map(str::parse).collect()
}

/// Each clip over the one before it, in each way, at times that lie between frames.
fn script(clips: &Path, mask: &str) -> Result<String> {
    let bytes = std::fs::read(clips)?;
    let file = ClipFile::parse(&bytes)?;
    let names: Vec<_> = file.clips.iter().map(|clip| file.name(clip.name)).collect();
    let lines = names.windows(2).flat_map(|pair| {
        [("fade", 0.3), ("mask", 0.8), ("add", 0.6)].map(|(kind, share)| {
            format!("{kind} {} 0.11 {} 0.31 {share} {mask}\n", pair[0], pair[1])
        })
    });
    Ok(lines.collect())
}

fn poses(program: &mut Command, script: &Path) -> Result<Vec<Pose>> {
    let output = program.stdin(File::open(script)?).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let pose = |text: &str| {
        let lines = text.lines().filter_map(|line| line.split_once('\t'));
        lines.map(|(name, rest)| (name.to_owned(), numbers(rest))).collect()
    };
    Ok(String::from_utf8(output.stdout)?.split_terminator("\n\n").map(pose).collect())
}

/// The worst difference of a rotation, a place and a weight, each as a share of what is allowed.
fn misses(ours: &Pose, theirs: &Pose) -> Result<[f32; 3]> {
    let frame = |numbers: &[f32]| {
        let (_, turn, place) = Affine3A::from_cols_slice(numbers).to_scale_rotation_translation();
        (Quat::normalize(turn), place)
    };
    let bones = theirs.values().filter(|numbers| numbers.len() == 12);
    let reach = bones.map(|bone| frame(bone).1.length()).fold(0.0, f32::max);
    let pairs: Vec<_> =
        ours.iter().filter_map(|(name, own)| Some((own, theirs.get(name)?))).collect();
    if 3 * pairs.len() < theirs.len() {
        return Err("too few bones have three.js's names".into());
    }
    let mut worst = [0f32; 3];
    for (own, other) in pairs {
        let found = match (&own[..], &other[..]) {
            ([own], [other]) => [0.0, 0.0, (own - other).abs() / MOST_WEIGHT],
            _ => {
                let [own, other] = [own, other].map(|numbers| frame(numbers));
                let degrees = own.0.angle_between(other.0).to_degrees();
                [degrees / MOST_DEGREES, own.1.distance(other.1) / reach / MOST_SHIFT, 0.0]
            }
        };
        worst = [0, 1, 2].map(|at| worst[at].max(found[at]));
    }
    Ok(worst)
}

fn compare_with_three(mixes: &Program, source: &Path, files: &Files, mask: &str) -> Result {
    let (lines, path) = (script(&files[1], mask)?, files[1].with_extension("txt"));
    std::fs::write(&path, &lines)?;
    let theirs = poses(command("node").arg("xtask/clients/mixer.mjs").arg(source), &path)?;
    for (whose, mut program) in mixes.commands() {
        let ours = poses(program.args(files), &path)?;
        if [ours.len(), theirs.len()] != [lines.lines().count(); 2] {
            return Err(format!("on {whose}, or in three.js, a mix was not played").into());
        }
        let mut worst = [0f32; 3];
        for ((ours, theirs), line) in ours.iter().zip(&theirs).zip(lines.lines()) {
            let found = misses(ours, theirs)?;
            if found.iter().any(|&share| share > 1.0) {
                return Err(
                    format!("on {whose}, `{line}` is off by {found:?} of the limits").into()
                );
            }
            worst = [0, 1, 2].map(|at| worst[at].max(found[at]));
        }
        println!(
            "  on {whose}, {} mixes are within {:.2}°, {:.2}% and a weight of {:.3} of three.js's",
            ours.len(),
            worst[0] * MOST_DEGREES,
            worst[1] * MOST_SHIFT * 100.0,
            worst[2] * MOST_WEIGHT
        );
    }
    Ok(())
}

pub(super) fn check(out: &Path) -> Result {
    let build = |name: &str| Program::build(&root().join("xtask/c").join(name), out);
    let (moves, blends, mixes) = (build("moves.c")?, build("blends.c")?, build("mixes.c")?);
    let pip = example::files();
    moves.commands().into_iter().try_for_each(|(_, mut run)| shell::run(run.args(&pip)))?;
    check_blends(&blends, "Pip", &pip)?;
    let Some(corpus) = shell::corpus() else { return Ok(()) };
    clients::install()?;
    for (name, rate, mask) in [("Knight", "30", "chest"), ("RobotExpressive", "24", "Abdomen")] {
        let source = corpus.join("gltf").join(name).with_extension("glb");
        let files = convert(&source, rate, out)?;
        check_blends(&blends, name, &files)?;
        compare_with_three(&mixes, &source, &files, mask)?;
    }
    Ok(())
}
