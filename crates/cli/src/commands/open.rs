//! `sinew open`.

use std::path::{Path, PathBuf};

use serde_json::json;
use workbench::{Server, Settings};

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;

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

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let mut settings = Settings::default();
    (settings.opened, settings.library) = (args.opened.clone(), shared.library());
    let failed = |error| Failure::io(args.opened.as_deref().unwrap_or(Path::new("sinew")), error);
    let server = Server::bind(&settings).map_err(failed)?;
    let address = server.address();
    console.result(json!({ "address": address }), &address)?;
    console.note("the page is served until you press Ctrl+C, or close this window");
    if !args.no_browser && open::that_detached(&address).is_err() {
        console.note("no browser could be started, so open that address yourself");
    }
    match server.run().map_err(failed)? {}
}
