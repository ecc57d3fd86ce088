//! What a file holds and needs, through all its includes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::Report;
use crate::document::{Document, Reader};
use crate::library::PoserPath;
use crate::{Code, Diagnostic, Library};

/// A file that another names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    /// The path as it is written.
    pub written: String,
    /// `geometry`, `texture` or `include`.
    pub kind: &'static str,
    /// Where it is, unless it is missing.
    pub found: Option<PathBuf>,
    /// Where the written path puts it below a Runtime folder, if it names one.
    pub in_runtime: Option<PathBuf>,
}

/// How many of each thing a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Counts {
    pub actors: usize,
    pub channels: usize,
    pub morphs: usize,
    pub links: usize,
}

/// A missing include is no reason to stop.
fn read(path: &Path, library: &Library) -> Result<Document, Vec<Diagnostic>> {
    let mut report = Report::default();
    Reader::read(path, library, true, &mut report).map_err(|_| report.finish())
}

/// Every file that a Poser file or its includes name, once each, in the order of mention.
///
/// # Errors
/// If it cannot be read, or its braces do not balance.
pub fn needs(path: &Path, library: &Library) -> Result<Vec<Need>, Vec<Diagnostic>> {
    let document = read(path, library)?;
    let mut seen = HashSet::new();
    let named = document.paths.iter().filter(|(name, _)| seen.insert(&name.text));
    let need = |(name, code): &(crate::source::Name, Code)| {
        let parsed = PoserPath::new(&name.text);
        let below = parsed
            .inside
            .map(|inside| &parsed.parts[inside..])
            .filter(|parts| !parts.contains(&".."));
        Need {
            written: name.text.clone(),
            kind: match code {
                Code::MissingTexture => "texture",
                Code::MissingInclude => "include",
                _ => "geometry",
            },
            found: document.finder.locate(name).ok().map(|found| found.path),
            in_runtime: below.map(|parts| parts.iter().collect()),
        }
    };
    Ok(named.map(need).collect())
}

/// Counts what a Poser file and its includes hold.
///
/// # Errors
/// If it cannot be read, or its braces do not balance.
pub fn counts(path: &Path, library: &Library) -> Result<Counts, Vec<Diagnostic>> {
    let document = read(path, library)?;
    let channels = || document.actors.iter().flat_map(|actor| &actor.channels);
    Ok(Counts {
        actors: document.actors.len(),
        channels: channels().count(),
        morphs: channels().filter(|channel| channel.has_deltas()).count(),
        links: channels().map(|channel| channel.links.len()).sum(),
    })
}
