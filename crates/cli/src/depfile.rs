//! A rule for make, which lists what a conversion read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::files::Writer;

/// The outputs so far, and the files that they were made from.
#[derive(Default)]
pub struct Rule {
    pub outputs: Vec<PathBuf>,
    pub inputs: Vec<PathBuf>,
}

/// A path as make reads it. In a target, `%` would make a pattern.
fn escaped(path: &Path, is_target: bool) -> String {
    let text = path.to_string_lossy();
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() };
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        let is_drive = cfg!(windows) && at == 1;
        match letter {
            '$' => escaped.push('$'),
            ':' if is_drive => {}
            ' ' | '#' | ':' | '[' | '*' | '?' => escaped.push('\\'),
            '%' if is_target => escaped.push('\\'),
            _ => {}
        }
        escaped.push(letter);
    }
    escaped
}

impl Rule {
    /// Each input is also a target of nothing, so that make goes on when one has been removed.
    pub fn write(&self, path: &Path, writer: Writer) -> Result<(), Failure> {
        let mut seen = HashSet::new();
        let inputs: Vec<_> = self.inputs.iter().filter(|input| seen.insert(*input)).collect();
        let is_unspeakable =
            |path: &&PathBuf| path.to_string_lossy().contains(['\n', '\r', '\t', ';', '=', '|']);
        if let Some(odd) = inputs.iter().copied().chain(&self.outputs).find(is_unspeakable) {
            return Err(Failure::io(
                path,
                format!("make cannot read the name of {}", odd.display()),
            ));
        }
        let targets: Vec<_> = self.outputs.iter().map(|output| escaped(output, true)).collect();
        let mut text = format!("{}:", targets.join(" "));
        text.extend(inputs.iter().map(|input| format!(" \\\n  {}", escaped(input, false))));
        text.extend(inputs.iter().map(|input| format!("\n\n{}:", escaped(input, true))));
        text.push('\n');
        writer.write_named(path, text.into_bytes(), &self.inputs)
    }
}
