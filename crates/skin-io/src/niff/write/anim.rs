//! A node's frames as Euler angles that do not jump.

use envelope_format::{Anim, AnimGroup, FullAnim, StaticAnim};
use glam::{DVec3, Vec3};
use skinning::{Axis, Transform, euler_nearest};

/// Static if every frame is the same.
pub(super) fn group(name: u32, frames: &[Transform], rate: f32) -> AnimGroup<'static> {
    let frames = if frames.iter().all(|frame| *frame == frames[0]) { &frames[..1] } else { frames };
    // The order whose angles travel least is the one furthest from gimbal lock. XYZ wins near ties.
    let travel = |angles: &[DVec3]| {
        angles.windows(2).map(|pair| pair[0].distance_squared(pair[1])).sum::<f64>()
    };
    let tried = Axis::ORDERS.into_iter().map(|order| (order, angles(frames, order)));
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
    let anim_rot_mtx_order = AnimGroup::order_word(order.map(Axis::index));
    AnimGroup {
        anim_name_index: name,
        anim_type,
        frame_rate,
        anim_rot_mtx_order,
        anims: frames.iter().zip(angles).map(record).collect(),
        ..AnimGroup::default()
    }
}

/// In radians, about X, Y and Z.
fn angles(frames: &[Transform], order: [Axis; 3]) -> Vec<DVec3> {
    let next = |last: &mut Vec3, frame: &Transform| {
        *last = euler_nearest(order, frame.rotation, *last);
        Some(last.as_dvec3().map(f64::to_radians))
    };
    frames.iter().scan(Vec3::ZERO, next).collect()
}
