//! A node's frames as Euler angles that do not jump.

use std::f64::consts::{PI, TAU};

use envelope_format::{Anim, AnimGroup, FullAnim, StaticAnim};
use glam::DVec3;
use skinning::Transform;

use crate::niff::euler_order;

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Static if every frame is the same.
pub(super) fn group(name: u32, frames: &[Transform], rate: f32) -> AnimGroup<'static> {
    let frames = if frames.iter().all(|frame| *frame == frames[0]) { &frames[..1] } else { frames };
    // The order whose angles travel least is the one furthest from gimbal lock. XYZ wins near ties.
    let travel = |angles: &[DVec3]| {
        angles.windows(2).map(|pair| pair[0].distance_squared(pair[1])).sum::<f64>()
    };
    let tried = ORDERS.into_iter().map(|order| (order, angles(frames, order)));
    let (order, angles) = tried
        .reduce(
            |best, next| if travel(&next.1) < 0.9 * travel(&best.1) - 1e-9 { next } else { best },
        )
        .unwrap_or_default();
    let record = |(frame, angles): (&Transform, DVec3)| {
        let translate = frame.translation.into();
        let rotate_axis = (angles.as_vec3() + 0.0).into();
        let scale = frame.scale.into();
        match frames.len() {
            1 => {
                Anim::Static(StaticAnim { translate, rotate_axis, scale, ..StaticAnim::default() })
            }
            _ => Anim::Full(FullAnim { translate, rotate_axis, scale, ..FullAnim::default() }),
        }
    };
    let (anim_type, frame_rate) = if frames.len() == 1 {
        (AnimGroup::STATIC, 0)
    } else {
        (AnimGroup::FULL, rate.round() as u32)
    };
    let anim_rot_mtx_order = AnimGroup::order_word(order);
    AnimGroup {
        anim_name_index: name,
        anim_type,
        frame_rate,
        anim_rot_mtx_order,
        anims: frames.iter().zip(angles).map(record).collect(),
        ..AnimGroup::default()
    }
}

/// About X, Y and Z. Of all the triples that give a frame's rotation, this takes the nearest to the
/// last.
fn angles(frames: &[Transform], order: [usize; 3]) -> Vec<DVec3> {
    let next = |last: &mut DVec3, frame: &Transform| {
        let (first, middle, third) =
            frame.rotation.as_dquat().normalize().to_euler(euler_order(order));
        let [one, other] =
            [DVec3::new(first, middle, third), DVec3::new(first + PI, PI - middle, third + PI)]
                .map(|angles| angles + ((*last - angles) / TAU).round() * TAU);
        *last = if other.distance(*last) < one.distance(*last) { other } else { one };
        let mut by_axis = DVec3::ZERO;
        for at in 0..3 {
            by_axis[order[at]] = last[at];
        }
        Some(by_axis)
    };
    frames.iter().scan(DVec3::ZERO, next).collect()
}
