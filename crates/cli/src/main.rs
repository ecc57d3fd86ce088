//! The `sinew` program: arguments, files, messages and progress. Every algorithm is in a library.

mod args;
mod commands;
mod console;
mod encode;
mod files;
mod finding;
mod job;
mod subject;
mod summary;
mod textures;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};
use console::Console;
use finding::Failure;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(&cli.shared);
    let outcome = run(&cli, &console);
    console.finish(outcome)
}

fn run(cli: &Cli, console: &Console) -> Result<(), Failure> {
    files::hold_signals_while_writing();
    if let Some(threads) = cli.shared.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .map_err(|error| Failure::Usage(error.to_string()))?;
    }
    if let Some(absent) = cli.shared.runtime.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::io(absent, "this Runtime is not a folder"));
    }
    let shared = &cli.shared;
    match &cli.command {
        Command::Convert(args) => commands::convert::run(args, shared, console),
        Command::Pose(args) => commands::pose::run(args, shared, console),
        Command::Measure(args) => commands::measure::run(args, shared, console),
        Command::Render(args) => commands::render::run(args, shared, console),
        Command::View(args) => commands::view::run(args, shared, console),
        Command::Check(args) => commands::check::run(args, shared, console),
        Command::Info(args) => commands::info::run(args, shared, console),
        Command::Dump(args) => commands::dump::run(args, shared, console),
        Command::Edit(args) => commands::edit::run(args, shared, console),
        &Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Cli as clap::CommandFactory>::command(),
                "sinew",
                &mut script,
            );
            console.print(|out| out.write_all(&script))
        }
    }
}
