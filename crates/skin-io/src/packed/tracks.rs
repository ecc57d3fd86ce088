//! One channel's values as keys of 16 bits, with only those that are needed.

use packed_format::{DEGREES_PER_STEP, Key};

/// The largest key. An angle's keys are nearer each other than this, since it goes the short way round.
const LARGEST_KEY: f64 = i16::MAX as f64;
/// A channel has a coarse track, and a fine one if that leaves too much.
pub(super) const MOST_TRACKS: usize = 2;

/// A track before its keys are cut to 16 bits.
pub(super) struct Curve {
    pub step: f32,
    /// Each key's frame, and its value in whole steps.
    knots: Vec<(usize, f64)>,
}

impl Curve {
    /// Stays within `tolerance` of every value, or half a step if that is more. No line over several
    /// frames rises by `most_rise` steps.
    fn fit(values: &[f64], step: f32, tolerance: f64, most_rise: f64) -> Self {
        let steps: Vec<_> = values.iter().map(|value| value / f64::from(step)).collect();
        let kept = thinned(&steps, (tolerance / f64::from(step)).max(0.5), most_rise);
        Self { step, knots: kept.into_iter().map(|frame| (frame, steps[frame].round())).collect() }
    }

    /// The frames of its keys.
    pub fn frames(&self) -> impl Iterator<Item = usize> {
        self.knots.iter().map(|&(frame, _)| frame)
    }

    pub fn value_at(&self, frame: usize) -> f64 {
        let next = self.knots.partition_point(|&(key, _)| key <= frame);
        let (from, start) = self.knots[next - 1];
        let steps = match self.knots.get(next) {
            Some(&(to, end)) => start + (end - start) * (frame - from) as f64 / (to - from) as f64,
            None => start,
        };
        steps * f64::from(self.step)
    }

    /// An angle's steps wrap round with the turn.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = Key> {
        self.knots.iter().map(|&(frame, steps)| Key {
            frame: (frame as u16).into(),
            value: (steps as i64 as i16).into(),
        })
    }
}

/// The frames to keep, so that straight lines between their rounded values stay within `tolerance` of
/// every value.
fn thinned(values: &[f64], tolerance: f64, most_rise: f64) -> Vec<usize> {
    if values.iter().all(|value| (value - values[0].round()).abs() <= tolerance) {
        return vec![0];
    }
    let mut kept = vec![0];
    // The slopes from the last key that pass close to every value since.
    let (mut from, mut low, mut high) = (0, f64::MIN, f64::MAX);
    for (frame, value) in values.iter().enumerate().skip(1) {
        let rise = value.round() - values[from].round();
        let slope = rise / (frame - from) as f64;
        if from < frame - 1 && (slope < low || slope > high || rise.abs() >= most_rise) {
            (from, low, high) = (frame - 1, f64::MIN, f64::MAX);
            kept.push(from);
        }
        let (exact_rise, run) = (value - values[from].round(), (frame - from) as f64);
        low = low.max((exact_rise - tolerance) / run);
        high = high.min((exact_rise + tolerance) / run);
    }
    kept.push(values.len() - 1);
    kept
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

/// The tracks whose sum is within `tolerance` of a channel's `changes` from rest, in every frame.
pub(super) fn fit(changes: &[f64], tolerance: f64, is_angle: bool) -> Vec<Curve> {
    let own_step = (largest(changes) / LARGEST_KEY) as f32;
    if largest(changes) <= tolerance || own_step < f32::MIN_POSITIVE {
        return Vec::new();
    }
    let coarse = if is_angle {
        Curve::fit(changes, DEGREES_PER_STEP, tolerance, LARGEST_KEY)
    } else {
        Curve::fit(changes, own_step, tolerance, f64::MAX)
    };
    // Over a long way, or a long lever, one step is more than the tolerance.
    let missed: Vec<_> =
        changes.iter().enumerate().map(|(frame, change)| change - coarse.value_at(frame)).collect();
    // With half the range, no two keys of an angle are half a turn apart.
    let fine_step = (largest(&missed) / (LARGEST_KEY / 2.0).floor()) as f32;
    let is_coarse = f64::from(coarse.step) / 2.0 > tolerance && largest(&missed) > tolerance;
    if is_coarse && fine_step.is_normal() {
        // The other half is left for a player's floats, which are coarse this far out too.
        return vec![coarse, Curve::fit(&missed, fine_step, tolerance / 2.0, f64::MAX)];
    }
    vec![coarse]
}
