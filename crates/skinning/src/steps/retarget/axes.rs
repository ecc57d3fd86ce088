//! Turns that are given by where they take two axes. A body's left is X, its up Y, and it faces Z.

use glam::{Mat3, Quat, Vec3};

/// The turn that takes X to `first`, and Y as near as it can to `second`.
pub(super) fn frame(first: Vec3, second: Vec3) -> Quat {
    let x = first.normalize_or(Vec3::X);
    let y = second.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// The turn that takes Y to `up`, and X as near as it can to `left`.
pub(super) fn upright(up: Vec3, left: Vec3) -> Quat {
    let up = up.normalize_or(Vec3::Y);
    frame(left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector()), up)
}

pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// The nearest turn that takes each axis to one of `axes`.
pub(super) fn squared(turn: Quat, axes: Quat) -> Quat {
    let local = axes.inverse() * turn;
    let up = nearest_axis(local * Vec3::Y);
    axes * upright(up, nearest_axis((local * Vec3::X).reject_from_normalized(up)))
}

/// The shortest turn between two directions of any length.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    match (from.try_normalize(), to.try_normalize()) {
        (Some(from), Some(to)) => Quat::from_rotation_arc(from, to),
        _ => Quat::IDENTITY,
    }
}
