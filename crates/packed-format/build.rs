//! Fetches the open boot block from the `nust64` crate, which carries it as a file but does not
//! export it. Cargo has downloaded that crate by now, and is asked where it lies.

use std::env::var;
use std::path::{Path, PathBuf};
use std::process::Command;

const QUESTION: &str = "[workspace]
[package]
name = 'question'
edition = '2024'
[lib]
path = 'none.rs'
[dependencies]
nust64 = '=0.4.1'
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(var("OUT_DIR")?);
    std::fs::write(out.join("Cargo.toml"), QUESTION)?;
    let answer = Command::new(var("CARGO")?)
        .args([
            "metadata",
            "--offline",
            "--format-version=1",
            "--filter-platform",
            &var("HOST")?,
            "--manifest-path",
        ])
        .arg(out.join("Cargo.toml"))
        .output()?;
    if !answer.status.success() {
        return Err(String::from_utf8_lossy(&answer.stderr).into());
    }
    let answer: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let mut packages = answer["packages"].as_array().into_iter().flatten();
    let manifest = packages
        .find(|package| package["name"] == "nust64")
        .and_then(|package| package["manifest_path"].as_str());
    let block = Path::new(manifest.ok_or("cargo does not list nust64")?)
        .with_file_name("src/ipl3/ipl3_compat.z64");
    Ok(std::fs::write(out.join("open-boot.bin"), std::fs::read(block)?)?)
}
