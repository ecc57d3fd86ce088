//! What can be wrong with a file.

/// Checking stops after this many faults; a file with more is beyond repair by hand.
pub(crate) const MAX_FAULTS: usize = 10_000;

/// One fault, with the record that has it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path} (byte {byte_offset}): {message}")]
#[non_exhaustive]
pub struct Fault {
    /// The class of fault.
    pub kind: FaultKind,
    /// The record, such as `envelope_list[0].weighted_parts[3]`.
    pub path: String,
    /// Where that record starts in the bytes it was read from.
    pub byte_offset: usize,
    /// What was found and what was expected.
    pub message: String,
    /// Whether it is a [`FaultKind::Value`] because a number is not finite.
    pub not_finite: bool,
}

/// The classes of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The bytes are not a NIFF 2.0 file.
    NotNiff,
    /// A size, tag or record number is wrong.
    Framing,
    /// An index points at nothing, or links form a loop.
    Reference,
    /// A number is not finite, or breaks a rule of the format.
    Value,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, byte_offset: usize, message: impl Into<String>) -> Self {
        Self { kind, path: String::new(), byte_offset, message: message.into(), not_finite: false }
    }

    pub(crate) fn framing(byte_offset: usize, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Framing, byte_offset, message)
    }

    /// Puts the path inside `outer`.
    pub(crate) fn within(mut self, outer: impl std::fmt::Display) -> Self {
        self.path =
            if self.path.is_empty() { outer.to_string() } else { format!("{outer}.{}", self.path) };
        self
    }
}
