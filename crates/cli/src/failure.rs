//! What ends a command, and its exit code.

use std::path::Path;

use poser_figure::Code;
use sinew::Finding;

/// Why a command stops.
pub enum Failure {
    Usage(String),
    Findings(Vec<Finding>),
    /// All has been said, and only the exit code is left.
    Said(u8),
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

impl From<sinew::Error> for Failure {
    fn from(error: sinew::Error) -> Self {
        match error {
            sinew::Error::Findings(findings) => Self::Findings(findings),
            usage => Self::Usage(usage.to_string()),
        }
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

    /// What to show, where one `input` of many has failed.
    pub fn findings(self, input: &Path) -> Vec<Finding> {
        match self {
            Self::Findings(findings) => findings,
            Self::Usage(message) => {
                vec![Finding::error("usage", input, message, "try this file on its own")]
            }
            Self::Said(_) => Vec::new(),
        }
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
