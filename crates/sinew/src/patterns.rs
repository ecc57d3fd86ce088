//! Matches the names that options give, in which `*` and `?` are wild.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use diagnostics::{Code, Diagnostic};
use wildmatch::WildMatch;

use crate::Error;

/// The indices of the `names` that match, in the order of the `patterns`, of which each must match
/// some. `what` they are is for the message.
pub(crate) fn chosen(
    path: &Path,
    patterns: &[String],
    names: &[&str],
    what: &str,
) -> Result<Vec<usize>, Error> {
    let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
    for text in patterns {
        let pattern = WildMatch::new_case_insensitive(text);
        let hits: Vec<_> = (0..names.len()).filter(|&at| pattern.matches(names[at])).collect();
        if hits.is_empty() {
            return Err(no_match(path, text, names, what));
        }
        chosen.extend(hits.into_iter().filter(|&at| seen.insert(at)));
    }
    Ok(chosen)
}

/// For each of the `names`, whether it is [chosen].
pub(crate) fn matching(
    path: &Path,
    patterns: &[String],
    names: &[&str],
    what: &str,
) -> Result<Vec<bool>, Error> {
    let mut matched = vec![false; names.len()];
    for at in chosen(path, patterns, names, what)? {
        matched[at] = true;
    }
    Ok(matched)
}

/// The error for a pattern that matches none of the `names`.
pub(crate) fn no_match(path: &Path, pattern: &str, names: &[&str], what: &str) -> Error {
    let all: BTreeSet<_> = names.iter().copied().collect();
    let hint = if all.is_empty() {
        "it has none".into()
    } else {
        format!("it has: {}", Vec::from_iter(all).join(", "))
    };
    Diagnostic::error(Code::NoMatch, path, format!("no {what} matches `{pattern}`"), hint).into()
}
