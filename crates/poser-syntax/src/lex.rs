//! Splits bytes into runs of words, braces and line ends.

use logos::Logos;

/// A run of plain words is one token, so most lines cost two: the run and the line end.
///
/// A brace counts only as a whole word outside quotes and comments. That is our reading; it keeps
/// `Odd {x}` whole, and Shift-JIS names whose last byte is a brace.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t]+")]
#[logos(skip(br"(?-u)//[^\r\n]*", allow_greedy = true))]
#[logos(subpattern word = br#"(?-u)([^ \t\r\n{}"/]|[{}][^ \t\r\n]|/[^ \t\r\n/])[^ \t\r\n]*"#)]
pub(crate) enum Kind {
    #[regex(br"(?&word)([ \t]+(?&word))*")]
    #[regex(br#"(?-u)"[^"\r\n]*""#)]
    // A quote that is never closed, and a lone slash.
    #[regex(br#"(?-u)"[^" \t\r\n]*"#)]
    #[token(b"/")]
    Text,
    #[token(b"{")]
    Open,
    #[token(b"}")]
    Close,
    #[regex(br"[\r\n][\r\n \t]*")]
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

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
            self.tokens.push(Token { kind, start: span.start as u32, end: span.end as u32 });
            if kind != Kind::Text && self.tokens.len() >= BATCH {
                break;
            }
        }
        (!self.tokens.is_empty()).then_some(&self.tokens)
    }
}
