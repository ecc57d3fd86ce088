//! Vectors and matrices eight at a time, one to each lane of the processor's vector registers.

use std::ops::{Add, Mul, Sub};

use glam::{Affine3A, Vec3};
pub(crate) use wide::f32x8 as Floats;

pub(crate) const LANES: usize = 8;

/// Eight numbers from `get`. Past `count`, the last is repeated.
#[inline]
pub(crate) fn gather(count: usize, get: impl Fn(usize) -> f32) -> Floats {
    Floats::from(std::array::from_fn::<_, LANES, _>(|lane| get(lane.min(count - 1))))
}

/// Adds the lanes in a fixed order, whatever the processor.
#[inline]
pub(crate) fn total(lanes: Floats) -> f64 {
    lanes.to_array().into_iter().map(f64::from).sum()
}

/// Those of the first `count` lanes in which a comparison held.
#[inline]
pub(crate) fn chosen(mask: Floats, count: usize) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() & ((1 << count) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lane)
    })
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec3s(pub [Floats; 3]);

impl Vec3s {
    pub const ZERO: Self = Self([Floats::ZERO; 3]);

    #[inline]
    pub fn splat(v: Vec3) -> Self {
        Self([Floats::splat(v.x), Floats::splat(v.y), Floats::splat(v.z)])
    }

    #[inline]
    pub fn gather(count: usize, get: impl Fn(usize) -> Vec3) -> Self {
        let each: [Vec3; LANES] = std::array::from_fn(|lane| get(lane.min(count - 1)));
        Self([each.map(|v| v.x).into(), each.map(|v| v.y).into(), each.map(|v| v.z).into()])
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(
            self.0[0].as_array()[lane],
            self.0[1].as_array()[lane],
            self.0[2].as_array()[lane],
        )
    }

    #[inline]
    pub fn dot(self, other: Self) -> Floats {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        Self([y * c - z * b, z * a - x * c, x * b - y * a])
    }

    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self([self.0[0] * other.0[0], self.0[1] * other.0[1], self.0[2] * other.0[2]])
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        Self([x.fast_min(a), y.fast_min(b), z.fast_min(c)])
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        let ([x, y, z], [a, b, c]) = (self.0, other.0);
        Self([x.fast_max(a), y.fast_max(b), z.fast_max(c)])
    }

    /// Zero stays zero.
    #[inline]
    pub fn normalize(self) -> Self {
        self * (Floats::ONE / (self.dot(self) + Floats::splat(f32::MIN_POSITIVE)).sqrt())
    }
}

impl Add for Vec3s {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Sub for Vec3s {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

impl Mul<Floats> for Vec3s {
    type Output = Self;

    #[inline]
    fn mul(self, factor: Floats) -> Self {
        self.times(Self([factor; 3]))
    }
}

/// Three columns and a translation.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Affines(pub [Vec3s; 4]);

impl Affines {
    pub fn splat(matrix: Affine3A) -> Self {
        Self(matrix.to_cols_array_2d().map(|column| Vec3s::splat(column.into())))
    }

    pub fn gather(count: usize, get: impl Fn(usize) -> Affine3A) -> Self {
        let each: [_; LANES] =
            std::array::from_fn(|lane| get(lane.min(count - 1)).to_cols_array_2d());
        Self(std::array::from_fn(|column| Vec3s::gather(LANES, |lane| each[lane][column].into())))
    }

    #[inline]
    pub fn vector(&self, v: Vec3s) -> Vec3s {
        self.0[0] * v.0[0] + self.0[1] * v.0[1] + self.0[2] * v.0[2]
    }

    #[inline]
    pub fn point(&self, p: Vec3s) -> Vec3s {
        self.vector(p) + self.0[3]
    }

    /// The transpose of the three columns, times `v`.
    #[inline]
    pub fn transposed(&self, v: Vec3s) -> Vec3s {
        Vec3s([self.0[0].dot(v), self.0[1].dot(v), self.0[2].dot(v)])
    }

    /// `self` after `first`.
    #[inline]
    pub fn after(&self, first: &Self) -> Self {
        Self([
            self.vector(first.0[0]),
            self.vector(first.0[1]),
            self.vector(first.0[2]),
            self.point(first.0[3]),
        ])
    }

    pub fn inverse(&self) -> Self {
        let [x, y, z, translation] = self.0;
        let scale = Floats::ONE / x.dot(y.cross(z));
        let rows = Self([y.cross(z) * scale, z.cross(x) * scale, x.cross(y) * scale, Vec3s::ZERO]);
        let column = |at: usize| Vec3s([rows.0[0].0[at], rows.0[1].0[at], rows.0[2].0[at]]);
        Self([column(0), column(1), column(2), Vec3s::ZERO - rows.transposed(translation)])
    }
}
