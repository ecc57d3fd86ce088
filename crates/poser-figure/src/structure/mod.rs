//! Faults in a file's blocks: braces lost or doubled, and blocks pasted twice or in the wrong place.

mod loss;
mod seam;

use diagnostics::{Action, Cure, Remedy, Tool};
use poser_syntax::{BraceChange, Diagnosis, Edits, Fault, ProblemKind, Span, Statement, Tree};

use crate::diagnostic::Within;
use crate::document::{Block, PoserGrammar};
use crate::source::Source;
use crate::{Code, Diagnostic, Severity};

/// The most cures that a message lists.
const MOST_CANDIDATES: usize = 4;

/// The remedy for a fault that has a sure `cure`.
fn offer(cure: impl ToString) -> Remedy {
    Remedy::run(cure, Tool::EditRepair)
}

/// The sure cure that a remedy offers, if it is such a one.
pub(crate) fn offered(remedy: &Remedy) -> Option<&str> {
    match &remedy.cures[..] {
        [Cure { advice, action: Some(Action::Run(Tool::EditRepair)) }] => Some(advice),
        _ => None,
    }
}

/// The first fault of a file's blocks. What follows it cannot be judged.
pub(crate) struct Damage {
    pub diagnostic: Diagnostic,
    /// The changes that mend it beyond doubt, if there are such.
    pub cure: Vec<Mend>,
}

impl Damage {
    /// Takes the cure back, since it would hide a loss.
    fn of_lost_lines(mut self, source: &Source, sign: &str) -> Self {
        if let Some(problem) = source.tree.problems().first() {
            self.diagnostic.message.clone_from(&problem.message);
        }
        let remedy = &mut self.diagnostic.remedy;
        let otherwise = match offered(remedy) {
            Some(cure) => format!(". If nothing is missing, {cure}"),
            None if sign == loss::CUT_SHORT => String::new(),
            None => format!(". If nothing is missing, {remedy}"),
        };
        *remedy = format!("{sign}; compare it with an older copy{otherwise}").into();
        Self { cure: Vec::new(), ..self }
    }

    fn unless_lines_are_lost(self, source: &Source) -> Self {
        if self.cure.is_empty() {
            return self;
        }
        match loss::sign(source, &self.cure) {
            Some(sign) => self.of_lost_lines(source, &sign),
            None => self,
        }
    }
}

pub(crate) struct Mend {
    pub span: Span,
    pub with: Vec<u8>,
    pub description: String,
    /// Whether it adds or removes a brace, and not a pasted copy.
    pub is_of_brace: bool,
}

pub(crate) fn edits_of(mends: &[Mend]) -> Edits {
    let mut edits = Edits::default();
    mends.iter().for_each(|mend| edits.replace(mend.span.clone(), mend.with.clone()));
    edits
}

/// None for a sound file, and for one that is no Poser text at all.
pub(crate) fn damage(source: &Source) -> Option<Damage> {
    Some(first_fault(source)?.unless_lines_are_lost(source))
}

fn first_fault(source: &Source) -> Option<Damage> {
    let tree = &source.tree;
    match tree.problems().first() {
        Some(problem) if problem.kind != ProblemKind::UnbalancedBrace => None,
        Some(_) => Some(of_braces(source, &poser_syntax::diagnose(tree, &PoserGrammar)?)),
        None if is_fragment(tree) => None,
        None => match glance(tree) {
            Glance::Sound => None,
            Glance::MayHaveCopy => pasted_twice(source),
            Glance::Unsound => match poser_syntax::diagnose(tree, &PoserGrammar) {
                Some(found) if !is_of_braces(tree, &found) => Some(of_block(source, &found)),
                Some(found) => Some(of_braces(source, &found)),
                None => pasted_twice(source),
            },
        },
    }
}

/// Where the braces balance, a pair is taken away only if it doubles another. Any other block that
/// belongs to no statement has lost the line that names it.
fn is_of_braces(tree: &Tree, found: &Diagnosis) -> bool {
    let is_doubled = |change: &BraceChange| {
        let (before, after) = (&tree.text()[..change.span.start], &tree.text()[change.span.end..]);
        let beside = [before.trim_ascii_end().last(), after.trim_ascii_start().first()];
        beside.contains(&Some(&(change.brace as u8)))
    };
    found.cures.first().is_some_and(|cure| {
        cure[0].span.is_empty() || found.fault == Fault::StrayBlock && cure.iter().all(is_doubled)
    })
}

/// What a quick look finds, from the best to the worst. Most files need no closer one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Glance {
    Sound,
    /// A block starts as the one before it does, or is the second where there can be only one.
    /// All that [`pasted_twice`] finds must be among these.
    MayHaveCopy,
    /// A statement has a block that it should not, or lacks one.
    Unsound,
}

fn glance(tree: &Tree) -> Glance {
    let at = |outer: Statement| {
        if outer.text().is_empty() { glance_into(Block::Top, outer) } else { Glance::Unsound }
    };
    tree.top().map(at).max().unwrap_or(Glance::Sound)
}

/// The parser's limit on nesting bounds the depth.
fn glance_into(block: Block, holder: Statement) -> Glance {
    let (mut worst, mut previous, mut single) = (Glance::Sound, None, Vec::new());
    for statement in holder.children() {
        let inner = inner_block(block, statement);
        if inner.is_some() != statement.has_block() {
            return Glance::Unsound;
        }
        let Some(inner) = inner else { continue };
        if previous == Some(statement.text()) || single.contains(&inner) {
            worst = worst.max(Glance::MayHaveCopy);
        } else if is_list(inner) {
            single.push(inner);
        }
        previous = Some(statement.text());
        worst = worst.max(glance_into(inner, statement));
    }
    worst
}

/// Such a block has no blocks inside, and a channel or an actor has at most one of it.
fn is_list(block: Block) -> bool {
    matches!(block, Block::Keys | Block::Deltas | Block::Geometry)
}

/// The block that a statement in `parent` must have.
#[inline]
fn inner_block(parent: Block, statement: Statement) -> Option<Block> {
    if is_list(parent) {
        return None;
    }
    parent.inner(statement.keyword())
}

/// A file that is made to be included may hold bare statements of any block.
fn is_fragment(tree: &Tree) -> bool {
    let is_whole = |statement: Statement| {
        statement.text().is_empty()
            || statement.is("version")
            || statement.child("version").is_some()
    };
    !tree.top().any(is_whole)
}

fn finding(
    source: &Source,
    code: Code,
    span: Span,
    message: String,
    hint: impl Into<Remedy>,
) -> Diagnostic {
    let severity = if code == Code::UnbalancedBrace { Severity::Error } else { Severity::Warning };
    Diagnostic::new(severity, code, &source.path, message, hint).within(source, span)
}

fn of_braces(source: &Source, found: &Diagnosis) -> Damage {
    let describe = |change: &BraceChange| {
        let (brace, line) = (change.brace, source.line_of(change.beside.start));
        match change.span.is_empty() {
            true if change.span.start <= change.beside.start => {
                format!("add a `{brace}` at the start")
            }
            true => format!("add a `{brace}` after line {line}"),
            false => format!("remove the `{brace}` in line {line}"),
        }
    };
    let whole =
        |cure: &Vec<BraceChange>| cure.iter().map(describe).collect::<Vec<_>>().join(" and ");
    let list = |all: Vec<String>| all[..all.len().min(MOST_CANDIDATES)].join(", or ");
    let problem = source.tree.problems().first();
    let hint = match (&found.cures[..], &found.leads[..]) {
        ([cure, ..], _) if found.is_sure => offer(whole(cure)),
        ([], []) => problem.map_or("", |problem| problem.hint).into(),
        ([], leads) => format!(
            "more than one thing is wrong; first {}",
            list(leads.iter().map(describe).collect())
        )
        .into(),
        (cures, _) => {
            format!("the cure is in doubt: {}", list(cures.iter().map(whole).collect())).into()
        }
    };
    let first = found.cures.first().map(|cure| &cure[0]).or(found.leads.first());
    let span = match (first, problem) {
        (Some(change), _) => change.beside.clone(),
        (None, Some(problem)) => problem.span.clone(),
        (None, None) => found.span.clone(),
    };
    let sure = found.cures.first().filter(|_| found.is_sure);
    let (code, message) = match (problem, sure.map(Vec::as_slice)) {
        (Some(_), Some([change])) => {
            let fault = if change.span.is_empty() { "missing" } else { "one too many" };
            let message =
                format!("a `{}` is {fault}, so Poser would ignore this file", change.brace);
            (Code::UnbalancedBrace, message)
        }
        (Some(problem), _) => (Code::UnbalancedBrace, problem.message.clone()),
        (None, _) => {
            let fault =
                if first.is_some_and(|it| it.span.is_empty()) { "missing" } else { "too many" };
            (
                Code::Misplaced,
                format!("a `{{` and a `}}` are {fault}, so some lines have no effect"),
            )
        }
    };
    let mend = |change: &BraceChange| {
        let verb = if change.span.is_empty() { "put back a" } else { "removed a" };
        let line = source.line_of(change.beside.start);
        let place = if change.span.is_empty() { "after" } else { "from" };
        let description = format!("{verb} `{}` {place} line {line}", change.brace);
        Mend {
            span: change.span.clone(),
            with: change.with.clone(),
            description,
            is_of_brace: true,
        }
    };
    let cure = sure.into_iter().flatten().map(mend).collect();
    let damage = Damage { diagnostic: finding(source, code, span, message, hint), cure };
    if sure.is_none() && stops_in_a_block(source, found) {
        return damage.of_lost_lines(source, loss::CUT_SHORT);
    }
    damage
}

/// Nothing is wrong up to the last line, and one `}` does not end the file.
fn stops_in_a_block(source: &Source, found: &Diagnosis) -> bool {
    let last = source.tree.all().last();
    let is_at_end = last.is_some_and(|last| found.span.start >= last.span().start);
    let is_open = |line: &Statement| {
        line.block_span().is_some_and(|inside| inside.end == source.tree.text().len())
    };
    is_at_end && source.tree.all().filter(is_open).count() > 1
}

/// The braces balance, and no brace more or less would help.
fn of_block(source: &Source, found: &Diagnosis) -> Damage {
    let tree = &source.tree;
    let culprit = tree.all().find(|statement| statement.span() == found.span);
    let name = source.quoted(found.span.clone());
    let mut cure = Vec::new();
    let (message, hint) = match (found.fault, culprit) {
        (Fault::Misplaced, Some(culprit)) => {
            let homes: Vec<_> = Block::holding(&keyword(culprit)).map(Block::describe).collect();
            let message = format!("{name} is in a block where Poser does not look for it");
            if has_twin_in_place(tree, culprit) {
                cure.push(removal(source, culprit));
                (message, offer("remove it, since it is a copy of one that is in place"))
            } else if homes.is_empty() {
                (message, "remove the block that follows it".into())
            } else {
                (message, format!("move it into {}", homes.join(" or ")).into())
            }
        }
        (Fault::NoBlock, Some(culprit)) => {
            let next = tree.statement(culprit.id() + 1);
            // With no name, the two may as well be all that is left of two channels or actors.
            let is_named = !culprit.rest().is_empty();
            if is_named && next.is_some_and(|next| next.text() == culprit.text()) {
                cure.push(removal(source, culprit));
                (format!("{name} is there twice"), offer("remove one"))
            } else {
                let hint = "put its braces and contents back, or remove it if it is a copy";
                (format!("{name} has no block"), hint.into())
            }
        }
        _ => {
            let hint = "put back the line that names it, or remove it";
            ("this block belongs to no statement, and has no effect".into(), hint.into())
        }
    };
    Damage { diagnostic: finding(source, Code::Misplaced, found.span.clone(), message, hint), cure }
}

fn keyword(statement: Statement) -> String {
    String::from_utf8_lossy(statement.keyword()).to_ascii_lowercase()
}

fn removal(source: &Source, copy: Statement) -> Mend {
    let (name, line) = (source.quoted(copy.span()), source.line_of(copy.span().start));
    let description = format!("removed the copy of {name} from line {line}");
    Mend { span: copy.lines(), with: Vec::new(), description, is_of_brace: false }
}

/// Whether two statements and their blocks differ in nothing but blanks.
fn are_alike(tree: &Tree, one: Statement, other: Statement) -> bool {
    let words = |statement: Statement| {
        let text = &tree.text()[statement.lines()];
        text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    };
    one.text() == other.text() && words(one).eq(words(other))
}

/// An actor has one channel or material of a name, so a second that is the same is a copy.
fn has_twin_in_place(tree: &Tree, stray: Statement) -> bool {
    let is_twin = |other: Statement| other.id() != stray.id() && are_alike(tree, stray, other);
    let holder = tree.body().find(|actor| actor.lines().contains(&stray.span().start));
    let lists = holder.iter().flat_map(Statement::children).filter(|list| list.is("channels"));
    let materials = holder.iter().flat_map(Statement::children).filter(|it| it.is("material"));
    tree.body().chain(lists.flat_map(|list| list.children())).chain(materials).any(is_twin)
}

/// A block that follows its own copy, or a second one where there can be only one.
fn pasted_twice(source: &Source) -> Option<Damage> {
    let mut lists: Vec<_> =
        source.tree.bodies().into_iter().map(|body| (Block::Top, body)).collect();
    while let Some((parent, statements)) = lists.pop() {
        let (mut previous, mut single) = (None::<Statement>, Vec::new());
        for statement in statements.filter(Statement::has_block) {
            // Two like alternate geometries or zones each have a meaning.
            let inner = inner_block(parent, statement).filter(|&inner| inner != Block::Other);
            let Some(inner) = inner else { continue };
            let follows = |last: &Statement| {
                let gap = last.lines().end..statement.lines().start.max(last.lines().end);
                source.tree.text()[gap].trim_ascii().is_empty()
            };
            let is_copy = previous
                .is_some_and(|last| are_alike(&source.tree, last, statement) && follows(&last));
            if is_copy || single.contains(&inner) {
                return Some(second_block(source, statement, is_copy));
            }
            if is_list(inner) {
                single.push(inner);
            } else {
                lists.push((inner, statement.children()));
            }
            previous = Some(statement);
        }
    }
    None
}

fn second_block(source: &Source, statement: Statement, is_copy: bool) -> Damage {
    let message = format!("{} is there twice", source.quoted(statement.span()));
    let hint =
        if is_copy { offer("remove one of the two") } else { "remove one of the two".into() };
    Damage {
        diagnostic: finding(source, Code::Misplaced, statement.span(), message, hint),
        cure: Vec::from_iter(is_copy.then(|| removal(source, statement))),
    }
}
