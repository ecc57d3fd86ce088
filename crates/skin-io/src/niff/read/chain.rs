//! Two-bone inverse kinematics.
//!
//! The manual gives the plane and the side that the chain bends to. That bones lie along X, and
//! that the effector is animated in the root's space, is our reading.

use envelope_format::Joint;
use glam::{Mat3, Quat, Vec3};
use skinning::Transform;

pub(super) struct Chain {
    /// The two joints and the effector.
    nodes: [usize; 3],
    lengths: [f32; 2],
    normal: Vec3,
    /// 1 if the middle goes toward +Y, else −1.
    side: f32,
}

impl Chain {
    pub fn new(nodes: [usize; 3], upper: &Joint, lower: &Joint) -> Self {
        // With JOINT_UP the effector ends on the first bone's +Y side, so the middle goes to −Y.
        let side = if upper.joint_type & Joint::DOWN == 0 { -1.0 } else { 1.0 };
        Self {
            nodes,
            lengths: [upper.joint_length, lower.joint_length],
            normal: upper.resplane_axis.into(),
            side,
        }
    }

    /// Turns the effector's place in the root into each node's place in its parent.
    pub fn solve(&self, places: &mut [Transform]) {
        let goal = places[self.nodes[2]];
        let [upper, lower] = self.lengths;
        let reach = goal.translation.length();
        // The angle between two sides of a triangle. Out of reach, the chain is straight.
        let corner = |a: f32, b: f32, opposite: f32| {
            libm::acosf(1f32.min(((a * a + b * b - opposite * opposite) / (2.0 * a * b)).max(-1.0)))
        };
        let x = goal.translation.normalize_or(Vec3::X);
        let z = self
            .normal
            .reject_from_normalized(x)
            .try_normalize()
            .unwrap_or_else(|| x.any_orthonormal_vector());
        let first = Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))
            * Quat::from_rotation_z(self.side * corner(upper, reach, lower));
        let second =
            Quat::from_rotation_z(self.side * (corner(upper, lower, reach) - std::f32::consts::PI));
        places[self.nodes[0]] = Transform { rotation: first, ..Transform::IDENTITY };
        places[self.nodes[1]] =
            Transform { translation: Vec3::X * upper, rotation: second, scale: Vec3::ONE };
        places[self.nodes[2]] = Transform {
            translation: Vec3::X * lower,
            rotation: (first * second).inverse() * goal.rotation,
            ..goal
        };
    }
}
