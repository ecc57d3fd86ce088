//! Lists channels.

use super::{Editor, Pattern};
use crate::Diagnostic;
use crate::cast::ChannelId;
use crate::diagnostic::Report;

/// One line of [`Editor::list`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelInfo {
    /// The actor, with its suffix.
    pub actor: String,
    /// The internal name.
    pub name: String,
    /// What Poser shows on its dial.
    pub label: Option<String>,
    /// The keyword, such as `targetGeom`.
    pub kind: String,
    /// Its own value.
    pub value: f32,
    /// How many deltas it has in this file.
    pub deltas: usize,
    /// The dials that drive it, as `ACTOR/NAME`.
    pub masters: Vec<String>,
}

impl Editor {
    /// What Poser shows for each of [`Self::actors`].
    pub fn actor_labels(&self) -> impl Iterator<Item = Option<&str>> {
        self.cast.actors.iter().map(|actor| actor.label.as_deref())
    }

    /// Checks patterns before they are listed.
    ///
    /// # Errors
    /// If one matches nothing, or one of its exceptions does.
    pub fn check_patterns(&self, patterns: &[Pattern]) -> Result<(), Vec<Diagnostic>> {
        let mut report = Report::default();
        self.require_matches(patterns, &mut report).map_err(|_| report.finish())
    }

    /// The channels that match, in file order. An ambiguous label gives all its choices.
    pub fn list(&self, pattern: &Pattern) -> Vec<ChannelInfo> {
        let info = |id: ChannelId| {
            let channel = self.channel(id);
            ChannelInfo {
                actor: self.cast.actors[id.0].name.clone(),
                name: channel.name.text.clone(),
                label: channel.label.clone(),
                kind: channel.name.place.statement().keyword().escape_ascii().to_string(),
                value: channel.value(),
                deltas: channel.deltas.as_ref().map_or(0, |block| {
                    block.statement().children().filter(|line| line.is("d")).count()
                }),
                masters: channel
                    .links
                    .iter()
                    .map(|link| format!("{}/{}", link.actor.text, link.channel.text))
                    .collect(),
            }
        };
        self.matching(pattern).into_iter().map(info).collect()
    }
}
