//! What ends a command, and its exit code.

use std::path::Path;

use diagnostics::{Code, Diagnostic};

use crate::messages::{hint, with_flags};

/// Why a command stops.
pub enum Failure {
    Usage(String),
    Diagnostics(Vec<Diagnostic>),
    /// All has been said, and only the exit code is left.
    Said(u8),
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(findings: Vec<Diagnostic>) -> Self {
        Self::Diagnostics(findings)
    }
}

impl From<Diagnostic> for Failure {
    fn from(finding: Diagnostic) -> Self {
        Self::Diagnostics(vec![finding])
    }
}

impl From<Box<Diagnostic>> for Failure {
    fn from(finding: Box<Diagnostic>) -> Self {
        Self::from(*finding)
    }
}

impl From<sinew::Error> for Failure {
    fn from(error: sinew::Error) -> Self {
        match error {
            sinew::Error::Diagnostics(findings) => Self::Diagnostics(findings),
            sinew::Error::Usage(message, remedy) => {
                Self::Usage(format!("{}; {}", with_flags(&message, &remedy), hint(&remedy)))
            }
            usage => Self::Usage(usage.to_string()),
        }
    }
}

impl Failure {
    pub fn io(path: &Path, error: impl ToString) -> Self {
        safe_write::io_error(path, error).into()
    }

    /// What to show, where one `input` of many has failed.
    pub fn findings(self, input: &Path) -> Vec<Diagnostic> {
        match self {
            Self::Diagnostics(findings) => findings,
            Self::Usage(message) => {
                vec![Diagnostic::error(Code::Usage, input, message, "try this file on its own")]
            }
            Self::Said(_) => Vec::new(),
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) => 2,
            Self::Diagnostics(findings)
                if findings.iter().any(|finding| finding.code == Code::Io) =>
            {
                3
            }
            Self::Diagnostics(_) => 1,
            Self::Said(code) => *code,
        }
    }
}
