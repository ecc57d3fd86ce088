//! What differs in meaning between two Poser files.

mod facts;

use std::collections::BTreeSet;
use std::path::Path;

use crate::diagnostic::Report;
use crate::document::Reader;
use crate::{Diagnostic, Figure, Library};
use facts::{Fact, Facts};

/// Longer values are not spelled out.
const MOST_LETTERS: usize = 120;

/// One thing that two files differ in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// `actor`, `channel`, `link`, `zone`, `morph`, `material` or `figure`.
    pub kind: &'static str,
    /// What it is, from the largest part to the smallest, such as an actor, a channel and a setting.
    pub subject: Vec<String>,
    /// What the first file says, if it has the thing.
    pub before: Option<String>,
    /// The same for the second.
    pub after: Option<String>,
    /// For a morph that both have: how many vertices differ, and the most that one does, in millimetres.
    pub moved: Option<(usize, f32)>,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let subject = self.subject.join(" / ");
        let short = |text: &String| {
            if text.is_empty() || text.len() > MOST_LETTERS {
                String::new()
            } else {
                format!(": {text}")
            }
        };
        match (&self.before, &self.after, self.moved) {
            (.., Some((count, most))) => {
                write!(f, "~ {subject}: {count} vertices moved, by up to {most:.3} mm")
            }
            (Some(before), Some(after), _) if before.len().max(after.len()) <= MOST_LETTERS => {
                write!(f, "~ {subject}: {before} -> {after}")
            }
            (Some(_), Some(_), _) => write!(f, "~ {subject}: changed"),
            (Some(before), None, _) => write!(f, "- {subject}{}", short(before)),
            (None, after, _) => {
                write!(f, "+ {subject}{}", after.as_ref().map(short).unwrap_or_default())
            }
        }
    }
}

fn read(path: &Path, library: &Library) -> Result<Facts, Vec<Diagnostic>> {
    let mut report = Report::default();
    let facts = Reader::read(path, library, true, &mut report)
        .map(|document| facts::gather(document, &mut report));
    facts.and_then(|facts| report.stop_on_errors().map(|()| facts)).map_err(|_| report.finish())
}

/// Compares two files with their includes. Layout, comments, the order of actors and channels, the
/// spelling of numbers, compression and a lone figure's suffix do not count. A thing that only one has
/// is one difference, whatever it holds.
///
/// # Errors
/// If either cannot be read, or has a fault that hides its meaning.
pub fn diff(
    first: &Path,
    second: &Path,
    library: &Library,
) -> Result<Vec<Difference>, Vec<Diagnostic>> {
    let (first, second) = (read(first, library)?, read(second, library)?);
    let mut found: Vec<Difference> = Vec::new();
    for subject in first.keys().chain(second.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [&first, &second].map(|facts| facts.get(subject));
        let is_covered = found.last().is_some_and(|last| {
            (last.before.is_none() || last.after.is_none()) && subject.starts_with(&last.subject)
        });
        let Some((kind, _)) = before.or(after).filter(|_| before != after && !is_covered) else {
            continue;
        };
        let text = |(_, fact): &(_, Fact)| match fact {
            Fact::Text(text) => text.clone(),
            Fact::Deltas(deltas) => format!("{} deltas", deltas.len()),
        };
        let mut moved = None;
        if let (Some((_, Fact::Deltas(one))), Some((_, Fact::Deltas(other)))) = (before, after) {
            let apart = |vertex: &u32| {
                one.get(vertex)
                    .copied()
                    .unwrap_or_default()
                    .distance(other.get(vertex).copied().unwrap_or_default())
            };
            let all: Vec<_> = one
                .keys()
                .chain(other.keys())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(apart)
                .filter(|&apart| apart > 0.0)
                .collect();
            moved = Some((
                all.len(),
                all.into_iter().fold(0.0, f32::max) * Figure::METRES_PER_UNIT * 1000.0,
            ));
        }
        found.push(Difference {
            kind,
            subject: subject.clone(),
            before: before.map(text),
            after: after.map(text),
            moved,
        });
    }
    Ok(found)
}
