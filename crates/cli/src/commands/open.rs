//! `sinew open`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use serde_json::json;
use sinew::{Conversion, Error, Options};
use workbench::{Host, Server, Settings};

use crate::args::Shared;
use crate::cli::{Cli, Command};
use crate::console::Console;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
#[command(after_help = "\
The page is served to this machine alone, until you press Ctrl+C. `sinew FILE` does the same.

Examples:
  sinew open Figure.cr2
  sinew open Runtime")]
pub struct Args {
    /// A character, or a folder or Runtime to pick one from
    #[arg(value_name = "FILE|FOLDER")]
    opened: Option<PathBuf>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
}

/// Lends the page this program's own flags, summary and guards.
struct Program;

fn error(failure: Failure) -> Error {
    match failure {
        Failure::Usage(message) => Error::Usage(message, Default::default()),
        other => Error::Diagnostics(other.findings(Path::new(""))),
    }
}

impl Host for Program {
    fn options(&self, words: &[OsString]) -> Result<Options, Error> {
        let words = std::iter::once("sinew".into()).chain(words.iter().cloned());
        let cli = Cli::try_parse_from::<_, OsString>(words)
            .map_err(|error| Error::Usage(error.to_string(), Default::default()))?;
        let Command::Convert(args) = &cli.command else {
            return Err(Error::Usage("the page only converts".into(), Default::default()));
        };
        let console = Console::new(false, false, Vec::new());
        let options = args.options(&cli.shared, &console).map_err(error)?;
        super::convert::named_after(options, &args.output)
    }

    fn summary(&self, done: &Conversion, options: &Options) -> Vec<(String, String)> {
        super::convert::summarise(done, options).rows
    }

    fn replace(&self, path: &Path, old: &[u8], new: Vec<u8>) -> Result<PathBuf, Error> {
        files::replace(path, old, new).map_err(error)
    }
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let mut settings = Settings::default();
    (settings.opened, settings.library) = (args.opened.clone(), shared.library());
    let failed = |error| Failure::io(args.opened.as_deref().unwrap_or(Path::new("sinew")), error);
    let server = Server::bind(&settings, Program).map_err(failed)?;
    let address = server.address();
    console.result(json!({ "address": address }), &address)?;
    console.note("the page is served until you press Ctrl+C, or close this window");
    if !args.no_browser && open::that_detached(&address).is_err() {
        console.note("no browser could be started, so open that address yourself");
    }
    match server.run().map_err(failed)? {}
}
