//! `sinew runtime`. Each file ends with its checksum, which tells a later run if it was edited.

use std::path::{Path, PathBuf};

use diagnostics::{Code, Diagnostic};
use serde_json::json;

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;
use crate::files::{self, Naming, Output, Writer, seal};

#[derive(clap::Args)]
#[command(after_help = "A file that you have edited is never replaced.\n\nExamples:\n  \
    sinew runtime tiny3d -o sinew\n  sinew runtime c -o src/sinew")]
pub struct Args {
    /// Which one
    kind: Kind,
    /// The folder to write it into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// sinew.c, which plays a .snw file, sinew_player.c for layers and events, and example.c
    C,
    /// All that a libdragon and tiny3d game needs to play one on the RSP, and an example game
    Tiny3d,
    /// sinew-three.js, which drives a .glb file's helpers and corrective targets in three.js
    Three,
    /// sinew_blender.py, an add-on that does the same in Blender
    Blender,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let sources: &[(&str, &str)] = match args.kind {
        Kind::C => &[&packed_format::RUNTIME[..], &packed_format::PLAYER_RUNTIME].concat(),
        Kind::Tiny3d => packed_format::TINY3D_RUNTIME,
        Kind::Three => &[skin_io::glb::THREE_RUNTIME],
        Kind::Blender => &[skin_io::glb::BLENDER_RUNTIME],
    };
    let mut writer = Writer::new(shared, console);
    let (mut outputs, mut kept) = (Vec::new(), Vec::new());
    for &(name, text) in sources {
        let path = path_in(&args.output, name);
        let text = seal::sealed_source(&path, text);
        if writer.is_free(&path, text.as_bytes()) {
            outputs.push(Output::new(path, text, Naming::Companion));
        } else {
            kept.push(path);
        }
    }
    let samples =
        if matches!(args.kind, Kind::Tiny3d) { packed_format::TINY3D_SAMPLES } else { &[] };
    for &(name, bytes) in samples {
        let path = path_in(&args.output, name);
        // Users put their own character in this one's place, and its clips would not fit that.
        if !path.with_file_name("character.snw").exists() && !path.exists() {
            outputs.push(Output::new(path, bytes, Naming::Copy));
        }
    }
    console.warn_of_each(kept.iter().map(|path| edited(path)).collect())?;
    outputs.iter().try_for_each(|file| files::make_folder_for(&file.path))?;
    writer.write(&outputs)?;

    let paths: Vec<_> = outputs.iter().map(|file| file.path.to_string_lossy()).collect();
    let kept: Vec<_> = kept.iter().map(|path| path.to_string_lossy()).collect();
    console.result(json!({ "files": paths, "kept": kept }), &paths.join("\n"))
}

/// A name has `/` between its parts on every system.
fn path_in(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(name.split('/'));
    path
}

fn edited(path: &Path) -> Diagnostic {
    let message = "this file is not as sinew wrote it, so it is kept and may not fit the others";
    Diagnostic::warning(
        Code::EditedFile,
        path,
        message,
        "to get this version's, move it and run again",
    )
}
