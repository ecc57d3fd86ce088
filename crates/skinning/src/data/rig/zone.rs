//! Zones: how much of a joint's angle each point takes. Poser's formulas are unpublished, and each
//! function here is our reading of one of them.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3};

use super::{Axis, JointId, ScaleZone};

/// The reach of one axis of one joint into one piece.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Zone {
    /// The piece's own joint, or a child of it.
    pub joint: JointId,
    /// The axis that turns.
    pub axis: Axis,
    /// The point that the zone is measured from.
    pub center: Vec3,
    /// The first weight.
    pub sweep: Sweep,
    /// Changes to that weight, in order.
    pub falloffs: Vec<(Combine, Falloff)>,
    /// For positive angles, then negative: the left bulge, then the right.
    pub bulges: [[Bulge; 2]; 2],
}

/// Where a zone's weight rises from 0 to 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sweep {
    /// Along the axis, from the first coordinate to the second.
    Twist([f32; 2]),
    /// Clockwise about the axis, in degrees: rising from the first angle to the second, 1 to the
    /// third, and falling to the fourth. Four equal angles mean 1 everywhere.
    Sector([f32; 4]),
}

/// A second weight for each point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Falloff {
    /// 1 inside the first shape, and 0 outside the second.
    Between([Capsule; 2]),
    /// Painted, in the piece's own numbering.
    Map(Vec<f32>),
}

/// How a [`Falloff`] changes the weight so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// Multiplies it.
    Multiply,
    /// Adds to it, up to 1.
    Add,
    /// Takes its place.
    Replace,
}

/// A rounded tube along X, or with no length an ellipsoid. Pairs are for the −X end, then +X.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// Places the shape.
    pub matrix: Affine3A,
    /// How far the tube goes from the middle.
    pub lengths: [f32; 2],
    /// The tube's radius.
    pub radii: [f32; 2],
    /// How far the cap goes beyond the tube.
    pub caps: [f32; 2],
}

/// Swelling on one side of a joint as it bends.
#[derive(Clone, Debug, Default)]
pub struct Bulge {
    /// Growth for each radian.
    pub amount: f32,
    /// Painted shares, in place of the bell across the blend sector.
    pub map: Option<Vec<f32>>,
}

fn smoothstep(t: f32) -> f32 {
    // `max` turns the 0/0 of an empty range into 0.
    let t = 1f32.min(t.max(0.0));
    t * t * (3.0 - 2.0 * t)
}

/// A point as zones see it: turned into the joint's frame about `center`.
fn in_frame(point: Vec3, center: Vec3, orientation: Quat) -> Vec3 {
    orientation.inverse() * (point - center) + center
}

impl Zone {
    /// A zone with no falloffs or bulges.
    pub fn new(joint: JointId, axis: Axis, center: Vec3, sweep: Sweep) -> Self {
        Self { joint, axis, center, sweep, falloffs: Vec::new(), bulges: Default::default() }
    }

    /// For each of a piece's points: its weight, and its bulge for positive and negative angles.
    pub(crate) fn weigh(&self, points: &[Vec3], orientation: Quat) -> Vec<(f32, [f32; 2])> {
        let shapes = |falloff: &Falloff| match falloff {
            Falloff::Between(shapes) => shapes.map(|shape| shape.matrix.inverse()),
            Falloff::Map(_) => [Affine3A::IDENTITY; 2],
        };
        let inverses: Vec<_> = self.falloffs.iter().map(|(_, falloff)| shapes(falloff)).collect();
        let weigh = |(index, &point): (usize, &Vec3)| {
            let painted = |map: &[f32]| map.get(index).copied().unwrap_or(0.0);
            let q = in_frame(point, self.center, orientation);
            let (mut weight, blend) = match self.sweep {
                Sweep::Twist([start, end]) => {
                    (smoothstep((q[self.axis.index()] - start) / (end - start)), None)
                }
                Sweep::Sector(angles) => sector(angles, self.axis, q - self.center),
            };
            let mut reach = 1.0;
            for ((combine, falloff), inverses) in self.falloffs.iter().zip(&inverses) {
                let factor = match falloff {
                    Falloff::Between(shapes) => between(shapes, inverses, q),
                    Falloff::Map(map) => painted(map),
                };
                (weight, reach) = match combine {
                    Combine::Multiply => (weight * factor, reach * factor),
                    Combine::Add => ((weight + factor).min(1.0), reach),
                    Combine::Replace => (factor, reach),
                };
            }
            let bulge = |(side, bulge): (usize, &Bulge)| match (&bulge.map, blend) {
                (Some(map), _) => bulge.amount * painted(map),
                (None, Some((here, t))) if here == side => {
                    bulge.amount * libm::sinf(PI * t).powi(2) * reach
                }
                (None, _) => 0.0,
            };
            (weight, [0, 1].map(|sign| self.bulges[sign].iter().enumerate().map(bulge).sum()))
        };
        points.iter().enumerate().map(weigh).collect()
    }
}

/// The weight, and inside a blend sector its side (left is 0) and the way through it.
fn sector(angles: [f32; 4], axis: Axis, local: Vec3) -> (f32, Option<(usize, f32)>) {
    let theta = match axis {
        Axis::X => libm::atan2f(local.y, -local.z),
        Axis::Y => libm::atan2f(local.z, local.x),
        Axis::Z => libm::atan2f(local.y, local.x),
    };
    let clockwise = |from: f32, to: f32| (from - to).rem_euclid(360.0);
    let [a, b, c, d] = angles;
    let at = clockwise(a, theta.to_degrees());
    let rise = clockwise(a, b);
    let hold = clockwise(b, c);
    let fall = clockwise(c, d);
    if rise + hold + fall == 0.0 {
        (1.0, None)
    } else if at < rise {
        (smoothstep(at / rise), Some((0, at / rise)))
    } else if at <= rise + hold {
        (1.0, None)
    } else if at < rise + hold + fall {
        let t = (at - rise - hold) / fall;
        (1.0 - smoothstep(t), Some((1, t)))
    } else {
        (0.0, None)
    }
}

fn between([inner, outer]: &[Capsule; 2], inverses: &[Affine3A; 2], q: Vec3) -> f32 {
    let to_inner = inner.distance(&inverses[0], q);
    let to_outer = -outer.distance(&inverses[1], q);
    match () {
        () if to_inner <= 0.0 || to_outer == f32::INFINITY => 1.0,
        () if to_outer <= 0.0 => 0.0,
        () => smoothstep(to_outer / (to_inner + to_outer)),
    }
}

impl Capsule {
    /// The unit sphere, placed by `matrix`.
    pub fn ellipsoid(matrix: Affine3A) -> Self {
        Self { matrix, lengths: [0.0; 2], radii: [1.0; 2], caps: [1.0; 2] }
    }

    /// From the surface to `q`, along the ray from the shape's core; negative inside. A shape
    /// with no volume holds nothing.
    fn distance(&self, inverse: &Affine3A, q: Vec3) -> f32 {
        let local = inverse.transform_point3(q);
        if !local.is_finite() {
            return q.distance(self.matrix.translation.into());
        }
        let core = local.x.min(self.lengths[1]).max(-self.lengths[0]);
        let along =
            1f32.min(((core + self.lengths[0]) / (self.lengths[0] + self.lengths[1])).max(0.0));
        let radius = self.radii[0] + (self.radii[1] - self.radii[0]) * along;
        let ray = local - Vec3::X * core;
        let size = (ray
            / Vec3::new(self.caps[usize::from(ray.x > 0.0)], radius, radius)
                .max(Vec3::splat(1e-9)))
        .length();
        if size == 0.0 {
            f32::NEG_INFINITY
        } else {
            self.matrix.transform_vector3(ray).length() * (1.0 - 1.0 / size)
        }
    }
}

impl ScaleZone {
    /// How much of the neighbour's scale a point takes.
    pub(crate) fn share(&self, point: Vec3, center: Vec3, orientation: Quat) -> f32 {
        let at = in_frame(point, center, orientation)[self.axis.index()];
        let [a, b, c, d] = self.stops;
        1.0 - smoothstep((at - a) / (b - a)) * (1.0 - smoothstep((at - c) / (d - c)))
    }
}
