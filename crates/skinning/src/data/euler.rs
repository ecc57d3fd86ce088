//! Between three angles and a rotation. A triple holds the X, Y and Z angle, whatever its order.

use glam::{DVec2, DVec3, Quat, Vec3};

/// Within about this many radians of gimbal lock, the first and last axis count as one.
const LOCK: f64 = 1e-5;

/// A coordinate axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Axis {
    #[default]
    X,
    Y,
    Z,
}

impl Axis {
    /// X, Y and Z.
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// Every order in which three turns can apply.
    pub const ORDERS: [[Self; 3]; 6] = {
        use Axis::{X, Y, Z};
        [[X, Y, Z], [X, Z, Y], [Y, X, Z], [Y, Z, X], [Z, X, Y], [Z, Y, X]]
    };

    /// 0, 1 or 2.
    pub fn index(self) -> usize {
        self as usize
    }

    /// `x`, `y` or `z`.
    pub fn letter(self) -> char {
        ['x', 'y', 'z'][self.index()]
    }

    /// A turn about it.
    pub(crate) fn turn(self, radians: f32) -> Quat {
        Quat::from_axis_angle(Vec3::AXES[self.index()], radians)
    }

    /// The other two axes, so that a positive turn takes the first toward the second.
    pub(crate) fn across(self) -> [usize; 2] {
        [(self.index() + 1) % 3, (self.index() + 2) % 3]
    }
}

/// Turns about each axis in `order`, by the X, Y and Z angle.
pub fn euler(order: [Axis; 3], angles_deg: Vec3) -> Quat {
    euler_radians(order, angles_deg.map(f32::to_radians))
}

/// As [`euler`], for angles in radians.
pub fn euler_radians(order: [Axis; 3], angles: Vec3) -> Quat {
    order.iter().fold(Quat::IDENTITY, |so_far, axis| match angles[axis.index()] {
        0.0 => so_far,
        angle => axis.turn(angle) * so_far,
    })
}

/// Both triples for which [`euler`] gives `turn`, each angle within 180° of its own in `near_deg`.
/// The one whose middle angle is at most a right angle comes first.
///
/// It finds the sum and the difference of the outer angles. Toward gimbal lock one of those ceases
/// to matter and the other stays exact, so the rotation does. At the lock `near_deg` supplies it.
pub(crate) fn solutions_near(order: [Axis; 3], turn: Quat, near_deg: Vec3) -> [Vec3; 2] {
    let [first, middle, last] = order.map(Axis::index);
    let handedness = if middle == (first + 1) % 3 { 1.0 } else { -1.0 };
    let (turn, near) = (turn.as_dquat(), near_deg.as_dvec3());
    let (w, [a, b, c]) = (turn.w, [first, middle, last].map(|axis| turn.xyz()[axis]));
    // The phase of each is half of the first angle plus, or less, half of the last.
    let [sum, difference] = [1.0, -1.0].map(|sign| {
        let phasor = DVec2::new(w - sign * b, a + sign * handedness * c);
        let half_deg = if phasor.length() < LOCK {
            (near[first] + sign * handedness * near[last]) / 2.0
        } else {
            libm::atan2(phasor.y, phasor.x).to_degrees()
        };
        (phasor.length(), half_deg)
    });
    let mut one = DVec3::ZERO;
    one[first] = sum.1 + difference.1;
    one[middle] = 2.0 * libm::atan2(difference.0, sum.0).to_degrees() - 90.0;
    one[last] = handedness * (sum.1 - difference.1);
    let mut other = one + 180.0;
    other[middle] = 180.0 - one[middle];
    [one, other].map(|angles| unwrapped(angles, near))
}

fn unwrapped(angles_deg: DVec3, near_deg: DVec3) -> Vec3 {
    (angles_deg + ((near_deg - angles_deg) / 360.0).round() * 360.0).as_vec3()
}

/// Adds whole turns to each angle, to bring it within 180° of its own in `near_deg`.
pub fn euler_unwrapped(angles_deg: Vec3, near_deg: Vec3) -> Vec3 {
    unwrapped(angles_deg.as_dvec3(), near_deg.as_dvec3())
}

/// Both triples of X, Y and Z angles within ±180° for which [`euler`] gives `turn`, the smaller first.
pub fn euler_solutions(order: [Axis; 3], turn: Quat) -> [Vec3; 2] {
    let [one, other] = solutions_near(order, turn, Vec3::ZERO);
    if other.length_squared() < one.length_squared() { [other, one] } else { [one, other] }
}

/// Of all the triples for which [`euler`] gives `turn`, the nearest to `near_deg`. Given each
/// frame's result for the next, a clip's angles do not jump.
pub fn euler_nearest(order: [Axis; 3], turn: Quat, near_deg: Vec3) -> Vec3 {
    let [one, other] = solutions_near(order, turn, near_deg);
    if other.distance(near_deg) < one.distance(near_deg) { other } else { one }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::Axis::{X, Y, Z};
    use super::*;

    #[test]
    fn a_third_of_a_turn_about_the_diagonal_is_two_right_angles() {
        // It takes X to Y and Y to Z. So does a right angle about X, then one about Z.
        let turn = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);
        assert!(euler([X, Y, Z], vec3(90.0, 0.0, 90.0)).abs_diff_eq(turn, 1e-6));
        let [one, other] = euler_solutions([X, Y, Z], turn);
        assert!(one.abs_diff_eq(vec3(90.0, 0.0, 90.0), 1e-4), "{one}");
        assert!(other.abs().abs_diff_eq(vec3(90.0, 180.0, 90.0), 1e-4), "{other}");
    }

    #[test]
    fn the_rotation_is_exact_at_and_near_gimbal_lock() {
        for order in Axis::ORDERS {
            for off_deg in [0.0, 1e-4, 1e-3, -3e-3, 0.01, -0.1, 1.0, 50.0] {
                for lock_deg in [-90.0, 90.0] {
                    let mut angles = vec3(37.0, -112.0, 64.0);
                    angles[order[1].index()] = lock_deg + off_deg;
                    let turn = euler(order, angles);
                    for found in euler_solutions(order, turn) {
                        let miss = (euler(order, found).inverse() * turn).xyz().length();
                        assert!(miss < 2e-5, "{order:?}, {angles}: {found}");
                    }
                }
            }
        }
    }

    #[test]
    fn angles_pass_through_gimbal_lock_and_a_whole_turn_with_no_jump() {
        for (order, sign) in
            Axis::ORDERS.into_iter().flat_map(|order| [(order, 1.0), (order, -1.0)])
        {
            let mut wanted = vec3(20.0, -35.0, 50.0);
            let mut found = wanted;
            for step in 0..50 {
                wanted[order[1].index()] = 10.0 * step as f32;
                found = euler_nearest(order, euler(order, wanted) * sign, found);
                assert!(found.abs_diff_eq(wanted, 0.01), "{order:?}, {wanted}: {found}");
            }
        }
    }
}
