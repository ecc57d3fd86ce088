//! Makes one dial drive others.

use std::collections::BTreeSet;

use super::text::dial;
use super::{Edited, Editor, Pattern};
use crate::source::split_suffix;
use crate::{Code, Diagnostic};

/// What a master adds to the dials that it drives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Follow {
    /// Its value times this.
    Ratio(f32),
    /// The curve through these pairs of its value and theirs.
    Keys(Vec<[f32; 2]>),
}

impl Editor {
    pub(super) fn link_text(&self, actor: usize, master: &str, follow: &Follow) -> String {
        let actor = &self.cast.actors[actor].name;
        let figure =
            split_suffix(actor).1.map_or("_NO_FIG_".into(), |suffix| format!("Figure {suffix}"));
        let names = format!("\t{figure}\n\t{actor}\n\t{master}\n");
        match follow {
            Follow::Ratio(ratio) => format!("valueOpDeltaAdd\n{names}\tdeltaAddDelta {ratio}\n"),
            Follow::Keys(keys) => {
                let keys: String = keys
                    .iter()
                    .map(|[master, own]| format!("\t\tvalueKey {master} {own}\n"))
                    .collect();
                format!("valueOpKey\n{names}\tbeginValueKeys\n{keys}\tendValueKeys\n")
            }
        }
    }

    /// Makes `master` drive the matching channels, in place of any link that they have to it. It is
    /// `ACTOR/NAME`, or `NAME` in the figure's root, and is made if it is not there.
    ///
    /// # Errors
    /// If a pattern matches nothing, the actor is not there, or a dial would drive itself.
    pub fn link(
        &self,
        master: &str,
        patterns: &[Pattern],
        follow: &Follow,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            let mut chosen = self.select(patterns, &mut draft.report)?;
            let (actor, name) = match master.split_once('/') {
                Some((actor, name)) => (self.find_actor(actor, &mut draft.report)?, name),
                None => (self.root_of(chosen.first().map_or(0, |id| id.0)), master),
            };
            self.require_plain(name, &mut draft.report)?;
            let known = self.cast.actors[actor].channel(name).map(|index| (actor, index));
            let name = known.map_or(name, |id| &self.channel(id).name.text);
            // A pattern for a morph in every actor matches its master too.
            if chosen.len() > 1 {
                chosen.retain(|&id| Some(id) != known);
            }
            if known.is_some_and(|master| self.with_driven(&chosen).contains(&master)) {
                let back = chosen.iter().find(|&&id| known.is_some_and(|master| self.with_driven(&BTreeSet::from([id])).contains(&master)));
                let message = format!("`{master}` would drive itself, through `{}`", back.map(|&id| self.label(id)).unwrap_or_default());
                return Err(self.refuse(Code::LinkLoop, message, "leave that dial out with --except", &mut draft.report));
            } else if known.is_none() {
                self.add_channels(actor, &dial("valueParm", name, false, ""), draft);
                draft.changes.push(format!("added {}/{name}", self.cast.actors[actor].base_name()));
            }
            for id in chosen {
                let (channel, own) = (self.channel(id), self.channel(id).name.place.statement());
                let old: Vec<_> = channel.links.iter().filter(|link| known.is_some() && self.cast.master(link, self.cast.scope(id.0)) == known).collect();
                if matches!((&old[..], follow), ([link], &Follow::Ratio(ratio)) if link.op == Some(skinning::LinkOp::Add(ratio)) && link.strength == 1.0) {
                    continue;
                }
                old.iter().for_each(|link| draft.edits.replace(link.lines.clone(), ""));
                let deltas = own.children().find(|line| line.is("indexes") || line.is("deltas"));
                self.add_lines(own, deltas, &self.link_text(actor, name, follow), draft);
                draft.changes.push(format!("linked {} to {name}", self.label(id)));
            }
            Ok(())
        })
    }
}
