//! Finds the body in a rig whose bones do not all hang from those that they must stay with.
//!
//! Control rigs hang feet, hands or whole limbs on the root, and hold them in place by constraints that
//! no file keeps. The surface still shows what belongs together.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::target::TargetRig;
use crate::steps::humanoid::{Body, END, RestSkeleton, middle, trunk};

/// The most loose things that are carried along.
const MOST_PROPS: usize = 64;

/// For each joint, the topmost joint at or above it that moves vertices of its own.
fn tops(target: &TargetRig) -> Vec<Option<usize>> {
    let mut tops = vec![None; target.surface.len()];
    for joint in target.skeleton.order() {
        let above = target.skeleton.parents[joint].and_then(|parent| tops[parent]);
        tops[joint] = above.or((!target.surface[joint].is_empty()).then_some(joint));
    }
    tops
}

/// The top of the branch that the surface joins to the most others, or else that has the most joints.
fn core(target: &TargetRig, tops: &[Option<usize>]) -> Option<usize> {
    let mut neighbours = BTreeMap::<usize, BTreeSet<usize>>::new();
    for &[a, b] in target.seams.keys().filter(|[a, b]| tops[*a] != tops[*b]) {
        let (a, b) = tops[a].zip(tops[b])?;
        neighbours.entry(a).or_default().insert(b);
        neighbours.entry(b).or_default().insert(a);
    }
    let size = |top: usize| target.skeleton.subtree(top).len();
    Some(*neighbours.iter().max_by_key(|&(&top, others)| (others.len(), size(top)))?.0)
}

/// Each branch that the surface joins to another, with the joint that it shares the longest seam with.
fn joins(target: &TargetRig) -> Vec<[usize; 2]> {
    let tops = tops(target);
    let mut joined: BTreeSet<_> = core(target, &tops).into_iter().collect();
    let mut seams: Vec<_> =
        target.seams.iter().filter(|([a, b], _)| tops[*a] != tops[*b]).collect();
    seams.sort_by_key(|&(_, edges)| std::cmp::Reverse(edges));
    let mut joins = Vec::new();
    loop {
        let mut ways = seams.iter().flat_map(|&(&[a, b], _)| [[a, b], [b, a]]);
        let next = ways.find_map(|[inside, outside]| {
            let top = tops[outside].filter(|top| !joined.contains(top))?;
            joined.contains(&tops[inside]?).then_some([top, inside])
        });
        let Some(join) = next else { return joins };
        joined.insert(join[0]);
        joins.push(join);
    }
}

/// Whether the hips lie in the body, and carry every branch that the surface joins.
fn is_whole(body: &Body, skeleton: &RestSkeleton, joins: &[[usize; 2]]) -> bool {
    let places = &skeleton.places;
    places[body.hips].distance(middle(body.legs(), places)) < 0.5 * body.leg(places)
        && joins.as_flattened().iter().all(|&joint| skeleton.is_under(joint, body.hips))
}

/// With each hand and foot under its limb.
fn with_ends(mut skeleton: RestSkeleton) -> Result<(Body, RestSkeleton), Vec<String>> {
    let limbs = Body::find(&skeleton)?.limbs;
    for &[_, lower, end] in limbs.as_flattened() {
        if !skeleton.is_under(end, lower) {
            skeleton.attach(end, lower);
        }
    }
    Ok((Body::find(&skeleton)?, skeleton))
}

/// Hangs each thing that is worn, but not joined to the body, on the joint whose surface is nearest.
/// What reaches down to the ankles stands on the floor, and stays there.
pub(super) fn carry_props(target: &TargetRig, body: &Body, skeleton: &mut RestSkeleton) {
    let (carried, up) = (skeleton.subtree(body.hips), trunk(&body.limbs, &skeleton.places));
    let ankle = body
        .legs()
        .map(|leg| skeleton.places[leg[END]].dot(up))
        .into_iter()
        .fold(f32::MIN, f32::max);
    let worn: BTreeSet<_> = carried.iter().copied().chain(skeleton.ancestors(body.hips)).collect();
    for top in
        BTreeSet::from_iter(tops(target).into_iter().flatten()).difference(&worn).take(MOST_PROPS)
    {
        let points =
            Vec::from_iter(skeleton.subtree(*top).into_iter().flat_map(|it| &target.surface[it]));
        let centre = points.iter().copied().sum::<Vec3>() / points.len() as f32;
        let distance = |joint: usize| {
            target.surface[joint].iter().map(|it| it.distance(centre)).fold(f32::MAX, f32::min)
        };
        let nearest =
            carried.iter().map(|&it| (distance(it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((distance, joint)) = nearest
            && distance < 0.5 * body.leg(&skeleton.places)
            && !target.rig.joints[*top].placed
            && points.iter().all(|point| point.dot(up) > ankle)
        {
            skeleton.attach(*top, joint);
        }
    }
}

/// The body, and the skeleton in which every joint hangs from what it must stay with.
///
/// # Errors
/// The standard names of the joints that were not found.
pub(super) fn find_body(target: &TargetRig) -> Result<(Body, RestSkeleton), Vec<String>> {
    let (plain, joins) = (with_ends(target.skeleton.clone()), joins(target));
    if joins.is_empty() || plain.as_ref().is_ok_and(|(body, own)| is_whole(body, own, &joins)) {
        return plain;
    }
    let mut joined = target.skeleton.clone();
    for [top, parent] in joins {
        joined.attach(top, parent);
    }
    with_ends(joined).or(plain)
}
