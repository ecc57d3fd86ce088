//! A unified diff of just the changes that were made. Nothing is searched for, so nothing is guessed.

use std::ops::Range;

use crate::Span;

/// Unchanged lines on each side of a change.
const CONTEXT: usize = 3;

/// A text and where each of its lines starts, with its length last.
struct Lines<'t> {
    text: &'t [u8],
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    fn new(text: &'t [u8]) -> Self {
        let ends =
            memchr::memchr2_iter(b'\r', b'\n', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let mut starts: Vec<_> = [0].into_iter().chain(ends.map(|at| at + 1)).collect();
        if starts.last() != Some(&text.len()) {
            starts.push(text.len());
        }
        Self { text, starts }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn line(&self, line: usize) -> &'t [u8] {
        &self.text[self.starts[line]..self.starts[line + 1]]
    }

    /// The lines that hold the span, and the byte after it.
    fn around(&self, span: &Span) -> Range<usize> {
        let holding = |at: usize| self.starts[..self.count()].partition_point(|&start| start <= at);
        holding(span.start).saturating_sub(1)..holding(span.end)
    }

    fn write(&self, mark: u8, lines: Range<usize>, out: &mut Vec<u8>) {
        for line in lines.map(|line| self.line(line)) {
            out.push(mark);
            out.extend(line);
            match line.last() {
                Some(b'\n') => {}
                Some(b'\r') => out.push(b'\n'),
                _ => out.extend(b"\n\\ No newline at end of file\n"),
            }
        }
    }
}

/// The lines that differ, in the old text and the new.
fn changed_lines(old: &Lines, new: &Lines, trace: &[[Span; 2]]) -> Vec<[Range<usize>; 2]> {
    let mut all: Vec<[Range<usize>; 2]> = Vec::new();
    for [before, after] in trace {
        let lines = [old.around(before), new.around(after)];
        match all.last_mut() {
            Some(last) if lines[0].start < last[0].end || lines[1].start < last[1].end => {
                (last[0].end, last[1].end) = (lines[0].end, lines[1].end)
            }
            _ => all.push(lines),
        }
    }
    for [before, after] in &mut all {
        while before.start < before.end
            && after.start < after.end
            && old.line(before.end - 1) == new.line(after.end - 1)
        {
            (before.end, after.end) = (before.end - 1, after.end - 1);
        }
        while before.start < before.end
            && after.start < after.end
            && old.line(before.start) == new.line(after.start)
        {
            (before.start, after.start) = (before.start + 1, after.start + 1);
        }
    }
    all.retain(|[before, after]| !before.is_empty() || !after.is_empty());
    all
}

/// The diff from `old` to `new`, given the trace from [`Edits::apply_and_trace`](crate::Edits::apply_and_trace).
/// It is empty if they are alike.
pub fn diff(name: &str, old: &[u8], new: &[u8], trace: &[[Span; 2]]) -> Vec<u8> {
    let (old, new) = (Lines::new(old), Lines::new(new));
    let changes = changed_lines(&old, &new, trace);
    let mut out = if changes.is_empty() {
        Vec::new()
    } else {
        format!("--- {name}\n+++ {name}\n").into_bytes()
    };
    for hunk in changes.chunk_by(|a, b| b[0].start - a[0].end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (above, below) = (CONTEXT.min(first[0].start), CONTEXT.min(old.count() - last[0].end));
        let [before, after] = [0, 1].map(|side| {
            let (start, end) = (first[side].start - above, last[side].end + below);
            format!("{},{}", start + usize::from(end > start), end - start)
        });
        out.extend(format!("@@ -{before} +{after} @@\n").bytes());
        let mut done = first[0].start - above;
        for [removed, added] in hunk {
            old.write(b' ', done..removed.start, &mut out);
            old.write(b'-', removed.clone(), &mut out);
            new.write(b'+', added.clone(), &mut out);
            done = removed.end;
        }
        old.write(b' ', done..done + below, &mut out);
    }
    out
}
