//! Everything that the program says: results on stdout, and diagnostics and progress on stderr.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressStyle};
use poser_figure::{Code, Diagnostic, Excerpt, Severity};
use serde_json::{Value, json};

use crate::args::Shared;

/// Why a command stops.
pub enum Failure {
    Usage(String),
    Findings(Vec<Finding>),
    /// All has been said, and only the exit code is left.
    Said(u8),
}

/// A diagnostic about a file of any kind.
#[derive(Clone, PartialEq)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub path: PathBuf,
    pub message: String,
    pub hint: String,
    pub excerpt: Option<Excerpt>,
    /// In a NIFF file: the record's path and its byte offset.
    pub record: Option<(String, usize)>,
}

impl Finding {
    pub fn error(
        code: &'static str,
        path: &Path,
        message: impl ToString,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            severity: Severity::Error,
            code,
            path: path.into(),
            message: message.to_string(),
            hint: hint.into(),
            excerpt: None,
            record: None,
        }
    }

    pub fn warning(
        code: &'static str,
        path: &Path,
        message: impl ToString,
        hint: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, path, message, hint) }
    }

    pub fn of_fault(path: &Path, fault: &envelope_format::Fault) -> Self {
        use envelope_format::FaultKind;
        let (code, hint) = match fault.kind {
            FaultKind::NotNiff => {
                ("not-niff", "give a NIFF 2.0 file, such as `sinew convert` writes")
            }
            FaultKind::Framing => {
                ("niff-framing", "the file may be cut short; `sinew dump` shows what is left")
            }
            FaultKind::Reference => ("niff-reference", "`sinew dump` shows the record"),
            _ => ("niff-value", "`sinew dump` shows the record"),
        };
        Self {
            record: Some((fault.path.clone(), fault.byte_offset)),
            ..Self::error(code, path, fault, hint)
        }
    }

    pub fn json(&self) -> Value {
        json!({
            "severity": if self.severity == Severity::Error { "error" } else { "warning" },
            "code": self.code,
            "path": self.path.to_string_lossy(),
            "line": self.excerpt.as_ref().map(|excerpt| excerpt.line),
            "column": self.excerpt.as_ref().map(|excerpt| excerpt.column),
            "record": self.record.as_ref().map(|record| &record.0),
            "byte_offset": self.record.as_ref().map(|record| record.1),
            "message": self.message,
            "hint": self.hint,
        })
    }

    fn render(&self) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(plain(&self.message)).id(self.code);
        let path = plain(&self.path.to_string_lossy());
        let group = match &self.excerpt {
            Some(excerpt) => title.element(
                Snippet::source(&excerpt.text)
                    .line_start(excerpt.line)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
            ),
            None => title.element(Origin::path(path)),
        };
        let hint: Vec<_> = self.hint.lines().map(plain).collect();
        Renderer::styled().render(&[group.element(Level::HELP.message(hint.join("\n")))])
    }
}

impl From<Diagnostic> for Finding {
    fn from(found: Diagnostic) -> Self {
        Self {
            severity: found.severity,
            code: found.code.name(),
            path: found.path,
            message: found.message,
            hint: found.hint,
            excerpt: found.excerpt,
            record: None,
        }
    }
}

impl<F: Into<Finding>> From<Vec<F>> for Failure {
    fn from(findings: Vec<F>) -> Self {
        Self::Findings(findings.into_iter().map(Into::into).collect())
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        Self::Findings(vec![finding])
    }
}

impl Failure {
    pub fn io(path: &Path, error: impl ToString) -> Self {
        Finding::error(
            Code::Io.name(),
            path,
            error,
            "check the path, its permissions and the room on the disk",
        )
        .into()
    }

    pub fn of_skin_io(path: &Path, error: skin_io::Error) -> Self {
        let (code, hint) = match &error {
            skin_io::Error::Niff(faults) => {
                return Self::Findings(
                    faults.iter().map(|fault| Finding::of_fault(path, fault)).collect(),
                );
            }
            skin_io::Error::External(_) => (
                "niff-external",
                "keep a file and its skeleton in one folder, and write both from the same figure",
            ),
            skin_io::Error::Limit(_) => (Code::Limit.name(), "split the work into smaller files"),
            skin_io::Error::NotFinite => {
                ("not-finite", "look for a huge number, or a scale of zero")
            }
            _ => (Code::Unreadable.name(), "check that the file is whole"),
        };
        Finding::error(code, path, error, hint).into()
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Findings(findings)
                if findings.iter().any(|finding| finding.code == Code::Io.name()) =>
            {
                3
            }
            Self::Findings(_) => 1,
            Self::Said(code) => *code,
        }
    }
}

/// Text from a file, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub struct Console {
    pub json: bool,
    strict: bool,
    progress: ProgressBar,
    /// Shown, but not yet put into any JSON.
    pending: Mutex<Vec<Value>>,
}

impl Console {
    pub fn new(shared: &Shared) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {prefix}{msg}").expect("a valid template");
        Self {
            json: shared.json,
            strict: shared.strict,
            progress: ProgressBar::new_spinner().with_style(style),
            pending: Mutex::default(),
        }
    }

    /// Names the work in hand, on a terminal only.
    pub fn step(&self, step: &'static str) {
        if !self.progress.is_hidden() {
            self.progress.set_message(step);
            self.progress.enable_steady_tick(std::time::Duration::from_millis(100));
        }
    }

    pub fn at_file(&self, done: usize, count: usize, path: &Path) {
        self.progress.set_prefix(format!(
            "[{}/{count}] {}: ",
            done + 1,
            plain(&path.file_name().unwrap_or_default().to_string_lossy())
        ));
    }

    pub fn show(&self, findings: &[Finding]) {
        self.pending
            .lock()
            .expect("nothing panics with the lock held")
            .extend(findings.iter().map(Finding::json));
        // With stderr closed there is nobody to tell.
        self.progress.suspend(|| {
            for finding in findings.iter() {
                drop(writeln!(anstream::stderr(), "{}\n", finding.render()));
            }
        });
    }

    /// Shows warnings, which with `--strict` stop the command.
    pub fn warn<F: Into<Finding>>(
        &self,
        warnings: impl IntoIterator<Item = F>,
    ) -> Result<(), Failure> {
        let warnings: Vec<_> = warnings.into_iter().map(Into::into).collect();
        if self.strict && !warnings.is_empty() {
            return Err(Failure::Findings(warnings));
        }
        self.show(&warnings);
        Ok(())
    }

    /// The findings shown since the last call.
    pub fn take_diagnostics(&self) -> Value {
        std::mem::take(&mut *self.pending.lock().expect("nothing panics with the lock held")).into()
    }

    /// A reader that has gone away, as `head` does, is no failure.
    pub fn print(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let mut out = BufWriter::new(io::stdout().lock());
        match self.progress.suspend(|| write(&mut out).and_then(|()| out.flush())) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::io(Path::new("standard output"), error))
            }
            _ => Ok(()),
        }
    }

    /// Prints a command's result: `value` with its diagnostics, or else `text`.
    pub fn result(&self, mut value: Value, text: &str) -> Result<(), Failure> {
        if !self.json {
            return self
                .print(|out| text.lines().try_for_each(|line| writeln!(out, "{}", plain(line))));
        } else if value.get("diagnostics").is_none() {
            value["diagnostics"] = self.take_diagnostics();
        }
        self.print(|out| {
            serde_json::to_writer_pretty(&mut *out, &value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        })
    }

    pub fn finish(&self, outcome: Result<(), Failure>) -> ExitCode {
        self.progress.finish_and_clear();
        match &outcome {
            Err(Failure::Usage(message)) => drop(writeln!(
                anstream::stderr(),
                "error: {}\n\nFor more information, try '--help'.",
                plain(message)
            )),
            Err(Failure::Findings(findings)) => {
                self.show(findings);
                drop(self.result(json!({}), ""));
            }
            _ => {}
        }
        outcome.map_or_else(|failure| failure.exit_code().into(), |()| ExitCode::SUCCESS)
    }
}
