//! The boxes that hold a file's vertices as it plays.

use glam::Vec3;
use packed_format::{Bounds, F32};
use rayon::prelude::*;
use skinning::{Keyframe, Player, Skin};

fn around(positions: impl Iterator<Item = Vec3>) -> Bounds {
    let corners = positions
        .map(|position| [position; 2])
        .reduce(|[low, high], [position, _]| [low.min(position), high.max(position)]);
    let [low, high] =
        corners.unwrap_or([Vec3::ZERO; 2]).map(|corner| corner.to_array().map(F32::new));
    Bounds { low, high }
}

/// For the rest pose and then for each clip, in the skin's units. `with_nodes` adds their origins.
pub(crate) fn of(skin: &Skin, with_nodes: bool) -> Vec<Bounds> {
    let player = Player::new(skin);
    let places = |frame: &Keyframe| {
        let mut places = player.play(frame).positions;
        if with_nodes {
            places.extend(skin.world(frame).iter().map(|matrix| Vec3::from(matrix.translation)));
        }
        places
    };
    let over = |frames: &[Keyframe]| around(frames.iter().flat_map(places));
    rayon::iter::once(over(&[skin.rest()]))
        .chain(skin.clips.par_iter().map(|clip| over(&clip.frames)))
        .collect()
}

pub(crate) fn largest_coordinate(bounds: &[Bounds]) -> f32 {
    let corners = bounds.iter().flat_map(|bounds| bounds.low.into_iter().chain(bounds.high));
    corners.map(|corner| corner.get().abs()).fold(0.0, f32::max)
}
