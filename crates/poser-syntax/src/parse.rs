//! Builds the flat tree from tokens. Nesting is kept on a list, never on the call stack.

use winnow::combinator::{dispatch, empty, opt};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, take_while};

use crate::lex::{Batches, Kind, Token};
use crate::tree::{Block, NONE, Node};
use crate::{Problem, ProblemKind};

/// The deepest nesting of blocks that is read. Real files reach about ten.
pub const MAX_NESTING: usize = 256;
/// The most statements in one text. 200 MB of morphs have about five million.
const MAX_STATEMENTS: usize = 16_000_000;
/// The largest text that is read, after gzip.
pub const MAX_TEXT_BYTES: usize = 512 << 20;

const SPLIT: &str = "split the file, or remove morphs that you do not use";

#[derive(Default)]
pub(crate) struct Parsed {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The offsets of closing braces that close nothing.
    pub strays: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Item {
    Statement { start: u32, end: u32 },
    Open(u32),
    Close(u32),
    Blank,
}

/// Where the words that go on with a statement end, if there are any.
fn rest_of_line(input: &mut &[Token]) -> Result<Option<u32>, EmptyError> {
    let more = take_while(0.., |token: Token| token.kind == Kind::Text);
    let last = opt(any.verify(|token: &Token| token.kind == Kind::LastText));
    (more, last).take().map(|tokens: &[Token]| tokens.last().map(|last| last.end)).parse_next(input)
}

#[inline(always)]
fn item(input: &mut &[Token]) -> Result<Item, EmptyError> {
    dispatch! {any;
        Token { kind: Kind::LastText, start, end } => empty.value(Item::Statement { start, end }),
        Token { kind: Kind::Text, start, end } => {
            rest_of_line.map(|last| Item::Statement { start, end: last.unwrap_or(end) })
        },
        Token { kind: Kind::Open, start, .. } => empty.value(Item::Open(start)),
        Token { kind: Kind::Close, start, .. } => empty.value(Item::Close(start)),
        Token { kind: Kind::LineEnd, .. } => empty.value(Item::Blank),
    }
    .parse_next(input)
}

pub(crate) fn parse(text: &[u8]) -> Result<Parsed, Problem> {
    check_size(text)?;
    let mut batches = Batches::new(text, Problem::skip_byte_order_mark(text)?);
    let mut out = Parsed::default();
    out.nodes.reserve((text.len() / 16).min(1 << 20));
    let mut open: Vec<usize> = Vec::new();
    let mut after_statement = false;
    while let Some(mut tokens) = batches.next_batch() {
        while let Ok(item) = item(&mut tokens) {
            match item {
                Item::Blank => continue,
                Item::Statement { start, end } => out.nodes.push(Node { start, end, block: NONE }),
                Item::Open(at) if open.len() == MAX_NESTING => return Err(too_deep(at as usize)),
                Item::Open(at) => {
                    let block = out.blocks.len();
                    match out.nodes.last_mut() {
                        Some(owner) if after_statement => owner.block = block as u32,
                        _ => out.nodes.push(Node { start: at, end: at, block: block as u32 }),
                    }
                    out.blocks.push(Block { open: at, close: NONE, after: NONE });
                    open.push(block);
                }
                Item::Close(at) => match open.pop() {
                    Some(block) => {
                        out.blocks[block].close = at;
                        out.blocks[block].after = out.nodes.len() as u32;
                    }
                    None => out.strays.push(at),
                },
            }
            after_statement = matches!(item, Item::Statement { .. });
        }
        if out.nodes.len() + out.strays.len() > MAX_STATEMENTS {
            let message = format!("there are more statements than the limit of {MAX_STATEMENTS}");
            return Err(Problem::new(ProblemKind::Limit, 0..0, message, SPLIT));
        }
    }
    for block in open {
        out.blocks[block].after = out.nodes.len() as u32;
    }
    Ok(out)
}

pub(crate) fn check_size(text: &[u8]) -> Result<(), Problem> {
    if text.len() <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let message = format!("this text is past the size limit of {} MiB", MAX_TEXT_BYTES >> 20);
    Err(Problem::new(ProblemKind::Limit, 0..0, message, SPLIT))
}

fn too_deep(at: usize) -> Problem {
    let message = format!("blocks are nested past the limit of {MAX_NESTING}");
    Problem::new(ProblemKind::Limit, at..at + 1, message, "look for a run of `{` with no `}`")
}
