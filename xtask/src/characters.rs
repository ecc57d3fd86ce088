//! The table of real characters in `docs/blender.md`, and a contact sheet of each in motion.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::Result;
use crate::shell::{self, ANTONIA, MANNEQUIN};

/// Each with whether it has clips of its own.
const CHARACTERS: [(&str, &str, bool); 14] = [
    ("Knight", "gltf/Knight.glb", true),
    ("Rogue", "gltf/Rogue.glb", true),
    ("Wolf", "gltf/Wolf.glb", true),
    ("Fox", "gltf/Fox.glb", true),
    ("Robot", "gltf/RobotExpressive.glb", true),
    ("Cath", "gltf/cath/cath.glb", true),
    ("Stag", "characters/Stag.glb", true),
    ("Dragon", "characters/Dragon.glb", true),
    ("Sintel", "characters/Sintel.glb", false),
    ("Dummy", "characters/Dummy.glb", false),
    ("Witch", "gltf/Witch.glb", false),
    ("Skinnie", "gltf/skinnie.vrm", false),
    ("Antonia", ANTONIA, false),
    ("Mannequin", MANNEQUIN, false),
];

/// A character with no clips is given this.
const WALK: &str = "bvh/cmu_12_01_walk.bvh";
const SHEET_POSES: usize = 4;
const ROW: [u32; 2] = [1280, 320];

#[derive(clap::Args)]
pub struct Args {
    /// Only these characters [default: all]
    names: Vec<String>,
    /// The folder for the contact sheets
    #[arg(long, default_value = "target/sheets")]
    sheets: PathBuf,
    /// The sinew to run [default: build it]
    #[arg(long)]
    program: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result {
    let corpus = shell::corpus().ok_or("set SINEW_CORPUS to the folder of real files")?;
    if let Some(name) = args.names.iter().find(|name| CHARACTERS.iter().all(|own| own.0 != *name)) {
        return Err(format!("there is no character `{name}`").into());
    }
    std::fs::create_dir_all(&args.sheets)?;
    println!(
        "| Character | Triangles | Nodes | Outline error | Worst frame | Worst hand or foot |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, path, has_clips) in CHARACTERS {
        if args.names.is_empty() || args.names.iter().any(|wanted| wanted == name) {
            let motion =
                if has_clips { vec![] } else { vec!["--animate".into(), corpus.join(WALK)] };
            args.character(name, &corpus.join(path), &motion)?;
        }
    }
    Ok(())
}

impl Args {
    fn sinew(&self, verb: &str, input: &Path) -> Result<Command> {
        let mut command =
            self.program.as_ref().map_or_else(shell::sinew, |path| Ok(shell::command(path)))?;
        command.args([verb, "--json"]).arg(input);
        Ok(command)
    }

    /// Prints its row, and draws its sheet: the original, and under it the packed file.
    fn character(&self, name: &str, input: &Path, motion: &[PathBuf]) -> Result {
        let folder = tempfile::tempdir()?;
        let [packed, row] = ["packed.snw", "row.png"].map(|file| folder.path().join(file));
        let summary = json(self.sinew("convert", input)?.args(motion).arg("-o").arg(&packed))?;
        let frames = frames(&summary);
        let size = format!("{}x{}", ROW[0], ROW[1]);
        let mut rows = [self.sinew("render", input)?, self.sinew("render", &packed)?];
        rows[0].args(motion);
        rows[1].arg("--console");
        let mut sheet = image::RgbImage::new(ROW[0], 2 * ROW[1]);
        for (render, top) in rows.iter_mut().zip([0, ROW[1]]) {
            json(render.args(["--size", &size, "--frame"]).args(&frames).arg("-o").arg(&row))?;
            image::imageops::replace(&mut sheet, &image::open(&row)?.into_rgb8(), 0, top.into());
        }
        sheet.save(self.sheets.join(format!("{name}.png")))?;

        let outline = &summary["outline"];
        let close_ups = outline["close_ups"].as_array().into_iter().flatten();
        let ends = close_ups.filter(|part| part["head"] == false);
        let close = ends.filter_map(|part| part["percent"].as_f64()).reduce(f64::max);
        // A skin that is written as it was read has no score.
        let scores = [outline["percent"].as_f64(), outline["worst_percent"].as_f64(), close]
            .map(|percent| percent.map_or_else(|| "none".into(), |it| format!("{it:.1}%")));
        let (triangles, nodes) = (&summary["triangles"], &summary["nodes"]);
        println!("| {name} | {triangles} | {nodes} | {} |", scores.join(" | "));
        Ok(())
    }
}

fn json(command: &mut Command) -> Result<Value> {
    Ok(serde_json::from_str(&shell::output(command)?)?)
}

/// The middles of even parts of the timeline.
fn frames(summary: &Value) -> Vec<String> {
    let last_clip = summary["clips"].as_array().and_then(|clips| clips.last());
    let count = last_clip.and_then(|clip| clip["last_frame"].as_u64()).unwrap_or(0) as usize + 1;
    (0..SHEET_POSES).map(|part| ((2 * part + 1) * count / (2 * SHEET_POSES)).to_string()).collect()
}
