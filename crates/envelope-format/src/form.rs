//! Records that come in more than one form. Each is told by its own tag or size, and keeps it.

use std::borrow::Cow;

use crate::{Entry, Value};

/// How one record differs from the declaration of its kind.
#[derive(Clone, Debug, Default)]
pub struct Form<'a> {
    /// Another tag than the declared one.
    pub tag: Option<u32>,
    /// Words that follow the declared head.
    pub more: Cow<'a, [u8]>,
    /// Whether the two extension sizes are left out.
    pub bare: bool,
}

/// Takes a whole record, which may be cut short.
pub type FormOf = for<'a> fn(&'a [u8]) -> Form<'a>;

/// A ColorPalette has 13 reserved words. The first is a field.
const PALETTE_PADDING: &[u8] = &[0; 12 * 4];

impl<'a> Form<'a> {
    pub const BARE: Self = Self { tag: None, more: Cow::Borrowed(&[]), bare: true };
    pub const PALETTE: Self = Self { tag: None, more: Cow::Borrowed(PALETTE_PADDING), bare: false };

    /// With `count` more words, from word `first` of `record` on.
    fn with_words(record: &'a [u8], first: usize, count: usize) -> Self {
        let more = record.get(4 * first..4 * (first + count));
        // In a record that is too short, zeros stand in so that reading its head then fails.
        Self {
            more: more.map_or_else(|| vec![0; 4 * count].into(), Cow::Borrowed),
            ..Self::default()
        }
    }

    pub fn describe(&self) -> Option<Entry> {
        (!self.more.is_empty()).then(|| ("more_words".into(), Value::Bytes(self.more.to_vec())))
    }
}

fn word(record: &[u8], index: usize) -> u64 {
    record.as_chunks().0.get(index).map_or(0, |&word| u32::from_be_bytes(word).into())
}

pub fn usual(_: &[u8]) -> Form<'_> {
    Form::default()
}

/// The manual's layout page for this record could not be had, and its twin has no extension sizes.
pub fn envelope_tri(record: &[u8]) -> Form<'_> {
    /// A head of eight words, and three corners of seven.
    const BARE_BYTES: usize = 4 * (8 + 3 * 7);
    if record.len() == BARE_BYTES { Form::BARE } else { Form::default() }
}

/// A positional light has two factors of attenuation after its place.
pub fn dir_light(record: &[u8]) -> Form<'_> {
    const POSITIONAL: u32 = 0x000f_0102;
    const HEAD_WORDS: usize = 9;
    if word(record, 0) == u64::from(POSITIONAL) {
        Form { tag: Some(POSITIONAL), ..Form::with_words(record, HEAD_WORDS, 2) }
    } else {
        Form::default()
    }
}

/// The short form has one reserved word, and no extension sizes.
pub fn color_palette(record: &[u8]) -> Form<'_> {
    const HEAD_WORDS: usize = 7;
    let colours = word(record, 4);
    if record.len() as u64 == 4 * HEAD_WORDS as u64 + 2 * colours {
        Form::BARE
    } else {
        Form::with_words(record, HEAD_WORDS, PALETTE_PADDING.len() / 4)
    }
}

/// Nobody knows how many reserved words a CiImg has. The extension sizes are taken to be the first
/// two words that account for the record's size.
pub fn ci_img(record: &[u8]) -> Form<'_> {
    const HEAD_WORDS: usize = 8;
    const MOST_RESERVED: usize = 64;
    let [width, height, depth] = [4, 5, 6].map(|index| word(record, index));
    let pixel_bytes = (width * height).saturating_mul(depth).div_ceil(32) * 4;
    let accounts = |&reserved: &usize| {
        let sizes = HEAD_WORDS + reserved;
        let blocks = word(record, sizes) + word(record, sizes + 1);
        4 * (sizes as u64 + 2) + pixel_bytes + blocks == record.len() as u64
    };
    match (0..MOST_RESERVED).find(accounts) {
        Some(reserved) => Form::with_words(record, HEAD_WORDS, reserved),
        None => Form::BARE,
    }
}
