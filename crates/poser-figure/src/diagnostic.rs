//! What is wrong with a file, where, and what to do about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use poser_syntax::{Problem, ProblemKind, Span};

use crate::source::{Name, Place, Source};
use crate::text::{HINT, shown};

/// After this many findings of one code in one file, the rest are only counted.
const MOST_ALIKE: usize = 10;
/// How much of a long line is kept on each side of the finding.
const CONTEXT_BYTES: usize = 200;

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", self.location())]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the work can go on.
    pub severity: Severity,
    /// The class of finding.
    pub code: Code,
    /// What was found.
    pub message: String,
    /// A likely fix.
    pub hint: String,
    /// The file.
    pub path: PathBuf,
    /// The place in it, unless the finding is about the whole file.
    pub excerpt: Option<Excerpt>,
    /// How many more like it were only counted.
    pub more: usize,
}

/// A place in a file, with the text of its line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// From 1. CR, LF and CRLF each end a line.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line.
    pub text: String,
    /// The bytes of `text` that are meant.
    pub marked: Span,
}

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The file works, though perhaps not everywhere or not as meant.
    Warning,
    /// The file cannot be used as it is.
    Error,
}

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// The classes of [`Diagnostic`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Its name, which scripts may rely on.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    Io "io" "A file could not be read.",
    Unreadable "unreadable" "The bytes are not the kind of file that was expected.",
    Limit "limit" "The input is past a stated limit.",
    UnbalancedBrace "unbalanced-brace" "A brace has no partner.",
    BadNumber "bad-number" "A word stands where a number should.",
    BadFace "bad-face" "An OBJ face names a vertex that does not exist.",
    Incomplete "incomplete" "A statement of several lines lacks one.",
    Encoding "encoding" "Text does not decode.",
    MissingGeometry "missing-geometry" "An OBJ or PMD file, or a group in it, is not there.",
    MissingTexture "missing-texture" "An image is not there.",
    MissingInclude "missing-include" "A `readScript` file is not there.",
    IncludeLoop "include-loop" "A file includes itself.",
    OutsideRuntime "outside-runtime" "A path leads outside the folders that may be read.",
    AbsolutePath "absolute-path" "A path works on its author's machine only.",
    BackslashPath "backslash-path" "A path uses backslashes.",
    PathCase "path-case" "A path's letter case differs from the disk's.",
    UndefinedActor "undefined-actor" "An actor is declared but has no settings.",
    UndeclaredActor "undeclared-actor" "An actor has settings but is not declared.",
    ParentMismatch "parent-mismatch" "`parent` and `addChild` disagree.",
    ParentLoop "parent-loop" "An actor is its own ancestor.",
    LinkLoop "link-loop" "A dial drives itself.",
    UnknownActor "unknown-actor" "A name refers to no actor.",
    UnknownChannel "unknown-channel" "A name refers to no channel or weight map.",
    MixedSuffix "mixed-suffix" "One figure's actors have different suffixes.",
    DuplicateChannel "duplicate-channel" "An actor has two channels of one name.",
    DeltaCount "delta-count" "`indexes` differs from the number of deltas.",
    ForeignMorph "foreign-morph" "A morph or weight map was made for another mesh.",
    DeltaRange "delta-range" "A delta or weight names a vertex that the actor does not have.",
    Unsupported "unsupported" "Something that changes the shape or look is not applied.",
    NoGeometry "no-geometry" "There is nothing to convert.",
    NoMatch "no-match" "A figure, dial or channel that was asked for is not there.",
    Misspelt "misspelt" "A word is a letter or two from a keyword.",
    DuplicateActor "duplicate-actor" "An actor is declared twice, with different geometry.",
    NoEffect "no-effect" "A pose moves nothing, or clothes share no joint with their wearer.",
    Ambiguous "ambiguous" "A name or label that was asked for fits several things.",
    Misplaced "misplaced" "A block is in the wrong parent, is there twice, or has lost its braces.",
    OddShape "odd-shape" "A shape for a morph differs from its figure all over.",
}

impl Diagnostic {
    /// A finding about a whole file.
    pub fn new(
        severity: Severity,
        code: Code,
        path: &Path,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            code,
            message: message.into(),
            hint: hint.into(),
            path: path.into(),
            excerpt: None,
            more: 0,
        }
    }

    /// A fault in the syntax of `text`, which was read from `path`.
    pub fn of_problem(problem: &Problem, path: &Path, text: &[u8]) -> Self {
        let code = match problem.kind {
            ProblemKind::UnbalancedBrace => Code::UnbalancedBrace,
            ProblemKind::BadNumber => Code::BadNumber,
            ProblemKind::BadIndex => Code::BadFace,
            ProblemKind::Limit => Code::Limit,
            _ => Code::Unreadable,
        };
        let excerpt = (!problem.span.is_empty())
            .then(|| Excerpt::new(text, problem.span.clone(), encoding_rs::UTF_8));
        Self { excerpt, ..Self::new(Severity::Error, code, path, &problem.message, problem.hint) }
    }

    /// The same finding, at these bytes of the file's `text`.
    #[must_use]
    pub fn at(self, text: &str, span: Span) -> Self {
        Self { excerpt: Some(Excerpt::new(text.as_bytes(), span, encoding_rs::UTF_8)), ..self }
    }

    pub(crate) fn within(self, source: &Source, span: Span) -> Self {
        Self { excerpt: Some(Excerpt::new(source.tree.text(), span, source.encoding)), ..self }
    }

    /// `path:line:column`, or only the path.
    pub fn location(&self) -> String {
        let place =
            self.excerpt.as_ref().map(|excerpt| format!(":{}:{}", excerpt.line, excerpt.column));
        format!("{}{}", self.path.display(), place.unwrap_or_default())
    }
}

/// The number of the line in which the byte after `text` stands.
pub(crate) fn line_after(text: &[u8]) -> usize {
    let [feeds, returns] = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, text).count());
    1 + feeds + returns - memchr::memmem::find_iter(text, b"\r\n").count()
}

impl Excerpt {
    fn new(text: &[u8], span: Span, encoding: &'static encoding_rs::Encoding) -> Self {
        let is_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let (before, after) = text.split_at(span.start);
        let line = line_after(before);
        let before = before.rsplit(is_end).next().unwrap_or_default();
        let after = after.split(is_end).next().unwrap_or_default();
        let (marked, after) = after[..after.len().min(CONTEXT_BYTES)]
            .split_at(span.len().min(after.len()).min(CONTEXT_BYTES));
        let decode = |bytes: &[u8]| shown(bytes, encoding).into_owned();
        let shown = decode(&before[before.len().saturating_sub(CONTEXT_BYTES)..]);
        let marked = decode(marked);
        let range = shown.len()..shown.len() + marked.len();
        Self {
            line,
            column: decode(before).chars().count() + 1,
            text: shown + &marked + &decode(after),
            marked: range,
        }
    }
}

/// Collects findings, each place once, and folds long runs of like ones into a count.
#[derive(Default)]
pub(crate) struct Report {
    found: Vec<Diagnostic>,
    seen: BTreeSet<(PathBuf, usize, Code)>,
    /// For each file, code and severity: how many there were, and the last that was kept.
    alike: BTreeMap<(PathBuf, Code, Severity), (usize, usize)>,
    /// For each file with text that does not decode: its one finding, and whether that is of a path.
    undecoded: BTreeMap<PathBuf, (usize, bool)>,
}

/// The work stopped, and the [`Report`] says why.
pub(crate) struct Stopped;

impl Report {
    pub fn warn(
        &mut self,
        code: Code,
        place: &Place,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.add(Severity::Warning, code, place, message, hint);
    }

    pub fn error(
        &mut self,
        code: Code,
        place: &Place,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Stopped {
        self.add(Severity::Error, code, place, message, hint);
        Stopped
    }

    pub fn add(
        &mut self,
        severity: Severity,
        code: Code,
        place: &Place,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.add_span(severity, code, &place.source, place.statement().span(), message, hint);
    }

    pub fn add_span(
        &mut self,
        severity: Severity,
        code: Code,
        source: &Source,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) {
        let key = (source.path.clone(), span.start, code);
        if self.seen.contains(&key) {
            return;
        }
        let (count, last) = self.alike.entry((source.path.clone(), code, severity)).or_default();
        *count += 1;
        if *count <= MOST_ALIKE {
            *last = self.found.len();
            self.seen.insert(key);
            let excerpt = Some(Excerpt::new(source.tree.text(), span, source.encoding));
            self.found.push(Diagnostic {
                excerpt,
                ..Diagnostic::new(severity, code, &source.path, message, hint)
            });
        }
    }

    /// A file's code page is one cause, so it gets one finding, however many names show it.
    pub fn undecoded_name(&mut self, name: &Name) {
        let source = &name.place.source;
        if !self.undecoded.contains_key(&source.path) {
            self.undecoded.insert(source.path.clone(), (self.found.len(), false));
            let message = format!("`{}` is not {} text", name.text, source.encoding.name());
            let found =
                Diagnostic::new(Severity::Warning, Code::Encoding, &source.path, message, HINT);
            self.found.push(found.within(source, name.place.statement().span()));
        }
    }

    /// Makes that finding of a path that could not be followed, unless it is of one as grave.
    pub fn undecoded_path(&mut self, name: &Name, severity: Severity) {
        self.undecoded_name(name);
        if let Some((index, is_of_path)) = self.undecoded.get_mut(&name.place.source.path) {
            let found = &mut self.found[*index];
            if !*is_of_path || (severity == Severity::Error && found.severity != severity) {
                (*found, *is_of_path) = (name.undecoded_path(severity), true);
            }
        }
    }

    pub fn warn_of_file(
        &mut self,
        code: Code,
        path: &Path,
        message: impl Into<String>,
        hint: &str,
    ) {
        self.push(Diagnostic::new(Severity::Warning, code, path, message, hint));
    }

    pub fn push(&mut self, diagnostic: Diagnostic) -> Stopped {
        if !self.found.contains(&diagnostic) {
            self.found.push(diagnostic);
        }
        Stopped
    }

    pub fn stop_on_errors(&self) -> Result<(), Stopped> {
        if self.found.iter().any(|found| found.severity == Severity::Error) {
            Err(Stopped)
        } else {
            Ok(())
        }
    }

    /// By file, then by line.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        for (count, last) in self.alike.into_values().filter(|&(count, _)| count > MOST_ALIKE) {
            self.found[last].more = count - MOST_ALIKE;
            self.found[last].message += &format!(" (and {} more like it)", count - MOST_ALIKE);
        }
        self.found.sort_by_key(|found| {
            (found.path.clone(), found.excerpt.as_ref().map(|excerpt| excerpt.line))
        });
        self.found
    }
}
