//! A conversion: from the user's choices to a command line, and from that to its files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use diagnostics::Diagnostic;
use serde::Deserialize;
use serde_json::{Value, json};
use sinew::poser_figure::Library;
use sinew::{Error, Job, Options, Step};

use crate::answer::{Answer, finding};
use crate::files::Files;
use crate::{Host, lock};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Target {
    Z64,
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
    triangles: Option<u32>,
    nodes: Option<u32>,
    /// Which of a model's own clips to write, if not all.
    clips: Option<Vec<String>>,
    /// The files of more clips.
    motions: Vec<usize>,
    /// Dials to bake in.
    set: BTreeMap<String, f32>,
    looped: bool,
    on_the_spot: bool,
}

/// The words of a command, after the program's name.
#[derive(Default)]
struct Words(Vec<OsString>);

impl Words {
    fn flag<V: Into<OsString>>(&mut self, flag: &str, values: impl IntoIterator<Item = V>) {
        for value in values.into_iter().map(Into::into) {
            // A name from a file must not be taken for a flag, or for a file of arguments.
            if let Some(b'-' | b'@') = value.as_encoded_bytes().first() {
                self.0.push([format!("{flag}=").into(), value].into_iter().collect());
            } else {
                self.0.extend([flag.into(), value]);
            }
        }
    }

    /// As it is typed in this system's shell, which on Windows is PowerShell.
    fn line(&self) -> String {
        let quoted = |word: &OsString| {
            let word = word.to_string_lossy();
            let is_plain =
                |letter: char| letter.is_ascii_alphanumeric() || "-_./:=".contains(letter);
            match word.chars().all(is_plain) && !word.is_empty() {
                true => format!(" {word}"),
                false => {
                    format!(" '{}'", word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
                }
            }
        };
        format!("sinew{}", String::from_iter(self.0.iter().map(quoted)))
    }
}

impl Choices {
    /// A name that no input has, so that the command can be run in any folder.
    fn output(&self, input: &Path) -> String {
        let extension = match self.target {
            Target::Z64 => "z64",
            Target::Snw => "snw",
            Target::Nif => "nif",
            Target::Tiny3d | Target::Glb => "glb",
        };
        let is_alike = input.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        format!("{stem}{}.{extension}", if is_alike { "-sinew" } else { "" })
    }

    fn words(&self, input: &Path, motions: Vec<PathBuf>, library: &Library) -> Words {
        let mut words = Words(vec!["convert".into(), input.into()]);
        words.flag("--runtime", library.runtimes.iter().flat_map(dunce::canonicalize));
        let is_usual = library.encoding == Library::default().encoding;
        words.flag("--encoding", (!is_usual).then(|| library.encoding.name()));
        words.flag("--preset", matches!(self.target, Target::Tiny3d).then_some("tiny3d"));
        words.flag("--triangles", self.triangles.map(|count| count.to_string()));
        words.flag("--nodes", self.nodes.map(|count| count.to_string()));
        match &self.clips {
            Some(clips) if clips.is_empty() => words.flag("--clips", ["off"]),
            clips => words.flag("--clips", clips.iter().flatten()),
        }
        words.flag("--animate", motions);
        let set = self
            .set
            .iter()
            .map(|(dial, value)| format!("{}={value}", dial.trim_start_matches('/')));
        words.flag("--set", set);
        words.0.extend(self.looped.then(|| "--loop".into()));
        words.0.extend(self.on_the_spot.then(|| "--on-the-spot".into()));
        words.flag("-o", [self.output(input)]);
        words
    }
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

fn make(input: &Path, output: String, options: &Options, host: &dyn Host) -> Result<Made, Error> {
    let job = Job::open(input, options)?;
    let fitted = job.fit()?;
    let done = fitted.convert()?;
    let view = fitted.view()?;
    let mut facts = host.summary(&done, options);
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
    pub fn start(
        choices: &Choices,
        files: &Files,
        library: &Library,
        host: Arc<dyn Host>,
    ) -> Result<Self, Answer> {
        let input = files.path(choices.file)?;
        let motions = choices.motions.iter().map(|&file| files.path(file));
        let words = choices.words(&input, motions.collect::<Result<_, _>>()?, library);
        let (command, output) = (words.line(), choices.output(&input));
        let (step, cancel) = (Arc::new(Mutex::new(Step::Reading)), Arc::<AtomicBool>::default());
        let outcome = Arc::default();
        let shared = (Arc::clone(&step), Arc::clone(&cancel), Arc::clone(&outcome));
        let thread = std::thread::spawn(move || {
            let (step, cancel, outcome) = shared;
            let made = host.options(&words.0).and_then(|mut options| {
                options.progress = Some(Arc::new(move |now| *lock(&step) = now));
                options.cancel = cancel;
                make(&input, output, &options, &*host)
            });
            *lock(&outcome) =
                Some(made.map(Arc::new).map_err(|error| error.into_diagnostics(&input)));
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
            None => json!({ "state": "running", "step": format!("{:?}", *lock(&self.step)) }),
        }
    }
}
