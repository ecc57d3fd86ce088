//! Lists the faults of a NIFF file: `cargo run --example validate -- FILE`.

use envelope_format::Niff;

fn main() -> std::io::Result<()> {
    let bytes = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(path)?,
        None => Niff::default().to_bytes().expect("an empty file is valid"),
    };
    let (file, faults) = Niff::check(&bytes);
    println!(
        "{} nodes, {} envelopes, {} faults",
        file.objs.len(),
        file.envelopes.len(),
        faults.len()
    );
    for fault in faults.iter() {
        println!("{fault}");
    }
    Ok(())
}
