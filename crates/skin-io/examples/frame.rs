//! Prints one frame of a NIFF file, or of a glTF file of ours, as OBJ:
//! `cargo run --example frame -- FILE [FRAME]`.

use std::path::PathBuf;

use skin_io::{glb, niff, obj};
use skinning::Player;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let path = PathBuf::from(args.next().ok_or("give a .nif or .glb file")?);
    let bytes = std::fs::read(&path)?;
    let frame = args.next().map_or(Ok(0), |frame| frame.parse())?;
    let mut beside =
        |name: &str| std::fs::read(path.with_file_name(name)).map_err(|error| error.to_string());
    let skin = if bytes.starts_with(b"glTF") {
        glb::read(&bytes)?
    } else {
        niff::read(&bytes, &mut beside)?.skin
    };
    let posed = Player::new(&skin).play(skin.timeline().nth(frame).unwrap_or(&skin.rest()));
    Ok(obj::write(&skin, &posed, 1.0, &mut std::io::BufWriter::new(std::io::stdout()))?)
}
