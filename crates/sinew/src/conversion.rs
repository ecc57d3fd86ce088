//! From an input to bytes, with a score.

use std::path::{Path, PathBuf};

use skinning::{Deformer, Distances, Fit, Skin};

use crate::encode::Encoded;
use crate::outline::{Sample, chosen_poses};
use crate::stage::Stage;
use crate::{Error, Finding, Job, Options, OutlineError, Ruler, losses};

/// A finished file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conversion {
    /// The file.
    pub bytes: Vec<u8>,
    /// Files to put beside it, by their bare names.
    pub beside: Vec<(String, Vec<u8>)>,
    /// Every file of this character in [`Options::textures`].
    pub texture_files: Vec<PathBuf>,
    /// Those of them that are still to be written.
    pub missing_textures: Vec<(PathBuf, Vec<u8>)>,
    /// What was written.
    pub skin: Skin,
    /// For each vertex that a reader finds, the skin's. It is empty for a file that was only upgraded.
    pub vertices: Vec<u32>,
    /// How many nodes the file has besides the skin's, to hold the mesh.
    pub shape_nodes: usize,
    /// The largest coordinate, where the target has a limit.
    pub largest_coordinate: Option<f32>,
    /// The size of the texels and palettes on the console, where the format is the console's.
    pub texture_bytes: Option<usize>,
    /// What a packed file costs.
    pub packed: Option<PackedCost>,
    /// For tiny3d: the importer's `--base-scale` that keeps most precision.
    pub base_scale: Option<u32>,
    /// How close the fit is. A skin that was written as it was has none.
    pub score: Option<Score>,
    /// How far the outline of a fit is from its source's.
    pub outline: Option<OutlineError>,
    /// What was odd, was not applied, or is lost. Some may be [notes](Finding::is_note).
    pub warnings: Vec<Finding>,
}

/// What a `.snw` file costs on the console.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PackedCost {
    /// Loads of the vertex cache in a frame.
    pub batches: usize,
    /// Loads of texture memory in a frame.
    pub texture_loads: usize,
    /// The file, and the arrays that one character needs.
    pub ram_bytes: usize,
    /// The file without its textures and clips.
    pub model_bytes: usize,
    /// Its clips.
    pub clip_bytes: usize,
    /// The time that a frame takes.
    pub time: packed_format::Estimate,
}

impl PackedCost {
    /// For a file of `size` bytes.
    pub fn of(file: &packed_format::Packed, size: usize) -> Self {
        Self {
            batches: file.batches.len(),
            texture_loads: file.texture_loads(),
            ram_bytes: size + file.working_bytes(),
            model_bytes: size.saturating_sub(file.texels.len() + file.clip_bytes()),
            clip_bytes: file.clip_bytes(),
            time: packed_format::Estimate::of(file),
        }
    }
}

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

/// Converts the character at `path`. Equal input and options give equal bytes.
///
/// # Errors
/// If the options contradict each other, a file is missing or faulty, or a budget cannot be met.
pub fn convert(path: impl AsRef<Path>, options: &Options) -> Result<Conversion, Error> {
    Job::open(path, options)?.convert()
}

impl Job {
    /// Makes the file. It takes with it the warnings that have not been [taken](Self::take_warnings).
    ///
    /// # Errors
    /// If a budget cannot be met, or the format cannot hold the result.
    pub fn convert(&self) -> Result<Conversion, Error> {
        if let Some(skin) = self.as_it_is() {
            let skin = self.recast(skin);
            let encoded = match self.upgraded()? {
                Some(upgraded) => upgraded,
                None => self.encode(&skin)?,
            };
            return Ok(self.finish(skin, encoded, None, None));
        }
        let stage = Stage::new(self)?;
        let fit = stage.fit_as_asked(self.source.animation())?;
        let (encoded, (score, outline, warning)) =
            rayon::join(|| self.encode(&fit.skin), || stage.judge(&fit));
        let mut done = self.finish(fit.skin, encoded?, Some(score), Some(&stage.original));
        done.outline = Some(outline);
        done.warnings.extend(warning);
        Ok(done)
    }

    fn finish(
        &self,
        skin: Skin,
        encoded: Encoded,
        score: Option<Score>,
        posed: Option<&Deformer>,
    ) -> Conversion {
        let mut warnings = self.take_warnings();
        warnings.extend(losses::find(self, &skin, posed));
        let textures = self.texture_files.get();
        Conversion {
            bytes: encoded.bytes,
            beside: encoded.beside,
            texture_files: textures.map(|files| files.all.clone()).unwrap_or_default(),
            missing_textures: textures.map(|files| files.missing.clone()).unwrap_or_default(),
            shape_nodes: self.shape_nodes(&skin.mesh),
            skin,
            vertices: encoded.vertices,
            largest_coordinate: encoded.largest_coordinate,
            texture_bytes: encoded.texture_bytes,
            packed: encoded.packed,
            base_scale: encoded.base_scale,
            score,
            outline: None,
            warnings,
        }
    }
}

impl Stage<'_> {
    /// How close `fit` is, and a warning if it is plainly wrong.
    fn judge(&self, fit: &Fit) -> (Score, OutlineError, Option<Finding>) {
        let (deformer, Fit { skin, sources, .. }) = (self.deformer(), fit);
        let trials = self.ranges.trial_poses(deformer, Score::POSES);
        let frames: Vec<_> = trials.iter().map(|pose| fit.keyframe(deformer, pose)).collect();
        let unseen: Vec<_> = trials.iter().zip(&frames).collect();
        let samples: Vec<_> = chosen_poses(self.job.source.animation(), &trials)
            .into_iter()
            .map(|(clip, pose)| Sample { clip, pose, frame: fit.keyframe(deformer, pose) })
            .collect();
        let sampled: Vec<_> = samples.iter().map(|sample| (sample.pose, &sample.frame)).collect();
        let surface = || match sampled.get(..1) {
            Some(first) if self.reduced.is_some() => {
                Some(skinning::surface_distance(&self.original, skin, first))
            }
            _ => None,
        };
        let (surface, outline) = rayon::join(surface, || self.outline(skin, sources, &samples));
        let score = Score {
            ruler: Ruler::of(&self.original),
            bending: skinning::measure(deformer, skin, sources, &unseen).distance,
            training_error_percent: fit.training_error_percent,
            reduction: self.job.reduced.get().map(|shell| shell.error),
            surface,
        };
        let errors = skinning::measure(deformer, skin, sources, &sampled);
        let warning = self.poor_result(skin, &outline, &errors, &samples);
        (score, outline, warning)
    }
}
