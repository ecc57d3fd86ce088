//! Copies channels from one file, or one actor, into another.

use std::collections::{BTreeMap, BTreeSet};

use poser_syntax::{Edits, Span, Statement};

use super::{Draft, Edited, Editor, Pattern};
use crate::build::geometry::Meshes;
use crate::cast::{ChannelId, Scope};
use crate::diagnostic::{Report, Stopped};
use crate::document::{Actor, Channel, LinkDef};
use crate::source::{Name, split_suffix};
use crate::{Code, Diagnostic};

struct Copier<'a> {
    from: &'a Editor,
    to: &'a Editor,
    /// The actors that were asked for, and the one that they all go into if not their namesakes.
    redirected: Option<(BTreeSet<usize>, &'a str)>,
}

impl Editor {
    /// Pastes the matching channels of `source` into the actors of the same name, or into the actor
    /// `into`. A channel of the same name is replaced. Suffixes are rewritten, master dials that
    /// are missing come along, and channels that the source has linked to a new one are linked here
    /// too.
    ///
    /// # Errors
    /// If a pattern matches nothing, an actor is missing, or a morph does not fit the mesh.
    pub fn copy_from(
        &self,
        source: &Self,
        patterns: &[Pattern],
        into: Option<&str>,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            let asked = source.select(patterns, &mut draft.report)?;
            let copier = Copier {
                from: source,
                to: self,
                redirected: into.map(|into| (asked.iter().map(|id| id.0).collect(), into)),
            };
            let mut all = asked.clone();
            let mut pending = Vec::from_iter(asked.iter().copied());
            while let Some(id) = pending.pop() {
                pending.extend(
                    source.masters(id).filter(|&master| {
                        copier.counterpart(master).is_none() && all.insert(master)
                    }),
                );
            }
            let mut by_actor: BTreeMap<usize, Vec<ChannelId>> = BTreeMap::new();
            for &id in &all {
                by_actor
                    .entry(copier.require_actor(id.0, &mut draft.report)?)
                    .or_default()
                    .push(id);
            }
            let mut meshes = Meshes::new(&self.library);
            for (actor, ids) in by_actor {
                copier.check_fit(actor, &ids, &mut meshes, &mut draft.report)?;
                copier.paste(actor, &ids, draft)?;
            }
            copier.relink(&asked, &all, draft);
            Ok(())
        })
    }
}

impl Copier<'_> {
    fn actor(&self, source_actor: usize) -> Option<usize> {
        let into = self
            .redirected
            .as_ref()
            .filter(|(asked, _)| asked.contains(&source_actor))
            .map(|(_, into)| *into);
        self.to.cast.find(
            into.unwrap_or(&self.from.cast.actors[source_actor].name),
            Scope { file: Some(0), figure: Some(0) },
        )
    }

    fn require_actor(&self, source_actor: usize, report: &mut Report) -> Result<usize, Stopped> {
        self.actor(source_actor)
            .filter(|&actor| self.to.cast.actors[actor].defined.is_some())
            .ok_or_else(|| {
                let message = format!(
                    "there is no actor to take the channels of `{}`",
                    self.from.cast.actors[source_actor].base_name()
                );
                self.to.refuse(
                    Code::UnknownActor,
                    message,
                    "name one of this file's actors with --into",
                    report,
                )
            })
    }

    /// The channel of the destination that has a source channel's place.
    fn counterpart(&self, id: ChannelId) -> Option<ChannelId> {
        let actor = self.actor(id.0)?;
        Some((actor, self.to.cast.actors[actor].channel(&self.from.channel(id).name.text)?))
    }

    fn check_fit(
        &self,
        actor: usize,
        ids: &[ChannelId],
        meshes: &mut Meshes,
        report: &mut Report,
    ) -> Result<(), Stopped> {
        let of = &self.to.cast.actors[actor];
        let morphs: Vec<_> = ids
            .iter()
            .map(|&id| self.from.channel(id))
            .filter(|channel| channel.has_deltas() || channel.binary)
            .collect();
        // A pose has no mesh to compare with.
        if morphs.is_empty() || !self.to.cast.actors.iter().any(|actor| actor.geometry.is_some()) {
            return Ok(());
        }
        let count = of
            .geometry
            .as_ref()
            .and_then(|geometry| meshes.body(geometry, &self.to.cast, actor, report))
            .map_or(0, |body| body.vertices.len());
        report.stop_on_errors()?;
        for morph in morphs {
            let name = &morph.name.text;
            let place = &morph.name.place;
            let highest = morph
                .read_deltas(usize::MAX, report)
                .iter()
                .map(|(index, _)| *index as usize + 1)
                .max()
                .unwrap_or(0);
            let made_for =
                morph.numb_deltas.as_ref().map_or(count, |(stated, _)| *stated).max(highest);
            if !morph.has_deltas() {
                report.error(
                    Code::Unsupported,
                    place,
                    format!("the deltas of `{name}` are in a `.pmd` file, and cannot be pasted"),
                    "save the source with external binary morphs turned off",
                );
            } else if made_for != count {
                let message = format!(
                    "the morph `{name}` was made for {made_for} vertices, \
                     but `{}` in the destination has {count}",
                    of.base_name()
                );
                report.error(
                    Code::ForeignMorph,
                    place,
                    message,
                    "a morph fits only the mesh that it was made on",
                );
            }
        }
        report.stop_on_errors()
    }

    fn paste(&self, actor: usize, ids: &[ChannelId], draft: &mut Draft) -> Result<(), Stopped> {
        let of = &self.to.cast.actors[actor];
        let line_end = self.to.document.source.tree.line_end();
        let mut names = BTreeSet::new();
        let mut fresh = Vec::new();
        for &id in ids {
            let channel = self.from.channel(id);
            if !names.insert(&channel.name.text) {
                return Err(draft.report.error(
                    Code::DuplicateChannel,
                    &channel.name.place,
                    "two channels of this name would go into one actor",
                    "narrow the pattern",
                ));
            }
            let refs = channel.zone.iter().flat_map(|zone| &zone.other).collect();
            let text = |indent: &[u8]| {
                self.rewritten(
                    channel.name.place.statement().lines(),
                    id.0,
                    &channel.links,
                    refs,
                    indent,
                )
            };
            match (self.counterpart(id), self.place(of, id)) {
                (Some(old), _) => {
                    let old = self.to.channel(old).name.place.statement().lines();
                    self.put(old.clone(), text(indentation(self.to.text(), old.start)), draft);
                }
                (None, Some((at, beside))) => {
                    self.put(at..at, text(indentation(self.to.text(), beside)), draft)
                }
                (None, None) => fresh.extend(text(b"\t\t")),
            }
            let verb = if self.counterpart(id).is_some() { "replaced" } else { "added" };
            draft.changes.push(format!("{verb} {}/{}", of.base_name(), channel.name.text));
        }
        let block = of.channel_list.as_ref().or(of.defined.as_ref()).filter(|_| !fresh.is_empty());
        if let Some(at) = block.and_then(|block| self.end_of_block(block.statement())) {
            if of.channel_list.is_none() {
                fresh = [b"\tchannels", line_end, b"\t\t{", line_end, &fresh, b"\t\t}", line_end]
                    .concat();
            }
            self.put(at..at, fresh, draft);
        }
        Ok(())
    }

    /// Just before the closing brace and its indentation.
    fn end_of_block(&self, owner: Statement) -> Option<usize> {
        let end = owner.block_span()?.end;
        Some(
            end - self.to.text()[..end]
                .iter()
                .rev()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count(),
        )
    }

    /// Puts whole lines in, starting a new line first if the place is in the middle of one.
    fn put(&self, span: Span, lines: Vec<u8>, draft: &mut Draft) {
        let fresh_line = matches!(self.to.text()[..span.start], [.., b'\r' | b'\n']);
        draft.edits.replace(
            span,
            [if fresh_line { b"" } else { self.to.document.source.tree.line_end() }, &lines[..]]
                .concat(),
        );
    }

    /// Where a new channel goes, and the start of a neighbour. Poser applies channels in order, so
    /// it follows the one that it follows in the source, and a morph stays ahead of all bending.
    fn place(&self, of: &Actor, (source_actor, index): ChannelId) -> Option<(usize, usize)> {
        let siblings = &self.from.cast.actors[source_actor].channels;
        let shaping = siblings[index].kind.is_shaping();
        let lines = |channel: &Channel| channel.name.place.statement().lines();
        let before = siblings[..index]
            .iter()
            .rev()
            .filter_map(|sibling| Some(&of.channels[of.channel(&sibling.name.text)?]))
            .find(|found| !shaping || found.kind.is_shaping());
        let before = before.or_else(|| {
            of.channels
                .iter()
                .take_while(|channel| channel.kind.is_shaping())
                .last()
                .filter(|_| !shaping)
        });
        before
            .map(|channel| (lines(channel).end, lines(channel).start))
            .or_else(|| of.channels.first().map(|first| (lines(first).start, lines(first).start)))
    }

    /// Some of the source's lines, with the destination's actor names, indentation and line ends.
    fn rewritten<'n>(
        &self,
        span: Span,
        holder: usize,
        links: &'n [LinkDef],
        mut actors: Vec<&'n Name>,
        indent: &[u8],
    ) -> Vec<u8> {
        let source = &self.from.text()[span.clone()];
        let encoding = self.to.document.source.encoding;
        let suffix =
            self.actor(holder).and_then(|actor| split_suffix(&self.to.cast.actors[actor].name).1);
        let mut edits = Edits::default();
        let mut rename = |name: &Name, new: String| {
            if new != name.text && span.contains(&name.span().start) {
                edits.replace(
                    name.span().start - span.start..name.span().end - span.start,
                    encoding.encode(&new).0,
                );
            }
        };
        actors.extend(links.iter().map(|link| &link.actor));
        for name in actors {
            let found = self
                .from
                .cast
                .find(&name.text, self.from.cast.scope(holder))
                .and_then(|actor| self.actor(actor));
            let renumbered = || {
                format!(
                    "{}{}",
                    split_suffix(&name.text).0,
                    suffix.map(|suffix| format!(":{suffix}")).unwrap_or_default()
                )
            };
            rename(
                name,
                found.map_or_else(renumbered, |actor| self.to.cast.actors[actor].name.clone()),
            );
        }
        let numbered = |name: &&Name| {
            name.text.strip_prefix("Figure ").is_some_and(|number| number.parse::<u32>().is_ok())
        };
        for name in links.iter().map(|link| &link.figure).filter(numbered) {
            rename(name, format!("Figure {}", suffix.unwrap_or("1")));
        }

        let text = edits.apply(source);
        let old_indent = indentation(source, 0);
        let lines = text
            .split(|&byte| byte == b'\n')
            .flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'));
        let mut lines: Vec<_> = lines
            .map(|line| {
                line.strip_prefix(old_indent)
                    .filter(|_| !line.is_empty())
                    .map_or(line.to_vec(), |line| [indent, line].concat())
            })
            .collect();
        lines.extend(lines.last().is_some_and(|last| !last.is_empty()).then(Vec::new));
        lines.join(self.to.document.source.tree.line_end())
    }

    /// A new master dial is of no use unless the channels that it drives in the source follow it.
    fn relink(&self, asked: &BTreeSet<ChannelId>, copied: &BTreeSet<ChannelId>, draft: &mut Draft) {
        let is_new = |link: &LinkDef, actor| {
            self.from
                .cast
                .master(link, self.from.cast.scope(actor))
                .is_some_and(|master| asked.contains(&master) && self.counterpart(master).is_none())
        };
        for id in
            self.from.channels().filter(|id| !copied.contains(id) && self.redirected.is_none())
        {
            for link in self.from.channel(id).links.iter().filter(|link| is_new(link, id.0)) {
                let Some(here) = self.counterpart(id).map(|here| self.to.channel(here)) else {
                    continue;
                };
                let channel = here.name.place.statement();
                let deltas = channel
                    .children()
                    .find(|line| line.is("indexes") || line.is("deltas"))
                    .map(|line| line.lines().start);
                let dangling =
                    here.links.iter().any(|known| known.channel.text == link.channel.text);
                let Some(at) = deltas.or_else(|| self.end_of_block(channel)).filter(|_| !dangling)
                else {
                    continue;
                };
                let indent = [indentation(self.to.text(), channel.lines().start), b"\t"].concat();
                self.put(
                    at..at,
                    self.rewritten(
                        link.lines.clone(),
                        id.0,
                        std::slice::from_ref(link),
                        Vec::new(),
                        &indent,
                    ),
                    draft,
                );
                draft.changes.push(format!(
                    "linked {} to {}",
                    self.from.label(id),
                    link.channel.text
                ));
            }
        }
    }
}

fn indentation(text: &[u8], line: usize) -> &[u8] {
    &text[line..][..text[line..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}
