//! Changes to a file's text that leave every other byte alone.

use crate::tree::Mark;
use crate::{Problem, Span, Tree};

/// Replacements to make in one text, in any order.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    changes: Vec<(Span, Vec<u8>)>,
}

impl Edits {
    /// Puts `with` in place of `span`. An empty span inserts, and empty bytes delete.
    pub fn replace(&mut self, span: Span, with: impl Into<Vec<u8>>) {
        self.changes.push((span, with.into()));
    }

    /// The text with the changes made. Insertions at one place keep their order, and a change that
    /// starts inside a range that another replaces is dropped with that range.
    ///
    /// # Panics
    /// If a span lies outside `text`.
    pub fn apply(mut self, text: &[u8]) -> Vec<u8> {
        self.changes
            .sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let mut out = Vec::with_capacity(text.len());
        let mut done = 0;
        for (span, with) in &self.changes {
            if span.start >= done {
                out.extend_from_slice(&text[done..span.start]);
                out.extend_from_slice(with);
                done = span.end;
            }
        }
        out.extend_from_slice(&text[done..]);
        out
    }
}

/// The text indented as Poser does it: a tab for each block inside the outer one, and braces with
/// their block's contents. Only the blanks at the start of a line change.
pub fn indent(tree: &Tree) -> Vec<u8> {
    let text = tree.text();
    let mut out = Vec::with_capacity(text.len());
    let mut done = 0;
    tree.for_each_mark(|_: Mark, span, depth| {
        if let Some(blanks) = tree.indentation(span.start) {
            out.extend_from_slice(&text[done..blanks.start]);
            out.extend(std::iter::repeat_n(b'\t', (depth - 1).max(0) as usize));
            done = blanks.end;
        }
    });
    out.extend_from_slice(&text[done..]);
    // Stray bytes that moved to the very start could pass for a byte order mark, or for UTF-16.
    let same_start = Problem::skip_byte_order_mark(&out) == Problem::skip_byte_order_mark(text);
    if same_start { out } else { text.into() }
}
