//! One finding about one file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Code, Excerpt, Remedy, Setting};

/// What is wrong with a file, where, and what would help.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", self.location())]
pub struct Diagnostic {
    /// Whether the work can go on.
    pub severity: Severity,
    /// The class of finding.
    pub code: Code,
    /// The file.
    pub path: PathBuf,
    /// What was found.
    pub message: String,
    /// What would help.
    pub remedy: Remedy,
    /// The place in a text file.
    pub excerpt: Option<Excerpt>,
    /// The place in a binary file: the record's path, and its byte offset.
    pub record: Option<(String, usize)>,
    /// How many more like it were only counted.
    pub more: usize,
}

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something is lost that the output could not have held.
    Note,
    /// The file works, though perhaps not everywhere or not as meant.
    Warning,
    /// The file cannot be used as it is.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Diagnostic {
    /// A finding about a whole file.
    pub fn new(
        severity: Severity,
        code: Code,
        path: &Path,
        message: impl ToString,
        remedy: impl Into<Remedy>,
    ) -> Self {
        Self {
            severity,
            code,
            path: path.into(),
            message: message.to_string(),
            remedy: remedy.into(),
            excerpt: None,
            record: None,
            more: 0,
        }
    }

    /// An error in a whole file.
    pub fn error(
        code: Code,
        path: &Path,
        message: impl ToString,
        remedy: impl Into<Remedy>,
    ) -> Self {
        Self::new(Severity::Error, code, path, message, remedy)
    }

    /// A warning about a whole file.
    pub fn warning(
        code: Code,
        path: &Path,
        message: impl ToString,
        remedy: impl Into<Remedy>,
    ) -> Self {
        Self::new(Severity::Warning, code, path, message, remedy)
    }

    /// A note about a whole file.
    pub fn note(
        code: Code,
        path: &Path,
        message: impl ToString,
        remedy: impl Into<Remedy>,
    ) -> Self {
        Self::new(Severity::Note, code, path, message, remedy)
    }

    /// A warning that a setting does nothing `here`, such as "on a Poser file".
    pub fn unused(path: &Path, setting: Setting, here: &str) -> Self {
        let message = format!("`{}` has no effect {here}", setting.name());
        Self::warning(Code::UnusedOption, path, message, Remedy::unset(setting))
    }

    /// The same finding, at these bytes of the file's `text`.
    #[must_use]
    pub fn at(self, text: &str, span: Range<usize>) -> Self {
        Self { excerpt: Some(Excerpt::new(text.as_bytes(), span, encoding_rs::UTF_8)), ..self }
    }

    /// `path:line:column`, or only the path.
    pub fn location(&self) -> String {
        let place = self.excerpt.as_ref().map(|at| format!(":{}:{}", at.line, at.column));
        format!("{}{}", self.path.display(), place.unwrap_or_default())
    }

    /// For scripts. A note is a warning there, with `note` set.
    pub fn json(&self) -> Value {
        json!({
            "severity": self.severity.max(Severity::Warning).name(),
            "note": self.severity == Severity::Note,
            "code": self.code.name(),
            "path": self.path.to_string_lossy(),
            "line": self.excerpt.as_ref().map(|excerpt| excerpt.line),
            "column": self.excerpt.as_ref().map(|excerpt| excerpt.column),
            "record": self.record.as_ref().map(|record| &record.0),
            "byte_offset": self.record.as_ref().map(|record| record.1),
            "message": self.message,
            "hint": self.remedy.to_string(),
            "remedy": self.remedy.json(),
        })
    }
}
