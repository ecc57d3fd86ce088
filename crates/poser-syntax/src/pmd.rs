//! Binary morph files (`.pmd`). The layout is as other readers have it; no specification exists.

use winnow::binary::{be_u32, length_take, u8 as byte};
use winnow::error::EmptyError;
use winnow::prelude::*;

use crate::{Problem, ProblemKind};

const DELTA_BYTES: usize = 16;

/// One morph of one actor. Its deltas stay in the file's bytes until they are asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The channel's internal name.
    pub name: &'a [u8],
    /// The actor's name, perhaps with a figure suffix.
    pub actor: &'a [u8],
    /// The number of vertices in the actor that the morph was made for.
    pub vertex_count: u32,
    deltas: &'a [[u8; DELTA_BYTES]],
}

impl Target<'_> {
    /// Each moved vertex, in the actor's own numbering, with its offset.
    pub fn deltas(&self) -> impl ExactSizeIterator<Item = (u32, [f32; 3])> {
        self.deltas.iter().map(|record| {
            let word = |index: usize| u32::from_be_bytes(record.as_chunks().0[index]);
            (word(0), [1, 2, 3].map(|index| f32::from_bits(word(index))))
        })
    }
}

/// Reads the table of morphs.
///
/// # Errors
/// If the bytes are not a PMD file, or an entry points outside them.
pub fn parse(bytes: &[u8]) -> Result<Vec<Target<'_>>, Problem> {
    let fault = |rest: &[u8], message: &str| {
        let at = bytes.len() - rest.len();
        let hint = "save the figure again with external binary morphs turned off";
        Problem::new(ProblemKind::Unreadable, at..at, format!("{message} (byte {at})"), hint)
    };
    let mut input = bytes;
    let header: Result<_, EmptyError> =
        (b"PZMD", be_u32, be_u32, be_u32, be_u32).parse_next(&mut input);
    let (.., count) =
        header.map_err(|_| fault(bytes, "this is not a PMD file: it has no PZMD header"))?;
    let mut targets = Vec::new();
    for _ in 0..count {
        let start = input;
        let entry: Result<_, EmptyError> =
            (length_take(byte), length_take(byte), be_u32, be_u32).parse_next(&mut input);
        let (name, actor, vertex_count, offset) =
            entry.map_err(|_| fault(start, "the table of morphs is cut short"))?;
        let deltas = deltas_at(bytes, offset as usize).ok_or_else(|| {
            fault(start, "a morph lies outside the file, which is damaged or of a newer layout")
        })?;
        targets.push(Target { name, actor, vertex_count, deltas });
    }
    Ok(targets)
}

fn deltas_at(bytes: &[u8], offset: usize) -> Option<&[[u8; DELTA_BYTES]]> {
    let (count, records) = bytes.get(offset..)?.split_first_chunk()?;
    records.as_chunks().0.get(..u32::from_be_bytes(*count) as usize)
}
