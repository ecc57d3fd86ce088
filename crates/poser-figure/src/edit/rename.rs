//! Renames a channel or an actor, and everything that refers to it.

use std::collections::BTreeSet;

use super::{Draft, Edited, Editor, Pattern};
use crate::cast::{ChannelId, Scope};
use crate::diagnostic::Stopped;
use crate::source::{Name, Place, decode};
use crate::{Code, Diagnostic};

/// Statements that name an actor, but have no effect on a shape and so are not read.
const OTHER_REFERENCES: [&str; 5] =
    ["defaultPick", "addActor", "pointAtTarget", "useCamera", "addObject"];

impl Editor {
    /// Every name in the file that stands for an actor, with whose point of view it is.
    pub(super) fn actor_references(&self) -> Vec<(Name, Scope)> {
        let mut all: Vec<(Name, Scope)> = Vec::new();
        for (index, actor) in self.cast.actors.iter().enumerate() {
            let single = [
                &actor.parent,
                &actor.inky_parent,
                &actor.non_inky_parent,
                &actor.conforms_to,
                &actor.base,
            ]
            .into_iter()
            .flatten();
            let zones = actor
                .channels
                .iter()
                .flat_map(|channel| &channel.zone)
                .flat_map(|zone| zone.other.iter().chain(&zone.magnet_zones));
            let links =
                actor.channels.iter().flat_map(|channel| &channel.links).map(|link| &link.actor);
            let names = actor
                .appearances
                .iter()
                .chain(single)
                .chain(&actor.pulls)
                .chain(&actor.zones)
                .chain(zones)
                .chain(links);
            all.extend(names.map(|name| (name.clone(), self.cast.scope(index))));
        }
        for (index, figure) in self.cast.figures.iter().enumerate() {
            let names = figure.actor_names().chain(&figure.conforms_to);
            all.extend(names.map(|name| (name.clone(), self.cast.figure_scope(index))));
        }
        let source = &self.document.source;
        for line in
            source.tree.all().filter(|line| OTHER_REFERENCES.iter().any(|keyword| line.is(keyword)))
        {
            let name = Name {
                text: decode(line.rest(), source.encoding).0,
                place: Place::new(source, line),
                skip: 1,
            };
            all.push((name, Scope { file: Some(0), figure: None }));
        }
        all
    }

    /// The label follows, if it was the same as the name.
    fn rename_label(&self, block: &Place, old: &str, new: &str, draft: &mut Draft) {
        if let Some(label) = block
            .statement()
            .child("name")
            .filter(|line| decode(line.rest(), block.source.encoding).0 == old)
        {
            self.rewrite_name(label.span_after(1), new, draft);
        }
    }

    fn refuse_binary(
        &self,
        mut channels: impl Iterator<Item = ChannelId>,
        draft: &mut Draft,
    ) -> Result<(), Stopped> {
        channels.find(|&id| self.channel(id).binary).map_or(Ok(()), |id| {
            let message = "a `.pmd` file finds this morph by its name and its actor's";
            Err(draft.report.error(
                Code::Unsupported,
                &self.channel(id).name.place,
                message,
                "save the figure with external binary morphs turned off",
            ))
        })
    }

    fn warn_of_includes(&self, draft: &mut Draft) {
        if let Some((include, _)) =
            self.document.paths.iter().find(|(_, code)| *code == Code::MissingInclude)
        {
            draft.report.warn(
                Code::Unsupported,
                &include.place,
                "included files are not changed",
                "rename it in those that name it, too",
            );
        }
    }

    /// Renames the matching channels, which must be in different actors, with the links to them and
    /// their entries in dial groups.
    ///
    /// # Errors
    /// If a pattern matches nothing, or the name is taken or cannot stand in the file.
    pub fn rename_channels(
        &self,
        patterns: &[Pattern],
        new: &str,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            self.require_plain(new, &mut draft.report)?;
            let (cast, chosen) = (&self.cast, self.select(patterns, &mut draft.report)?);
            self.refuse_binary(chosen.iter().copied(), draft)?;
            let mut actors = BTreeSet::new();
            for &id in &chosen {
                let (actor, old) = (&cast.actors[id.0], &self.channel(id).name);
                if !actors.insert(id.0) || actor.channel(new).is_some_and(|other| other != id.1) {
                    return Err(draft.report.error(
                        Code::DuplicateChannel,
                        &old.place,
                        format!("`{}` would have two channels `{new}`", actor.base_name()),
                        "give another name, or a narrower pattern",
                    ));
                }
                for (_, block) in actor.channel_blocks().filter(|(index, _)| *index == id.1) {
                    self.rewrite_name(block.statement().span_after(1), new, draft);
                    self.rename_label(&block, &old.text, new, draft);
                }
                draft
                    .changes
                    .extend((old.text != new).then(|| format!("{} is now {new}", self.label(id))));
            }
            for (id, channel) in cast.channels() {
                for link in channel.links.iter().filter(|link| {
                    cast.master(link, cast.scope(id.0))
                        .is_some_and(|master| chosen.contains(&master))
                }) {
                    self.rewrite_name(link.channel.span(), new, draft);
                }
            }
            for entry in self.group_entries(&chosen) {
                self.rewrite_name(entry.span_after(1), new, draft);
            }
            for (index, figure) in cast.figures.iter().enumerate() {
                for pair in figure
                    .linked
                    .iter()
                    .flat_map(|names| names.chunks(2))
                    .filter(|pair| self.names_one_of(pair, index, &chosen))
                {
                    self.rewrite_name(pair[1].span(), new, draft);
                }
            }
            self.warn_of_includes(draft);
            Ok(())
        })
    }

    /// Renames an actor wherever the file names it. Its suffix and its group in the geometry stay.
    ///
    /// # Errors
    /// If it is not there, or the name is taken or cannot stand in the file.
    pub fn rename_actor(&self, old: &str, new: &str) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            let (cast, new) = (&self.cast, crate::source::split_suffix(new).0);
            self.require_plain(new, &mut draft.report)?;
            let actor = self.find_actor(old, &mut draft.report)?;
            if cast
                .named(new)
                .iter()
                .any(|&other| other != actor && cast.figure_of[other] == cast.figure_of[actor])
            {
                return Err(self.refuse(
                    Code::DuplicateActor,
                    format!("there is an actor `{new}` already"),
                    "give another name",
                    &mut draft.report,
                ));
            }
            self.refuse_binary(self.channels().filter(|id| id.0 == actor), draft)?;
            let of = &cast.actors[actor];
            let references = self
                .actor_references()
                .into_iter()
                .filter(|(name, scope)| cast.find(&name.text, *scope) == Some(actor));
            let count = references.filter(|(name, _)| self.rewrite_base(name, new, draft)).count();
            of.appearances
                .iter()
                .for_each(|block| self.rename_label(&block.place, of.base_name(), new, draft));
            draft.changes.extend(
                (count > 0).then(|| format!("{} is now {new}, in {count} places", of.base_name())),
            );
            self.warn_of_includes(draft);
            Ok(())
        })
    }
}
