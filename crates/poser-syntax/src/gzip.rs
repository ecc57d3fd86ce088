//! The compressed twins of Poser files (`crz`, `p2z`, `obz` and so on), known by their first bytes.

use std::io::{self, Read, Write};

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::{MAX_TEXT_BYTES, Problem, ProblemKind};

/// Whether `bytes` start as a gzip stream does.
pub fn is_compressed(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// The text in `bytes`, which come back as they are unless they are compressed.
///
/// # Errors
/// If the stream is damaged, or holds more than [`MAX_TEXT_BYTES`].
pub fn decompress(bytes: Vec<u8>) -> Result<Vec<u8>, Problem> {
    if !is_compressed(&bytes) {
        return Ok(bytes);
    }
    let damaged = |error: io::Error| {
        let message = format!("the gzip stream is damaged: {error}");
        Problem::new(ProblemKind::Unreadable, 0..0, message, "download or copy the file again")
    };
    // Measuring first means that a bomb is refused without being stored.
    let mut limited = MultiGzDecoder::new(bytes.as_slice()).take(MAX_TEXT_BYTES as u64 + 1);
    let length = io::copy(&mut limited, &mut io::sink()).map_err(damaged)? as usize;
    if length > MAX_TEXT_BYTES {
        let message =
            format!("this file is past the limit of {} MiB after gzip", MAX_TEXT_BYTES >> 20);
        return Err(Problem::new(
            ProblemKind::Limit,
            0..0,
            message,
            "split the file, or remove unused morphs",
        ));
    }
    let mut text = vec![0; length];
    MultiGzDecoder::new(bytes.as_slice()).read_exact(&mut text).map_err(damaged)?;
    Ok(text)
}

/// `text` as a gzip stream. Equal text gives equal bytes.
pub fn compress(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}
