//! A parsed file, and places in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use poser_syntax::{Statement, Tree, gzip};

use crate::diagnostic::{Report, Stopped};
use crate::{Diagnostic, Library};

pub(crate) struct Source {
    pub path: PathBuf,
    pub tree: Tree<'static>,
    pub encoding: &'static Encoding,
    pub compressed: bool,
}

impl Source {
    /// Stops at any fault of syntax, since what follows a lost brace would be misread.
    pub fn open(path: &Path, library: &Library, report: &mut Report) -> Result<Arc<Self>, Stopped> {
        Self::as_it_is(path, library, report)?.sound(report)
    }

    /// With any faults of syntax.
    pub fn as_it_is(path: &Path, library: &Library, report: &mut Report) -> Result<Self, Stopped> {
        let bytes = Library::read(path).map_err(|error| report.push(*error))?;
        let compressed = gzip::is_compressed(&bytes);
        let text = gzip::decompress(bytes)
            .map_err(|problem| report.push(Diagnostic::of_problem(&problem, path, &[])))?;
        let encoding = Encoding::for_bom(&text).map_or(library.encoding, |(encoding, _)| encoding);
        Ok(Self { path: path.into(), tree: Tree::parse(text), encoding, compressed })
    }

    pub fn sound(self, report: &mut Report) -> Result<Arc<Self>, Stopped> {
        match self.tree.problems().first() {
            Some(problem) => {
                Err(report.push(Diagnostic::of_problem(problem, &self.path, self.tree.text())))
            }
            None => Ok(Arc::new(self)),
        }
    }
}

/// A name as text, and whether it decoded. One that does not is spelled out byte by byte, so that
/// different names stay different.
pub(crate) fn decode(bytes: &[u8], encoding: &'static Encoding) -> (String, bool) {
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => (text.into_owned(), true),
        None => {
            (
                bytes
                    .iter()
                    .map(|&byte| {
                        if byte.is_ascii() {
                            char::from(byte).into()
                        } else {
                            format!("%{byte:02X}")
                        }
                    })
                    .collect(),
                false,
            )
        }
    }
}

/// One statement of one file.
#[derive(Clone)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    id: u32,
}

impl Place {
    pub fn new(source: &Arc<Source>, statement: Statement) -> Self {
        Self { source: Arc::clone(source), id: statement.id() }
    }

    pub fn statement(&self) -> Statement<'_> {
        self.source
            .tree
            .statement(self.id)
            .expect("a place is made from a statement of its own tree")
    }

    /// Another statement of the same file.
    pub fn to(&self, statement: Statement) -> Self {
        Self::new(&self.source, statement)
    }
}

/// A name or path as a file gives it.
#[derive(Clone)]
pub(crate) struct Name {
    pub text: String,
    pub place: Place,
    /// How many words of the statement come before it.
    pub skip: usize,
}

impl Name {
    /// Where it stands, with any quotes.
    pub fn span(&self) -> poser_syntax::Span {
        self.place.statement().span_after(self.skip)
    }
}

/// Splits `hip:1` into `hip` and `1`.
pub(crate) fn split_suffix(name: &str) -> (&str, Option<&str>) {
    match name.rsplit_once(':') {
        Some((base, suffix))
            if !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            (base, Some(suffix))
        }
        _ => (name, None),
    }
}
