//! The rule for replacing a file. Every output goes through it.
//!
//! A file that an input needs is never replaced. Any other is replaced only if the user named it,
//! or if it is as sinew wrote it. Otherwise it is kept or backed up, and a message says so.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use diagnostics::{Code, Diagnostic};
use safe_write::{Backup, Contents, write_all};

use super::identity;
use super::needed::Needed;
use super::written::Written;
use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;

/// How an output came by its name, which decides the fate of another's file in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// The user gave this very path, so the file is replaced.
    ByUser,
    /// It is one of a batch, and builds rely on its name. The file is backed up.
    InFolder,
    /// It goes with another output. The file is kept: see [`Writer::is_free`].
    Companion,
    /// It is the user's own from the start, and sinew never writes it again. The file is kept.
    Copy,
}

pub struct Output {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub naming: Naming,
}

impl Output {
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>, naming: Naming) -> Self {
        Self { path: path.into(), bytes: bytes.into(), naming }
    }
}

/// Writes the outputs of one run.
pub struct Writer<'a> {
    console: &'a Console,
    needed: Needed,
    written: Written,
    /// The [identity] of each output so far.
    done: BTreeSet<PathBuf>,
}

impl<'a> Writer<'a> {
    pub fn new(shared: &Shared, console: &'a Console) -> Self {
        let mut needed = Needed::new(shared.library());
        needed.add(&shared.argument_files);
        Self { console, needed, written: Written::default(), done: BTreeSet::new() }
    }

    /// From now on these inputs, and all the files that they name, are never replaced.
    pub fn guard(&mut self, inputs: &[PathBuf]) {
        self.needed.add(inputs);
    }

    /// Fails if an input needs the file at `path`.
    pub fn refuse_input(&mut self, path: &Path) -> Result<(), Failure> {
        if !self.needed.contains(path) {
            return Ok(());
        }
        Err(Failure::Usage(format!(
            "{} is an input or is needed by one, and would be overwritten; give another output",
            path.display()
        )))
    }

    /// Whether `bytes` can go to a `path` that nobody named, with no harm to what is there.
    pub fn is_free(&mut self, path: &Path, bytes: &[u8]) -> bool {
        !self.needed.contains(path) && !self.loses_a_file(path, bytes)
    }

    fn loses_a_file(&mut self, path: &Path, new: &[u8]) -> bool {
        if path.symlink_metadata().is_err() {
            return false;
        }
        !super::read_plain_file(path).is_some_and(|old| old == new || self.written.has(path, &old))
    }

    /// Writes the one file that the user named, which was made from `inputs`.
    pub fn write_named(
        mut self,
        path: &Path,
        bytes: Vec<u8>,
        inputs: &[PathBuf],
    ) -> Result<(), Failure> {
        self.guard(inputs);
        self.write(&[Output::new(path, bytes, Naming::ByUser)]).map(drop)
    }

    /// Writes all of the outputs or none. Returns the backup, if any, of the file in each one's place.
    pub fn write(&mut self, outputs: &[Output]) -> Result<Vec<Option<PathBuf>>, Failure> {
        let places = self.distinct_places(outputs)?;
        let backups = outputs.iter().map(|output| self.make_way(output));
        let backups = backups.collect::<Result<Vec<_>, _>>()?;

        let old = backups.iter().flatten().map(Backup::contents);
        let new =
            outputs.iter().map(|Output { path, bytes, .. }| Contents { path, bytes, model: None });
        write_all(&old.chain(new).collect::<Vec<_>>())?;
        self.done.extend(places);

        for (output, backup) in outputs.iter().zip(&backups) {
            self.remember(output);
            if let Some(backup) = backup {
                self.console.warn([backed_up(&output.path, &backup.path)])?;
            }
        }
        Ok(backups.into_iter().map(|backup| Some(backup?.path)).collect())
    }

    fn distinct_places(&self, outputs: &[Output]) -> Result<BTreeSet<PathBuf>, Failure> {
        let mut places = BTreeSet::new();
        for Output { path, .. } in outputs {
            let place = identity(path);
            if self.done.contains(&place) || !places.insert(place) {
                return Err(Failure::Usage(format!(
                    "two outputs would both be written to {}; give each a file of its own",
                    path.display()
                )));
            }
        }
        Ok(places)
    }

    /// Holds one output to the rule, and returns the backup that it takes.
    fn make_way(&mut self, output: &Output) -> Result<Option<Backup>, Failure> {
        let Output { path, bytes, naming } = output;
        self.refuse_input(path)?;
        if *naming == Naming::ByUser || !self.loses_a_file(path, bytes) {
            return Ok(None);
        }
        let message = "this file is not as sinew wrote it, and is in an output's place";
        let hint = "move it away, or give another output";
        if *naming != Naming::InFolder {
            return Err(Diagnostic::error(Code::Io, path, message, hint).into());
        }
        let warning = Diagnostic::warning(Code::EditedFile, path, message, hint);
        if self.console.fails_on(&warning) {
            return Err(warning.into());
        }
        Ok(Some(Backup::of(path)?))
    }

    fn remember(&mut self, Output { path, bytes, naming }: &Output) {
        if matches!(naming, Naming::InFolder | Naming::Companion)
            && let Err(error) = self.written.add(path, bytes)
        {
            let path = path.display();
            self.console
                .note(&format!("a later run will take {path} for a file of yours: {error}"));
        }
    }
}

fn backed_up(path: &Path, backup: &Path) -> Diagnostic {
    let message =
        format!("the file here was not as sinew wrote it, and is now {}", backup.display());
    Diagnostic::warning(Code::EditedFile, path, message, "delete the backup if you do not need it")
}
