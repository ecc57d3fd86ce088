//! Diagnostics about files of any kind, and the failures that end a command.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use poser_figure::{Code, Diagnostic, Excerpt, Severity};
use serde_json::{Value, json};

use crate::console::plain;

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

    pub fn render(&self) -> String {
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
