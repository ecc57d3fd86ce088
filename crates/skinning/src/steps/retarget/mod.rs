//! Plays one skeleton's clip on another rig.
//!
//! `sample` samples the source, `aim` points the limbs, `target` finds the rig's angles, `ground` moves
//! its root, and `cycle` makes a loop.

mod aim;
mod cycle;
mod ground;
mod same;
mod sample;
mod soles;
mod target;
mod trim;

use glam::Vec3;

use crate::steps::humanoid::{Body, RestSkeleton};
use crate::{Clip, Deformer, Motion, Pose, Skin};
use aim::Aim;
use ground::Footing;
use sample::SourceFrame;
use soles::Soles;
use target::{TargetFrame, TargetRig};

pub use same::SameSkeleton;
pub use trim::trim;

/// Settings for [`retarget`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// Frames in a second.
    pub rate: f32,
    /// The first and last of the source's frames to use, from 0.
    pub range: Option<[usize; 2]>,
    /// Takes out the path across the floor.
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
    /// For each pose, where it lies among the frames of the source's clip.
    pub source_frames: Vec<f64>,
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
    #[error("this clip would have {0} frames, which is past the limit of {most}", most = sample::MOST_FRAMES)]
    TooLong(usize),
    /// The source's numbers are too large to compute with.
    #[error("a joint's place is not finite")]
    NotFinite,
}

fn find(skeleton: &RestSkeleton, name: &str) -> Option<usize> {
    skeleton.names.iter().position(|own| own.eq_ignore_ascii_case(name))
}

/// Renames joints as the map says, so that limbs are found. Returns the pairs of a rig's joint and a
/// source's that it names outright.
fn apply_map(
    map: &[(String, String)],
    source: &mut RestSkeleton,
    rig: &mut RestSkeleton,
) -> Result<Vec<[usize; 2]>, RetargetError> {
    let standard = |skeleton: &RestSkeleton| {
        Body::find(skeleton).map(|body| body.standard_names(skeleton)).unwrap_or_default()
    };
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
    for (skeleton, renames) in [(source, in_source), (rig, in_rig)] {
        for (joint, name) in renames {
            skeleton.names[joint] = name;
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
    let (mut skeleton, mut target) = (RestSkeleton::of_skin(source), TargetRig::new(target));
    let mapped = apply_map(&options.map, &mut skeleton, &mut target.skeleton)?;
    let mut moments = sample::sample(source, clip, options)?;
    let mut played = match find_bodies(&skeleton, &target.skeleton) {
        Ok([from, to]) => {
            ground::stand_up(&from, &skeleton, &mut moments);
            play_humanoid((&from, &skeleton), (&to, &target), &mapped, &moments, options.rate)
        }
        Err(error) => {
            let pairs = pair_by_name(&skeleton, &target.skeleton, mapped, options).ok_or(error)?;
            play_alike(&skeleton, &target, &pairs, &moments)
        }
    };
    if options.looped {
        let first = cycle::close(&mut played.stances, &mut played.travel, options.rate);
        moments.drain(..first);
    }
    if options.on_the_spot {
        cycle::hold(&mut played.travel, options.rate, options.looped);
    }
    let names = |&[to, from]: &[usize; 2]| {
        (source.nodes[from].name.clone(), target.rig.joints[to].name.clone())
    };
    Ok(Retargeted {
        motion: Motion::new(&clip.name, options.rate, played.poses(&target)),
        pairs: played.pairs.iter().map(names).collect(),
        source_frames: moments[..played.stances.len()].iter().map(|moment| moment.at).collect(),
    })
}

/// The rig in each frame of a clip.
struct Played {
    stances: Vec<TargetFrame>,
    /// The joint that travels, and how far it is from its rest in each frame.
    root: usize,
    travel: Vec<Vec3>,
    /// Each of the rig's joints that moves, with the source's that it follows.
    pairs: Vec<[usize; 2]>,
}

impl Played {
    fn poses(&self, target: &TargetRig) -> Vec<Pose> {
        let mut driven = vec![false; target.skeleton.names.len()];
        for joint in self.pairs.iter().flat_map(|pair| target.skeleton.ancestors(pair[0])) {
            driven[joint] = true;
        }
        let frames = self.stances.iter().zip(&self.travel);
        frames
            .map(|(stance, &offset)| target.pose(&driven, &stance.angles, self.root, offset))
            .collect()
    }
}

fn find_bodies(source: &RestSkeleton, target: &RestSkeleton) -> Result<[Body; 2], RetargetError> {
    let from = Body::find(source).map_err(RetargetError::Source)?;
    Ok([from, Body::find(target).map_err(RetargetError::Target)?])
}

/// The `mapped` pairs, and those that share a name. With no map, they must be half of the joints.
fn pair_by_name(
    source: &RestSkeleton,
    target: &RestSkeleton,
    mut mapped: Vec<[usize; 2]>,
    options: &RetargetOptions,
) -> Option<Vec<[usize; 2]>> {
    let names = target.names.iter().enumerate();
    mapped.extend(names.filter_map(|(joint, name)| Some([joint, find(source, name)?])));
    let turning = source.children.iter().filter(|children| !children.is_empty()).count();
    let is_enough = !options.map.is_empty() || 2 * mapped.len() >= target.names.len().max(turning);
    (is_enough && !mapped.is_empty()).then_some(mapped)
}

fn play_humanoid(
    (from, skeleton): (&Body, &RestSkeleton),
    (to, target): (&Body, &TargetRig),
    mapped: &[[usize; 2]],
    moments: &[SourceFrame],
    rate: f32,
) -> Played {
    let footing = Footing::new(from, skeleton, moments, rate);
    let aim =
        Aim::new((from, skeleton), (to, target), moments, &footing.planted).with_pairs(mapped);
    let soles = Soles::new(to, target);
    let mut stances: Vec<TargetFrame> = Vec::new();
    for (moment, &touching) in moments.iter().zip(&footing.touching) {
        let mut wanted = aim.turns(moment, target.skeleton.names.len());
        soles.lift(&target.stand(&wanted, stances.last()), touching, &mut wanted);
        stances.push(target.stand(&wanted, stances.last()));
    }
    let travel = footing.travel(&soles, target.floor, &stances);
    Played { stances, root: to.hips, travel, pairs: aim.pairs() }
}

/// Each joint turns as its pair does, and the root's path is scaled to the rig's size.
fn play_alike(
    skeleton: &RestSkeleton,
    target: &TargetRig,
    pairs: &[[usize; 2]],
    moments: &[SourceFrame],
) -> Played {
    let aim = Aim::none().with_pairs(pairs);
    let mut stances: Vec<TargetFrame> = Vec::new();
    for moment in moments {
        stances.push(target.stand(&aim.turns(moment, target.skeleton.names.len()), stances.last()));
    }
    let pairs = aim.pairs();
    let [root, leader] = pairs[0];
    let size = |skeleton: &RestSkeleton, side: usize| {
        let start = skeleton.places[pairs[0][side]];
        pairs.iter().map(|pair| skeleton.places[pair[side]].distance(start)).sum::<f32>()
    };
    let ratio = size(&target.skeleton, 0) / size(skeleton, 1);
    let scale = if ratio.is_finite() { ratio } else { 0.0 };
    let travel =
        moments.iter().map(|moment| (moment.places[leader] - skeleton.places[leader]) * scale);
    Played { stances, root, travel: travel.collect(), pairs }
}
