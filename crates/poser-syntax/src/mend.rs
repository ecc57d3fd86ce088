//! Puts back one lost brace, where the indentation leaves no doubt of its place.

use crate::tree::Mark;
use crate::{Span, Tree};

/// So many places are tried from the file's start, and as many near where the indentation shifts.
const TRIES: usize = 6;

/// What the indentation cannot tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct BraceHints<'a> {
    /// Keywords that always have a block.
    pub owners: &'a [&'a str],
    /// Keywords that stand in the outer block, however they are indented.
    pub outermost: &'a [&'a str],
}

/// A statement or a brace.
struct Line {
    mark: Mark,
    span: Span,
    /// The blanks at the start of its line.
    blanks: Span,
    width: usize,
    /// The `{` of the block that it is in. For a brace, that is its own block.
    open: Option<usize>,
}

struct Layout<'t> {
    text: &'t [u8],
    lines: Vec<Line>,
    /// The first `{`, whose contents need not be indented.
    outer: usize,
    hints: &'t BraceHints<'t>,
}

impl<'t> Layout<'t> {
    fn new(tree: &'t Tree, hints: &'t BraceHints) -> Self {
        let (text, mut lines, mut open) = (tree.text(), Vec::<Line>::new(), Vec::new());
        tree.for_each_mark(|mark, span, _| {
            let blanks = tree
                .indentation(span.start)
                .or(lines.last().map(|last| last.blanks.clone()))
                .unwrap_or_default();
            let width = text[blanks.clone()]
                .iter()
                .take(1024)
                .map(|&byte| if byte == b'\t' { 4 } else { 1 })
                .sum();
            open.extend((mark == Mark::Open).then_some(lines.len()));
            lines.push(Line { mark, span, blanks, width, open: open.last().copied() });
            open.pop_if(|_| mark == Mark::Close);
        });
        let outer = lines.iter().position(|line| line.mark == Mark::Open).unwrap_or(0);
        Self { text, lines, outer, hints }
    }

    /// The statement that a `{` follows.
    fn owner(&self, open: usize) -> Option<&Line> {
        Some(&self.lines[open.checked_sub(1)?]).filter(|line| line.mark == Mark::Statement)
    }

    /// Whether a line stands too far left to be in its block.
    fn is_outside(&self, at: usize) -> bool {
        let line = &self.lines[at];
        line.open.is_some_and(|open| match line.mark {
            Mark::Close => line.width < self.lines[open].width,
            Mark::Statement if self.is_one_of(at, self.hints.outermost) => open > self.outer,
            Mark::Statement if line.blanks.end == line.span.start => {
                self.owner(open).is_some_and(|owner| line.width <= owner.width && open > self.outer)
            }
            _ => false,
        })
    }

    /// Whether a `}` closes nothing, or stands too far right for what it closes.
    fn is_orphan(&self, at: usize) -> bool {
        let line = &self.lines[at];
        line.mark == Mark::Close && line.open.is_none_or(|open| line.width > self.lines[open].width)
    }

    fn is_one_of(&self, at: usize, keywords: &[&str]) -> bool {
        let keyword = self.text[self.lines[at].span.clone()]
            .split(u8::is_ascii_whitespace)
            .next()
            .unwrap_or_default();
        keywords.iter().any(|known| keyword.eq_ignore_ascii_case(known.as_bytes()))
    }

    fn lacks_block(&self, at: usize) -> bool {
        self.is_one_of(at, self.hints.owners)
            && self.lines.get(at + 1).is_none_or(|next| next.mark != Mark::Open)
    }

    fn faults(&self) -> usize {
        (0..self.lines.len())
            .filter(|&at| self.is_outside(at) || self.is_orphan(at) || self.lacks_block(at))
            .count()
    }

    /// The first few lines that are `wanted`, and those just before the byte `near`.
    fn some(&self, near: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let all: Vec<_> = (0..self.lines.len()).filter(|&at| wanted(at)).collect();
        let end = (all.partition_point(|&at| self.lines[at].span.start <= near) + 1).min(all.len());
        all.iter().take(TRIES).chain(&all[end.saturating_sub(TRIES)..end]).copied().collect()
    }

    /// Each place for a `}`: the line that it would come before, and the blanks that it would have.
    fn closes(&self, near: usize) -> Vec<(usize, Span)> {
        let before = |at: usize| (at, self.lines[self.lines[at].open.unwrap_or(at)].blanks.clone());
        self.some(near, |at| self.is_outside(at))
            .into_iter()
            .map(before)
            .chain([(self.lines.len(), 0..0)])
            .collect()
    }

    /// The same for a `{`.
    fn opens(&self, near: usize) -> Vec<(usize, Span)> {
        // Poser indents a brace with the block's contents; people often put it with the keyword.
        let steps = (0..self.lines.len())
            .filter(|&at| self.lines[at].mark == Mark::Open)
            .filter_map(|at| Some(self.lines[at].width > self.owner(at)?.width));
        let is_inset = steps.map(|deeper| if deeper { 1 } else { -1 }).sum::<isize>() >= 0;
        let for_orphan = |at: usize| {
            let close = &self.lines[at];
            let owner = self.lines[..at]
                .iter()
                .rposition(|line| line.width + usize::from(is_inset) <= close.width)?;
            (self.lines[owner].mark == Mark::Statement).then(|| (owner + 1, close.blanks.clone()))
        };
        let for_owner = |at: usize| {
            (
                at + 1,
                self.lines[(at + usize::from(is_inset)).min(self.lines.len() - 1)].blanks.clone(),
            )
        };
        let orphans = self.some(near, |at| self.is_orphan(at)).into_iter().filter_map(for_orphan);
        let outer =
            self.lines.first().filter(|first| first.mark == Mark::Statement).map(|_| (0, 0..0));
        orphans
            .chain(self.some(near, |at| self.lacks_block(at)).into_iter().map(for_owner))
            .chain(outer)
            .collect()
    }

    /// Where a brace goes that comes before a line, and the bytes to put there. It takes a line of just
    /// its blanks if one was left behind, and else a new line.
    fn insertion(
        &self,
        before: usize,
        blanks: &[u8],
        brace: &[u8],
        line_end: &[u8],
    ) -> (usize, Vec<u8>) {
        let is_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let mark = if self.text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
        let from = before.checked_sub(1).map_or(mark, |last| self.lines[last].span.end);
        let gap = &self.text
            [from..self.lines.get(before).map_or(self.text.len(), |line| line.span.start)];
        let own_line = [if before == 0 { b"" } else { line_end }, blanks, line_end].concat();
        match (
            gap.windows(own_line.len()).position(|part| part == own_line),
            gap.iter().position(is_end),
        ) {
            (Some(at), _) if before > 0 || at == 0 => {
                (from + at + own_line.len() - line_end.len(), brace.into())
            }
            _ if before == 0 => (from, [brace, line_end].concat()),
            (_, Some(end)) => (from + end, [line_end, blanks, brace].concat()),
            (_, None) => (from, [b" ", brace].concat()),
        }
    }
}

/// For a text that lacks just one brace: the offset where it belongs, and the bytes to put there.
/// There is no answer if two places are as
/// likely, or if none agrees with the indentation.
pub fn lost_brace(tree: &Tree, hints: &BraceHints) -> Option<(usize, Vec<u8>)> {
    let (near, layout) = (tree.problems().first()?.span.start, Layout::new(tree, hints));
    let count = |mark: Mark| layout.lines.iter().filter(|line| line.mark == mark).count() as isize;
    let (brace, mut places) = match count(Mark::Open) - count(Mark::Close) {
        1 => (b"}", layout.closes(near)),
        -1 => (b"{", layout.opens(near)),
        _ => return None,
    };
    places.sort_by_key(|(before, _)| *before);
    places.dedup_by_key(|(before, _)| *before);
    let judge = |(before, blanks): (usize, Span)| {
        let (at, bytes) = layout.insertion(before, &layout.text[blanks], brace, tree.line_end());
        let mended = Tree::parse([&layout.text[..at], &bytes, &layout.text[at..]].concat());
        mended
            .problems()
            .is_empty()
            .then(|| (Layout::new(&mended, hints).faults(), before, (at, bytes)))
    };
    let mut judged: Vec<_> = places.into_iter().filter_map(judge).collect();
    judged.sort();
    let (faults, before, found) = judged.first()?.clone();
    // Within a run of closing braces, one place is as good as another.
    let is_rival = |(its_faults, other, _): &(usize, usize, _)| {
        *its_faults == faults
            && layout.lines[before..*other].iter().any(|line| line.mark != Mark::Close)
    };
    let inner = layout
        .lines
        .iter()
        .filter(|line| {
            line.mark == Mark::Statement && line.open.is_some_and(|open| open > layout.outer)
        })
        .count();
    let is_indented = 2 * faults <= inner && faults <= layout.faults();
    (is_indented && !judged[1..].iter().any(is_rival)).then_some(found)
}
