//! Hides parts of a source, and resizes it.

use std::ops::Range;
use std::path::Path;

use glam::Vec3;
use poser_figure::Code;
use skinning::Mesh;
use wildmatch::WildMatch;

use crate::{Error, Finding};

/// Which of the `names` match any of the `patterns`, of which each must match some. `what` they are
/// is for the message.
pub(crate) fn matching(
    path: &Path,
    patterns: &[String],
    names: &[&str],
    what: &str,
) -> Result<Vec<bool>, Error> {
    let mut matched = vec![false; names.len()];
    for text in patterns {
        let pattern = WildMatch::new_case_insensitive(text);
        let hits: Vec<_> = (0..names.len()).filter(|&at| pattern.matches(names[at])).collect();
        if hits.is_empty() {
            return Err(no_match(path, text, names, what));
        }
        hits.into_iter().for_each(|at| matched[at] = true);
    }
    Ok(matched)
}

/// The error for a pattern that matches none of the `names`.
pub(super) fn no_match(path: &Path, pattern: &str, names: &[&str], what: &str) -> Error {
    let all: std::collections::BTreeSet<_> = names.iter().copied().collect();
    let hint = if all.is_empty() {
        "it has none".into()
    } else {
        format!("it has: {}", Vec::from_iter(all).join(", "))
    };
    Finding::error(Code::NoMatch.name(), path, format!("no {what} matches `{pattern}`"), hint)
        .into()
}

/// Removes the triangles of the `parts` and materials that match.
pub(super) fn hide(
    path: &Path,
    patterns: &[String],
    mesh: &mut Mesh,
    parts: &[(String, Range<usize>)],
) -> Result<(), Error> {
    let names: Vec<_> = parts
        .iter()
        .map(|(name, _)| name)
        .chain(mesh.materials.iter().map(|material| &material.name))
        .map(String::as_str)
        .collect();
    let matched = matching(path, patterns, &names, "mesh, actor or material")?;
    let (of_parts, of_materials) = matched.split_at(parts.len());
    let mut hidden: Vec<_> =
        mesh.triangles.iter().map(|triangle| of_materials[triangle.material as usize]).collect();
    for ((_, triangles), _) in parts.iter().zip(of_parts).filter(|(_, matched)| **matched) {
        hidden[triangles.clone()].fill(true);
    }
    let mut hidden = hidden.into_iter();
    mesh.triangles.retain(|_| hidden.next() == Some(false));
    if mesh.triangles.is_empty() && !patterns.is_empty() {
        return Err(Finding::error(
            Code::NoGeometry.name(),
            path,
            "--hide leaves nothing",
            "hide less",
        )
        .into());
    }
    Ok(())
}

/// The length of a unit at which a mesh is `metres` high.
pub(super) fn unit_for_height(
    path: &Path,
    metres: f32,
    mesh: &Mesh,
    rest: &[Vec3],
) -> Result<f32, Error> {
    let [low, high] = mesh.bounds(rest);
    let unit = metres / (high.y - low.y);
    if unit.is_normal() {
        Ok(unit)
    } else {
        Err(Finding::error(
            "not-finite",
            path,
            "this has no height to resize",
            "leave out --height",
        )
        .into())
    }
}
