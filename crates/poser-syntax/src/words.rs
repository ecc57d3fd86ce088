//! Words and numbers within one line.

/// The words of a line. A quoted name is one word, without its quotes.
#[derive(Clone, Debug)]
pub struct Words<'t> {
    rest: &'t [u8],
}

impl<'t> Words<'t> {
    #[inline]
    pub(crate) fn new(line: &'t [u8]) -> Self {
        Self { rest: line }
    }

    /// What has not been read yet, from its first word on.
    #[inline]
    pub fn remainder(&self) -> &'t [u8] {
        let mut rest = self.rest;
        while let [b' ' | b'\t', more @ ..] = rest {
            rest = more;
        }
        rest
    }

    /// Reads the next word if it is a finite number. Faster than [`number`] on each word, since
    /// the digits are passed over only once.
    #[inline]
    pub fn next_number(&mut self) -> Option<f32> {
        let rest = self.remainder();
        let (value, length) = fast_float2::parse_partial::<f32, _>(rest).ok()?;
        let whole_word = rest.get(length).is_none_or(|&byte| is_blank(byte));
        (whole_word && value.is_finite()).then(|| {
            self.rest = &rest[length..];
            value
        })
    }
}

impl<'t> Iterator for Words<'t> {
    type Item = &'t [u8];

    #[inline]
    fn next(&mut self) -> Option<&'t [u8]> {
        let rest = self.remainder();
        if *rest.first()? == b'"'
            && let Some(length) = memchr::memchr(b'"', &rest[1..])
        {
            self.rest = &rest[length + 2..];
            return Some(&rest[1..=length]);
        }
        let word;
        (word, self.rest) =
            rest.split_at(rest.iter().position(|&byte| is_blank(byte)).unwrap_or(rest.len()));
        Some(word)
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

pub(crate) fn unquote(name: &[u8]) -> &[u8] {
    match name {
        [b'"', inner @ .., b'"'] if !inner.contains(&b'"') => inner,
        _ => name,
    }
}
