//! How close a fit comes to its source, in poses that it has not seen.

use diagnostics::Diagnostic;
use skinning::{Deformer, Distances, Fit};

use super::outline::{OutlineError, Sample, chosen_poses, poor_result};
use crate::fit::Reference;
use crate::plan::Plan;

/// How close a fit comes to its source.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Score {
    /// Turns the distances into percent of height, or millimetres.
    pub ruler: Ruler,
    /// Between each vertex and its source, in [`Self::POSES`] poses that the fit has not seen.
    pub bending: Distances,
    /// The RMS of that in the training poses, in percent of height.
    pub training_error_percent: f32,
    /// With a budget of triangles: from the part of the source that can be seen to the mesh, at rest.
    pub reduction: Option<Distances>,
    /// With a budget of triangles: from all the source's surface to the skin's, and back, in one pose.
    pub surface: Option<[Distances; 2]>,
}

impl Score {
    /// How many unseen poses a conversion is scored on.
    pub const POSES: usize = 16;
}

/// Turns distances in a rig's units into percent of its height and millimetres.
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    height: f32,
    metres_per_unit: f32,
}

impl Ruler {
    pub(super) fn of(deformer: &Deformer) -> Self {
        Self { height: deformer.height(), metres_per_unit: deformer.rig().metres_per_unit }
    }

    /// A distance in percent of the height.
    pub fn percent(self, distance: f32) -> f32 {
        100.0 * distance / self.height
    }

    /// A distance in millimetres.
    pub fn mm(self, distance: f32) -> f32 {
        1000.0 * distance * self.metres_per_unit
    }

    /// A distance in both, for people.
    pub fn text(self, distance: f32) -> String {
        format!("{:.3}% ({:.1} mm)", self.percent(distance), self.mm(distance))
    }

    /// The height in millimetres.
    pub fn height_mm(self) -> f32 {
        self.mm(self.height)
    }
}

pub(super) struct Verdict {
    pub score: Score,
    pub outline: OutlineError,
    /// A warning, if the result is plainly wrong.
    pub poor_result: Option<Diagnostic>,
}

pub(super) fn judge(reference: &Reference, fit: &Fit, plan: &Plan) -> Verdict {
    let (deformer, Fit { skin, sources, .. }) = (reference.deformer(), fit);
    let trials = reference.ranges.trial_poses(deformer, Score::POSES);
    let frames: Vec<_> = trials.iter().map(|pose| fit.keyframe(deformer, pose)).collect();
    let unseen: Vec<_> = trials.iter().zip(&frames).collect();
    let samples: Vec<_> = chosen_poses(&reference.animation, &trials)
        .into_iter()
        .map(|(clip, pose)| Sample { clip, pose, frame: fit.keyframe(deformer, pose) })
        .collect();
    let sampled: Vec<_> = samples.iter().map(|sample| (sample.pose, &sample.frame)).collect();
    let surface = || match sampled.get(..1) {
        Some(first) if reference.reduced.is_some() => {
            Some(skinning::surface_distance(reference.original(), skin, first))
        }
        _ => None,
    };
    let (surface, outline) =
        rayon::join(surface, || OutlineError::of(reference, plan, (skin, sources), &samples));
    let score = Score {
        ruler: Ruler::of(reference.original()),
        bending: skinning::measure(deformer, skin, sources, &unseen).distance,
        training_error_percent: fit.training_error_percent,
        reduction: reference.reduced.as_ref().map(|reduced| reduced.error),
        surface,
    };
    let errors = skinning::measure(deformer, skin, sources, &sampled);
    let poor_result = poor_result(reference, plan, skin, &outline, (&errors, &samples));
    Verdict { score, outline, poor_result }
}
