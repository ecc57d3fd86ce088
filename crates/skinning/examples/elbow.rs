//! Shows what each means of fitting gains on a bending tube: `cargo run --example elbow`.

#[allow(clippy::disallowed_methods, reason = "no file depends on the rounding of this mesh")]
#[path = "../tests/common/mod.rs"]
mod rigs;

use skinning::{Deformer, FitOptions, Positions, fit, trial_poses};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rig = rigs::elbow(rigs::BALL);
    let deformer = Deformer::new(&rig)?;
    let poses = trial_poses(&deformer, &[], 64);
    let all = FitOptions::default();
    let mut positions = all.ordinary();
    positions.positions = Positions::PerNode;
    for (label, options) in [
        ("one bone", FitOptions::one_bone()),
        ("ordinary weights", all.ordinary()),
        ("a position per node", positions),
        ("helpers and tables", all),
    ] {
        let errors = rigs::errors(&deformer, &fit(&deformer, &options)?, &poses);
        println!("{label:<20} {:.3}% of height", 100.0 * errors.distance.rms / deformer.height());
    }
    Ok(())
}
