//! Fixes the faults that have only one cure.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use poser_syntax::{BraceHints, Edits, Tree};

use super::{Draft, Edited, Editor};
use crate::diagnostic::{Report, Stopped};
use crate::document::ActorKind;
use crate::library::PoserPath;
use crate::listing::folded;
use crate::source::{Source, split_suffix};
use crate::{Code, Diagnostic, Library, Severity};

const HINTS: BraceHints = BraceHints {
    owners: &[
        "version",
        "actor",
        "prop",
        "channels",
        "keys",
        "deltas",
        "targetGeom",
        "valueParm",
        "material",
    ],
    outermost: &["setGeomHandlerOffset"],
};

/// Why a fault has no sure cure.
fn doubt(code: Code) -> &'static str {
    match code {
        Code::MissingGeometry | Code::MissingTexture | Code::MissingInclude => {
            "the file may be elsewhere or gone, and `sinew edit relink` looks for it"
        }
        Code::AbsolutePath | Code::BackslashPath => {
            "it may be meant for this machine, and `sinew edit paths` rewrites it"
        }
        Code::ForeignMorph | Code::DeltaRange => {
            "another count would put the deltas on the wrong vertices"
        }
        Code::MixedSuffix => "it could mean any of the file's figures",
        Code::ParentMismatch | Code::DuplicateChannel | Code::DuplicateActor => {
            "either of the two may be the right one"
        }
        _ => "only its author knows what was meant",
    }
}

fn with_text(source: &Source, text: Vec<u8>) -> Source {
    Source {
        path: source.path.clone(),
        tree: Tree::parse(text),
        encoding: source.encoding,
        compressed: source.compressed,
    }
}

impl Editor {
    /// Fixes a lost brace, wrong suffixes, wrong counts of deltas and the letter case of paths. Whatever
    /// else `check` finds is left, as a warning that says why. Returns the old text too.
    ///
    /// # Errors
    /// If the file cannot be read, or its braces cannot be balanced beyond doubt.
    pub fn repair(path: &Path, library: &Library) -> Result<(Vec<u8>, Edited), Vec<Diagnostic>> {
        let mut report = Report::default();
        let Ok(old) = Source::as_it_is(path, library, &mut report) else {
            return Err(report.finish());
        };
        let (at, brace) = poser_syntax::lost_brace(&old.tree, &HINTS).unwrap_or_default();
        let text = old.tree.text();
        let source = with_text(&old, [&text[..at], &brace, &text[at..]].concat()).sound(&mut report).map_err(|Stopped| {
            let mut found = report.finish();
            for fault in found.iter_mut().filter(|fault| fault.code == Code::UnbalancedBrace) {
                fault.hint += "\nrepair puts back only a single brace, where the indentation leaves no doubt";
            }
            found
        })?;
        let editor = Self::of_source(source, library)?;
        let mut edited = editor.edit(|draft| {
            editor.repair_suffixes(draft);
            editor.repair_counts(draft);
            editor.repair_case(draft);
            Ok(())
        })?;
        if !brace.is_empty() {
            // The same changes again, but from the old text, so that one diff shows all.
            let mut edits = Edits::default();
            for [from, to] in &edited.trace {
                let shift = if from.start > at { brace.len() } else { 0 };
                edits.replace(from.start - shift..from.end - shift, &edited.text[to.clone()]);
            }
            let shown = String::from_utf8_lossy(&brace).trim().to_owned();
            let end = [&text[..at], &brace].concat();
            edited.changes.insert(
                0,
                format!(
                    "put back a `{shown}` in line {}",
                    end.trim_ascii_end()
                        .iter()
                        .filter(|&byte| Some(byte) == old.tree.line_end().last())
                        .count()
                        + 1
                ),
            );
            edits.replace(at..at, brace);
            (edited.text, edited.trace) = edits.apply_and_trace(text);
        }
        let left = crate::check::check_source(
            Arc::new(with_text(&old, edited.text.clone())),
            library,
            &|_| None,
        );
        let explain = |found: Diagnostic| {
            let why = if found.path == path { doubt(found.code) } else { "it is in another file" };
            Diagnostic {
                severity: Severity::Warning,
                hint: format!("left as it is: {why}\n{}", found.hint),
                ..found
            }
        };
        edited.warnings = left.into_iter().map(explain).collect();
        Ok((text.into(), edited))
    }

    /// In a file of one figure, its actors all have the suffix that most of them have.
    fn repair_suffixes(&self, draft: &mut Draft) {
        if !matches!(&self.cast.figures[..], [figure] if figure.root.is_some()) {
            return;
        }
        let mut names = self.actor_references();
        names.retain(|(name, scope)| {
            !name.place.statement().is("conformingTarget")
                && self
                    .cast
                    .find(&name.text, *scope)
                    .is_some_and(|actor| self.cast.actors[actor].kind == ActorKind::BodyPart)
        });
        let mut counts = BTreeMap::new();
        names
            .iter()
            .filter_map(|(name, _)| split_suffix(&name.text).1)
            .for_each(|suffix| *counts.entry(suffix).or_insert(0) += 1);
        let total: usize = counts.values().sum();
        let Some((&usual, _)) = counts.iter().find(|(_, count)| 2 * **count > total) else {
            return;
        };
        for (name, _) in &names {
            if let (base, Some(_)) = split_suffix(&name.text)
                && self.rewrite_name(name.span(), &format!("{base}:{usual}"), draft)
            {
                draft.changes.push(format!("{} is now {base}:{usual}", name.text));
            }
        }
    }

    fn repair_counts(&self, draft: &mut Draft) {
        for (id, channel) in self.cast.channels().filter(|(_, channel)| !channel.binary) {
            let Some((deltas, (stated, line))) =
                channel.deltas.as_ref().zip(channel.indexes.as_ref())
            else {
                continue;
            };
            let count = deltas.statement().children().filter(|line| line.is("d")).count();
            if *stated != count && deltas.statement().child("readScript").is_none() {
                self.rewrite(line.statement().span_after(1), &count.to_string(), draft);
                draft
                    .changes
                    .push(format!("{} has `indexes {count}`, not {stated}", self.label(id)));
            }
        }
    }

    /// Each part of a path takes the disk's letters, and all else in it stays.
    fn repair_case(&self, draft: &mut Draft) {
        for (name, _) in &self.document.paths {
            let Some(found) =
                self.document.finder.locate(name).ok().filter(|found| found.other_case)
            else {
                continue;
            };
            let (written, mut new) = (PoserPath::new(&name.text), name.text.clone());
            let parts = written.parts[written.inside.unwrap_or(0)..]
                .iter()
                .rev()
                .zip(found.path.iter().rev());
            for (part, real) in parts
                .map(|(part, real)| (part, real.to_string_lossy()))
                .filter(|(part, real)| folded(part) == folded(real))
            {
                let start = part.as_ptr() as usize - name.text.as_ptr() as usize;
                new.replace_range(start..start + part.len(), &real);
            }
            if new != name.text
                && !name.place.source.encoding.encode(&new).2
                && self.rewrite_name(name.span(), &new, draft)
            {
                draft.changes.push(format!("{} is now {new}", name.text));
            }
        }
    }
}
