//! Chores of the workspace: `cargo xtask --help`.

mod bench;
mod clients;
mod compat;
mod console;
mod errors;
mod fuzz;
mod goldens;
mod package;
mod sample;
mod shell;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Chores of the sinew workspace. Those on real files read the folder named by SINEW_CORPUS.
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
    /// Print the table of fitting errors
    Errors,
    /// Check glTF and the viewer page with real clients; needs npm and Chromium
    Clients,
    /// Build the ROM's player; needs a MIPS compiler
    Player,
    /// Test the C runtime and the ROM; needs C compilers, qemu and mupen64plus
    Console,
    /// Lint and type-check the benchmark and the fuzz targets; needs Python
    Lint,
    /// Measure speed and memory beside peers; needs Python
    Bench {
        /// Run only the benchmarks whose names hold one of these
        names: Vec<String>,
    },
    /// Run fuzz targets
    Fuzz {
        /// poser_text, obj, pmd, niff or convert [default: all]
        targets: Vec<String>,
        /// How long to run each
        #[arg(long, default_value_t = 300)]
        seconds: u32,
    },
    /// Hold the libraries, flags and JSON fields to those of each release
    Compat,
    /// Install from git and from packages, and try the program
    Package,
}

fn main() -> std::process::ExitCode {
    let outcome = match Task::parse() {
        Task::Goldens { check } => goldens::run(check),
        Task::Picture => picture(),
        Task::Errors => errors::run(),
        Task::Clients => clients::run(),
        Task::Player => console::player::build(false),
        Task::Console => console::run(),
        Task::Lint => bench::lint(),
        Task::Bench { names } => bench::run(&names),
        Task::Fuzz { targets, seconds } => fuzz::run(&targets, seconds),
        Task::Compat => compat::run(),
        Task::Package => package::run(),
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}

fn picture() -> Result {
    console::screenshot(&shell::root().join("docs/rom.png"))?;
    let options =
        ["render", "--compare", "--view", "50,8", "--size", "1200x520", "-o", "docs/compare.png"];
    shell::run(
        shell::sinew()?
            .args(options)
            .arg(shell::sample())
            .arg("--pose")
            .arg(shell::sample_pose("Leap")),
    )
}
