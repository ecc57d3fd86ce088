//! Prints one frame of a NIFF file as OBJ: `cargo run --example frame -- FILE.nif [FRAME]`.

use std::path::PathBuf;

use skinning::Player;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let path = PathBuf::from(args.next().ok_or("give a .nif file")?);
    let frame = args.next().map_or(Ok(0), |frame| frame.parse())?;
    let mut beside =
        |name: &str| std::fs::read(path.with_file_name(name)).map_err(|error| error.to_string());
    let skin = skin_io::niff::read(&std::fs::read(&path)?, &mut beside)?.skin;
    let posed = Player::new(&skin).play(skin.timeline().nth(frame).unwrap_or(&skin.rest()));
    Ok(skin_io::obj::write(&skin, &posed, 1.0, &mut std::io::stdout().lock())?)
}
