//! Picks channels by name and by kind, and follows their links.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::Editor;
use crate::Code;
use crate::cast::ChannelId;
use crate::diagnostic::{Report, Stopped};
use crate::document::{Actor, Channel, ChannelKind};

/// The kinds of channel that [`Pattern::of_kinds`] knows, besides keywords such as `targetGeom`.
pub const KINDS: [&str; 8] =
    ["morph", "master", "rotate", "translate", "scale", "joint", "magnet", "other"];

/// Picks channels as `ACTOR/NAME`, or `NAME` for any actor. `*` and `?` are wild, letter case does
/// not matter, and the actor's suffix may be left out.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    actor: WildMatch,
    channel: WildMatch,
    kinds: Vec<String>,
    exceptions: Vec<Self>,
}

fn kind_name(kind: ChannelKind) -> &'static str {
    match kind {
        ChannelKind::Morph => "morph",
        ChannelKind::Master => "master",
        ChannelKind::Rotate(_) => "rotate",
        ChannelKind::Translate(_) => "translate",
        ChannelKind::Scale(_) | ChannelKind::PropagatingScale(_) | ChannelKind::Taper(_) => "scale",
        ChannelKind::Twist(_) | ChannelKind::Joint(_) | ChannelKind::SmoothScale(_) => "joint",
        ChannelKind::Magnet => "magnet",
        _ => "other",
    }
}

pub(super) fn names_actor(pattern: &WildMatch, actor: &Actor) -> bool {
    pattern.matches(actor.base_name()) || pattern.matches(&actor.name)
}

impl Pattern {
    /// Any text is a pattern.
    pub fn new(text: &str) -> Self {
        let (actor, channel) = text.split_once('/').unwrap_or(("*", text));
        let [actor, channel] = [actor, channel].map(WildMatch::new_case_insensitive);
        Self { text: text.into(), actor, channel, kinds: Vec::new(), exceptions: Vec::new() }
    }

    /// Only channels of these [`KINDS`] or keywords, if any are given.
    #[must_use]
    pub fn of_kinds(self, kinds: &[String]) -> Self {
        Self { kinds: kinds.into(), ..self }
    }

    /// Not the channels that any of these match.
    #[must_use]
    pub fn except(self, exceptions: &[Self]) -> Self {
        Self { exceptions: exceptions.into(), ..self }
    }

    fn matches(&self, actor: &Actor, channel: &Channel) -> bool {
        let is_of = |kind: &String| {
            kind.eq_ignore_ascii_case(kind_name(channel.kind))
                || channel.name.place.statement().is(kind)
        };
        self.channel.matches(&channel.name.text)
            && names_actor(&self.actor, actor)
            && (self.kinds.is_empty() || self.kinds.iter().any(is_of))
            && !self.exceptions.iter().any(|exception| exception.matches(actor, channel))
    }
}

impl Editor {
    pub(super) fn matching(&self, pattern: &Pattern) -> impl Iterator<Item = ChannelId> {
        self.channels().filter(|&id| pattern.matches(&self.cast.actors[id.0], self.channel(id)))
    }

    /// The channels that any of the patterns match. Each must match some, and so must each exception,
    /// since a slip in one would take what was meant to stay.
    pub(super) fn select(
        &self,
        patterns: &[Pattern],
        report: &mut Report,
    ) -> Result<BTreeSet<ChannelId>, Stopped> {
        let exceptions = patterns.iter().flat_map(|pattern| &pattern.exceptions);
        if let Some(idle) = patterns
            .iter()
            .chain(exceptions)
            .find(|pattern| self.matching(pattern).next().is_none())
        {
            let kinds = if idle.kinds.is_empty() {
                String::new()
            } else {
                format!(" of the kind {}", idle.kinds.join(" or "))
            };
            return Err(self.refuse(
                Code::NoMatch,
                format!("no channel{kinds} matches `{}`", idle.text),
                "`sinew edit list` shows the channels",
                report,
            ));
        }
        Ok(patterns.iter().flat_map(|pattern| self.matching(pattern)).collect())
    }

    pub(super) fn find_actor(&self, name: &str, report: &mut Report) -> Result<usize, Stopped> {
        let found = self.cast.find(name, crate::cast::Scope { file: Some(0), figure: Some(0) });
        found.ok_or_else(|| {
            self.refuse(
                Code::UnknownActor,
                format!("this file has no actor `{name}`"),
                "`sinew edit list` shows the actors",
                report,
            )
        })
    }

    /// Some channels, and all that they drive, directly or not.
    pub(super) fn with_driven(&self, masters: &BTreeSet<ChannelId>) -> BTreeSet<ChannelId> {
        let mut driven = BTreeMap::<_, Vec<_>>::new();
        for id in self.channels() {
            self.masters(id).for_each(|master| driven.entry(master).or_default().push(id));
        }
        let (mut all, mut pending) = (masters.clone(), Vec::from_iter(masters.iter().copied()));
        while let Some(id) = pending.pop() {
            pending.extend(driven.get(&id).into_iter().flatten().filter(|&&next| all.insert(next)));
        }
        all
    }
}
