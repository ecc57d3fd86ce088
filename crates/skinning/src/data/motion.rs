//! Poses that follow one another.

use crate::Pose;

/// Poses that follow one another, or a single one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// Its name.
    pub name: String,
    /// Poses in a second.
    pub rate: f32,
    /// At least one.
    pub poses: Vec<Pose>,
}

impl Motion {
    /// A motion of `rate` poses in a second.
    pub fn new(name: impl Into<String>, rate: f32, poses: Vec<Pose>) -> Self {
        Self { name: name.into(), rate, poses }
    }
}
