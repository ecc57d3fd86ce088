//! Each node as a plain function of its joint's three angles, and that function as a name.

use glam::{Quat, Vec3};

use super::Transform;
use crate::Axis;
use crate::data::euler::euler;

/// How a node follows a joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// The joint's name.
    pub joint: String,
    /// The frame of the joint's axes.
    pub orientation: Quat,
    /// The order in which its turns apply.
    pub order: [Axis; 3],
    /// What the node makes of its angles.
    pub role: Role,
}

/// What a node makes of its joint's angles. `O` is the joint's orientation, and `E` turns by three
/// angles in the joint's order. Shares are percentages of the X, Y and Z angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// The joint itself: `O · E(angles) · O⁻¹`.
    Joint,
    /// Beside the joint: `O · E(shares × angles) · O⁻¹`, scaled by 1 plus the ramp.
    Helper {
        /// How much of each angle it takes.
        shares: [i16; 3],
        /// What makes it grow.
        grow: Option<Ramp>,
    },
    /// Beside the joint, where a hinge's tables start: `O · E(shares × angles)`, after a turn of
    /// `low_deg` about `axis`.
    HingeBase {
        /// How much of each angle it takes.
        shares: [i16; 3],
        /// The hinge's axis.
        axis: Axis,
        /// The angle of table 0.
        low_deg: f32,
    },
    /// The child of a hinge's base: it turns about `axis` by the angle less `low_deg`, within 0° to
    /// 180°.
    HingeTip {
        /// The hinge's axis.
        axis: Axis,
        /// The angle of table 0.
        low_deg: f32,
    },
}

/// Goes evenly from 0 to 1 as one angle goes from `from_deg` to `to_deg`, and is flat beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the type's description names them")]
pub struct Ramp {
    pub axis: Axis,
    pub from_deg: i16,
    pub to_deg: i16,
}

impl Ramp {
    /// Its value at these angles.
    pub fn at(&self, angles_deg: Vec3) -> f32 {
        let (from, to) = (f32::from(self.from_deg), f32::from(self.to_deg));
        1f32.min(((angles_deg[self.axis.index()] - from) / (to - from)).max(0.0))
    }
}

impl std::fmt::Display for Ramp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}to{}", self.axis.letter(), self.from_deg, self.to_deg)
    }
}

impl Drive {
    /// A node that has this role at the joint of this name.
    pub fn new(joint: impl Into<String>, orientation: Quat, order: [Axis; 3], role: Role) -> Self {
        Self { joint: joint.into(), orientation, order, role }
    }

    /// The fixed rotations to the left and to the right of the part that the angles turn.
    pub fn fixed_rotations(&self) -> [Quat; 2] {
        match self.role {
            Role::Joint | Role::Helper { .. } => [self.orientation, self.orientation.inverse()],
            Role::HingeBase { axis, low_deg, .. } => {
                [self.orientation, axis.turn(low_deg.to_radians())]
            }
            Role::HingeTip { .. } => [Quat::IDENTITY; 2],
        }
    }

    /// The node's rotation in its parent, and the factor on its scale.
    pub fn evaluate(&self, angles_deg: Vec3) -> (Quat, f32) {
        let place = self.place(angles_deg, Vec3::ZERO, Vec3::ONE);
        (place.rotation, place.scale.x)
    }

    /// The node's place in its parent, when its joint has these angles, translation and scale.
    pub fn place(&self, angles_deg: Vec3, translation: Vec3, scale: Vec3) -> Transform {
        self.role.place(self.order, self.fixed_rotations(), [angles_deg, translation, scale])
    }

    /// The node's name, which spells out its role, such as `rThigh~x50y0z50~grow_x0to-120`.
    pub fn node_name(&self) -> String {
        let joint = &self.joint;
        match self.role {
            Role::Joint => joint.clone(),
            Role::Helper { shares: [x, y, z], grow: None } => format!("{joint}~x{x}y{y}z{z}"),
            Role::Helper { shares: [x, y, z], grow: Some(ramp) } => {
                format!("{joint}~x{x}y{y}z{z}~grow_{ramp}")
            }
            Role::HingeBase { shares: [x, y, z], axis, low_deg } => {
                format!("{joint}~x{x}y{y}z{z}~base_{}{low_deg}", axis.letter())
            }
            Role::HingeTip { axis, low_deg } => format!("{joint}~tip_{}{low_deg}", axis.letter()),
        }
    }
}

impl Role {
    /// As [`Drive::place`], for a format that stores the [fixed rotations](Drive::fixed_rotations).
    pub fn place(
        self,
        order: [Axis; 3],
        [left, right]: [Quat; 2],
        [angles_deg, translation, scale]: [Vec3; 3],
    ) -> Transform {
        let (percent, grow) = match self {
            Self::Joint => ([100; 3], None),
            Self::Helper { shares, grow } => (shares, grow),
            Self::HingeBase { shares, .. } => (shares, None),
            Self::HingeTip { axis, low_deg } => {
                let bend_deg = (angles_deg[axis.index()] - low_deg).clamp(0.0, 180.0);
                let rotation = left * axis.turn(bend_deg.to_radians()) * right;
                return Transform { rotation, ..Transform::IDENTITY };
            }
        };
        let turn = euler(order, angles_deg * Vec3::from(percent.map(f32::from)) / 100.0);
        let growth = 1.0 + grow.map_or(0.0, |ramp| ramp.at(angles_deg));
        Transform { translation, rotation: left * turn * right, scale: scale * growth }
    }

    /// The joint's name and the role in a name that [`Drive::node_name`] made.
    pub fn parse(name: &str) -> (&str, Self) {
        let on_axis = |text: &str| {
            Some((
                *Axis::ALL.iter().find(|axis| text.starts_with(axis.letter()))?,
                text.get(1..)?.to_owned(),
            ))
        };
        let shares = |text: &str| {
            let (x, rest) = text.strip_prefix('x')?.split_once('y')?;
            let (y, z) = rest.split_once('z')?;
            Some([x.parse().ok()?, y.parse().ok()?, z.parse().ok()?])
        };
        let parse = || {
            let (front, last) = name.rsplit_once('~')?;
            let Some((kind, rest)) = last.split_once('_') else {
                return Some((front, Self::Helper { shares: shares(last)?, grow: None }));
            };
            let (axis, rest) = on_axis(rest)?;
            let low_deg = || rest.parse().ok().filter(|low| (-180.0..=0.0).contains(low));
            if kind == "tip" {
                return Some((front, Self::HingeTip { axis, low_deg: low_deg()? }));
            }
            let (joint, shares) =
                front.rsplit_once('~').and_then(|(joint, text)| Some((joint, shares(text)?)))?;
            match (kind, rest.split_once("to")) {
                ("base", _) => Some((joint, Self::HingeBase { shares, axis, low_deg: low_deg()? })),
                ("grow", Some((from, to))) => Some((
                    joint,
                    Self::Helper {
                        shares,
                        grow: Some(Ramp {
                            axis,
                            from_deg: from.parse().ok()?,
                            to_deg: to.parse().ok()?,
                        }),
                    },
                )),
                _ => None,
            }
        };
        parse().unwrap_or((name, Self::Joint))
    }
}
