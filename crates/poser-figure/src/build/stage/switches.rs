//! What a scene, a figure or a magnet does to other actors than its own.

use super::Stage;
use crate::build::dials::AllDials;
use crate::diagnostic::Report;
use crate::document::{Channel, ChannelKind, Document};

impl Stage {
    /// Takes a file's scene switches, and tells whether it has any.
    pub(super) fn take_switches(&mut self, document: &Document) -> bool {
        self.bends = document.bends.unwrap_or(self.bends);
        self.uses_limits = document.uses_limits.unwrap_or(self.uses_limits);
        document.bends.or(document.uses_limits).is_some()
    }

    /// Hands the scene's, the figures' and the dials' switches down to each actor.
    pub fn apply_switches(&mut self, all: &AllDials) {
        let cast = &mut self.cast;
        for (index, actor) in cast.actors.iter_mut().enumerate() {
            let figure = cast.figure_of[index].map(|figure| &cast.figures[figure]);
            let dialled_off = actor
                .first_of(ChannelKind::Visibility)
                .is_some_and(|channel| all.value((index, channel)) < 0.5);
            if dialled_off
                || actor.rendered == Some(false)
                || figure.is_some_and(|figure| figure.visible == Some(false))
            {
                actor.visible = Some(false);
            }
            if !self.bends || figure.is_some_and(|figure| figure.bends == Some(false)) {
                actor.bends = Some(false);
            }
        }
    }

    /// A magnet that is loaded on its own names its targets, which have no channel for it yet.
    pub(super) fn add_magnet_channels(&mut self, report: &mut Report) {
        for magnet in 0..self.cast.actors.len() {
            let scope = crate::cast::Scope { figure: self.lead, ..self.cast.scope(magnet) };
            for name in self.cast.actors[magnet].pulls.clone() {
                let cast = &self.cast;
                let Some(target) =
                    cast.require(&name, scope, "this magnet does not pull it", report)
                else {
                    continue;
                };
                let names_it = |channel: &Channel| {
                    let other = channel.zone.as_ref().and_then(|zone| zone.other.as_ref());
                    other.is_some_and(|other| {
                        cast.find(&other.text, cast.scope(target)) == Some(magnet)
                    })
                };
                if !cast.actors[target].channels.iter().any(names_it) {
                    let channel = Channel::of_magnet(&cast.actors[magnet].appearances[0]);
                    self.cast.actors[target].add_channel(channel);
                }
            }
        }
    }
}
