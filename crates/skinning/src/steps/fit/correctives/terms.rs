//! The functions of one joint's angles that its corrective targets are made of.

use glam::Vec3;

use crate::geometry::lanes::{Floats, LANES, gather, total};
use crate::{Axis, Corrective, Ramp, Term};

const DEGREE: u8 = 3;
/// An angle gets a ramp for each this much of its range.
const RAMP_DEG: i16 = 30;
/// A term is kept if it is large in one of so many poses.
const RARE: usize = 40;
/// Holds down the mixes of terms that the poses hardly tell apart.
const RIDGE: f32 = 3e-4;

/// A number for each training pose.
pub(super) type Series = Vec<Floats>;

pub(super) fn mean_product(one: &Series, other: &Series) -> f32 {
    let sum = one.iter().zip(other).fold(Floats::ZERO, |sum, (&a, &b)| sum + a * b);
    (total(sum) / (one.len() * LANES) as f64) as f32
}

pub(super) fn series(angles: &[Vec3], of: impl Fn(Vec3) -> f32) -> Series {
    angles.chunks(LANES).map(|angles| gather(LANES, |lane| of(angles[lane]))).collect()
}

/// Mixes of terms that are independent of each other in the training poses.
#[derive(Default)]
pub(super) struct Basis {
    terms: Vec<Term>,
    range_deg: [Vec3; 2],
    /// For each mix, its values, and its factor for each term.
    pub mixes: Vec<(Series, Vec<f32>)>,
}

impl Basis {
    /// `angles` has the joint's in each training pose.
    pub fn new(angles: &[Vec3]) -> Self {
        let range_deg =
            [Vec3::min, Vec3::max].map(|pick| angles.iter().copied().fold(Vec3::ZERO, pick));
        let each = || 0..=DEGREE;
        let powers = each().flat_map(|x| each().flat_map(move |y| each().map(move |z| [x, y, z])));
        let powers =
            powers.filter(|powers| (1..=DEGREE).contains(&powers.iter().sum())).map(Term::Powers);
        let steps = (0..180 / RAMP_DEG).flat_map(|step| [(step, RAMP_DEG), (step, -RAMP_DEG)]);
        let ramps = steps.flat_map(|(step, step_deg)| {
            Axis::ALL.map(|axis| {
                Term::Ramp(Ramp { axis, from_deg: step * step_deg, to_deg: (step + 1) * step_deg })
            })
        });
        let is_used = |term: &Term| {
            let least = if matches!(term, Term::Ramp(_)) { 0.4 } else { 0.01 };
            angles.iter().filter(|&&angles| term.at(angles).abs() > least).count() * RARE
                > angles.len()
        };
        let terms: Vec<_> = powers.chain(ramps).filter(is_used).collect();
        let sizes: Vec<f32> = terms
            .iter()
            .map(|term| angles.iter().map(|&angles| term.at(angles).abs()).fold(0.0, f32::max))
            .collect();
        let product = |one: &(Series, Vec<f32>), other: &(Series, Vec<f32>)| {
            let factors =
                one.1.iter().zip(&other.1).zip(&sizes).map(|((a, b), size)| a * b * size * size);
            mean_product(&one.0, &other.0) + RIDGE * factors.sum::<f32>()
        };
        // Gram and Schmidt's method.
        let mut mixes: Vec<(Series, Vec<f32>)> = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let mut mix = (series(angles, |angles| term.at(angles)), vec![0.0; terms.len()]);
            mix.1[index] = 1.0;
            for earlier in &mixes {
                let share = product(&mix, earlier);
                mix.0.iter_mut().zip(&earlier.0).for_each(|(own, &its)| *own -= its * share);
                mix.1.iter_mut().zip(&earlier.1).for_each(|(own, its)| *own -= its * share);
            }
            let scale = product(&mix, &mix).sqrt().recip();
            mixes.push((
                mix.0.iter().map(|&value| value * scale).collect(),
                mix.1.iter().map(|factor| factor * scale).collect(),
            ));
        }
        Self { terms, range_deg, mixes }
    }

    /// The sum of the mixes by their `shares`, scaled so that its largest weight at `angles` is 1.
    pub fn corrective(&self, joint: &str, loadings: &[f32], angles: &[Vec3]) -> Corrective {
        let factor = |term: usize| {
            self.mixes.iter().zip(loadings).map(|(mix, loading)| mix.1[term] * loading).sum::<f32>()
        };
        let terms =
            self.terms.iter().enumerate().map(|(index, &term)| (term, factor(index))).collect();
        let mut corrective = Corrective { joint: joint.into(), range_deg: self.range_deg, terms };
        let weights = angles.iter().map(|&angles| corrective.weight(angles));
        let largest = weights
            .max_by(|a, b| a.abs().total_cmp(&b.abs()))
            .filter(|weight| weight.is_normal())
            .unwrap_or(1.0);
        corrective.terms.iter_mut().for_each(|(_, factor)| *factor /= largest);
        corrective
    }
}
