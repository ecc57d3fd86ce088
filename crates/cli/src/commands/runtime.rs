//! `sinew runtime`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::Console;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinew runtime c -o src/sinew")]
pub struct Args {
    /// Which one
    kind: Kind,
    /// The folder to write it into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// sinew.h and sinew.c, which play a .snw file, and example.c
    C,
    /// sinew-three.js, which drives a .glb file's helpers and corrective targets in three.js
    Three,
    /// sinew_blender.py, an add-on that does the same in Blender
    Blender,
}

pub fn run(args: &Args, console: &Console) -> Result<(), Failure> {
    let sources: &[(&str, &str)] = match args.kind {
        Kind::C => &packed_format::RUNTIME,
        Kind::Three => &[skin_io::glb::THREE_RUNTIME],
        Kind::Blender => &[skin_io::glb::BLENDER_RUNTIME],
    };
    std::fs::create_dir_all(&args.output).map_err(|error| Failure::io(&args.output, error))?;
    let outputs: Vec<_> =
        sources.iter().map(|&(name, text)| (args.output.join(name), text.into())).collect();
    files::write(&outputs, &[])?;
    let paths: Vec<_> = outputs.iter().map(|(path, _)| path.to_string_lossy()).collect();
    console.result(json!({ "files": paths }), &paths.join("\n"))
}
