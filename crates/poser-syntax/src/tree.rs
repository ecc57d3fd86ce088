//! The lossless tree: the text itself, and twelve bytes for each statement.

use std::borrow::Cow;

use crate::parse::{Parsed, parse};
use crate::words::{Words, indentation, is_blank, unquote};
use crate::{Problem, Span, balance, number};

pub(crate) const NONE: u32 = u32::MAX;

/// A parsed Poser file. Comments, spacing and line ends stay in the text between its statements.
#[derive(Clone, Debug)]
pub struct Tree<'a> {
    text: Cow<'a, [u8]>,
    /// In file order, so a statement's descendants follow it directly.
    nodes: Vec<Node>,
    blocks: Vec<Block>,
    strays: Vec<u32>,
    problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub start: u32,
    pub end: u32,
    pub block: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub open: u32,
    pub close: u32,
    /// The first node that is not inside the block.
    pub after: u32,
}

/// What [`Tree::for_each_mark`] visits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Statement,
    Open,
    Close,
}

impl<'a> Tree<'a> {
    /// Parses plain text; see [`crate::gzip`] for compressed files. Faults go to
    /// [`Self::problems`].
    pub fn parse(text: impl Into<Cow<'a, [u8]>>) -> Self {
        let text = text.into();
        let (Parsed { nodes, blocks, strays }, problems) = match parse(&text) {
            Ok(parsed) => (parsed, Vec::new()),
            Err(problem) => (Parsed::default(), vec![problem]),
        };
        let unclosed = blocks.iter().filter(|block| block.close == NONE).count();
        let surplus = strays.len();
        let mut tree = Self { text, nodes, blocks, strays, problems };
        if unclosed + surplus > 0 {
            tree.problems.push(balance::locate(&tree, unclosed, surplus));
        }
        tree
    }

    /// The text that was parsed.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The faults found. With any, Poser would ignore the file.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The statements outside any block. In a healthy file those are nameless blocks.
    pub fn top(&self) -> Statements<'_> {
        Statements { tree: self, next: 0, end: self.nodes.len() as u32 }
    }

    /// The contents of each outer block. Most files have one, and some have several end to end. A
    /// file of bare statements, as an included one may be, counts as one.
    pub fn bodies(&self) -> Vec<Statements<'_>> {
        // Prose may stand before an outer brace, and then owns it.
        let is_outer = |statement: &Statement| {
            statement.text().is_empty() || statement.child("version").is_some()
        };
        let bodies: Vec<_> = self.top().filter(is_outer).map(|outer| outer.children()).collect();
        if bodies.is_empty() { vec![self.top()] } else { bodies }
    }

    /// The statements of [`Self::bodies`], end to end.
    pub fn body(&self) -> impl Iterator<Item = Statement<'_>> {
        self.bodies().into_iter().flatten()
    }

    /// Every statement at any depth, in file order.
    pub fn all(&self) -> impl Iterator<Item = Statement<'_>> {
        (0..self.nodes.len() as u32).map(|index| Statement { tree: self, index })
    }

    /// The statement whose [`Statement::id`] is `id`.
    pub fn statement(&self, id: u32) -> Option<Statement<'_>> {
        ((id as usize) < self.nodes.len()).then_some(Statement { tree: self, index: id })
    }

    /// Writes the statements and braces out again, with what stood between them.
    pub fn print(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.text.len());
        let mut done = 0;
        self.for_each_mark(|mark, span, _| {
            out.extend_from_slice(&self.text[done..span.start]);
            out.extend_from_slice(match mark {
                Mark::Statement => &self.text[span.clone()],
                Mark::Open => b"{",
                Mark::Close => b"}",
            });
            done = span.end;
        });
        out.extend_from_slice(&self.text[done..]);
        out
    }

    /// The file's first line end: LF, CR or CRLF.
    pub fn line_end(&self) -> &'static [u8] {
        match memchr::memchr2(b'\r', b'\n', &self.text).map(|at| &self.text[at..]) {
            Some([b'\r', b'\n', ..]) => b"\r\n",
            Some([b'\r', ..]) => b"\r",
            _ => b"\n",
        }
    }

    /// Visits statements and braces in file order, each with its depth. A brace is inside its
    /// block.
    pub(crate) fn for_each_mark(&self, mut visit: impl FnMut(Mark, Span, isize)) {
        let brace = |at: u32| at as usize..at as usize + 1;
        let mut closes: Vec<u32> = Vec::new();
        let mut strays = self.strays.iter().copied().peekable();
        let mut depth = 0;
        let past_the_end = Node { start: NONE, end: NONE, block: NONE };
        for node in self.nodes.iter().chain([&past_the_end]) {
            let mut next_close = || {
                closes
                    .pop_if(|at| *at < node.start)
                    .or_else(|| strays.next_if(|at| *at < node.start))
            };
            while let Some(at) = next_close() {
                visit(Mark::Close, brace(at), depth);
                depth -= 1;
            }
            if node.start < node.end {
                visit(Mark::Statement, node.start as usize..node.end as usize, depth);
            }
            if let Some(block) = self.blocks.get(node.block as usize) {
                depth += 1;
                visit(Mark::Open, brace(block.open), depth);
                closes.push(block.close);
            }
        }
    }

    /// The blanks before `at`, if nothing else stands before it on its line.
    pub(crate) fn indentation(&self, at: usize) -> Option<Span> {
        indentation(&self.text, at)
    }

    /// How far the line that holds a byte is indented, in spaces. A tab counts as four.
    ///
    /// # Panics
    /// If `at` lies past the end of the text.
    pub fn indent_at(&self, at: usize) -> usize {
        let start = memchr::memrchr2(b'\r', b'\n', &self.text[..at]).map_or(0, |end| end + 1);
        let line = &self.text[start..];
        balance::width_of(&line[..line.iter().take_while(|&&byte| is_blank(byte)).count()])
    }
}

/// A keyword, the rest of its line, and the block that follows if there is one.
#[derive(Clone, Copy)]
pub struct Statement<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Statement<'t> {
    #[inline]
    fn node(&self) -> Node {
        self.tree.nodes[self.index as usize]
    }

    #[inline]
    fn block(&self) -> Option<Block> {
        self.tree.blocks.get(self.node().block as usize).copied()
    }

    /// A number that finds this statement again in [`Tree::statement`].
    pub fn id(&self) -> u32 {
        self.index
    }

    /// Where the keyword and the rest of the line stand, without block or comment.
    #[inline]
    pub fn span(&self) -> Span {
        let node = self.node();
        node.start as usize..node.end as usize
    }

    /// The bytes of [`Self::span`]. Empty for a block that follows no statement.
    #[inline]
    pub fn text(&self) -> &'t [u8] {
        &self.tree.text[self.span()]
    }

    /// The first word.
    #[inline]
    pub fn keyword(&self) -> &'t [u8] {
        self.words().next().unwrap_or_default()
    }

    /// Whether the keyword is `keyword`, in any letter case.
    #[inline]
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword().eq_ignore_ascii_case(keyword.as_bytes())
    }

    /// Every word, the keyword first. A quoted name is one word, without its quotes.
    #[inline]
    pub fn words(&self) -> Words<'t> {
        Words::new(&self.tree.text[self.span().start..], self.span().len())
    }

    /// All that follows the keyword, as one name without quotes.
    pub fn rest(&self) -> &'t [u8] {
        unquote(&self.tree.text[self.span_after(1)])
    }

    /// Where the text after the first `words` words stands, with any quotes.
    pub fn span_after(&self, words: usize) -> Span {
        let mut all = self.words();
        all.by_ref().take(words).for_each(drop);
        self.span().end - all.remainder().len()..self.span().end
    }

    /// The first `N` words after the keyword, if they are all finite numbers.
    pub fn numbers<const N: usize>(&self) -> Option<[f32; N]> {
        let mut words = self.words();
        words.next();
        let mut values = [0.0; N];
        for value in &mut values {
            // The quick way declines a number in quotes.
            *value = words.next_number().or_else(|| number(words.next()?))?;
        }
        Some(values)
    }

    /// Whether a block follows.
    #[inline]
    pub fn has_block(&self) -> bool {
        self.block().is_some()
    }

    /// The text between the braces of its block.
    pub fn block_span(&self) -> Option<Span> {
        self.block()
            .map(|block| block.open as usize + 1..self.tree.text.len().min(block.close as usize))
    }

    /// The statements directly inside its block.
    #[inline]
    pub fn children(&self) -> Statements<'t> {
        Statements {
            tree: self.tree,
            next: self.index + 1,
            end: self.block().map_or(0, |block| block.after),
        }
    }

    /// The first child with this keyword.
    pub fn child(&self, keyword: &str) -> Option<Statement<'t>> {
        self.children().find(|child| child.is(keyword))
    }

    /// The statement with its block. Where it has its lines to itself, this takes them whole, with
    /// indentation, comment and line end, so that cutting the range leaves no trace.
    pub fn lines(&self) -> Span {
        let text = self.tree.text();
        let start = self.span().start;
        let end =
            self.block_span().map_or(self.span().end, |inside| text.len().min(inside.end + 1));
        let tail = &text[end..];
        let line = memchr::memchr2(b'\r', b'\n', tail).unwrap_or(tail.len());
        let after = tail[..line].trim_ascii_start();
        match self.tree.indentation(start) {
            Some(blanks) if after.is_empty() || after.starts_with(b"//") => {
                let line_end = if tail[line..].starts_with(b"\r\n") { 2 } else { 1 };
                blanks.start..text.len().min(end + line + line_end)
            }
            _ => start..end,
        }
    }
}

impl std::fmt::Debug for Statement<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` at {:?}", self.text().escape_ascii(), self.span())
    }
}

/// Statements that lie side by side in one block.
#[derive(Clone)]
pub struct Statements<'t> {
    tree: &'t Tree<'t>,
    next: u32,
    end: u32,
}

impl<'t> Iterator for Statements<'t> {
    type Item = Statement<'t>;

    #[inline]
    fn next(&mut self) -> Option<Statement<'t>> {
        let statement =
            (self.next < self.end).then_some(Statement { tree: self.tree, index: self.next })?;
        self.next = statement.block().map_or(self.next + 1, |block| block.after);
        Some(statement)
    }
}
