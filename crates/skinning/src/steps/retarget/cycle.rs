//! Makes a motion loop, or stay on the spot.

use glam::{Quat, Vec3};

use super::target::TargetFrame;

/// The shortest and the longest cycle that is looked for, in seconds.
const CYCLE: [f32; 2] = [0.5, 5.0];
/// A path is steadied over this many seconds each way, which is about a stride.
const STRIDE: f32 = 0.6;
/// A motion whose ends differ by less than this, by [`difference`], is a cycle as it is.
const CLOSED: f32 = 1e-5;

/// How unlike the joints' rotations in two frames are.
fn difference(one: &[Quat], other: &[Quat]) -> f32 {
    one.iter().zip(other).map(|(a, b)| 1.0 - a.dot(*b).abs()).sum()
}

/// The first and last frame of the stretch whose ends are most alike.
pub(super) fn find(frames: &[&[Quat]], rate: f32) -> (usize, usize) {
    let count = frames.len();
    let apart = |one: usize, other: usize| difference(frames[one], frames[other]);
    if apart(0, count - 1) < CLOSED {
        return (0, count - 1);
    }
    // The next frames must agree too, or a leg could be on its way back.
    let cost = |&(first, last): &(usize, usize)| apart(first, last) + apart(first + 1, last + 1);
    let [least, most] = CYCLE.map(|seconds| (seconds * rate).ceil() as usize);
    let cuts = (0..count).flat_map(|first| {
        (first + least..(first + most + 1).min(count - 1)).map(move |last| (first, last))
    });
    cuts.map(|cut| (cost(&cut), cut))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or((0, count - 1), |(_, cut)| cut)
}

/// Cuts out the stretch that [`find`] gives, and spreads what difference is left along it. Its last frame is then its
/// first. Returns the frame at which it starts.
pub(super) fn close(stances: &mut Vec<TargetFrame>, travel: &mut Vec<Vec3>, rate: f32) -> usize {
    let (first, last) = find(&Vec::from_iter(stances.iter().map(|frame| &frame.turns[..])), rate);
    let start = travel[first].with_y(0.0);
    *stances = stances[first..=last].to_vec();
    *travel = travel[first..=last].iter().map(|&place| place - start).collect();
    let steps = (last - first).max(1) as f32;
    let gap = |(from, to): (&Vec3, &Vec3)| crate::euler_unwrapped(to - from, Vec3::ZERO);
    let gaps: Vec<_> =
        stances[0].angles.iter().zip(&stances[last - first].angles).map(gap).collect();
    let rise = travel[last - first].y - travel[0].y;
    for (at, (stance, place)) in stances.iter_mut().zip(travel).enumerate() {
        for (angles, gap) in stance.angles.iter_mut().zip(&gaps) {
            *angles -= gap * (at as f32 / steps);
        }
        place.y -= rise * at as f32 / steps;
    }
    first
}

/// Takes out the root's path across the floor, and leaves its sway.
pub(super) fn hold(travel: &mut [Vec3], rate: f32, is_loop: bool) {
    let (path, last) = (travel.to_vec(), travel.len() - 1);
    let reach = (STRIDE * rate) as usize;
    for (at, place) in travel.iter_mut().enumerate() {
        let steady = if is_loop {
            path[0].lerp(path[last], at as f32 / last.max(1) as f32)
        } else {
            let reach = reach.min(at).min(last - at);
            path[at - reach..=at + reach].iter().sum::<Vec3>() / (2 * reach + 1) as f32
        };
        *place -= steady.with_y(0.0);
    }
}
