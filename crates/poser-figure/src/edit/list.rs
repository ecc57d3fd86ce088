//! Lists channels.

use super::{Editor, Pattern};
use crate::cast::ChannelId;

/// One line of [`Editor::list`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChannelInfo {
    /// The actor, with its suffix.
    pub actor: String,
    /// The internal name.
    pub name: String,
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
    /// The channels that match, in file order.
    pub fn list(&self, pattern: &Pattern) -> Vec<ChannelInfo> {
        let info = |id: ChannelId| {
            let channel = self.channel(id);
            ChannelInfo {
                actor: self.cast.actors[id.0].name.clone(),
                name: channel.name.text.clone(),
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
        self.matching(pattern).map(info).collect()
    }
}
