//! `sinew diff`.

use std::path::PathBuf;

use serde_json::{Value, json};
use sinew::summary::rounded;

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 0 if the files mean the same, and with 1 if not. Layout does not count.

Example:
  sinew diff Old.cr2 New.cr2")]
pub struct Args {
    /// A Poser file
    a: PathBuf,
    /// Another
    b: PathBuf,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let found = poser_figure::diff(&args.a, &args.b, &shared.library())?;
    let describe = |each: &poser_figure::Difference| {
        let (vertices, most) = each.moved.unzip();
        json!({
            "kind": each.kind,
            "subject": each.subject,
            "before": each.before,
            "after": each.after,
            "vertices": vertices,
            "worst_mm": most.map(rounded),
        })
    };
    let text: String = found.iter().map(|each| format!("{each}\n")).collect();
    let result = json!({
        "alike": found.is_empty(),
        "differences": found.iter().map(describe).collect::<Value>(),
    });
    console.result(result, if found.is_empty() { "the files mean the same" } else { &text })?;
    if found.is_empty() { Ok(()) } else { Err(Failure::Said(1)) }
}
