//! Words and numbers within one line.

use crate::Span;
use crate::scan::find;

/// The words of a line. A quoted name is one word, without its quotes.
#[derive(Clone)]
pub struct Words<'t> {
    /// From the next word to the end of the file, so that searches can read past a short line.
    text: &'t [u8],
    /// How much of that belongs to the line.
    length: usize,
}

impl<'t> Words<'t> {
    /// The line is the first `length` bytes of `text`.
    #[inline]
    pub(crate) fn new(text: &'t [u8], length: usize) -> Self {
        let mut words = Self { text, length };
        words.advance(0);
        words
    }

    /// Passes `count` bytes and the blanks after them.
    #[inline(always)]
    fn advance(&mut self, mut count: usize) {
        while count < self.length && is_blank(self.text[count]) {
            count += 1;
        }
        self.text = &self.text[count..];
        self.length -= count;
    }

    /// What has not been read yet, from its first word on.
    #[inline]
    pub(crate) fn remainder(&self) -> &'t [u8] {
        &self.text[..self.length]
    }

    /// Reads the next word if it is a finite number. Faster than [`number`] on each word, since
    /// the digits are passed over only once.
    #[inline(always)]
    pub fn next_number(&mut self) -> Option<f32> {
        let rest = self.remainder();
        if !matches!(rest.first()?, b'+'..=b'9') {
            return None;
        }
        let (value, length) = short_decimal(rest).or_else(|| any_decimal(rest))?;
        rest.get(length).is_none_or(|&byte| is_blank(byte)).then(|| {
            self.advance(length);
            value
        })
    }
}

/// A number with no exponent and up to ten decimals, whose digits make less than 2⁴⁸, and its length.
/// Such a fraction is either halfway between two `f32`s or further from that than an `f64` can blur,
/// so rounding it twice does no harm.
#[inline(always)]
fn short_decimal(text: &[u8]) -> Option<(f32, usize)> {
    const POWERS: [f64; 11] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10];
    let negative = text[0] == b'-';
    let mut at = usize::from(negative);
    let mut digits = 0u64;
    let mut read = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ b'0'..=b'9') = text.get(*at) {
            digits = digits.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            *at += 1;
        }
        *at - start
    };
    let whole = read(&mut at);
    let mut decimals = 0;
    if text.get(at) == Some(&b'.') {
        at += 1;
        decimals = read(&mut at);
    }
    let exact =
        (1..=8).contains(&whole) && digits < 1 << 48 && !matches!(text.get(at), Some(b'e' | b'E'));
    let value = (digits as i64 as f64 / POWERS.get(decimals).filter(|_| exact)?) as f32;
    Some((if negative { -value } else { value }, at))
}

#[inline(never)]
fn any_decimal(text: &[u8]) -> Option<(f32, usize)> {
    fast_float2::parse_partial(text).ok().filter(|(value, _): &(f32, _)| value.is_finite())
}

impl<'t> Iterator for Words<'t> {
    type Item = &'t [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'t [u8]> {
        let rest = self.remainder();
        if *rest.first()? == b'"'
            && let Some(length) = memchr::memchr(b'"', &rest[1..])
        {
            self.advance(length + 2);
            return Some(&rest[1..=length]);
        }
        let length =
            find(&self.text[..self.text.len().min(self.length + 16)], b" \t").min(self.length);
        self.advance(length);
        Some(&rest[..length])
    }
}

/// Reads a whole word as a finite number, such as `7.68095e-012`.
#[inline]
pub fn number(word: &[u8]) -> Option<f32> {
    fast_float2::parse(word).ok().filter(|value: &f32| value.is_finite())
}

/// Reads a whole word as a count or an index.
#[inline]
pub fn integer(word: &[u8]) -> Option<u32> {
    let digit =
        |value: u32, byte: &u8| value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?);
    if word.is_empty() { None } else { word.iter().try_fold(0, digit) }
}

#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// The blanks before `at`, if nothing else stands before it on its line.
pub(crate) fn indentation(text: &[u8], at: usize) -> Option<Span> {
    let start = text[..at].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1);
    matches!(text[..start], [] | [0xef, 0xbb, 0xbf] | [.., b'\r' | b'\n']).then_some(start..at)
}

pub(crate) fn unquote(name: &[u8]) -> &[u8] {
    match name {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner,
        _ => name,
    }
}
