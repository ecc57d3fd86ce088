//! Diagnostics about files of any kind, and the errors that end a conversion.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Diagnostic, Excerpt, Severity};

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, or the input.
    #[error("{0}")]
    Usage(String),
    /// What is wrong with the input. At least one is an error.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Findings(Vec<Finding>),
    /// The caller [asked](crate::Options::cancel) for the work to end.
    #[error("the work was cancelled")]
    Cancelled,
}

/// A diagnostic about a file of any kind.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {message}", self.location())]
#[non_exhaustive]
pub struct Finding {
    /// Whether the work can go on.
    pub severity: Severity,
    /// The class of finding, which scripts may rely on.
    pub code: &'static str,
    /// The file.
    pub path: PathBuf,
    /// What was found.
    pub message: String,
    /// A likely fix.
    pub hint: String,
    /// The place in a text file.
    pub excerpt: Option<Excerpt>,
    /// In a NIFF file: the record's path and its byte offset.
    pub record: Option<(String, usize)>,
    /// How many more like it were only counted.
    pub more: usize,
    /// Whether this warning is only a note: of a loss that the target could not have avoided.
    pub is_note: bool,
}

impl Finding {
    /// The code of an option that has no effect.
    pub const UNUSED_OPTION: &'static str = "unused-option";

    /// An error in a whole file.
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
            more: 0,
            is_note: false,
        }
    }

    /// A warning about a whole file.
    pub fn warning(
        code: &'static str,
        path: &Path,
        message: impl ToString,
        hint: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, path, message, hint) }
    }

    /// A [note](Self::is_note) about a whole file.
    pub fn note(
        code: &'static str,
        path: &Path,
        message: impl ToString,
        hint: impl Into<String>,
    ) -> Self {
        Self { is_note: true, ..Self::warning(code, path, message, hint) }
    }

    /// A warning that `flag` does nothing `here`, such as "on a .nif".
    pub fn unused(path: &Path, flag: &str, here: &str) -> Self {
        Self::warning(
            Self::UNUSED_OPTION,
            path,
            format!("{flag} has no effect {here}"),
            "leave it out",
        )
    }

    /// `path:line:column`, or only the path.
    pub fn location(&self) -> String {
        let place = self.excerpt.as_ref().map(|at| format!(":{}:{}", at.line, at.column));
        format!("{}{}", self.path.display(), place.unwrap_or_default())
    }

    /// A fault in a NIFF file.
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
            more: found.more,
            is_note: false,
        }
    }
}

impl<F: Into<Finding>> From<Vec<F>> for Error {
    fn from(findings: Vec<F>) -> Self {
        Self::Findings(findings.into_iter().map(Into::into).collect())
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self::Findings(vec![finding])
    }
}

impl Error {
    /// For a `frame` that lies past the `last`.
    pub(crate) fn no_frame(frame: usize, last: usize) -> Self {
        Self::Usage(format!("there is no frame {frame}; the frames go from 0 to {last}"))
    }

    /// A fault that `skin_io` found in the file at `path`, or in what was made of it.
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
            skin_io::Error::Packed(packed_format::Fault::Memory(_)) => {
                ("budget", "lower --triangles, or write fewer or shorter clips")
            }
            skin_io::Error::Packed(packed_format::Fault::OtherSkeleton) => (
                Code::NoMatch.name(),
                "write them again with --for this model, or convert it with --skeleton and \
                 the .snw file that they were made for",
            ),
            skin_io::Error::Limit(_) | skin_io::Error::Packed(packed_format::Fault::LongNames) => {
                (Code::Limit.name(), "split the work into smaller files")
            }
            skin_io::Error::NotFinite => {
                ("not-finite", "look for a huge number, or a scale of zero")
            }
            _ => (Code::Unreadable.name(), "check that the file is whole"),
        };
        Finding::error(code, path, error, hint).into()
    }
}
