//! Finds what is wrong with a file's blocks, and which braces would mend it.
//!
//! The caller's [`Grammar`] says which statement may stand in which block. `outline` lists the
//! statements and braces, `walk` reads them up to the first fault, and `search` tries a brace more
//! or less at each place before that.

mod outline;
mod search;
mod walk;

use crate::{Span, Tree};
use outline::Outline;
use walk::Walk;

/// A kind of block, as a [`Grammar`] numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockKind(pub u8);

impl BlockKind {
    /// The block that holds the whole file.
    pub const OUTER: Self = Self(0);
}

/// How a statement fits into a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// It never has a block of its own.
    Line,
    /// It always has one, of this kind.
    Block(BlockKind),
    /// It may have one, of this kind.
    Either(BlockKind),
    /// It belongs in some other kind of block.
    Misplaced,
}

/// Which statements stand in which blocks. Keywords come in lower case.
pub trait Grammar {
    /// How many kinds of block there are. Every [`BlockKind`] that it gives must be less.
    fn kinds(&self) -> u8;
    /// How a statement fits into a block of the kind `parent`.
    fn placement(&self, parent: BlockKind, keyword: &str) -> Placement;
    /// How many of the lines after a statement are names that belong to it.
    fn name_lines(&self, keyword: &str) -> u8;
}

/// The first thing that shows a file's blocks to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A statement lacks its block.
    NoBlock,
    /// A `{` follows nothing that has a block.
    StrayBlock,
    /// A statement is in a block where it does not belong.
    Misplaced,
    /// A `}` closes nothing.
    Unopened,
    /// The file ends within a block.
    Unclosed,
}

/// One brace more or less.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BraceChange {
    /// `{` or `}`.
    pub brace: char,
    /// The bytes that go. It is empty where a brace is added.
    pub span: Span,
    /// The bytes that come in their place.
    pub with: Vec<u8>,
    /// The brace that goes, or the statement or brace that the new one follows.
    pub beside: Span,
}

/// What [`diagnose`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// What is wrong.
    pub fault: Fault,
    /// The statement or brace at which that shows.
    pub span: Span,
    /// Sets of changes that each leave no fault, the likeliest first.
    pub cures: Vec<Vec<BraceChange>>,
    /// Whether the first cure agrees better with the grammar and the indentation than any other.
    pub is_sure: bool,
    /// If there is no cure, the single changes after which most of the file can be read.
    pub leads: Vec<BraceChange>,
}

/// None if the braces balance and every block is where it belongs.
pub fn diagnose(tree: &Tree, grammar: &dyn Grammar) -> Option<Diagnosis> {
    let outline = Outline::new(tree, grammar);
    // A plain line in an odd place is no proof, since no grammar knows every version of Poser.
    let start = if tree.problems().is_empty() { Walk::of_blocks() } else { Walk::strict() };
    let stop = start.run(&outline, 0).err()?;
    let found = search::cures(&outline);
    let changes = |changes: &[search::Change]| -> Vec<_> {
        changes.iter().map(|change| change.in_text(&outline)).collect()
    };
    Some(Diagnosis {
        fault: stop.fault,
        span: outline.lines.get(stop.culprit).map(|line| line.span.clone()).unwrap_or_default(),
        cures: found.cures.iter().map(|cure| changes(cure)).collect(),
        is_sure: found.is_sure,
        leads: changes(&found.leads),
    })
}
