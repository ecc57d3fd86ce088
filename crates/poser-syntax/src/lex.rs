//! Splits bytes into runs of words, braces and line ends.

use logos::Logos;

use crate::scan::{find, skip};
use crate::words::{indentation, is_blank};

/// A run of plain words is one token with its line end, so most lines are a single token.
///
/// A brace counts only as a whole word outside quotes and comments. That is our reading; it keeps
/// `Odd {x}` whole, and Shift-JIS names whose last byte is a brace.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false, extras = usize)]
#[logos(skip br"[ \t]+")]
#[logos(skip(br"(?-u)//[^\r\n]*", allow_greedy = true))]
pub(crate) enum Kind {
    /// Words, after which the line goes on.
    #[regex(br#"(?-u)[^ \t\r\n{}"/#]"#, plain_run)]
    #[token(b"#", comment_or_run)]
    #[regex(br"(?-u)([{}][^ \t\r\n]|/[^ \t\r\n/])[^ \t\r\n]*")]
    #[regex(br#"(?-u)"[^"\r\n]*""#)]
    // A quote that is never closed, and a lone slash.
    #[regex(br#"(?-u)"[^" \t\r\n]*"#)]
    #[token(b"/")]
    Text,
    /// Words that end their line. The lexer's `extras` is where they stop.
    LastText,
    #[token(b"{", skip_line_ends)]
    Open,
    #[token(b"}", skip_line_ends)]
    Close,
    #[regex(br"[\r\n]", skip_line_ends)]
    LineEnd,
}

/// Extends a token over the words that follow, up to one that could be a brace, quote or comment.
#[inline(always)]
fn plain_run(lexer: &mut logos::Lexer<Kind>) -> Kind {
    let rest = lexer.remainder();
    let trimmed = |length: usize| {
        rest[..length].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)
    };
    let special = find(rest, b"\r\n{}\"/");
    if matches!(rest.get(special), Some(b'\r' | b'\n')) {
        lexer.extras = lexer.span().end + trimmed(special);
        lexer.bump(special + skip(&rest[special..], SPACE));
        return Kind::LastText;
    }
    let inside_word = trimmed(special) == special;
    lexer.bump(if inside_word {
        special + find(&rest[special..], SPACE)
    } else {
        trimmed(special)
    });
    Kind::Text
}

/// A `#` starts a comment only as the first thing on its line, since names may hold one.
fn comment_or_run(lexer: &mut logos::Lexer<Kind>) -> Kind {
    if indentation(lexer.source(), lexer.span().start).is_none() {
        return plain_run(lexer);
    }
    lexer.bump(find(lexer.remainder(), b"\r\n"));
    Kind::LineEnd
}

#[inline(always)]
fn skip_line_ends(lexer: &mut logos::Lexer<Kind>) {
    lexer.bump(skip(lexer.remainder(), SPACE));
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    /// Of its words; of no use for the other kinds.
    pub end: u32,
}

const SPACE: &[u8; 4] = b" \t\r\n";

/// Tokens are made a batch at a time, so that they stay in the cache and never exist all at once.
const BATCH: usize = 2048;

pub(crate) struct Batches<'a> {
    lexer: logos::Lexer<'a, Kind>,
    tokens: Vec<Token>,
}

impl<'a> Batches<'a> {
    pub fn new(text: &'a [u8], start: usize) -> Self {
        let mut lexer = Kind::lexer(text);
        lexer.bump(start);
        Self { lexer, tokens: Vec::with_capacity(BATCH + 1) }
    }

    /// The next tokens. No statement is split between two batches.
    pub fn next_batch(&mut self) -> Option<&[Token]> {
        self.tokens.clear();
        while let Some(kind) = self.lexer.next() {
            let kind = kind.unwrap_or(Kind::Text);
            let span = self.lexer.span();
            let end = if kind == Kind::LastText { self.lexer.extras } else { span.end };
            self.tokens.push(Token { kind, start: span.start as u32, end: end as u32 });
            if kind != Kind::Text && self.tokens.len() >= BATCH {
                break;
            }
        }
        (!self.tokens.is_empty()).then_some(&self.tokens)
    }
}
