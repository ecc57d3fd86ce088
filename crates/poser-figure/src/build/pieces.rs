//! One actor's piece of the rig: its points, with the zones and morphs that move them.

use glam::Vec3;
use skinning::{Axis, Bulge, Combine, Falloff, JointId, Morph, Piece, Rig, ScaleZone, Sweep, Zone};

use super::dials::{AllDials, Kept};
use super::joints::Joints;
use super::morphs::{self, BinaryIndex};
use super::stage::Stage;
use crate::Code;
use crate::diagnostic::Report;
use crate::document::{Actor, ChannelKind, FalloffDef, ZoneDef, read_indexed};
use crate::source::Name;

pub(super) struct Builder<'a> {
    pub stage: &'a Stage,
    pub all: &'a AllDials,
    pub kept: &'a Kept,
    pub joints: &'a Joints,
    pub rig: &'a Rig,
    pub binary: &'a BinaryIndex<'a>,
}

impl Builder<'_> {
    pub fn piece(
        &self,
        actor: usize,
        (points, vertices): (Vec<Vec3>, Vec<u32>),
        report: &mut Report,
    ) -> Piece {
        let of = &self.stage.cast.actors[actor];
        let mut piece = Piece::default();
        piece.joint = self.joints.of(actor).unwrap_or_default();
        piece.points = points;
        piece.vertices = vertices;
        let count = piece.points.len();
        for (index, channel) in of.channels.iter().enumerate() {
            let live = self.kept.id((actor, index)).filter(|_| self.all.is_live((actor, index)));
            match (channel.kind, &channel.zone) {
                _ if channel.enabled == Some(false) => {}
                (ChannelKind::Morph, _) => {
                    if channel.after_bend == Some(true) {
                        piece.after_bend.extend(live);
                    }
                    let found = live.zip(morphs::find(of, channel, count, self.binary, report));
                    piece.morphs.extend(
                        found.map(|(dial, deltas)| Morph {
                            dial,
                            deltas: deltas.read(count, report),
                        }),
                    );
                }
                (ChannelKind::Magnet, Some(zone)) => {
                    piece.morphs.extend(live.and_then(|dial| {
                        Some(Morph {
                            dial,
                            deltas: self.magnet(actor, zone, &piece.points, report)?,
                        })
                    }));
                }
                _ if of.bends == Some(false) => {}
                (ChannelKind::Twist(axis), Some(zone)) => piece.zones.extend(self.zone(
                    actor,
                    axis,
                    Sweep::Twist(zone.twist),
                    zone,
                    count,
                    report,
                )),
                (ChannelKind::Joint(axis), Some(zone)) => piece.zones.extend(self.zone(
                    actor,
                    axis,
                    Sweep::Sector(zone.stops),
                    zone,
                    count,
                    report,
                )),
                (ChannelKind::SmoothScale(axis), Some(zone)) => {
                    let other = zone.other.as_ref().and_then(|name| {
                        self.joints
                            .of(self.stage.cast.find(&name.text, self.stage.cast.scope(actor))?)
                    });
                    piece.scale_zones.extend(other.map(|other| ScaleZone {
                        other,
                        axis,
                        stops: zone.stops,
                    }));
                }
                _ => {}
            }
        }
        piece
    }

    /// A zone belongs to the actor's own joint if `otherActor` is above it, and else to that
    /// actor's.
    fn joint_of(&self, actor: usize, zone: &ZoneDef, report: &mut Report) -> Option<JointId> {
        let cast = &self.stage.cast;
        let own = self.joints.of(actor)?;
        let Some(name) = zone.other.as_ref().filter(|name| name.text != "UNIVERSE") else {
            return Some(own);
        };
        let other = cast.require(name, cast.scope(actor), "this zone bends nothing", report)?;
        if self.stage.ancestors(actor).any(|above| above == other) {
            return Some(own);
        }
        let joint = self.joints.of(other)?;
        if self.rig.joints[joint.index()].parent != Some(own) {
            let message = "this zone is for an actor that is neither its holder's parent \
                           nor its child, and has no effect";
            report.warn(
                Code::Unsupported,
                &name.place,
                message,
                "check `otherActor` against the `parent` lines",
            );
            return None;
        }
        Some(joint)
    }

    fn zone(
        &self,
        actor: usize,
        axis: Axis,
        sweep: Sweep,
        of: &ZoneDef,
        count: usize,
        report: &mut Report,
    ) -> Option<Zone> {
        let joint = self.joint_of(actor, of, report)?;
        let holder = &self.stage.cast.actors[actor];
        let mut zone = Zone::new(
            joint,
            axis,
            of.center.unwrap_or(self.rig.joints[joint.index()].origin),
            sweep,
        );
        zone.falloffs.extend(
            of.spheres
                .filter(|_| of.listed.is_none())
                .map(|shapes| (Combine::Multiply, Falloff::Between(shapes))),
        );
        for (combine, falloff) in of.listed.iter().flatten() {
            zone.falloffs.extend(match falloff {
                FalloffDef::Between(shapes) => Some((*combine, Falloff::Between(*shapes))),
                FalloffDef::Map(name) => {
                    weight_map(holder, name, count, report).map(|map| (*combine, Falloff::Map(map)))
                }
            });
        }
        // A painted map stands in for the angles, so the list starts afresh. That is our reading.
        if zone.falloffs.iter().any(|(_, falloff)| matches!(falloff, Falloff::Map(_))) {
            zone.falloffs[0].0 = Combine::Replace;
        }
        if !of.no_bulge {
            zone.bulges = of.bulges.map(|sides| sides.map(|amount| Bulge { amount, map: None }));
        }
        Some(zone)
    }
}

/// A weight for each of the actor's `count` vertices.
pub(crate) fn weight_map(
    actor: &Actor,
    name: &Name,
    count: usize,
    report: &mut Report,
) -> Option<Vec<f32>> {
    let Some(map) = actor.weight_maps.iter().rfind(|map| map.text == name.text) else {
        let message =
            format!("`{}` has no weight map `{}`, so it is left out", actor.base_name(), name.text);
        report.warn(
            Code::UnknownChannel,
            &name.place,
            message,
            "compare the name with the actor's `weightMap` lines",
        );
        return None;
    };
    let stated = map
        .place
        .statement()
        .child("numbVerts")
        .and_then(|line| Some((line.numbers::<1>()?[0] as usize, line)));
    if let Some((stated, line)) = stated.filter(|(stated, _)| *stated != count) {
        let message = format!(
            "this weight map was made for {stated} vertices, but `{}` has {count}, so it is left out",
            actor.base_name()
        );
        report.warn(
            Code::ForeignMorph,
            &map.place.to(line),
            message,
            "it belongs to another version of the mesh",
        );
        return None;
    }
    let mut weights = vec![0.0; count];
    let (lines, _) = read_indexed::<1>(&map.place, "v", count, report);
    for (index, [weight]) in lines {
        weights[index as usize] = weight;
    }
    Some(weights)
}
