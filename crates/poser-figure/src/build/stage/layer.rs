//! What poses, applied files and `--set` do to the cast.

use std::path::{Path, PathBuf};

use super::Stage;
use crate::cast::{ChannelId, Scope};
use crate::diagnostic::{Report, Stopped};
use crate::document::{Actor, ActorKind, Channel, ChannelKind, Document, MaterialDef};
use crate::source::Place;
use crate::{Code, Diagnostic, Severity};

/// Values for some of the cast's channels.
#[derive(Default)]
pub(crate) struct Layer {
    pub path: PathBuf,
    pub keyed: Vec<(ChannelId, Channel)>,
    /// Values that someone asked for by name.
    pub set: Vec<(ChannelId, f32)>,
    /// IK chains that it turns on or off.
    pub chains: Vec<(String, bool)>,
    pub frames_per_second: Option<f32>,
}

impl Layer {
    pub fn values(&self, frame: f32) -> impl Iterator<Item = (ChannelId, f32)> {
        self.keyed
            .iter()
            .filter_map(move |(id, channel)| Some((*id, channel.value_at(frame)?)))
            .chain(self.set.iter().copied())
    }
}

impl Stage {
    /// The actor that a pose's entry is meant for. Its suffix counts only if the pose is a scene.
    fn target(&self, actor: &Actor, document: &Document) -> Option<usize> {
        let figure = self.lead.filter(|_| actor.kind == ActorKind::BodyPart);
        match self.in_figure(&actor.name, figure) {
            _ if actor.name.eq_ignore_ascii_case("$CURRENT") => self
                .cast
                .actors
                .iter()
                .position(|actor| actor.kind == ActorKind::Prop && actor.geometry.is_some()),
            found
                if document.figures.iter().filter(|figure| figure.root.is_some()).count() <= 1
                    && figure.is_some() =>
            {
                found.or_else(|| self.cast.find(&actor.name, Scope::default()))
            }
            _ => self.cast.find(&actor.name, Scope { file: Some(0), figure }),
        }
    }

    /// Takes on all that an applied file says, except its dials' values.
    pub(super) fn overlay(&mut self, document: &Document) {
        for over in &document.actors {
            let Some(target) = self.target(over, document) else { continue };
            let actor = &mut self.cast.actors[target];
            actor.visible = over.visible.or(actor.visible);
            actor.bends = over.bends.or(actor.bends);
            actor.origin = over.origin.or(actor.origin);
            actor.end = over.end.or(actor.end);
            actor.orientation_deg = over.orientation_deg.or(actor.orientation_deg);
            actor.crease_deg = over.crease_deg.or(actor.crease_deg);
            actor.custom_material = over.custom_material.or(actor.custom_material);
            actor.weight_maps.extend(over.weight_maps.iter().cloned());
            overlay_materials(&mut actor.materials, &over.materials);
            for channel in &over.channels {
                match actor.channel(&channel.name.text) {
                    Some(index) => actor.channels[index].overlay(channel, false),
                    None if matches!(channel.kind, ChannelKind::Morph | ChannelKind::Master) => {
                        actor.add_channel(channel.clone())
                    }
                    None => {}
                }
            }
        }
        for materials in document.figures.iter().map(|figure| &figure.materials) {
            match self.lead {
                Some(lead) => overlay_materials(&mut self.cast.figures[lead].materials, materials),
                None => self
                    .cast
                    .actors
                    .iter_mut()
                    .for_each(|actor| overlay_materials(&mut actor.materials, materials)),
            }
        }
    }

    pub(super) fn layer(&self, document: Document, report: &mut Report) -> Layer {
        let mut layer = Layer {
            path: document.source.path.clone(),
            frames_per_second: document.frames_per_second,
            ..Layer::default()
        };
        let mut matched = false;
        for (over, target) in
            document.actors.iter().filter_map(|over| Some((over, self.target(over, &document)?)))
        {
            matched = true;
            for channel in over.channels.iter().filter(|channel| channel.value_at(0.0).is_some()) {
                // Figures differ in what they call their joints' dials, as in `xrot` and `xRotate`.
                let by_kind = || {
                    self.cast.actors[target].first_of(channel.kind).filter(|_| {
                        matches!(channel.kind, ChannelKind::Rotate(_) | ChannelKind::Translate(_))
                    })
                };
                let found = self.cast.actors[target].channel(&channel.name.text).or_else(by_kind);
                layer.keyed.extend(found.map(|index| ((target, index), channel.clone())));
            }
        }
        let chains = document.figures.iter().flat_map(|figure| &figure.chains);
        layer.chains = chains.filter_map(|chain| Some((chain.name.clone(), chain.on?))).collect();
        if let Some(first) = document.actors.first().filter(|_| !matched) {
            let place: &Place = &first.appearances[0].place;
            report.warn(
                Code::UnknownActor,
                place,
                "the figure has none of this file's actors, so it changes nothing",
                "it was probably made for another figure",
            );
        }
        layer
    }

    pub(super) fn dial_named(
        &self,
        path: &Path,
        name: &str,
        report: &mut Report,
    ) -> Result<ChannelId, Stopped> {
        let (actor_name, dial) = name.split_once('/').unwrap_or(("", name));
        let mut fail = |message: String| {
            let hint = "write ACTOR/DIAL with internal names, as `sinew edit list` shows them";
            report.push(Diagnostic::new(Severity::Error, Code::NoMatch, path, message, hint))
        };
        let actor = self
            .cast
            .find(actor_name, Scope { file: Some(0), figure: self.lead })
            .ok_or_else(|| fail(format!("there is no actor `{actor_name}`")))?;
        Ok((
            actor,
            self.cast.actors[actor]
                .channel(dial)
                .ok_or_else(|| fail(format!("`{actor_name}` has no dial `{dial}`")))?,
        ))
    }
}

fn overlay_materials(materials: &mut Vec<MaterialDef>, over: &[MaterialDef]) {
    for over in over {
        match materials.iter_mut().find(|material| material.name.eq_ignore_ascii_case(&over.name)) {
            Some(material) => material.overlay(over),
            None => materials.push(over.clone()),
        }
    }
}
