//! Hangs a worn prop that names no parent from the body part that it touches, and names all that is
//! worn and would stay behind.

use std::collections::BTreeMap;

use glam::Vec3;

use super::dials::AllDials;
use super::geometry::{Body, Meshes};
use super::magnets::placement;
use super::stage::Stage;
use crate::Code;
use crate::diagnostic::Report;
use crate::document::ActorKind;

/// How many of a prop's points are held against the figure.
const SAMPLES: usize = 256;
/// A point touches the figure within this share of the figure's diagonal: 8 cm on a person.
const TOUCH: f32 = 0.03;
/// A part with less than this share of the touches is only brushed, as a skirt is by a hand.
const LEAST_SHARE: f32 = 0.05;

pub(super) fn hang_props(
    stage: &mut Stage,
    all: &AllDials,
    meshes: &Meshes,
    bodies: &[Option<Body>],
    report: &mut Report,
) {
    let objs: Vec<_> = meshes.uses().collect();
    let points = |actor: usize| {
        bodies[actor].iter().flat_map(|body| {
            let positions = &objs[body.mesh].positions;
            body.vertices.iter().map(|&vertex| Vec3::from(positions[vertex as usize]))
        })
    };
    // Each loose prop, with its points and those of all that hangs from it.
    let mut loose = BTreeMap::<usize, Vec<Vec3>>::new();
    for actor in stage.worn.clone().filter(|&actor| bodies[actor].is_some()) {
        let top = stage.ancestors(actor).last().unwrap_or(actor);
        let is_prop = stage.cast.actors[top].kind != ActorKind::BodyPart;
        if is_prop && stage.worn.contains(&top) && stage.names_no_parent(top) {
            let matrix = placement(stage, all, actor, |_| true);
            let placed = points(actor).map(|point| matrix.transform_point3(point));
            loose.entry(top).or_default().extend(placed);
        }
    }
    if loose.is_empty() {
        return;
    }
    let parts = (0..bodies.len()).filter(|&actor| stage.is_of_lead(actor));
    let skin: Vec<_> = parts.flat_map(|part| points(part).map(move |at| (part, at))).collect();
    if skin.is_empty() {
        return;
    }
    for (prop, points) in loose {
        let holder = holder(stage, &touches(&points, &skin));
        stage.parents[prop] = holder;
        stage.report_hanging(prop, holder, report);
    }
}

/// How many of the `points` touch each body part, with every joint at zero.
fn touches(points: &[Vec3], skin: &[(usize, Vec3)]) -> BTreeMap<usize, usize> {
    let bounds = (Vec3::MAX, Vec3::MIN);
    let (low, high) = skin.iter().fold(bounds, |(low, high), &(_, at)| (low.min(at), high.max(at)));
    let reach = TOUCH * low.distance(high);
    let mut counts = BTreeMap::new();
    for point in points.iter().step_by(points.len().div_ceil(SAMPLES).max(1)) {
        let distances = skin.iter().map(|&(part, at)| (part, at.distance_squared(*point)));
        if let Some((part, squared)) = distances.min_by(|a, b| a.1.total_cmp(&b.1))
            && squared <= reach * reach
        {
            *counts.entry(part).or_default() += 1;
        }
    }
    counts
}

/// The lowest part that all the touched ones hang from: for a skirt on both thighs, the hip.
fn holder(stage: &Stage, touches: &BTreeMap<usize, usize>) -> Option<usize> {
    let total = touches.values().sum::<usize>() as f32;
    let most = *touches.values().max()? as f32;
    let least = most.min(LEAST_SHARE * total);
    let held: Vec<_> = touches.iter().filter(|(_, count)| **count as f32 >= least).collect();
    let holds_all = |&above: &usize| {
        held.iter().all(|(part, _)| stage.ancestors(**part).any(|other| other == above))
    };
    stage.ancestors(*held.first()?.0).find(holds_all)
}

/// One warning for each garment that has faces which none of its wearer's joints moves.
pub(super) fn warn_of_loose_clothes(stage: &Stage, bodies: &[Option<Body>], report: &mut Report) {
    let cast = &stage.cast;
    for figure in (0..cast.figures.len()).filter(|&figure| cast.wearers[figure].is_some()) {
        // Poses leave a bare root where it is, and move the hip.
        let is_moved = |actor: usize| {
            let is_joint = |own: usize| !stage.is_root(own) || bodies[own].is_some();
            cast.figure_of[actor] != Some(figure) || stage.follows[actor].is_some_and(is_joint)
        };
        let parts = || (0..bodies.len()).filter(|&actor| cast.figure_of[actor] == Some(figure));
        let mut drawn = parts().filter(|&actor| bodies[actor].is_some());
        let Some(loose) = drawn.find(|&actor| !stage.ancestors(actor).any(is_moved)) else {
            continue;
        };
        let name = cast.actors[loose].base_name();
        let message = if !parts().any(is_moved) {
            "these clothes share no joint with their wearer, so they stay behind when it moves"
                .into()
        } else if stage.worn.contains(&loose) {
            format!(
                "`{name}` hangs from no joint of its wearer, so it stays behind when that moves"
            )
        } else {
            continue;
        };
        let hint = "they were probably made for another figure";
        report.warn(Code::NoEffect, &cast.actors[loose].appearances[0].place, message, hint);
    }
}
