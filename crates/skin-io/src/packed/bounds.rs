//! The boxes that hold a file's vertices as it plays.

use glam::Vec3;
use packed_format::{Bounds, F32};
use skinning::{Keyframe, Player, Skin};

fn over(player: &Player, frames: &[Keyframe]) -> Bounds {
    let positions = frames.iter().flat_map(|frame| player.play(frame).positions);
    let corners = positions
        .map(|position| [position; 2])
        .reduce(|[low, high], [position, _]| [low.min(position), high.max(position)]);
    let [low, high] =
        corners.unwrap_or([Vec3::ZERO; 2]).map(|corner| corner.to_array().map(F32::new));
    Bounds { low, high }
}

/// For the rest pose and then for each clip, in the skin's units.
pub(super) fn of(skin: &Skin) -> Vec<Bounds> {
    let player = Player::new(skin);
    let clips = skin.clips.iter().map(|clip| over(&player, &clip.frames));
    std::iter::once(over(&player, &[skin.rest()])).chain(clips).collect()
}
