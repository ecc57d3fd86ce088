//! Everything that the program says: results on stdout, and diagnostics and progress on stderr.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::args::Shared;
use crate::finding::{Failure, Finding};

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
