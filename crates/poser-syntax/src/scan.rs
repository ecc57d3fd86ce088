//! Searches for a few bytes, sixteen at a time. Lines and words are short, so the first step
//! usually finds the end, with no branch that depends on the length.

use wide::u8x16;

/// The place of the first byte that is in `set`, or else the length.
#[inline(always)]
pub(crate) fn find<const N: usize>(text: &[u8], set: &[u8; N]) -> usize {
    search(text, set, true)
}

/// The place of the first byte that is not in `set`, or else the length.
#[inline(always)]
pub(crate) fn skip<const N: usize>(text: &[u8], set: &[u8; N]) -> usize {
    search(text, set, false)
}

#[inline(always)]
fn search<const N: usize>(text: &[u8], set: &[u8; N], within: bool) -> usize {
    let mut at = 0;
    while let Some(&chunk) = text[at..].first_chunk() {
        let chunk = u8x16::from(chunk);
        let matches =
            set.iter().fold(u8x16::ZERO, |any, &byte| any | chunk.simd_eq(u8x16::splat(byte)));
        let found = if within { matches.to_bitmask() } else { !matches.to_bitmask() & 0xffff };
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += 16;
    }
    at + text[at..].iter().take_while(|byte| set.contains(byte) != within).count()
}
