//! Summed squared distances to planes (Garland and Heckbert, 1997).

use glam::DVec3;

#[derive(Clone, Copy, Default)]
pub(super) struct Quadric([f64; 10]);

impl Quadric {
    /// The plane through `point`; `normal` is a unit vector.
    pub fn plane(point: DVec3, normal: DVec3, weight: f64) -> Self {
        let [x, y, z] = normal.to_array();
        let d = -normal.dot(point);
        Self(
            [
                x * x,
                y * y,
                z * z,
                2.0 * x * y,
                2.0 * x * z,
                2.0 * y * z,
                2.0 * x * d,
                2.0 * y * d,
                2.0 * z * d,
                d * d,
            ]
            .map(|term| term * weight),
        )
    }

    pub fn add(&mut self, other: &Self) {
        for (sum, term) in self.0.iter_mut().zip(other.0) {
            *sum += term;
        }
    }

    pub fn scale(&mut self, factor: f64) {
        self.0 = self.0.map(|term| term * factor);
    }

    #[inline]
    pub fn at(&self, DVec3 { x, y, z }: DVec3) -> f64 {
        let [xx, yy, zz, xy, xz, yz, x1, y1, z1, one] = self.0;
        x * (xx * x + xy * y + xz * z + x1) + y * (yy * y + yz * z + y1) + z * (zz * z + z1) + one
    }
}
