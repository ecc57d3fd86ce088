//! Fixes the faults that have only one cure.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use poser_syntax::{Edits, Span, Statement};

use super::{Draft, Edited, Editor};
use crate::diagnostic::{Report, Stopped};
use crate::document::{ActorKind, Channel};
use crate::library::PoserPath;
use crate::listing::folded;
use crate::source::{Source, split_suffix};
use crate::structure::{self, Mend};
use crate::{Code, Diagnostic, Library, Severity};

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
        Code::DeltaCount => "deltas may have been lost or pasted, and a new count would hide that",
        Code::Misplaced => "no cure is sure, so nothing else in the file is changed either",
        Code::MixedSuffix => "it could mean any of the file's figures",
        Code::ParentMismatch | Code::DuplicateChannel | Code::DuplicateActor => {
            "either of the two may be the right one"
        }
        _ => "only its author knows what was meant",
    }
}

/// A cure that was offered has been tried by now, and would have left other faults.
fn without_offer(mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for found in &mut all {
        if let Some(cure) = found.hint.strip_suffix(structure::OFFER) {
            found.hint = format!("{cure}; more is wrong besides, so repair leaves this to you");
        }
    }
    all
}

/// A file whose blocks were mended.
struct Mended {
    editor: Editor,
    mends: Vec<Mend>,
    /// Where each mend stands in the old text and in the new.
    trace: Vec<[Span; 2]>,
}

impl Mended {
    /// None unless the result has a shape that Poser writes, with all the deltas that it counts.
    fn new(old: &Source, mends: Vec<Mend>, library: &Library) -> Option<Self> {
        let (text, trace) = edits_of(&mends).apply_and_trace(old.tree.text());
        let source = old.with_text(text);
        if !source.tree.problems().is_empty() || structure::damage(&source).is_some() {
            return None;
        }
        let editor = Editor::of_source(Arc::new(source), library).ok()?;
        let has_lost_deltas = |channel: &Channel| {
            let lines = channel.name.place.statement().lines();
            trace.iter().any(|[_, new]| lines.contains(&new.start) && new.start > lines.start)
                && miscounted(channel).is_some()
        };
        let is_whole = !editor.cast.channels().any(|(_, channel)| has_lost_deltas(channel));
        is_whole.then_some(Self { editor, mends, trace })
    }

    /// Restates an edit of the mended text from the old one, so that one diff shows all.
    fn join(self, old: &Source, edited: &mut Edited) {
        let mut edits = edits_of(&self.mends);
        for [from, to] in &edited.trace {
            let before = self.trace.iter().rfind(|[_, new]| new.end <= from.start);
            let start = before.map_or(from.start, |[old, new]| old.end + from.start - new.end);
            edits.replace(start..start + from.len(), &edited.text[to.clone()]);
        }
        (edited.text, edited.trace) = edits.apply_and_trace(old.tree.text());
        edited.changes.splice(0..0, self.mends.into_iter().map(|mend| mend.description));
    }
}

fn edits_of(mends: &[Mend]) -> Edits {
    let mut edits = Edits::default();
    mends.iter().for_each(|mend| edits.replace(mend.span.clone(), mend.with.clone()));
    edits
}

/// A morph's stated count, its `indexes` line and its `d` lines, if it holds them all and they
/// disagree.
fn miscounted(channel: &Channel) -> Option<(usize, Statement<'_>, Vec<Statement<'_>>)> {
    let (stated, line) = channel.indexes.as_ref().filter(|_| !channel.binary)?;
    let block = channel.deltas.as_ref()?.statement();
    let deltas: Vec<_> = block.children().filter(|line| line.is("d")).collect();
    let is_wrong = *stated != deltas.len() && block.child("readScript").is_none();
    is_wrong.then(|| (*stated, line.statement(), deltas))
}

impl Editor {
    /// Fixes lost and doubled braces, pasted copies, wrong suffixes, wrong counts of deltas and the
    /// letter case of paths. Whatever else `check` finds is left, as a warning that says why. If
    /// the blocks cannot be mended beyond doubt, nothing is changed. Returns the old text too.
    ///
    /// # Errors
    /// If the file cannot be read, or its braces cannot be balanced beyond doubt.
    pub fn repair(path: &Path, library: &Library) -> Result<(Vec<u8>, Edited), Vec<Diagnostic>> {
        let mut report = Report::default();
        let Ok(old) = Source::as_it_is(path, library, &mut report) else {
            return Err(report.finish());
        };
        let mends = structure::damage(&old).map(|damage| damage.cure).unwrap_or_default();
        let mut edited = match Mended::new(&old, mends, library) {
            Some(mended) => {
                let mut edited = mended.editor.repair_statements()?;
                mended.join(&old, &mut edited);
                edited
            }
            None => {
                let same = old.with_text(old.tree.text().into()).sound(&mut report);
                let same = same.map_err(|Stopped| without_offer(report.finish()))?;
                Self::of_source(same, library)?.edit(|_| Ok(()))?
            }
        };
        let repaired = Arc::new(old.with_text(edited.text.clone()));
        let left = crate::check::check_source(repaired, library, &|_| None);
        let explain = |found: Diagnostic| {
            let why = if found.path == path { doubt(found.code) } else { "it is in another file" };
            let hint = match found.code {
                Code::Misplaced => format!("{}\nleft as it is: {why}", found.hint),
                _ => format!("left as it is: {why}\n{}", found.hint),
            };
            Diagnostic { severity: Severity::Warning, hint, ..found }
        };
        edited.warnings.extend(without_offer(left).into_iter().map(explain));
        Ok((old.tree.text().into(), edited))
    }

    fn repair_statements(&self) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            self.repair_suffixes(draft);
            self.repair_counts(draft);
            self.repair_case(draft);
            Ok(())
        })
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

    /// The count follows the deltas, unless those look damaged themselves.
    fn repair_counts(&self, draft: &mut Draft) {
        for (id, channel) in self.cast.channels() {
            let Some((stated, line, deltas)) = miscounted(channel) else { continue };
            let doubled = deltas.windows(2).filter(|pair| pair[0].text() == pair[1].text());
            let doubled: Vec<_> = doubled.map(|pair| pair[1]).collect();
            let vertices: HashSet<_> = deltas.iter().map(|delta| delta.words().nth(1)).collect();
            let count = deltas.len();
            if stated + doubled.len() == count {
                doubled.iter().for_each(|copy| draft.edits.replace(copy.lines(), ""));
                draft.changes.push(format!("{} no longer has a delta twice", self.label(id)));
            } else if count > 0 && vertices.len() == count {
                self.rewrite(line.span_after(1), &count.to_string(), draft);
                let name = self.label(id);
                draft.changes.push(format!("{name} has `indexes {count}`, not {stated}"));
                if count < stated {
                    let message =
                        format!("{name} has {} deltas fewer than it counted", stated - count);
                    let hint = "if they were lost by accident, take them from an older copy";
                    draft.report.warn(Code::DeltaCount, &channel.name.place, message, hint);
                }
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
