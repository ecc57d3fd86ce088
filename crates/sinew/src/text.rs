//! Reads text files, such as those of `--map` and `--events`.

use std::ops::Range;
use std::path::Path;

use poser_figure::text::decode_file;
use poser_figure::{Diagnostic, Library};

use crate::{Error, input};

/// The file's text, in the library's code page unless it has a byte order mark.
pub(crate) fn read(path: &Path, library: &Library) -> Result<String, Error> {
    let bytes = poser_syntax::gzip::decompress(input::read(path)?)
        .map_err(|problem| vec![Diagnostic::of_problem(&problem, path, &[])])?;
    decode_file(path, &bytes, library.encoding).map_err(|fault| vec![*fault].into())
}

/// Each line that is neither blank nor a comment, trimmed, with its place in `text`.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let lines = text.split(['\r', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        (line, start..start + line.len())
    })
}
