//! `sinew needs`.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Need};
use serde_json::{Value, json};
use sinew::Finding;

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if a file is missing.

Examples:
  sinew needs Scene.pz3
  sinew needs Figure.cr2 Poses --copy Package")]
pub struct Args {
    /// Poser files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Copy them and all that they need into a Runtime in this folder
    #[arg(long, value_name = "DIR")]
    copy: Option<PathBuf>,
    /// Say what would be copied, and write nothing
    #[arg(long, requires = "copy")]
    dry_run: bool,
}

/// Returns where the files went. One that is there already must be the same.
fn copy(args: &Args, folder: &Path, file: &Path, needs: &[Need]) -> Result<Vec<PathBuf>, Failure> {
    let runtime = if folder.ends_with("Runtime") { folder.into() } else { folder.join("Runtime") };
    let mut copied = Vec::new();
    for (from, place) in poser_figure::runtime_places(file, needs) {
        let (to, bytes) = (runtime.join(place), files::read(&from)?);
        if to.exists() && files::read(&to)? != bytes {
            return Err(Finding::error(
                Code::Io.name(),
                &to,
                format!("another file than {} is here already", from.display()),
                "copy into an empty folder",
            )
            .into());
        } else if !to.exists() && !args.dry_run {
            to.parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .map_err(|error| Failure::io(&to, error))?;
            files::write(&[(to.clone(), bytes)], &[])?;
        }
        copied.push(to);
    }
    Ok(copied)
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let paths = args
        .inputs
        .iter()
        .map(|input| files::expand(input, poser_figure::is_poser_file))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    let (library, mut results, mut text) = (shared.library(), Vec::new(), String::new());
    let (mut needed, mut missing, mut failed, mut code) = (0, 0, 0, 0);
    for (index, path) in paths.iter().enumerate() {
        console.at_file(index, paths.len(), path);
        console.step("reading");
        text += &format!("{}\n", path.display());
        let outcome =
            poser_figure::needs(path, &library).map_err(Failure::from).and_then(|needs| {
                let copied = args
                    .copy
                    .as_ref()
                    .map(|folder| copy(args, folder, path, &needs))
                    .transpose()?;
                Ok((needs, copied.unwrap_or_default()))
            });
        let (needs, copied) = outcome.unwrap_or_else(|failure| {
            (failed, code) = (failed + 1, if paths.len() == 1 { failure.exit_code() } else { 1 });
            console.show(&failure.findings(path));
            text += "  failed\n";
            Default::default()
        });
        for need in &needs {
            let place = need
                .found
                .as_ref()
                .map_or(format!("MISSING {}", need.written), |found| found.display().to_string());
            text += &format!("  {:<9}{place}\n", need.kind);
        }
        text.extend(copied.iter().map(|to| {
            format!(
                "  {} {}\n",
                if args.dry_run { "would copy to" } else { "copied to" },
                to.display()
            )
        }));
        needed += needs.len();
        missing += needs.iter().filter(|need| need.found.is_none()).count();
        let describe = |need: &Need| json!({ "kind": need.kind, "written": need.written, "path": need.found.as_ref().map(|found| found.to_string_lossy()), "missing": need.found.is_none() });
        results.push(json!({
            "file": path.to_string_lossy(),
            "needs": needs.iter().map(describe).collect::<Value>(),
            "copied": copied.iter().map(|to| to.to_string_lossy()).collect::<Value>(),
            "diagnostics": console.take_diagnostics(),
        }));
    }
    text += &format!("{needed} needed, {missing} missing, {failed} failed");
    console.result(
        json!({ "files": results, "needed": needed, "missing": missing, "failed": failed }),
        &text,
    )?;
    match code.max(u8::from(missing > 0)) {
        0 => Ok(()),
        code => Err(Failure::Said(code)),
    }
}
