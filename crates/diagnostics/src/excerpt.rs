//! A place in a text file.

use std::ops::Range;

use encoding_rs::Encoding;

/// How much of a long line is kept on each side of the finding.
const CONTEXT_BYTES: usize = 200;

/// A place in a file, with the text of its line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// From 1. CR, LF and CRLF each end a line.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub marked: Range<usize>,
}

/// The number of the line in which the byte after `text` stands.
pub fn line_after(text: &[u8]) -> usize {
    let [feeds, returns] = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, text).count());
    1 + feeds + returns - memchr::memmem::find_iter(text, b"\r\n").count()
}

impl Excerpt {
    /// The line in which these bytes of `text` start.
    pub fn new(text: &[u8], span: Range<usize>, encoding: &'static Encoding) -> Self {
        let is_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let (before, after) = text.split_at(span.start);
        let line = line_after(before);
        let before = before.rsplit(is_end).next().unwrap_or_default();
        let after = after.split(is_end).next().unwrap_or_default();
        let (marked, after) = after[..after.len().min(CONTEXT_BYTES)]
            .split_at(span.len().min(after.len()).min(CONTEXT_BYTES));
        let decode = |bytes: &[u8]| encoding.decode_with_bom_removal(bytes).0.into_owned();
        let shown = decode(&before[before.len().saturating_sub(CONTEXT_BYTES)..]);
        let marked = decode(marked);
        let range = shown.len()..shown.len() + marked.len();
        Self {
            line,
            column: decode(before).chars().count() + 1,
            text: shown + &marked + &decode(after),
            marked: range,
        }
    }
}
