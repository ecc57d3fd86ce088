//! Chores of the workspace: `cargo xtask --help`.

mod goldens;
mod sample;
mod shell;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Chores of the sinew workspace.
#[derive(Parser)]
enum Task {
    /// Regenerate the sample Runtime and the snapshots
    Goldens {
        /// Change nothing, and fail if any is stale
        #[arg(long)]
        check: bool,
    },
    /// Draw the README's picture
    Picture,
}

fn main() -> std::process::ExitCode {
    let outcome = match Task::parse() {
        Task::Goldens { check } => goldens::run(check),
        Task::Picture => picture(),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}

fn picture() -> Result {
    let pose = shell::sample_pose("Leap");
    shell::run(
        shell::sinew()?
            .args([
                "render",
                "--compare",
                "--view",
                "50,8",
                "--size",
                "1200x520",
                "-o",
                "docs/compare.png",
            ])
            .arg(shell::sample())
            .arg("--pose")
            .arg(pose),
    )
}
