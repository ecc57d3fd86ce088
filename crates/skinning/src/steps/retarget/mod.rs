//! Plays one skeleton's clip on another rig.
//!
//! `take` samples the source, `aim` points the limbs, `puppet` finds the rig's angles, `ground` moves
//! its root, and `cycle` makes a loop.

mod aim;
mod cycle;
mod ground;
mod puppet;
mod soles;
mod take;

use glam::Vec3;

use crate::steps::humanoid::{Body, Tree};
use crate::{Clip, Deformer, Motion, Skin};
use aim::{Aim, Follower};
use ground::Footing;
use puppet::{Puppet, Stance};
use soles::Soles;

/// Settings for [`retarget`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// Frames in a second.
    pub rate: f32,
    /// The first and last of the source's frames to use, from 0.
    pub range: Option<[usize; 2]>,
    /// Takes out the way across the floor.
    pub on_the_spot: bool,
    /// Cuts out one cycle, whose last frame is its first.
    pub looped: bool,
    /// Joints that cannot be guessed: one of the source's with the rig's, or one of either with a
    /// standard name such as `LeftLowerArm`.
    pub map: Vec<(String, String)>,
}

impl Default for RetargetOptions {
    fn default() -> Self {
        Self { rate: 30.0, range: None, on_the_spot: false, looped: false, map: Vec::new() }
    }
}

/// The result of [`retarget`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted {
    /// The clip, for the rig.
    pub motion: Motion,
    /// Each of the source's joints that is followed, with the rig's that follows it.
    pub pairs: Vec<(String, String)>,
}

/// Why a clip cannot be played on a rig.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RetargetError {
    /// The source lacks the joints of these standard names, and is not like the rig either.
    #[error("too few joints match: in the motion, none was found for {}", .0.join(", "))]
    Source(Vec<String>),
    /// The same, of the rig.
    #[error("too few joints match: in the figure, none was found for {}", .0.join(", "))]
    Target(Vec<String>),
    /// A name in the map is no joint's.
    #[error("the map names `{0}`, which is no joint of the motion or the figure")]
    Map(String),
    /// The range lies outside the clip, which has so many frames.
    #[error("the range holds none of the {0} frames")]
    Range(usize),
    /// The result would have so many frames.
    #[error("this clip would have {0} frames, which is past the limit of {most}", most = take::MOST_FRAMES)]
    TooLong(usize),
    /// The source's numbers are too large to compute with.
    #[error("a joint's place is not finite")]
    NotFinite,
}

fn find(tree: &Tree, name: &str) -> Option<usize> {
    tree.names.iter().position(|own| own.eq_ignore_ascii_case(name))
}

/// Renames joints as the map says, so that limbs are found. Returns the pairs of a rig's joint and a
/// source's that it names outright.
fn apply_map(
    map: &[(String, String)],
    source: &mut Tree,
    rig: &mut Tree,
) -> Result<Vec<[usize; 2]>, RetargetError> {
    let standard =
        |tree: &Tree| Body::find(tree).map(|body| body.standard_names(tree)).unwrap_or_default();
    let is_standard = |name: &str| {
        ["Left", "Right", "Head", "Neck", "Hips", "Spine", "Chest", "UpperChest"]
            .iter()
            .any(|front| name.starts_with(front))
    };
    let (known, mut pairs) = (standard(rig), Vec::new());
    let (mut in_source, mut in_rig) = (Vec::new(), Vec::new());
    for (first, second) in map {
        match (find(source, first), find(rig, second), find(rig, first)) {
            (Some(from), Some(to), _) => {
                pairs.push([to, from]);
                match known.iter().find(|(joint, _)| *joint == to) {
                    Some((_, name)) => in_source.push((from, name.clone())),
                    None => in_rig.extend(known.is_empty().then(|| (to, first.clone()))),
                }
            }
            (Some(from), None, _) if is_standard(second) => in_source.push((from, second.clone())),
            (None, _, Some(to)) if is_standard(second) => in_rig.push((to, second.clone())),
            (None, _, None) => return Err(RetargetError::Map(first.clone())),
            _ => return Err(RetargetError::Map(second.clone())),
        }
    }
    for (tree, renames) in [(source, in_source), (rig, in_rig)] {
        for (joint, name) in renames {
            tree.names[joint] = name;
        }
    }
    Ok(pairs)
}

/// Plays a clip of `source`, which needs only its nodes, on the deformer's rig.
///
/// Between human figures, each bone of a limb points as the source's does, knees and elbows turn
/// about their hinge, and the root travels so that feet stay on the ground. Other skeletons must
/// share most of their names, and rest alike.
///
/// # Errors
/// See [`RetargetError`].
///
/// # Panics
/// It may, if the source fails [`Skin::validate`] with this clip among its own.
pub fn retarget(
    source: &Skin,
    clip: &Clip,
    target: &Deformer,
    options: &RetargetOptions,
) -> Result<Retargeted, RetargetError> {
    let (mut tree, mut puppet) = (Tree::of_skin(source), Puppet::new(target));
    let mut named = apply_map(&options.map, &mut tree, &mut puppet.tree)?;
    let mut moments = take::sample(source, clip, options)?;
    if !moments
        .iter()
        .flat_map(|moment| &moment.places)
        .all(|place| place.length_squared().is_finite())
    {
        return Err(RetargetError::NotFinite);
    }
    let count = puppet.tree.names.len();
    let bodies = Body::find(&tree)
        .map_err(RetargetError::Source)
        .and_then(|from| Ok((from, Body::find(&puppet.tree).map_err(RetargetError::Target)?)));
    let (mut aim, feet) = match &bodies {
        Ok((from, to)) => {
            ground::stand_up(from, &tree, &mut moments);
            let footing = Footing::new(from, &tree, &moments, options.rate);
            (
                Aim::new((from, &tree), (to, &puppet), &moments, &footing.planted),
                Some((footing, to.hips, Soles::new(to, &puppet))),
            )
        }
        Err(error) => {
            named.extend(
                puppet
                    .tree
                    .names
                    .iter()
                    .enumerate()
                    .filter_map(|(joint, name)| Some([joint, find(&tree, name)?])),
            );
            let turning = tree.children.iter().filter(|children| !children.is_empty()).count();
            if named.is_empty() || (options.map.is_empty() && 2 * named.len() < count.max(turning))
            {
                return Err(error.clone());
            }
            (Aim::none(), None)
        }
    };
    for [joint, leader] in named {
        if aim.pairs().iter().all(|pair| pair[0] != joint) {
            aim.followers.push(Follower { joint, leaders: [leader; 2], way: 0.0, rest: aim.rest });
        }
    }
    let mut stances: Vec<Stance> = Vec::new();

    for (at, moment) in moments.iter().enumerate() {
        let mut wanted = aim.turns(moment, count);
        if let Some((footing, _, soles)) = &feet {
            soles.lift(&puppet.stand(&wanted, stances.last()), footing.touching[at], &mut wanted);
        }
        stances.push(puppet.stand(&wanted, stances.last()));
    }
    let pairs = aim.pairs();
    let (root, mut travel) = match feet {
        Some((footing, hips, soles)) => (hips, footing.travel(&soles, puppet.floor, &stances)),
        None => {
            let [root, leader] = pairs[0];
            let size = |tree: &Tree, side: usize| {
                pairs
                    .iter()
                    .map(|pair| tree.places[pair[side]].distance(tree.places[pairs[0][side]]))
                    .sum::<f32>()
            };
            let scale = Some(size(&puppet.tree, 0) / size(&tree, 1))
                .filter(|scale| scale.is_finite())
                .unwrap_or(0.0);
            (
                root,
                moments
                    .iter()
                    .map(|moment| (moment.places[leader] - tree.places[leader]) * scale)
                    .collect::<Vec<Vec3>>(),
            )
        }
    };
    if options.looped {
        cycle::close(&mut stances, &mut travel, options.rate);
    }
    if options.on_the_spot {
        cycle::hold(&mut travel, options.rate, options.looped);
    }
    let mut driven = vec![false; count];
    pairs.iter().flat_map(|pair| puppet.tree.line(pair[0])).for_each(|joint| driven[joint] = true);
    let poses = stances
        .iter()
        .zip(travel)
        .map(|(stance, offset)| puppet.pose(&driven, &stance.angles, root, offset));
    Ok(Retargeted {
        motion: Motion::new(&clip.name, options.rate, poses.collect()),
        pairs: pairs
            .iter()
            .map(|&[to, from]| {
                (source.nodes[from].name.clone(), puppet.rig.joints[to].name.clone())
            })
            .collect(),
    })
}
