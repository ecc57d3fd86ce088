//! What is worn without conforming hangs from one of its wearer's actors.

use super::Stage;
use crate::diagnostic::Report;
use crate::document::ActorKind;
use crate::extensions::library_folder;
use crate::source::Name;
use crate::{Code, Remedy, Tool};

impl Stage {
    pub fn is_of_lead(&self, actor: usize) -> bool {
        self.lead.is_some() && self.cast.figure_of[actor] == self.lead
    }

    /// Whether nothing of its own figure is above it.
    pub fn is_root(&self, actor: usize) -> bool {
        let figure_of = &self.cast.figure_of;
        self.parents[actor].is_none_or(|parent| figure_of[parent] != figure_of[actor])
    }

    /// One that names a parent which is not there has had its warning.
    pub fn names_no_parent(&self, actor: usize) -> bool {
        let named = self.cast.actors[actor].parent.as_ref();
        self.parents[actor].is_none() && named.is_none_or(|name| name.text == "UNIVERSE")
    }

    /// Whether a figure has nothing but its root in common with its wearer.
    fn shares_no_joint(&self, figure: Option<usize>) -> bool {
        let mut parts = (0..self.follows.len()).filter(|&at| self.cast.figure_of[at] == figure);
        parts.all(|part| self.is_root(part) || self.follows[part].is_none())
    }

    /// A worn figure that cannot conform, and names a parent, is carried as a prop is.
    pub(super) fn carry_parented_figures(&mut self) {
        for actor in self.worn.clone() {
            if self.follows[actor].is_some()
                && self.is_root(actor)
                && self.parents[actor].is_some_and(|parent| !self.is_root(parent))
                && self.shares_no_joint(self.cast.figure_of[actor])
            {
                self.follows[actor] = None;
            }
        }
    }

    /// Gives the head as a parent to what a hair file leaves loose, however far down it reaches.
    /// Tells whether there was any.
    pub(super) fn put_hair_on_head(&mut self, report: &mut Report) -> bool {
        let head = self.in_figure("head", self.lead).filter(|&head| self.is_of_lead(head));
        let Some(head) = head else { return false };
        let is_loose_hair = |&actor: &usize| {
            let of = &self.cast.actors[actor];
            let place = &of.appearances[0].place;
            let is_hair = library_folder(&place.source.path) == Some("hair")
                || place.statement().is("hairProp");
            let figure = self.cast.figure_of[actor];
            is_hair
                && self.names_no_parent(actor)
                && match of.kind {
                    ActorKind::Prop => true,
                    ActorKind::BodyPart => figure.is_some() && self.shares_no_joint(figure),
                    ActorKind::Magnet | ActorKind::Other => false,
                }
        };
        let loose: Vec<_> = self.worn.clone().filter(is_loose_hair).collect();
        for &actor in &loose {
            let text = self.cast.actors[head].name.clone();
            let hair = &mut self.cast.actors[actor];
            hair.parent = Some(Name { text, ..hair.appearances[0].clone() });
            self.report_hanging(actor, Some(head), report);
        }
        !loose.is_empty()
    }

    /// Says what became of something worn that names no parent.
    pub fn report_hanging(&self, actor: usize, holder: Option<usize>, report: &mut Report) {
        let of = &self.cast.actors[actor];
        let name = of.base_name();
        let (code, outcome) = match holder.map(|holder| self.cast.actors[holder].base_name()) {
            Some(holder) => (Code::UnknownActor, format!(", so it is hung from `{holder}`")),
            None => (Code::NoEffect, " and touches no body part, so it stays behind".into()),
        };
        let hint = Remedy::run(format!("give the actor `{name}` a parent"), Tool::EditSet);
        let message = format!("`{name}` names no parent{outcome}");
        report.warn(code, &of.appearances[0].place, message, hint);
    }
}
