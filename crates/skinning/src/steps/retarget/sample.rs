//! The source's motion at the rate that is wanted, as turns from its rest pose.

use glam::{Affine3A, Quat, Vec3};

use super::{RetargetError, RetargetOptions};
use crate::steps::humanoid::RestSkeleton;
use crate::{Clip, Keyframe, Skin, Transform};

/// The most frames that are made.
pub(super) const MOST_FRAMES: usize = 20_000;
/// How many frames of the whole clip help to tell its joints apart.
const SAMPLES: usize = 24;

/// For each joint in one frame.
pub(super) struct SourceFrame {
    /// Where it lies among the clip's own frames.
    pub at: f64,
    /// From its rest pose, in the world.
    pub turns: Vec<Quat>,
    pub places: Vec<Vec3>,
}

fn between(one: &Keyframe, other: &Keyframe, fraction: f32) -> Keyframe {
    let mix = |(one, other): (&Transform, &Transform)| Transform {
        translation: one.translation.lerp(other.translation, fraction),
        rotation: one.rotation.slerp(other.rotation, fraction),
        scale: one.scale.lerp(other.scale, fraction),
    };
    Keyframe { nodes: one.nodes.iter().zip(&other.nodes).map(mix).collect(), weights: Vec::new() }
}

fn rotation(matrix: Affine3A) -> Quat {
    let turn = matrix.to_scale_rotation_translation().1.normalize();
    if turn.is_finite() { turn } else { Quat::IDENTITY }
}

fn places(world: &[Affine3A]) -> Vec<Vec3> {
    world.iter().map(|matrix| matrix.translation.into()).collect()
}

/// The source's skeleton, with some of the clip's frames.
pub(super) fn skeleton(source: &Skin, clip: &Clip) -> RestSkeleton {
    let frames = clip.frames.iter().step_by(clip.frames.len().div_ceil(SAMPLES).max(1));
    let samples = frames.map(|frame| places(&source.world(frame))).collect();
    RestSkeleton { samples, ..RestSkeleton::of_skin(source) }
}

/// Each joint's own axes at rest, in the world.
pub(super) fn rest_axes(source: &Skin) -> Vec<Quat> {
    source.world(&source.rest()).into_iter().map(rotation).collect()
}

pub(super) fn sample(
    source: &Skin,
    clip: &Clip,
    options: &RetargetOptions,
) -> Result<Vec<SourceFrame>, RetargetError> {
    let count = clip.frames.len();
    let [first, last] =
        options.range.map_or([0, count - 1], |[first, last]| [first, last.min(count - 1)]);
    if first > last {
        return Err(RetargetError::Range(count));
    }
    let step = f64::from(clip.rate) / f64::from(options.rate);
    // Files round their frame time, so a last frame that is all but reached counts.
    let frames = (((last - first) as f64 / step + 0.02) as usize).saturating_add(1);
    if frames > MOST_FRAMES {
        return Err(RetargetError::TooLong(frames));
    }
    let unbind: Vec<_> = source.world(&source.rest()).iter().map(Affine3A::inverse).collect();
    let moment = |frame: usize| {
        let at = (first as f64 + frame as f64 * step).min(last as f64);
        let before = at as usize;
        let world = source.world(&between(
            &clip.frames[before],
            &clip.frames[(before + 1).min(last)],
            at.fract() as f32,
        ));
        let turn = |(now, unbind): (&Affine3A, &Affine3A)| rotation(*now * *unbind);
        SourceFrame {
            at,
            turns: world.iter().zip(&unbind).map(turn).collect(),
            places: places(&world),
        }
    };
    let moments: Vec<_> = (0..frames).map(moment).collect();
    let is_finite = |place: &Vec3| place.length_squared().is_finite();
    if !moments.iter().flat_map(|moment| &moment.places).all(is_finite) {
        return Err(RetargetError::NotFinite);
    }
    Ok(moments)
}
