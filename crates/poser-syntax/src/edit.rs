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
    pub fn apply(self, text: &[u8]) -> Vec<u8> {
        self.apply_and_trace(text).0
    }

    /// The same, with where each change stands in the old text and in the new, in order.
    ///
    /// # Panics
    /// If a span lies outside `text`.
    pub fn apply_and_trace(mut self, text: &[u8]) -> (Vec<u8>, Vec<[Span; 2]>) {
        let mut trace = Vec::new();
        self.changes
            .sort_by_key(|(span, _)| (span.start, !span.is_empty(), std::cmp::Reverse(span.end)));
        let mut out = Vec::with_capacity(text.len());
        let mut done = 0;
        for (span, with) in &self.changes {
            if span.start >= done {
                out.extend_from_slice(&text[done..span.start]);
                trace.push([span.clone(), out.len()..out.len() + with.len()]);
                out.extend_from_slice(with);
                done = span.end;
            }
        }
        out.extend_from_slice(&text[done..]);
        (out, trace)
    }
}

/// The text indented as Poser does it: a tab for each block inside the outer one, and braces with
/// their block's contents. Only the blanks at the start of a line change.
pub fn indent(tree: &Tree) -> Vec<u8> {
    indentation_edits(tree).apply(tree.text())
}

/// The changes that [`indent`] makes.
pub fn indentation_edits(tree: &Tree) -> Edits {
    let text = tree.text();
    let mut edits = Edits::default();
    tree.for_each_mark(|_: Mark, span, depth| {
        let tabs = (depth - 1).max(0) as usize;
        let is_right = |blanks: &Span| {
            blanks.len() == tabs && text[blanks.clone()].iter().all(|&byte| byte == b'\t')
        };
        if let Some(blanks) = tree.indentation(span.start).filter(|blanks| !is_right(blanks)) {
            edits.replace(blanks, vec![b'\t'; tabs]);
        }
    });
    // Stray bytes that moved to the very start could pass for a byte order mark, or for UTF-16.
    // Four bytes tell that, and each change is on a line of its own.
    let out = Edits { changes: edits.changes.iter().take(4).cloned().collect() }.apply(text);
    let same_start = Problem::skip_byte_order_mark(&out) == Problem::skip_byte_order_mark(text);
    if same_start { edits } else { Edits::default() }
}
