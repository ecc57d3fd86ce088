//! `sinew check`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use diagnostics::{Code, Diagnostic, Severity};
use poser_figure::Library;
use poser_syntax::{gzip, obj::Obj};
use rayon::prelude::*;
use serde_json::json;
use skinning::Player;

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if there are errors, or with --strict if there are warnings.

Examples:
  sinew check Figure.cr2 figure.nif
  sinew check Runtime --json")]
pub struct Args {
    /// Poser, OBJ, NIFF, .snw, .sna, glTF or BVH files, or folders to search for all but OBJ
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The frame of each NIFF file to play
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: usize,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let wanted = |path: &Path| {
        poser_figure::is_poser_file(path) || sinew::Kind::of(path) != sinew::Kind::Poser
    };
    let found = files::expand(&args.inputs, &shared.runtime, wanted)?;
    let paths = found.paths();
    if args.frame != 0 && !paths.iter().any(|path| files::is_baked(path)) {
        console.unused("--frame", "on Poser files");
    }
    let done = AtomicUsize::new(0);
    let checker =
        Checker { library: shared.library(), frame: args.frame, images: Mutex::default() };
    console.step("checking");
    let check = |path: &PathBuf| {
        console.at_file(done.fetch_add(1, Ordering::Relaxed), paths.len(), path);
        match checker.check(path) {
            Err(Failure::Diagnostics(findings)) => Ok(findings),
            other => other,
        }
    };
    let mut findings = paths.par_iter().map(check).collect::<Result<Vec<_>, _>>()?.concat();
    findings.extend(found.missed);
    // Many files may include one, or share its geometry.
    let mut seen = HashSet::new();
    findings.retain(|found| {
        seen.insert((
            dunce::canonicalize(&found.path).unwrap_or(found.path.clone()),
            found.excerpt.as_ref().map(|at| at.line),
            found.message.clone(),
        ))
    });

    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let counts = |found: &&Diagnostic| found.severity != Severity::Note && !console.allows(found);
    let warnings = findings.iter().filter(counts).count() - errors;
    let mut diagnostics = console.take_diagnostics().as_array().cloned().unwrap_or_default();
    diagnostics.extend(findings.iter().map(crate::finding::json));
    if !console.json {
        console.show(&findings);
    }
    let counted =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let result = json!({
        "files": paths.len(),
        "errors": errors,
        "warnings": warnings,
        "diagnostics": diagnostics,
    });
    console.result(
        result,
        &format!(
            "{} checked: {}, {}",
            counted(paths.len(), "file"),
            counted(errors, "error"),
            counted(warnings, "warning")
        ),
    )?;
    if errors > 0 || findings.iter().any(|warning| console.fails_on(warning)) {
        Err(Failure::Said(Failure::Diagnostics(findings).exit_code()))
    } else {
        Ok(())
    }
}

struct Checker {
    library: Library,
    frame: usize,
    /// What is wrong with each image so far. Many files may name one.
    images: Mutex<HashMap<PathBuf, Arc<OnceLock<Option<String>>>>>,
}

impl Checker {
    fn image_fault(&self, path: &Path) -> Option<String> {
        let slot = Arc::clone(
            self.images
                .lock()
                .expect("nothing panics with the lock held")
                .entry(path.into())
                .or_default(),
        );
        let decode = || match Library::read(path) {
            // Poser reads more kinds of image than we do, and only ours can be judged.
            Ok(_)
                if !files::has_extension(
                    path,
                    &["png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif"],
                ) =>
            {
                None
            }
            Ok(bytes) => skin_io::texture::decode(&bytes).err().map(|error| error.to_string()),
            Err(error) => Some(error.message),
        };
        slot.get_or_init(decode).clone()
    }

    fn check(&self, path: &Path) -> Result<Vec<Diagnostic>, Failure> {
        if files::is_baked(path) {
            let sinew::Baked { skin, mut warnings, outdated, .. } = sinew::Baked::open(path)?;
            if outdated {
                let message =
                    "this file is outdated: it is in sinew's format 1, which only sinew plays";
                let hint = diagnostics::Remedy::run(
                    "write it again as the same kind of file",
                    diagnostics::Tool::Convert,
                );
                warnings.push(Diagnostic::warning(Code::Outdated, path, message, hint));
            }
            let posed = Player::new(&skin).play(&sinew::frame(&skin, self.frame)?);
            if posed.positions.iter().all(|position| position.is_finite()) {
                Ok(warnings)
            } else {
                Err(sinew::Error::of_skin_io(path, skin_io::Error::NotFinite).into())
            }
        } else if sinew::Kind::of(path) == sinew::Kind::Bvh {
            let (_, slips) = sinew::read_bvh(path, &self.library)?;
            Ok(slips.into_iter().collect())
        } else if sinew::Kind::of(path) == sinew::Kind::Clips {
            super::parse_clips(path, &files::read(path)?)?;
            Ok(Vec::new())
        } else if files::has_extension(path, &["obj", "obz"]) {
            let text = gzip::decompress(files::read(path)?)
                .map_err(|problem| vec![poser_figure::diagnose(&problem, path, &[])])?;
            Ok(Obj::parse(&text)
                .err()
                .map(|problem| poser_figure::diagnose(&problem, path, &text).into())
                .into_iter()
                .collect())
        } else {
            Ok(poser_figure::check_with_images(path, &self.library, &|image| {
                self.image_fault(image)
            })
            .into_iter()
            .collect())
        }
    }
}
