//! Distances between sets of points, for the tests of every crate that poses a figure.

use skinning::glam::Vec3;

/// How far any of `points` is from its own in `others`.
#[track_caller]
pub fn worst(points: &[Vec3], others: &[Vec3]) -> f32 {
    assert_eq!(points.len(), others.len());
    assert!(points.iter().chain(others).all(|point| point.is_finite()));
    points.iter().zip(others).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// How far any of `points` is from the nearest of `others`.
pub fn furthest(points: &[Vec3], others: &[Vec3]) -> f32 {
    assert!(points.iter().chain(others).all(|point| point.is_finite()));
    points
        .iter()
        .map(|point| {
            others.iter().map(|other| other.distance_squared(*point)).fold(f32::MAX, f32::min)
        })
        .fold(0.0, f32::max)
        .sqrt()
}
