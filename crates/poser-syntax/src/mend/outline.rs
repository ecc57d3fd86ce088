//! A file as a flat list of statements and braces, with their indentation.

use std::collections::HashMap;

use super::{BlockKind, Grammar, Placement};
use crate::balance::width_of;
use crate::tree::Mark;
use crate::words::is_blank;
use crate::{Span, Tree};

/// A longer run of like lines, such as a morph's deltas, says no more than its ends do.
const LONGEST_RUN: usize = 5;

/// A statement or a brace.
pub(super) struct Line {
    pub mark: Mark,
    pub span: Span,
    /// The blanks at the start of its line.
    pub blanks: Span,
    pub width: usize,
    /// An index into [`Outline::keywords`].
    keyword: usize,
}

impl Line {
    pub fn starts_its_line(&self) -> bool {
        self.blanks.end == self.span.start
    }
}

/// What the grammar says of one keyword.
struct Keyword {
    /// For each kind of parent.
    placements: Vec<Placement>,
    name_lines: u8,
}

pub(super) struct Outline<'t> {
    text: &'t [u8],
    line_end: &'static [u8],
    pub lines: Vec<Line>,
    keywords: Vec<Keyword>,
    /// Poser indents a brace with the block's contents; people often put it with the keyword.
    pub braces_are_inset: bool,
    pub is_indented: bool,
}

impl<'t> Outline<'t> {
    pub fn new(tree: &'t Tree, grammar: &dyn Grammar) -> Self {
        let text = tree.text();
        let (mut lines, mut keywords) = (Vec::<Line>::new(), Vec::new());
        let mut known = HashMap::new();
        let mut last_keyword = (&text[..0], 0);
        let mut run = 0;
        tree.for_each_mark(|mark, span, _| {
            let word = first_word(&text[span.clone()]);
            if word != last_keyword.0 || keywords.is_empty() {
                let index = *known.entry(word).or_insert_with(|| {
                    keywords.push(Keyword::new(word, grammar));
                    keywords.len() - 1
                });
                last_keyword = (word, index);
            }
            let own = tree.indentation(span.start);
            let (blanks, width) = match (own, lines.last()) {
                (Some(blanks), _) => (blanks.clone(), width_of(&text[blanks])),
                (None, Some(last)) => (last.blanks.clone(), last.width),
                (None, None) => (0..0, 0),
            };
            let line = Line { mark, span, blanks, width, keyword: last_keyword.1 };
            let is_like = |last: &Line| {
                (last.mark, last.keyword, last.width) == (mark, line.keyword, line.width)
            };
            run = if mark == Mark::Statement && lines.last().is_some_and(is_like) {
                run + 1
            } else {
                0
            };
            if run >= LONGEST_RUN {
                lines.pop();
            }
            lines.push(line);
        });
        let owned = lines.windows(2).filter(|pair| pair[1].mark == Mark::Open);
        let votes = owned.map(|pair| if pair[1].width > pair[0].width { 1 } else { -1 });
        Self {
            text,
            line_end: tree.line_end(),
            braces_are_inset: votes.sum::<isize>() >= 0,
            is_indented: lines.iter().any(|line| line.width > 0),
            lines,
            keywords,
        }
    }

    pub fn placement(&self, parent: BlockKind, line: usize) -> Placement {
        self.keywords[self.lines[line].keyword].placements[usize::from(parent.0)]
    }

    pub fn name_lines(&self, line: usize) -> u8 {
        self.keywords[self.lines[line].keyword].name_lines
    }

    /// The bytes that go with a brace: its whole line, if it has that to itself.
    pub fn removal(&self, line: usize) -> Span {
        let brace = &self.lines[line];
        let after = &self.text[brace.span.end..];
        let blanks = after.iter().take_while(|&&byte| is_blank(byte)).count();
        let line_end = match after[blanks..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            [] => 0,
            _ => return brace.span.start..brace.span.end + blanks,
        };
        if brace.starts_its_line() {
            brace.blanks.start..brace.span.end + blanks + line_end
        } else {
            brace.span.clone()
        }
    }

    /// Where a brace goes that comes before a line, and the bytes to put there. It is indented like
    /// `model`. It takes a line of just those blanks if one was left behind, and else a new line.
    pub fn insertion(&self, before: usize, model: Option<usize>, brace: u8) -> (usize, Vec<u8>) {
        let blanks = model.map_or(&b""[..], |line| &self.text[self.lines[line].blanks.clone()]);
        let line_end = self.line_end;
        let Some(last) = before.checked_sub(1) else {
            let start = if self.text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
            let is_left = self.text[start..].starts_with(line_end);
            return (start, [&[brace][..], if is_left { &b""[..] } else { line_end }].concat());
        };
        let from = self.lines[last].span.end;
        let to = self.lines.get(before).map_or(self.text.len(), |line| line.span.start);
        let gap = &self.text[from..to];
        let left_behind = [line_end, blanks, line_end].concat();
        if let Some(at) = gap.windows(left_behind.len()).position(|part| part == left_behind) {
            (from + at + line_end.len() + blanks.len(), vec![brace])
        } else if let Some(end) = memchr::memchr2(b'\r', b'\n', gap) {
            (from + end, [line_end, blanks, &[brace]].concat())
        } else {
            (from, vec![b' ', brace])
        }
    }
}

impl Keyword {
    fn new(word: &[u8], grammar: &dyn Grammar) -> Self {
        let keyword = String::from_utf8_lossy(word).to_ascii_lowercase();
        Self {
            placements: (0..grammar.kinds())
                .map(|kind| grammar.placement(BlockKind(kind), &keyword))
                .collect(),
            name_lines: grammar.name_lines(&keyword),
        }
    }
}

/// All lines that start with no letter, such as rows of numbers, share the empty word.
fn first_word(statement: &[u8]) -> &[u8] {
    if !statement.first().is_some_and(u8::is_ascii_alphabetic) {
        return &[];
    }
    statement.split(|&byte| is_blank(byte)).next().unwrap_or_default()
}
