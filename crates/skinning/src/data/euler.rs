//! Between three angles and a rotation.

use glam::{EulerRot, Quat, Vec3};

use crate::Axis;

/// Turns about each axis in `order`, by the X, Y and Z angle.
pub fn euler(order: [Axis; 3], angles_deg: Vec3) -> Quat {
    order.iter().fold(Quat::IDENTITY, |so_far, axis| match angles_deg[axis.index()] {
        0.0 => so_far,
        angle => Quat::from_axis_angle(Vec3::AXES[axis.index()], angle.to_radians()) * so_far,
    })
}

/// The inverse of [`euler`].
pub(crate) fn angles_deg(order: [Axis; 3], turn: Quat) -> Vec3 {
    let extrinsic = match order {
        [Axis::X, Axis::Y, _] => EulerRot::XYZEx,
        [Axis::X, ..] => EulerRot::XZYEx,
        [Axis::Y, Axis::X, _] => EulerRot::YXZEx,
        [Axis::Y, ..] => EulerRot::YZXEx,
        [Axis::Z, Axis::X, _] => EulerRot::ZXYEx,
        [Axis::Z, ..] => EulerRot::ZYXEx,
    };
    let mut angles = Vec3::ZERO;
    for (axis, angle) in order.into_iter().zip(<[f32; 3]>::from(turn.to_euler(extrinsic))) {
        angles[axis.index()] = angle.to_degrees();
    }
    angles
}

/// Both triples of X, Y and Z angles within ±180° for which [`euler`] gives `turn`, the smaller first.
pub fn euler_solutions(order: [Axis; 3], turn: Quat) -> [Vec3; 2] {
    let one = angles_deg(order, turn.normalize());
    let mut other = one + 180.0;
    other[order[1].index()] = 180.0 - one[order[1].index()];
    other -= (other / 360.0).round() * 360.0;
    if other.length_squared() < one.length_squared() { [other, one] } else { [one, other] }
}
