//! Tells a slip of one brace from lines that were lost, which a cure would hide.
//!
//! A cure joins the text before it to the text after it. Where only a brace was wrong, the blocks
//! around that seam look like the file's other blocks of their keyword, their peers.

use poser_syntax::{Span, Statement, Tree};

use super::seam::{FEWEST_PEERS, Seam, is_name, last_before, role};
use super::{Mend, edits_of};
use crate::source::Source;

pub(super) const CUT_SHORT: &str = "the file seems to be cut short";

/// What shows that more was lost than the cure puts back, if anything does.
pub(super) fn sign(old: &Source, cure: &[Mend]) -> Option<String> {
    let (text, trace) = edits_of(cure).apply_and_trace(old.tree.text());
    let new = old.with_text(text);
    let changes: Vec<_> = trace.iter().map(|spans| Change::new(old, &new, spans)).collect();
    if changes.iter().any(|change| change.ends_a_cut_file(&new.tree, changes.len())) {
        return Some(CUT_SHORT.into());
    }
    if new.tree.top().last().is_some_and(|last| !last.has_block() && !is_name(last)) {
        return Some(CUT_SHORT.into());
    }
    let are_together = |pair: &[Change]| {
        last_before(&new.tree, pair[0].at).map(|it| it.id())
            == last_before(&new.tree, pair[1].at).map(|it| it.id())
    };
    if changes.windows(2).any(are_together) {
        return Some("several braces are wrong in one place".into());
    }
    changes.iter().find_map(|change| change.sign(&new))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    AddOpen,
    AddClose,
    RemoveOpen,
    RemoveClose,
    RemoveCopy,
}

struct Change {
    action: Action,
    /// Its place in the new text. For a new brace, that is just inside its block.
    at: usize,
    /// The indentation of the brace's line.
    indent: usize,
}

impl Change {
    fn new(old: &Source, new: &Source, [from, to]: &[Span; 2]) -> Self {
        let (gone, added) = (&old.tree.text()[from.clone()], &new.tree.text()[to.clone()]);
        let blanks = |text: &[u8]| text.len() - text.trim_ascii_start().len();
        let (old_brace, new_brace) = (from.start + blanks(gone), to.start + blanks(added));
        let rest = &new.tree.text()[to.end..];
        let (action, at) = match (gone.trim_ascii(), added.trim_ascii()) {
            (_, b"{") => (Action::AddOpen, new_brace + 1),
            (_, b"}") => (Action::AddClose, new_brace),
            // Of two `{` in a row, either may go.
            (b"{", _) if rest.trim_ascii_start().starts_with(b"{") => {
                (Action::RemoveOpen, to.start + blanks(rest) + 1)
            }
            (b"{", _) => (Action::RemoveOpen, to.start),
            (b"}", _) => (Action::RemoveClose, to.start),
            _ => (Action::RemoveCopy, to.start),
        };
        let indent = if added.is_empty() {
            old.tree.indent_at(old_brace)
        } else {
            new.tree.indent_at(new_brace)
        };
        Self { action, at, indent }
    }

    /// A file may be cut after any block. It is whole if its own last brace is there, or if it lacks
    /// only that, after the statement that Poser writes last.
    fn ends_a_cut_file(&self, tree: &Tree, changes: usize) -> bool {
        let text = tree.text();
        if tree.all().any(|statement| statement.span().start >= self.at) {
            return false;
        }
        match self.action {
            Action::RemoveOpen => text[self.at..].trim_ascii().is_empty(),
            Action::AddClose => {
                let end = tree.top().last().and_then(|outer| outer.block_span());
                let end = end.map_or(self.at, |inside| inside.end);
                let has_own_end = changes == 1 && tree.indent_at(end) < self.indent;
                !has_own_end && !ends_as_poser_does(tree)
            }
            _ => false,
        }
    }

    fn sign(&self, new: &Source) -> Option<String> {
        let tree = &new.tree;
        let of_brace = Seam::all_at(tree, self.at).pop().and_then(|seam| self.doubt(&seam));
        // Within a run of `}`, any of them may be the wrong one.
        let at = match (self.action, last_before(tree, self.at)) {
            (Action::AddClose | Action::RemoveClose, Some(last)) if !last.has_block() => {
                last.span().end
            }
            _ => self.at,
        };
        let seams = Seam::all_at(tree, at);
        let mut inner = seams.iter().rev().filter(|seam| !seam.is_outer());
        inner.find_map(|seam| seam.sign_of_loss(new, at)).or(of_brace.map(String::from))
    }

    /// What speaks against the change in the block that it is made in.
    fn doubt(&self, seam: &Seam) -> Option<&'static str> {
        let is_empty = seam.holder.children().next().is_none();
        let are_most_filled = || {
            let peers = seam.peers();
            2 * peers.iter().filter(|peer| !peer.is_empty()).count() > peers.len()
        };
        let lacks_start = seam.is_outer() && seam.holder.child("version").is_none();
        match self.action {
            Action::AddOpen | Action::RemoveClose if lacks_start => {
                Some("the start of the file seems to be lost")
            }
            Action::AddClose if is_empty && are_most_filled() => {
                Some("the block's contents may be lost with its `}`")
            }
            Action::RemoveOpen | Action::RemoveClose if self.may_be_of_lost_block(seam) => {
                Some("the brace may belong to a block whose other lines are lost")
            }
            _ => None,
        }
    }

    /// Whether a brace that is to go stands where a real one would.
    fn may_be_of_lost_block(&self, seam: &Seam) -> bool {
        let tree = seam.tree;
        let closes = self.action == Action::RemoveClose;
        let (before, after) = (seam.before.last().copied(), seam.after.first().copied());
        let (inside, outside) = if closes { (before, after) } else { (after, before) };
        let brace_indent =
            |line: Statement| line.block_span().map_or(0, |block| tree.indent_at(block.start - 1));
        let depth = |line: Statement| tree.indent_at(line.span().start);
        let own = brace_indent(seam.holder);
        if self.indent > own {
            // The lines beside it are too deep for this block, so they had one of their own.
            let is_deep = |line| depth(line) >= self.indent;
            // Or the block before it has kept the braces of one that it held.
            let has_deeper_braces = |line| closes && brace_indent(line) > self.indent;
            return !seam.is_outer()
                && inside.is_some_and(|it| is_deep(it) || has_deeper_braces(it));
        }
        if self.indent < own || seam.is_outer() || outside.is_none() || seam.holder.is("deltas") {
            return false;
        }
        if outside.is_some_and(|line| depth(line) < self.indent) {
            return true;
        }
        // It would part this block in two, which is wrong only if no peer starts or ends like that.
        let edge = |peer: &Vec<Statement<'_>>| {
            let edge = if closes { peer.last() } else { peer.first() };
            edge.copied().map(role) == inside.map(role)
        };
        let goes_on = |peer: &Vec<Statement<'_>>| {
            let wanted = [before, after].map(|line| line.map(role));
            peer.windows(2).any(|pair| [Some(role(pair[0])), Some(role(pair[1]))] == wanted)
        };
        let peers = seam.peers();
        let is_in_list = [before, after].iter().flatten().all(|line| line.has_block());
        let has_habit = match inside {
            Some(_) if is_in_list => peers.iter().any(goes_on),
            None if seam.may_be_empty() => false,
            _ => peers.len() >= FEWEST_PEERS,
        };
        !has_habit || peers.iter().any(edge)
    }
}

/// A figure, a pose and a set of materials end so. A scene goes on after its figures.
fn ends_as_poser_does(tree: &Tree) -> bool {
    let last = tree.bodies().pop().and_then(Iterator::last);
    let is_last = |last: Statement| {
        last.is("figure")
            || last.is("mtlCollection")
            || last.is("setGeomHandlerOffset") && last.numbers::<3>().is_some()
    };
    let is_scene = tree.body().any(|statement| statement.is("movieInfo"));
    let ends_in_mid_line = tree.text().ends_with(b" }");
    last.is_some_and(is_last) && !is_scene && !ends_in_mid_line
}
