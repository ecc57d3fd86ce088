//! Walks a file's statements, following `readScript`, and reads its top level.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use poser_syntax::{Statement, Statements};

use super::{ActorKind, ChainDef, Document, FigureBlock, File};
use crate::diagnostic::{Report, Stopped};
use crate::library::Finder;
use crate::source::{Place, Source};
use crate::{Code, Library, Severity};

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_INCLUDES: usize = 20_000;
/// A file counts each time that it is included.
const MAX_INCLUDED_BYTES: usize = 256 << 20;

/// The start of each keyword whose feature is not applied.
const UNSUPPORTED: [(&str, &str); 9] = [
    ("clothsim", "dynamic cloth"),
    ("clothdynamics", "dynamic cloth"),
    ("clothgroup", "dynamic cloth"),
    ("hairgrowthgroup", "strand hair"),
    ("runpythonscript", "a Python script"),
    ("valueoppython", "a Python callback"),
    ("pythoncallback", "a Python callback"),
    ("wavedeformerprop", "a wave deformer"),
    ("subdivdeltas", "a morph of a subdivided surface"),
];

pub(crate) struct Reader<'a> {
    pub document: Document,
    pub report: &'a mut Report,
    /// Without one, includes are not followed.
    library: Option<&'a Library>,
    /// The includes that are being read, outermost first.
    open: Vec<PathBuf>,
    included: HashMap<PathBuf, Arc<Source>>,
    include_count: usize,
    included_bytes: usize,
    /// Set past a limit, after which nothing more is read.
    stopped: Option<Stopped>,
    /// Actors by their lower-case name, with and without its suffix.
    pub(super) by_name: HashMap<String, usize>,
    pub(super) several_figures: bool,
    /// How many actors came before the last `figure` block.
    pub(super) settled: usize,
    pub(super) res_file: Option<File>,
}

/// A statement, with the ones after it, for those that run over several lines.
pub(crate) struct Row<'r, 't> {
    pub source: &'t Arc<Source>,
    pub statement: Statement<'t>,
    /// In lower case; empty if it is longer than any that we know.
    pub keyword: &'r str,
    pub after: &'r mut Statements<'t>,
}

impl Row<'_, '_> {
    pub fn place(&self) -> Place {
        Place::new(self.source, self.statement)
    }
}

impl<'a> Reader<'a> {
    /// Faults that leave the rest readable go to `report` and do not stop it.
    pub fn read(
        path: &Path,
        library: &'a Library,
        follow_includes: bool,
        report: &'a mut Report,
    ) -> Result<Document, Stopped> {
        let source = Source::open(path, library, report)?;
        if !source.tree.top().any(|statement| statement.has_block() || statement.is("readScript")) {
            let hint = "a Poser file is text within one pair of braces";
            return Err(report.push(crate::Diagnostic::new(
                Severity::Error,
                Code::Unreadable,
                path,
                "this is not a Poser file",
                hint,
            )));
        }
        let document = Document {
            source: Arc::clone(&source),
            finder: Arc::new(Finder::new(path, library)),
            actors: Vec::new(),
            figures: Vec::new(),
            morph_files: Vec::new(),
            paths: Vec::new(),
            unsupported: Vec::new(),
            frames_per_second: None,
            inputs: vec![path.into()],
        };
        let mut reader = Self {
            document,
            report,
            library: follow_includes.then_some(library),
            open: path.canonicalize().into_iter().collect(),
            included: HashMap::new(),
            include_count: 0,
            included_bytes: 0,
            stopped: None,
            by_name: HashMap::new(),
            several_figures: source
                .tree
                .body()
                .filter(|statement| statement.is("figure") && statement.child("root").is_some())
                .count()
                > 1,
            settled: 0,
            res_file: None,
        };
        for body in source.tree.bodies() {
            reader.walk(&source, body, &mut Self::top_level);
        }
        reader.stopped.map_or(Ok(reader.document), Err)
    }

    pub(super) fn stop_at_limit(&mut self, place: &Place, message: String, hint: &'static str) {
        self.stopped = Some(self.report.error(Code::Limit, place, message, hint));
    }

    /// Visits the statements in a row's block.
    pub(super) fn block(&mut self, row: &Row, mut visit: impl FnMut(&mut Self, &mut Row)) {
        self.walk(row.source, row.statement.children(), &mut visit);
    }

    fn walk<'t>(
        &mut self,
        source: &'t Arc<Source>,
        mut statements: Statements<'t>,
        visit: &mut dyn FnMut(&mut Self, &mut Row),
    ) {
        while let Some(statement) = statements.next().filter(|_| self.stopped.is_none()) {
            let mut buffer = [0; 32];
            let lower = buffer.get_mut(..statement.keyword().len()).unwrap_or_default();
            for (lower, byte) in lower.iter_mut().zip(statement.keyword()) {
                *lower = byte.to_ascii_lowercase();
            }
            let mut row = Row {
                source,
                statement,
                keyword: std::str::from_utf8(lower).unwrap_or_default(),
                after: &mut statements,
            };
            if row.keyword == "readscript" {
                if let Some((real, source)) = self.include(&row) {
                    self.open.push(real);
                    for body in source.tree.bodies() {
                        self.walk(&source, body, visit);
                    }
                    self.open.pop();
                }
            } else {
                visit(self, &mut row);
            }
        }
    }

    fn include(&mut self, row: &Row) -> Option<(PathBuf, Arc<Source>)> {
        let name = self.file(row, 1, Code::MissingInclude).name;
        let library = self.library?;
        let found = self
            .document
            .finder
            .find(&name, Code::MissingInclude, Severity::Error, self.report)
            .ok()?;
        let real = found.path.canonicalize().ok()?;
        if self.open.contains(&real) {
            self.report.error(
                Code::IncludeLoop,
                &name.place,
                format!("`{}` includes itself", name.text),
                "remove this `readScript`",
            );
            return None;
        }
        self.include_count += 1;
        self.included_bytes +=
            self.included.get(&real).map_or(0, |source| source.tree.text().len());
        if !self.included.contains_key(&real) {
            let source = Source::open(&found.path, library, self.report).ok()?;
            self.included_bytes += source.tree.text().len();
            self.document.inputs.push(found.path);
            self.included.insert(real.clone(), source);
        }
        let limit = match () {
            () if self.open.len() > MAX_INCLUDE_DEPTH => format!("a depth of {MAX_INCLUDE_DEPTH}"),
            () if self.include_count > MAX_INCLUDES => format!("{MAX_INCLUDES} files"),
            () if self.included_bytes > MAX_INCLUDED_BYTES => {
                format!("{} MiB in all", MAX_INCLUDED_BYTES >> 20)
            }
            () => return self.included.get(&real).map(|source| (real, Arc::clone(source))),
        };
        let message = format!("includes are past the limit of {limit}");
        self.stop_at_limit(&name.place, message, "include fewer files");
        None
    }

    fn top_level(&mut self, row: &mut Row) {
        match row.keyword {
            "figureresfile" => self.res_file = Some(self.file(row, 1, Code::MissingGeometry)),
            "morphbinaryfile" | "injectpmdfilename" | "injectpmd" => {
                let file = self.file(row, 1, Code::MissingGeometry);
                self.document.morph_files.push(file);
            }
            "figure" if row.statement.has_block() => self.figure(row),
            "movieinfo" => self.block(row, |reader, row| {
                if matches!(row.keyword, "outputrate" | "framespersec" | "fps") {
                    reader.document.frames_per_second =
                        reader.number(row).filter(|rate| (1.0..=1000.0).contains(rate));
                }
            }),
            "mtlcollection" => self.figure(row),
            keyword => {
                self.unknown(row);
                if let Some(kind) = ActorKind::of(keyword).filter(|_| row.statement.has_block()) {
                    self.actor(kind, row);
                }
            }
        }
    }

    fn figure(&mut self, row: &Row) {
        // A block with no root adds to the figure before it. An empty one, as poses end in, is no
        // figure.
        if row.statement.children().next().is_none() {
            return;
        }
        let mut figure: FigureBlock = self
            .document
            .figures
            .pop_if(|_| row.statement.child("root").is_none())
            .unwrap_or_default();
        self.block(row, |reader, row| match row.keyword {
            "name" => figure.name = Some(reader.name(row).text),
            "root" => figure.root = Some(reader.name(row)),
            "addchild" => figure.children.extend(reader.names(row, 1)),
            "weld" => figure.welds.extend(reader.names(row, 1)),
            "linkparms" => figure.linked.extend(reader.names(row, 1)),
            "inkychain" => figure.chains.push(reader.chain(row)),
            "material" => figure.materials.push(reader.material(row)),
            "conforming" => figure.conforming = reader.flag(row).unwrap_or(false),
            "conformingtarget" => figure.conforms_to = reader.actor_name(row),
            _ => reader.unknown(row),
        });
        self.document.figures.push(figure);
        self.settled = self.document.actors.len();
    }

    fn chain(&mut self, row: &Row) -> ChainDef {
        let mut chain = ChainDef { name: self.name(row).text, ..ChainDef::default() };
        self.block(row, |reader, row| match row.keyword {
            "on" | "off" => chain.on = Some(row.keyword == "on"),
            "addlink" => chain.links.push((reader.name(row), 1.0)),
            "goal" => chain.goal = Some(reader.name(row)),
            "linkweight" => {
                if let Some([index, weight]) = reader.numbers(row)
                    && let Some(link) = chain.links.get_mut(index as usize)
                {
                    link.1 = weight;
                }
            }
            _ => {}
        });
        chain
    }

    /// Notes a statement that we do not read, if it would have changed the shape.
    pub(super) fn unknown(&mut self, row: &Row) {
        if let Some((_, feature)) =
            UNSUPPORTED.iter().find(|(start, _)| row.keyword.starts_with(start))
        {
            self.unsupported(feature, row);
        }
    }

    pub(super) fn unsupported(&mut self, feature: &'static str, row: &Row) {
        if !self.document.unsupported.iter().any(|(known, _)| *known == feature) {
            self.document.unsupported.push((feature, row.place()));
        }
    }
}
