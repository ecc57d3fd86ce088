//! Reads text files, such as those of `--map` and `--events`.

use std::ops::Range;
use std::path::Path;

use poser_figure::Diagnostic;

use crate::{Error, input};

/// Text in any of Unicode's encodings that has a byte order mark, or else in UTF-8.
pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let bytes = poser_syntax::gzip::decompress(input::read(path)?)
        .map_err(|problem| vec![Diagnostic::of_problem(&problem, path, &[])])?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Each line that is neither blank nor a comment, trimmed, with its place in `text`.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let lines = text.split(['\r', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| {
        let start = line.as_ptr() as usize - text.as_ptr() as usize;
        (line, start..start + line.len())
    })
}
