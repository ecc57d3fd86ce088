//! What each request does.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use diagnostics::Diagnostic;
use hyper::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use sinew::poser_figure::{self, Library};
use sinew::{Error, Posable};

use crate::answer::{Answer, Outcome, finding};
use crate::conversion::Running;
use crate::figure::{self, Reading, Watch};
use crate::files::Files;
use crate::repair::Repair;
use crate::viewer::DRAWING_SCRIPT;
use crate::{Settings, lock};

const SCRIPT: &str = concat!(
    include_str!("page/talk.js"),
    include_str!("page/remedies.js"),
    include_str!("page/stage.js"),
    include_str!("page/library.js"),
    include_str!("page/faults.js"),
    include_str!("page/dials.js"),
    include_str!("page/converter.js"),
    include_str!("page/bench.js"),
);
/// So many of each kind of thing are kept, which is enough for some tabs of a browser.
const KEPT: usize = 8;
const THUMBNAIL_SIDE: u32 = 128;

/// The last few things that were given a number.
struct Recent<T>(Mutex<(usize, Numbered<T>)>);
type Numbered<T> = VecDeque<(usize, Arc<T>)>;

impl<T> Recent<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn add(&self, thing: T) -> usize {
        let (count, all) = &mut *lock(&self.0);
        *count += 1;
        all.push_front((*count, Arc::new(thing)));
        all.truncate(KEPT);
        *count
    }

    /// What is asked for is kept longer.
    fn get(&self, number: usize) -> Result<Arc<T>, Answer> {
        let all = &mut lock(&self.0).1;
        let at = all.iter().position(|(own, _)| *own == number).ok_or_else(Answer::missing)?;
        all.make_contiguous()[..=at].rotate_right(1);
        Ok(Arc::clone(&all[0].1))
    }

    fn take(&self, number: usize) -> Option<T> {
        let all = &mut lock(&self.0).1;
        Arc::into_inner(all.remove(all.iter().position(|(own, _)| *own == number)?)?.1)
    }
}

#[derive(Deserialize)]
struct Opening {
    file: usize,
    pose: Option<usize>,
    /// The watch that asked for this reading.
    watch: Option<usize>,
}

pub(crate) struct Bench {
    library: Library,
    files: Files,
    figures: Recent<Posable>,
    watches: Recent<Watch>,
    repairs: Recent<Repair>,
    conversions: Recent<Running>,
    /// Drawing a thumbnail reads a whole figure, so one is drawn at a time.
    drawing: Mutex<()>,
}

fn parse<'b, T: Deserialize<'b>>(body: &'b [u8]) -> Result<T, Answer> {
    serde_json::from_slice(body)
        .map_err(|error| Answer::refusal(StatusCode::BAD_REQUEST, &error.to_string()))
}

fn failed(error: Error) -> Answer {
    Answer::refusal(StatusCode::UNPROCESSABLE_ENTITY, &error.to_string())
}

/// An error as something for the page to show.
fn or_findings(outcome: Result<Value, Error>, path: &Path) -> Answer {
    Answer::json(outcome.unwrap_or_else(|error| {
        json!({ "findings": error.into_diagnostics(path).iter().map(finding).collect::<Value>() })
    }))
}

impl Bench {
    pub fn new(settings: &Settings) -> io::Result<Self> {
        Ok(Self {
            library: settings.library.clone(),
            files: Files::new(settings)?,
            figures: Recent::new(),
            watches: Recent::new(),
            repairs: Recent::new(),
            conversions: Recent::new(),
            drawing: Mutex::default(),
        })
    }

    /// A path is a word, and then numbers.
    pub fn answer(&self, method: &Method, path: &str, body: &[u8]) -> Answer {
        let mut parts = path.split('/');
        let word = parts.next().unwrap_or_default();
        let outcome = match (method, parts.map(str::parse).collect::<Result<Vec<_>, _>>()) {
            (&Method::GET, Ok(numbers)) => self.get(word, &numbers),
            (&Method::POST, Ok(numbers)) => self.post(word, &numbers, body),
            _ => Err(Answer::missing()),
        };
        outcome.unwrap_or_else(|refusal| refusal)
    }

    fn get(&self, word: &str, numbers: &[usize]) -> Outcome {
        let made = |at: usize| self.conversions.get(at)?.made().ok_or_else(Answer::missing);
        Ok(match (word, numbers) {
            ("", []) => Answer::html(include_str!("page/bench.html")),
            ("bench.css", []) => Answer::new("text/css", include_str!("page/bench.css")),
            ("bench.js", []) => {
                Answer::new("text/javascript; charset=utf-8", [DRAWING_SCRIPT, SCRIPT].concat())
            }
            ("start", []) => Answer::json(self.files.start()),
            ("library", []) => Answer::json(self.files.list()),
            ("thumbnail", &[file]) => Answer::new("image/png", self.thumbnail(file)?),
            ("surface", &[at]) => {
                Answer::bytes(figure::surface(&*self.figures.get(at)?).map_err(failed)?)
            }
            ("changed", &[at]) => {
                Answer::json(self.watches.get(at).map_or(true, |it| it.has_changed()).into())
            }
            ("conversion", &[at]) => Answer::json(self.conversions.get(at)?.status()),
            ("viewer", &[at]) => Answer::framed(&made(at)?.page),
            ("download", &[at, file]) => {
                Answer::bytes(made(at)?.files.get(file).ok_or_else(Answer::missing)?.1.clone())
            }
            _ => return Err(Answer::missing()),
        })
    }

    fn post(&self, word: &str, numbers: &[usize], body: &[u8]) -> Outcome {
        Ok(match (word, numbers) {
            ("open", []) => self.open(&parse(body)?)?,
            ("shape", &[at]) => {
                let turned: HashMap<String, f32> = parse(body)?;
                Answer::bytes(figure::shape(&*self.figures.get(at)?, &turned).map_err(failed)?)
            }
            ("repair", &[file]) => self.propose(&self.files.path(file)?),
            ("apply", &[at]) => {
                let repair = self.repairs.take(at).ok_or_else(Answer::missing)?;
                let path = self.files.allowed(&repair.path).ok_or_else(Answer::missing)?;
                let backup = repair.apply();
                or_findings(backup.map(|it| json!({ "backup": it.to_string_lossy() })), &path)
            }
            ("convert", []) => {
                let running = Running::start(&parse(body)?, &self.files, &self.library)?;
                let command = running.command.clone();
                Answer::json(
                    json!({ "conversion": self.conversions.add(running), "command": command }),
                )
            }
            ("cancel", &[at]) => {
                self.conversions.get(at)?.cancel();
                Answer::json(Value::Null)
            }
            _ => return Err(Answer::missing()),
        })
    }

    /// The picture that Poser keeps beside a file, or else one of our own.
    fn thumbnail(&self, file: usize) -> Result<Vec<u8>, Answer> {
        let path = self.files.path(file)?;
        let mut beside = ["png", "PNG"].into_iter().map(|it| path.with_extension(it));
        let own = beside.find_map(|it| Library::read(&self.files.allowed(&it)?).ok());
        let draw = || {
            let _turn = lock(&self.drawing);
            Posable::open(&path, &self.library, None)?.thumbnail(THUMBNAIL_SIDE)
        };
        own.map_or_else(draw, Ok).map_err(failed)
    }

    fn open(&self, asked: &Opening) -> Outcome {
        let pose = asked.pose.and_then(|file| self.files.path(file).ok());
        // A broken file names nothing, so what it named before is still watched.
        let before = asked.watch.and_then(|at| self.watches.take(at));
        let mut watched: Vec<PathBuf> = before.iter().flat_map(Watch::paths).collect();
        watched.extend(pose.iter().cloned().chain([self.files.named(asked.file)?]));
        let early = Watch::new(watched.clone());
        let Ok(path) = self.files.path(asked.file) else {
            let watch = self.watches.add(early);
            return Ok(Answer::json(json!({ "watch": watch, "isGone": true, "findings": [] })));
        };
        let Reading { figure, findings, inputs } =
            Reading::new(&path, &self.library, pose.as_deref());
        // A file that is missing may be put beside those that are not.
        let is_missing = findings.iter().any(|found| found.code.name().starts_with("missing"));
        let folders = inputs.iter().filter_map(|it| it.parent()).filter(|_| is_missing);
        watched.extend(folders.map(PathBuf::from).chain(inputs.iter().cloned()));
        let late = Watch::new(watched);
        let watch = self.watches.add(if early.has_changed() { early } else { late });

        let with_file = |found: &Diagnostic| {
            let mut value = finding(found);
            let own = self.files.allowed(&found.path).filter(|it| poser_figure::is_poser_file(it));
            value["file"] = own.map(|path| self.files.number(&path)).into();
            value
        };
        let mut about = figure.as_ref().map_or(Ok(json!({})), figure::describe).map_err(failed)?;
        about["figure"] = figure.map(|figure| self.figures.add(figure)).into();
        about["findings"] = findings.iter().map(with_file).collect();
        about["watch"] = watch.into();
        Ok(Answer::json(about))
    }

    fn propose(&self, path: &Path) -> Answer {
        let proposed = Repair::propose(path, &self.library).map(|(mut shown, repair)| {
            shown["repair"] = repair.map(|repair| self.repairs.add(repair)).into();
            shown
        });
        or_findings(proposed, path)
    }
}
