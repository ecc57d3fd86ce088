//! Mending with no more of a grammar than two lists of keywords.

use super::{BlockKind, Fit, Grammar, diagnose};
use crate::Tree;

/// What the indentation cannot tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct BraceHints<'a> {
    /// Keywords that always have a block.
    pub owners: &'a [&'a str],
    /// Keywords that stand in the outer block, however they are indented.
    pub outermost: &'a [&'a str],
}

impl Grammar for BraceHints<'_> {
    fn kinds(&self) -> u8 {
        2
    }

    fn fit(&self, parent: BlockKind, keyword: &str) -> Fit {
        let is_in = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(keyword));
        if is_in(self.outermost) && parent != BlockKind::OUTER {
            Fit::Misplaced
        } else if is_in(self.owners) {
            Fit::Block(BlockKind(1))
        } else {
            Fit::Either(BlockKind(1))
        }
    }

    fn name_lines(&self, _: &str) -> u8 {
        0
    }
}

/// For a text that lacks just one brace: the offset where it belongs, and the bytes to put there.
/// There is no answer if another cure is as likely. [`diagnose`] finds more kinds of fault.
pub fn lost_brace(tree: &Tree, hints: &BraceHints) -> Option<(usize, Vec<u8>)> {
    let found = diagnose(tree, hints).filter(|found| found.is_sure)?;
    match &found.cures[0][..] {
        [change] if change.span.is_empty() => Some((change.span.start, change.with.clone())),
        _ => None,
    }
}
