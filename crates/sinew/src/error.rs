//! The errors that end a conversion, and the faults of file formats as diagnostics.

use std::path::Path;

use diagnostics::{Code, Diagnostic, Remedy, Setting, Tool};
use envelope_format::FaultKind;

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, or the input.
    #[error("{0}; {1}")]
    Usage(String, Remedy),
    /// What is wrong with the input. At least one is an error.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Diagnostics(Vec<Diagnostic>),
    /// The caller [asked](crate::Options::cancel) for the work to end.
    #[error("the work was cancelled")]
    Cancelled,
}

impl From<Vec<Diagnostic>> for Error {
    fn from(found: Vec<Diagnostic>) -> Self {
        Self::Diagnostics(found)
    }
}

impl From<Diagnostic> for Error {
    fn from(found: Diagnostic) -> Self {
        Self::Diagnostics(vec![found])
    }
}

impl From<Box<Diagnostic>> for Error {
    fn from(found: Box<Diagnostic>) -> Self {
        Self::from(*found)
    }
}

/// The advice for a number that is not finite.
pub(crate) const NOT_FINITE: &str = "look for a huge number, or a scale of zero";

/// A fault in the NIFF file at `path`.
pub fn niff_fault(path: &Path, fault: &envelope_format::Fault) -> Diagnostic {
    let look = || Remedy::run("look at the record", Tool::Dump);
    let (code, remedy) = match fault.kind {
        FaultKind::NotNiff => (Code::NotNiff, "give a NIFF 2.0 file, such as sinew writes".into()),
        FaultKind::Framing => (
            Code::NiffFraming,
            Remedy::run("the file may be cut short; see what is left", Tool::Dump),
        ),
        FaultKind::Reference => (Code::NiffReference, look()),
        _ => (Code::NiffValue, look()),
    };
    Diagnostic {
        record: Some((fault.path.clone(), fault.byte_offset)),
        ..Diagnostic::error(code, path, fault, remedy)
    }
}

/// The remedy for a packed file that is too large.
pub(crate) fn make_it_smaller() -> Remedy {
    Remedy::choose("use fewer triangles", Setting::Triangles).or("write fewer or shorter clips")
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>, remedy: impl Into<Remedy>) -> Self {
        Self::Usage(message.into(), remedy.into())
    }

    /// For a `frame` that lies past the `last`.
    pub(crate) fn no_frame(frame: usize, last: usize) -> Self {
        Self::usage(format!("there is no frame {frame}"), format!("the frames go from 0 to {last}"))
    }

    /// The same as diagnostics, where the input was the file at `path`.
    pub fn into_diagnostics(self, path: &Path) -> Vec<Diagnostic> {
        match self {
            Self::Diagnostics(found) => found,
            Self::Usage(message, remedy) => {
                vec![Diagnostic::error(Code::Usage, path, message, remedy)]
            }
            Self::Cancelled => Vec::new(),
        }
    }

    /// A fault that `skin_io` found in the file at `path`, or in what was made of it.
    pub fn of_skin_io(path: &Path, error: skin_io::Error) -> Self {
        use packed_format::Fault;
        let (code, remedy) = match &error {
            skin_io::Error::Niff(faults) => {
                return Self::Diagnostics(faults.iter().map(|it| niff_fault(path, it)).collect());
            }
            skin_io::Error::External(_) => (
                Code::NiffExternal,
                "keep a file and its skeleton in one folder, and write both from the same figure"
                    .into(),
            ),
            skin_io::Error::Packed(Fault::Memory(_)) => (Code::Budget, make_it_smaller()),
            skin_io::Error::Packed(Fault::OtherSkeleton) => (
                Code::NoMatch,
                Remedy::choose("write them again for this model", Setting::For).or(Remedy::choose(
                    "give it the nodes of the .snw file that they were made for",
                    Setting::Skeleton,
                )),
            ),
            skin_io::Error::Limit(_) | skin_io::Error::Packed(Fault::LongNames) => {
                (Code::Limit, "split the work into smaller files".into())
            }
            skin_io::Error::NotFinite => (Code::NotFinite, NOT_FINITE.into()),
            _ => (Code::Unreadable, "check that the file is whole".into()),
        };
        Diagnostic::error(code, path, error, remedy).into()
    }
}
