//! Prints where each joint of a posed figure lands: `cargo run --example joints -- FIGURE [POSE]`.

use std::path::PathBuf;

use poser_figure::{Figure, LoadOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let path =
        paths.next().unwrap_or_else(|| "testdata/Runtime/Libraries/Character/Pip.cr2".into());
    let mut options = LoadOptions::default();
    options.apply.extend(paths);
    let rig = Figure::load(&path, &options).map_err(|findings| findings[0].to_string())?.rig;
    for (joint, matrix) in rig.joints.iter().zip(rig.joint_matrices(&rig.dials.saved())) {
        println!("{:<16} {:.4}", joint.name, matrix.transform_point3(joint.origin));
    }
    Ok(())
}
