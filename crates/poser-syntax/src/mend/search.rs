//! Tries a brace more or less at each place before a fault, and keeps what leaves no fault at all.

use std::collections::BTreeMap;

use super::BraceChange;
use super::outline::Outline;
use super::walk::{Doubts, Walk};
use crate::tree::Mark;

/// The most braces that one cure adds or removes.
const MOST_CHANGES: usize = 4;
/// A change is dropped at once if it leads to a fault within so many lines.
const LOOK_AHEAD: usize = 32;
/// Changes are tried so many lines before a fault. A whole list of dial groups is shorter.
const LOOK_BACK: usize = 4096;
/// So many changes are followed to the end of the file. Past that, the indentation picks them.
const MOST_FOLLOWED: usize = 256;
/// So many unfinished cures are taken further.
const MOST_UNFINISHED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    AddOpen,
    AddClose,
    RemoveOpen,
    RemoveClose,
}

impl Action {
    fn adds(self) -> bool {
        matches!(self, Self::AddOpen | Self::AddClose)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    action: Action,
    /// The brace that goes, or the line that the new one comes before.
    line: usize,
    /// The line that a new brace is indented like.
    model: Option<usize>,
}

impl Change {
    pub fn in_text(&self, outline: &Outline) -> BraceChange {
        let opens = matches!(self.action, Action::AddOpen | Action::RemoveOpen);
        let brace = if opens { b'{' } else { b'}' };
        let (span, with, beside) = if self.action.adds() {
            let (at, bytes) = outline.insertion(self.line, self.model, brace);
            (at..at, bytes, self.line.saturating_sub(1))
        } else {
            (outline.removal(self.line), Vec::new(), self.line)
        };
        BraceChange { brace: brace.into(), span, with, beside: outline.lines[beside].span.clone() }
    }

    /// Within a run of braces one place is as good as another, so only the statement before counts.
    fn effect(&self, outline: &Outline) -> (Action, Option<usize>) {
        let before = &outline.lines[..self.line];
        (self.action, before.iter().rposition(|line| line.mark == Mark::Statement))
    }
}

/// Some changes, and the walk just after the last of them.
#[derive(Clone)]
struct Attempt {
    changes: Vec<Change>,
    walk: Walk,
    next: usize,
}

#[derive(Default)]
pub(super) struct Found {
    pub cures: Vec<Vec<Change>>,
    pub is_sure: bool,
    pub leads: Vec<Change>,
}

/// The cures with the fewest changes.
pub(super) fn cures(outline: &Outline) -> Found {
    let mut unfinished = vec![Attempt { changes: Vec::new(), walk: Walk::strict(), next: 0 }];
    let mut leads = Vec::new();
    for _ in 0..MOST_CHANGES {
        let (mut cured, mut stopped) = (Vec::new(), Vec::new());
        for attempt in &unfinished {
            let Err(stop) = attempt.walk.clone().run(outline, attempt.next) else { continue };
            for further in attempt.one_more(outline, stop.at) {
                match further.walk.clone().run(outline, further.next) {
                    Ok(doubts) => cured.push((doubts, further)),
                    Err(later) if later.at > stop.at => stopped.push((later.at, further)),
                    Err(_) => {}
                }
            }
        }
        if !cured.is_empty() {
            return ranked(distinct(outline, cured));
        }
        let furthest = stopped.iter().map(|(at, _)| *at).max();
        stopped.retain(|(at, _)| Some(*at) == furthest);
        unfinished = stopped.into_iter().map(|(_, attempt)| attempt).collect();
        if leads.is_empty() {
            let firsts = unfinished.iter().map(|first| (first.walk.doubts, first.clone()));
            leads.extend(distinct(outline, firsts.collect()).iter().map(|(_, first)| first[0]));
        }
        if unfinished.len() > MOST_UNFINISHED {
            break;
        }
    }
    Found { leads, ..Found::default() }
}

/// Of those that give the same file but for blanks, the best indented. The best come first.
fn distinct(outline: &Outline, mut all: Vec<(Doubts, Attempt)>) -> Vec<(Doubts, Vec<Change>)> {
    all.sort_by_key(|(doubts, _)| *doubts);
    let mut best = BTreeMap::new();
    for (doubts, attempt) in all {
        let effects: Vec<_> = attempt.changes.iter().map(|change| change.effect(outline)).collect();
        best.entry(effects).or_insert((doubts, attempt.changes));
    }
    let mut best: Vec<_> = best.into_values().collect();
    best.sort_by_key(|(doubts, _)| *doubts);
    best
}

fn ranked(cures: Vec<(Doubts, Vec<Change>)>) -> Found {
    let best = cures[0].0;
    let is_worse = |(other, _): &(Doubts, _)| *other != best && other.uneven >= best.uneven;
    let is_sure = cures[1..].iter().all(is_worse);
    let cures = cures.into_iter().map(|(_, changes)| changes).collect();
    Found { cures, is_sure, leads: Vec::new() }
}

impl Attempt {
    /// This with each change, up to the line `fault`, that does not lead straight to another fault.
    fn one_more(&self, outline: &Outline, fault: usize) -> Vec<Self> {
        let mut walk = self.walk.clone();
        let (mut all, mut uneven_lines) = (Vec::new(), Vec::new());
        let first = self.next.max(fault.saturating_sub(LOOK_BACK));
        if (self.next..first).any(|line| walk.step(outline, line).is_err()) {
            return all;
        }
        for line in first..=fault {
            for action in
                [Action::AddOpen, Action::AddClose, Action::RemoveOpen, Action::RemoveClose]
            {
                all.extend(
                    self.with(outline, &walk, action, line).filter(|it| it.goes_on(outline, fault)),
                );
            }
            let before = walk.doubts;
            if line == fault || walk.step(outline, line).is_err() || walk.doubts != before {
                uneven_lines.push(line);
            }
        }
        if all.len() > MOST_FOLLOWED {
            let is_near_uneven = |line: usize| {
                let after = uneven_lines.partition_point(|&uneven| uneven < line);
                uneven_lines.get(after).is_some_and(|&uneven| uneven <= line + 1)
            };
            all.retain(|it| it.changes.last().is_some_and(|last| is_near_uneven(last.line)));
        }
        if all.len() > MOST_FOLLOWED { Vec::new() } else { all }
    }

    fn with(&self, outline: &Outline, walk: &Walk, action: Action, line: usize) -> Option<Self> {
        // One brace less here and one more there would move statements to another parent.
        if self.changes.first().is_some_and(|first| first.action.adds() != action.adds()) {
            return None;
        }
        let mark = outline.lines.get(line).map(|line| line.mark);
        let is_possible = match action {
            Action::AddOpen => mark != Some(Mark::Open),
            Action::AddClose => true,
            Action::RemoveOpen => mark == Some(Mark::Open),
            Action::RemoveClose => mark == Some(Mark::Close),
        };
        let mut walk = is_possible.then(|| walk.clone())?;
        let (model, next) = match action {
            Action::AddOpen => (walk.add_open(outline, line)?, line),
            Action::AddClose => (walk.add_close(line)?, line),
            Action::RemoveOpen | Action::RemoveClose => (None, line + 1),
        };
        let changes = [&self.changes[..], &[Change { action, line, model }]].concat();
        Some(Self { changes, walk, next })
    }

    fn goes_on(&self, outline: &Outline, fault: usize) -> bool {
        let end = (self.next + LOOK_AHEAD).min(fault + 1).min(outline.lines.len());
        let mut walk = self.walk.clone();
        (self.next..end).all(|line| walk.step(outline, line).is_ok())
    }
}
