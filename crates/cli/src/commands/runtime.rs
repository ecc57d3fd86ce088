//! `sinew runtime`. Each file ends with its checksum, which tells a later run if it was edited.

use std::path::{Path, PathBuf};

use serde_json::json;
use sinew::Finding;

use crate::console::Console;
use crate::failure::Failure;
use crate::files;
use crate::finding::EDITED_FILE;

/// The checksums of the files that were released without one.
const UNSIGNED: [(&str, u32); 6] = [
    ("sinew.h", 0x5e80_7b7e),
    ("sinew.c", 0x3951_2e84),
    ("sinew.c", 0xbc5b_f926),
    ("example.c", 0x0c07_d5c2),
    ("sinew-three.js", 0x2235_cc74),
    ("sinew_blender.py", 0x7ff5_1a91),
];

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

pub fn run(args: &Args, console: &Console) -> Result<(), Failure> {
    let sources: &[(&str, &str)] = match args.kind {
        Kind::C => &[&packed_format::RUNTIME[..], &packed_format::PLAYER_RUNTIME].concat(),
        Kind::Tiny3d => packed_format::TINY3D_RUNTIME,
        Kind::Three => &[skin_io::glb::THREE_RUNTIME],
        Kind::Blender => &[skin_io::glb::BLENDER_RUNTIME],
    };
    let (mut outputs, mut kept) = (Vec::new(), Vec::new());
    for &(name, text) in sources {
        let path = path_in(&args.output, name);
        if may_replace(&path, name, text)? {
            outputs.push((path, format!("{text}{}", signature(name, text)).into_bytes()));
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
            outputs.push((path, bytes.into()));
        }
    }
    console.warn_of_each(kept.iter().map(|path| edited(path)).collect())?;
    outputs.iter().try_for_each(|(path, _)| files::make_folder_for(path))?;
    files::write(&outputs, &[])?;

    let paths: Vec<_> = outputs.iter().map(|(path, _)| path.to_string_lossy()).collect();
    let kept: Vec<_> = kept.iter().map(|path| path.to_string_lossy()).collect();
    console.result(json!({ "files": paths, "kept": kept }), &paths.join("\n"))
}

/// A name has `/` between its parts on every system.
fn path_in(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.to_owned();
    path.extend(name.split('/'));
    path
}

fn edited(path: &Path) -> Finding {
    let message = "this file is not as sinew wrote it, so it is kept and may not fit the others";
    Finding::warning(EDITED_FILE, path, message, "to get this version's, move it and run again")
}

/// Whether nothing is lost by writing `new` at `path`.
fn may_replace(path: &Path, name: &str, new: &str) -> Result<bool, Failure> {
    if !path.is_file() {
        return Ok(true);
    }
    let bytes = std::fs::read(path).map_err(|error| Failure::io(path, error))?;
    // A checkout on Windows may have changed the line ends.
    let old = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let last_line = old.trim_end().rfind('\n').map_or(0, |end| end + 1);
    let (text, signed) = old.split_at(last_line);
    Ok(signed == signature(name, text) || old == new || UNSIGNED.contains(&(name, checksum(&old))))
}

/// The last line of the file `name`, as a comment in its language.
fn signature(name: &str, text: &str) -> String {
    let line = format!("sinew {:08x}: once edited, this file is never replaced.", checksum(text));
    if files::has_extension(Path::new(name), &["c", "h", "S", "inc", "js"]) {
        format!("/* {line} */\n")
    } else {
        format!("# {line}\n")
    }
}

/// FNV-1a, of 32 bits.
fn checksum(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
