//! Converts a character for the console, and says what it became. With no path, takes the sample.

use sinew::{Format, Options};

const SAMPLE: &str = "testdata/Runtime/Libraries/Character/Pip.cr2";

fn main() -> Result<(), sinew::Error> {
    let path = std::env::args_os().nth(1).unwrap_or(SAMPLE.into());
    let done = sinew::convert(path, &Options::new(Format::Snw))?;
    for warning in &done.warnings {
        eprintln!("warning: {}", warning.message);
    }
    let (triangles, nodes) = (done.skin.mesh.triangles.len(), done.skin.nodes.len());
    println!("{triangles} triangles on {nodes} nodes, in {} bytes", done.bytes.len());
    Ok(())
}
