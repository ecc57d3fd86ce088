//! The chain of steps, from a file to a result.

use std::path::{Path, PathBuf};

use diagnostics::Diagnostic;

use crate::character::Body;
use crate::fit::{Outcome, fit};
use crate::plan::{Plan, Target, plan, unused_options};
use crate::read::read;
use crate::report;
use crate::shape::{Shaped, shape};
use crate::{ClipFiles, Conversion, Error, Matched, Measurement, Options, Preview, Step, View};

/// Converts the character at `path`. Equal input and options give equal bytes.
///
/// # Errors
/// If the options contradict each other, a file is missing or faulty, or a budget cannot be met.
pub fn convert(path: impl AsRef<Path>, options: &Options) -> Result<Conversion, Error> {
    Job::open(path, options)?.convert()
}

/// An input that has been read, shaped and planned for, ready to [convert](Self::convert),
/// [measure](Self::measure) or [preview](Self::preview). Each of those [fits](Self::fit) it anew.
pub struct Job {
    shaped: Shaped,
    plan: Plan,
    inputs: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

/// A job whose skin is made. Keep this to have several results of one fit.
pub struct Fitted<'j> {
    job: &'j Job,
    outcome: Outcome<'j>,
    warnings: Vec<Diagnostic>,
}

impl Job {
    /// Reads the input, and the poses and other files that the options name.
    ///
    /// # Errors
    /// If the options contradict each other, or a file is missing or faulty.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let (target, mut warnings) = (Target::of(options)?, Vec::new());
        options.step(Step::Reading)?;
        let (character, files) = read(path.as_ref(), options, target, &mut warnings)?;
        let shaped = shape(character, &files, options, target, &mut warnings)?;
        let inputs = [&files.paths[..], &shaped.borrowed.paths].concat();
        let plan = plan(&shaped, files, options, target);
        warnings.extend(unused_options(&shaped, &plan));
        Ok(Self { shaped, plan, inputs, warnings })
    }

    /// Every file that was read.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// For each motion that was made for another skeleton, the joints that were matched.
    pub fn matches(&self) -> &[Matched] {
        &self.shaped.borrowed.matches
    }

    /// The warnings of reading. Those that are not taken come with each result.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Reduces the character and fits a skin to it, unless it has one that is within the budgets.
    ///
    /// # Errors
    /// If a budget cannot be met.
    pub fn fit(&self) -> Result<Fitted<'_>, Error> {
        let mut warnings = self.warnings.clone();
        let outcome = fit(&self.shaped.character, &self.plan, &mut warnings)?;
        Ok(Fitted { job: self, outcome, warnings })
    }

    /// [`Fitted::convert`], of a new fit.
    ///
    /// # Errors
    /// Those of both steps.
    pub fn convert(&self) -> Result<Conversion, Error> {
        self.fit()?.convert()
    }

    /// [`Fitted::measure`], of a new fit.
    ///
    /// # Errors
    /// Those of both steps.
    pub fn measure(&self) -> Result<Measurement, Error> {
        self.fit()?.measure()
    }

    /// [`Fitted::preview`], of a new fit.
    ///
    /// # Errors
    /// Those of both steps.
    pub fn preview(&self) -> Result<Preview<'_>, Error> {
        self.fit()?.preview()
    }

    /// The clips of a job whose input is a `.snw` file: in one `.sna` file, or `one_for_each`.
    ///
    /// # Errors
    /// If the input is of another kind or was resized, has no clips, or those cannot be packed.
    pub fn clip_files(&self, one_for_each: bool) -> Result<ClipFiles, Error> {
        report::clip_files(&self.shaped, &self.plan, one_for_each, self.warnings.clone())
    }

    /// Each clip of the animation as the text of a Poser pose file, if the input is a Poser file.
    pub fn poser_clips(&self) -> Option<Vec<String>> {
        let Body::Rig(rig, motions) = &self.shaped.character.body else { return None };
        Some(motions.iter().map(|motion| poser_figure::clip_text(rig, motion)).collect())
    }
}

impl<'j> Fitted<'j> {
    /// Makes the file.
    ///
    /// # Errors
    /// If the format cannot hold the result.
    pub fn convert(&self) -> Result<Conversion, Error> {
        report::convert(&self.job.shaped, &self.job.plan, &self.outcome, self.warnings.clone())
    }

    /// Makes the file, reads it back, plays it in the [shown](Options::shown) poses, and compares
    /// every vertex with the source.
    ///
    /// # Errors
    /// Those of [`Self::convert`].
    pub fn measure(&self) -> Result<Measurement, Error> {
        report::measure(&self.job.plan, &self.outcome, self.warnings.clone())
    }

    /// The conversion in the [shown](Options::shown) poses, or else in its animation, or else as the
    /// figure was saved.
    ///
    /// # Errors
    /// Those of [`Self::convert`].
    pub fn preview(self) -> Result<Preview<'j>, Error> {
        report::preview(&self.job.plan, self.outcome, self.warnings)
    }

    /// The [preview](Self::preview), measured and ready to be a page.
    ///
    /// # Errors
    /// Those of [`Self::convert`].
    pub fn view(self) -> Result<View<'j>, Error> {
        let plan = &self.job.plan;
        report::view(plan, self.preview()?)
    }
}
