//! The names of files that go beside an output.

use std::path::Path;

use diagnostics::{Code, Diagnostic};

use super::Writer;
use crate::console::Console;
use crate::failure::Failure;

/// The first stem under which `wanted`, whose names start with the usual one, harm no file.
pub fn free_stem(
    output: &Path,
    wanted: &[(String, Vec<u8>)],
    writer: &mut Writer,
    console: &Console,
) -> Result<String, Failure> {
    let usual = sinew::Options::usual_name(output);
    let mut first_taken = |stem: &str| {
        wanted.iter().find_map(|(name, bytes)| {
            let path = output.with_file_name(name.replacen(&usual, stem, 1));
            (!writer.is_free(&path, bytes)).then_some(path)
        })
    };
    let Some(kept) = first_taken(&usual) else { return Ok(usual) };
    // A folder that cannot be read has no names taken, so the search ends.
    let mut others = (1..).map(|number| format!("{usual}.sinew{number}"));
    let stem = others.find(|stem| first_taken(stem).is_none()).unwrap_or_default();
    let message = format!(
        "this file is an input's or is not as sinew wrote it, so it is kept, \
         and the output uses files whose names start with {stem}"
    );
    let hint = "for the usual names, move it away and run again";
    console.warn([Diagnostic::note(Code::EditedFile, &kept, message, hint)])?;
    Ok(stem)
}
