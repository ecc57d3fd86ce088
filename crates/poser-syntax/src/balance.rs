//! Finds where a brace went missing.
//!
//! In a healthy file, a line's indentation minus its depth is nearly constant. A lost brace shifts
//! that difference for the whole rest of the file, so the place is the split that leaves most lines
//! agreeing with their side. A few oddly indented lines cannot outvote it.

use std::collections::BTreeMap;

use crate::tree::Mark;
use crate::{Problem, ProblemKind, Span, Tree};

const TAB_WIDTH: usize = 4;

/// How far some blanks indent a line.
pub(crate) fn width_of(blanks: &[u8]) -> usize {
    blanks.iter().map(|&byte| if byte == b'\t' { TAB_WIDTH } else { 1 }).sum()
}

struct Line {
    mark: Mark,
    start: u32,
    end: u32,
    width: i32,
    depth: i32,
}

pub(crate) fn locate(tree: &Tree, unclosed: usize, surplus: usize) -> Problem {
    let lost_close = unclosed > surplus;
    let lines = indented_lines(tree);
    let (span, hint) = match split(&lines, lost_close).filter(|_| unclosed != surplus) {
        Some(span) if lost_close => {
            (span, "the indentation changes here: add a `}` near this line, or remove a `{`")
        }
        Some(span) => {
            (span, "the indentation changes here: add a `{` near this line, or remove a `}`")
        }
        None => (
            last_unmatched(tree, lost_close),
            "indentation gives no clue, so the cause may lie well before this",
        ),
    };
    let [more, fewer] = if lost_close { ['{', '}'] } else { ['}', '{'] };
    let message = match unclosed.abs_diff(surplus) {
        0 => "a `}` comes before the `{` that it should close".into(),
        count => {
            format!("this file has {count} more `{more}` than `{fewer}`, so Poser would ignore it")
        }
    };
    Problem::new(ProblemKind::UnbalancedBrace, span, message, hint)
}

fn indented_lines(tree: &Tree) -> Vec<Line> {
    let mut lines = Vec::new();
    tree.for_each_mark(|mark, span, depth| {
        let Some(blanks) = tree.indentation(span.start) else { return };
        let width = width_of(&tree.text()[blanks]);
        let line = Line {
            mark,
            start: span.start as u32,
            end: span.end as u32,
            width: width as i32,
            depth: depth as i32,
        };
        // A long run of like lines, such as a morph's deltas, says no more than its ends do.
        let alike =
            |other: &Line| (other.mark, other.width, other.depth) == (mark, line.width, line.depth);
        if lines.len() >= 16 && lines[lines.len() - 16..].iter().all(alike) {
            lines.pop();
        }
        lines.push(line);
    });
    lines
}

fn commonest(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0usize) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

/// The first line after the lost brace.
fn split(lines: &[Line], lost_close: bool) -> Option<Span> {
    let steps =
        || lines.windows(2).map(|pair| (&pair[1], i64::from(pair[1].width - pair[0].width)));
    let unit = commonest(steps().map(|(_, step)| step).filter(|&step| step > 0))?;
    // Poser indents a brace with the block's contents; people often put it with the keyword.
    let brace_step =
        commonest(steps().filter(|(line, _)| line.mark == Mark::Open).map(|(_, step)| step));
    let brace_lag = if brace_step.is_some_and(|step| step > 0) { 0 } else { unit };
    let offset = |line: &Line| {
        let lag = if line.mark == Mark::Statement { 0 } else { brace_lag };
        i64::from(line.width) + lag - unit * i64::from(line.depth)
    };
    // Poser does not indent the outer block's contents; people may.
    let candidates = [-unit, 0].map(|healthy| {
        let vote = |line: &Line| match offset(line) - healthy {
            0 => 1i64,
            shift if (shift < 0) == lost_close => -1,
            _ => 0,
        };
        let (mut lead, mut best) = (0, (0, 0));
        for (index, line) in lines.iter().enumerate() {
            lead += vote(line);
            if lead > best.0 {
                best = (lead, index + 1);
            }
        }
        let (before, after) = lines.split_at(best.1);
        let shifted = healthy + if lost_close { -unit } else { unit };
        let agree = |side: &[Line], value| side.iter().filter(|line| offset(line) == value).count();
        // On a tie the whole file agrees with itself, and the lost brace is an outer one.
        let outermost = if lost_close { best.1 } else { lines.len() - best.1 };
        (agree(before, healthy) + agree(after, shifted), outermost, best.1)
    });
    let (_, _, index) = candidates.into_iter().max()?;
    let line = lines.get(index).or(lines.last())?;
    Some(line.start as usize..line.end as usize)
}

/// The innermost `{` left open, or the first `}` that closes nothing.
fn last_unmatched(tree: &Tree, lost_close: bool) -> Span {
    let mut open = Vec::new();
    let mut stray = None;
    tree.for_each_mark(|mark, span, _| match mark {
        Mark::Open => open.push(span),
        Mark::Close if open.pop().is_none() => drop(stray.get_or_insert(span)),
        _ => {}
    });
    if lost_close { open.pop() } else { stray }.unwrap_or_default()
}
