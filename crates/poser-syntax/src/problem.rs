//! What can be wrong with a file's syntax.

use crate::Span;

/// A fault in a file, with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Problem {
    /// The class of fault.
    pub kind: ProblemKind,
    /// Where it is.
    pub span: Span,
    /// What was found.
    pub message: String,
    /// A likely fix.
    pub hint: &'static str,
}

/// The classes of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A brace has no partner.
    UnbalancedBrace,
    /// The bytes are some other kind of file, or a damaged one.
    Unreadable,
    /// A word stands where a number should.
    BadNumber,
    /// A face names a vertex that does not exist.
    BadIndex,
    /// The file is past a stated limit.
    Limit,
}

impl Problem {
    pub(crate) fn new(
        kind: ProblemKind,
        span: Span,
        message: impl Into<String>,
        hint: &'static str,
    ) -> Self {
        Self { kind, span, message: message.into(), hint }
    }

    /// The length of the UTF-8 byte order mark that `text` starts with, if any.
    ///
    /// UTF-16 is refused by name, since it would otherwise read as a file of unknown keywords.
    pub(crate) fn skip_byte_order_mark(text: &[u8]) -> Result<usize, Self> {
        match text {
            [0xef, 0xbb, 0xbf, ..] => Ok(3),
            [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [1..=255, 0, 1..=255, 0, ..]
            | [0, 1..=255, 0, 1..=255, ..] => Err(Self::new(
                ProblemKind::Unreadable,
                0..0,
                "this file is UTF-16 text, which is not a Poser encoding",
                "save it again as UTF-8 or ANSI",
            )),
            _ => Ok(0),
        }
    }
}
