//! A conversion: from the user's choices to options, and from those to its files.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use diagnostics::Diagnostic;
use hyper::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use sinew::packed_format::rom::Boot;
use sinew::poser_figure::Library;
use sinew::summary::Summary;
use sinew::{Error, Format, Job, Options, Preset, Step};

use crate::answer::{Answer, finding};
use crate::files::Files;
use crate::lock;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Target {
    Z64,
    /// A ROM with the plain boot block.
    Mupen,
    Snw,
    Tiny3d,
    Nif,
    Glb,
}

/// What the page's form holds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Choices {
    file: usize,
    target: Target,
    triangles: Option<NonZeroU32>,
    nodes: Option<NonZeroU32>,
    /// Which of a model's own clips to write, if not all.
    clips: Option<Vec<String>>,
    /// The files of more clips.
    motions: Vec<usize>,
    /// Dials to bake in.
    set: BTreeMap<String, f32>,
    looped: bool,
    on_the_spot: bool,
}

impl Choices {
    fn options(&self, files: &Files, library: &Library) -> Result<Options, Answer> {
        if !self.set.values().all(|value| Options::DIAL_VALUES.contains(value)) {
            return Err(Answer::refusal(StatusCode::BAD_REQUEST, "A dial is turned too far."));
        }
        let mut options = Options::new(match self.target {
            Target::Z64 | Target::Mupen => Format::Z64,
            Target::Snw => Format::Snw,
            Target::Nif => Format::Nif,
            Target::Tiny3d | Target::Glb => Format::Glb,
        });
        options.preset = matches!(self.target, Target::Tiny3d).then_some(Preset::Tiny3d);
        options.boot = matches!(self.target, Target::Mupen).then_some(Boot::Plain);
        options.library = library.clone();
        // The command can then be run in any folder.
        options.library.runtimes = library.runtimes.iter().flat_map(dunce::canonicalize).collect();
        options.triangles = self.triangles.map(|count| count.get() as usize);
        options.nodes = self.nodes.map(|count| count.get() as usize);
        options.clips = self.clips.clone();
        options.animate =
            self.motions.iter().map(|&file| files.path(file)).collect::<Result<_, _>>()?;
        let set =
            self.set.iter().map(|(dial, &value)| (dial.trim_start_matches('/').into(), value));
        options.set = set.collect();
        (options.looped, options.on_the_spot) = (self.looped, self.on_the_spot);
        Ok(options)
    }
}

/// A name that the input does not have, so that the command can be run in its folder.
fn output_name(input: &Path, format: Format) -> String {
    let extension = format.extension();
    let is_alike = input.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let stem = input.file_stem().unwrap_or_default().to_string_lossy();
    format!("{stem}{}.{extension}", if is_alike { "-sinew" } else { "" })
}

/// What a conversion made.
pub(crate) struct Made {
    /// Each with its name, the output first.
    pub files: Vec<(String, Vec<u8>)>,
    /// The viewer's page.
    pub page: String,
    facts: Vec<(String, String)>,
    warnings: Vec<Diagnostic>,
}

fn make(input: &Path, output: String, options: &Options) -> Result<Made, Error> {
    let job = Job::open(input, options)?;
    let fitted = job.fit()?;
    let done = fitted.convert()?;
    let view = fitted.view()?;
    let mut facts = Summary::of_conversion(&done, options, ToString::to_string).rows;
    // The errors are those of `measure`, as in the picture's own panel.
    facts.retain(|(label, _)| label != "clip" && view.errors.iter().all(|(own, _)| own != label));
    Ok(Made {
        page: crate::viewer_page(&view, &output, &[]),
        facts: [view.errors.clone(), facts].concat(),
        files: [(output, done.bytes)].into_iter().chain(done.beside).collect(),
        warnings: done.warnings,
    })
}

type Ending = Result<Arc<Made>, Vec<Diagnostic>>;

/// A conversion on a thread of its own.
pub(crate) struct Running {
    pub command: String,
    step: Arc<Mutex<Step>>,
    cancel: Arc<AtomicBool>,
    outcome: Arc<Mutex<Option<Ending>>>,
    thread: JoinHandle<()>,
}

impl Running {
    pub fn start(choices: &Choices, files: &Files, library: &Library) -> Result<Self, Answer> {
        let (input, options) = (files.path(choices.file)?, choices.options(files, library)?);
        let output = output_name(&input, options.format);
        let mut options = options.named_after(output.as_ref());
        let command = crate::command::line(&input, &options, &output);
        let (step, outcome) = (Arc::new(Mutex::new(Step::Reading)), Arc::default());
        let (cancel, heard, ending) = (options.cancel.clone(), step.clone(), Arc::clone(&outcome));
        options.progress = Some(Arc::new(move |now| *lock(&heard) = now));
        let thread = std::thread::spawn(move || {
            let made = make(&input, output, &options).map(Arc::new);
            *lock(&ending) = Some(made.map_err(|error| error.into_diagnostics(&input)));
        });
        Ok(Self { command, step, cancel, outcome, thread })
    }

    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::Relaxed);
    }

    pub fn made(&self) -> Option<Arc<Made>> {
        lock(&self.outcome).clone()?.ok()
    }

    pub fn status(&self) -> Value {
        let all = |findings: &[Diagnostic]| findings.iter().map(finding).collect::<Value>();
        let has_ended = self.thread.is_finished();
        match &*lock(&self.outcome) {
            _ if self.cancel.load(Ordering::Relaxed) => json!({ "state": "cancelled" }),
            Some(Ok(made)) => json!({
                "state": "done",
                "facts": made.facts,
                "findings": all(&made.warnings),
                "files": made.files.iter().map(|(name, _)| name.as_str()).collect::<Value>(),
            }),
            Some(Err(findings)) => json!({ "state": "failed", "findings": all(findings) }),
            None if has_ended => json!({ "state": "failed", "findings": [] }),
            None => json!({ "state": "running", "step": lock(&self.step).to_string() }),
        }
    }
}
