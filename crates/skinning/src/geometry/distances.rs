//! Statistics of distances over a surface.

/// Area-weighted statistics of some distances or angles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Distances {
    /// The root of the mean square.
    pub rms: f32,
    /// What 99% of the surface is within, to half a percent.
    pub p99: f32,
    /// The largest.
    pub worst: f32,
}

/// Sums up weighted values in fixed memory. Buckets are the leading bits of the float.
#[derive(Clone)]
pub(crate) struct Tally {
    buckets: Vec<f64>,
    pub squares: f64,
    worst: f32,
}

impl Tally {
    const DROPPED_BITS: u32 = 16;

    pub fn new() -> Self {
        Self { buckets: vec![0.0; 1 << (31 - Self::DROPPED_BITS)], squares: 0.0, worst: 0.0 }
    }

    pub fn add(&mut self, value: f32, weight: f32) {
        let value = if value.is_nan() { f32::INFINITY } else { value.abs() };
        self.buckets[(value.to_bits() >> Self::DROPPED_BITS) as usize] += f64::from(weight);
        self.squares += f64::from(value).powi(2) * f64::from(weight);
        self.worst = self.worst.max(value);
    }

    pub fn distances(&self) -> Distances {
        let total = self.buckets.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut below = 0.0;
        let bucket = self.buckets.iter().position(|weight| {
            below += weight;
            below >= 0.99 * total
        });
        let middle =
            f32::from_bits((2 * bucket.unwrap_or(0) as u32 + 1) << (Self::DROPPED_BITS - 1));
        Distances {
            rms: (self.squares / total).sqrt() as f32,
            p99: middle.min(self.worst),
            worst: self.worst,
        }
    }
}
