//! A morph target's weight as a plain function of one joint's angles.

use glam::Vec3;

use super::Ramp;

/// What sets a corrective target's weight: a sum of terms in its joint's angles. It is 0 at rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corrective {
    /// The joint's name.
    pub joint: String,
    /// The lowest and highest angles. Beyond them the weight changes no further.
    pub range_deg: [Vec3; 2],
    /// Each with its factor.
    pub terms: Vec<(Term, f32)>,
}

/// One term of a [`Corrective`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Term {
    /// The product of the X, Y and Z angle, in radians, to these powers.
    Powers([u8; 3]),
    /// The ramp's value.
    Ramp(Ramp),
}

impl Term {
    pub(crate) fn at(&self, angles_deg: Vec3) -> f32 {
        match self {
            Self::Powers(powers) => {
                // Not `powi`, which on Windows leaves a variable power to the C library.
                let power = |axis: usize| -> f32 {
                    std::iter::repeat_n(angles_deg[axis].to_radians(), powers[axis].into())
                        .product()
                };
                (0..3).map(power).product()
            }
            Self::Ramp(ramp) => ramp.at(angles_deg),
        }
    }
}

impl Corrective {
    /// The sum of `terms` in the angles of the joint of this name.
    pub fn new(joint: impl Into<String>, range_deg: [Vec3; 2], terms: Vec<(Term, f32)>) -> Self {
        Self { joint: joint.into(), range_deg, terms }
    }

    /// The target's weight at these angles.
    pub fn weight(&self, angles_deg: Vec3) -> f32 {
        let angles = angles_deg.max(self.range_deg[0]).min(self.range_deg[1]);
        self.terms.iter().map(|(term, factor)| factor * term.at(angles)).sum()
    }
}
