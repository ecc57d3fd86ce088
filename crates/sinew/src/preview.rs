//! A conversion to look at, beside the original that it stands for.

use glam::Vec3;
use rayon::prelude::*;
use skinning::{FitOptions, Keyframe, Mesh, Motion, Player, Pose, Positions, Skin};

use crate::stage::{Built, Stage};
use crate::{Error, Job, Ruler};

/// The most vertices that are measured, over all frames.
const MEASURED_VERTICES: usize = 10_000_000;

/// The error of one frame of a [`Preview`]'s timeline, in metres.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameError {
    /// Which frame.
    pub frame: usize,
    /// By area.
    pub rms: f32,
    /// Of any vertex.
    pub worst: f32,
}

/// The result of [`Job::preview`].
#[non_exhaustive]
pub struct Preview<'j> {
    /// The conversion.
    pub shown: Shown,
    /// The size of its file.
    pub bytes: usize,
    /// What it was fitted to. A skin that is shown as it was read has none.
    pub original: Option<Original<'j>>,
}

/// A skin whose clips are the poses to show.
#[derive(Clone, Debug)]
pub struct Shown {
    /// The skin.
    pub skin: Skin,
    pub(crate) sources: Vec<u32>,
}

/// The source in the frames of a [`Preview`]'s timeline. Lengths are in metres.
pub struct Original<'j> {
    pub(crate) stage: Stage<'j>,
    pub(crate) motions: Vec<Motion>,
}

/// A frame of the timeline. A skin with no animation has only frame 0, its rest shape.
///
/// # Errors
/// If there is no such frame.
pub fn frame(skin: &Skin, frame: usize) -> Result<Keyframe, Error> {
    let last = skin.timeline().count().max(1) - 1;
    let found = skin.timeline().nth(frame).cloned().or_else(|| (frame == 0).then(|| skin.rest()));
    found.ok_or_else(|| Error::no_frame(frame, last))
}

impl From<Built> for Shown {
    fn from(Built { skin, sources }: Built) -> Self {
        Self { skin, sources }
    }
}

impl Job {
    /// The conversion in the [shown](crate::Options::shown) poses, or else in its animation, or else
    /// as the figure was saved.
    ///
    /// # Errors
    /// Those of [`Self::convert`].
    pub fn preview(&self) -> Result<Preview<'_>, Error> {
        let source = &self.source;
        if let Some(skin) = self.as_it_is() {
            let mut skin = skin.clone();
            if !source.shown.is_empty()
                && let Some(rigged) = source.rigged()
            {
                skin.clips = source.shown.iter().map(|motion| rigged.clip(motion)).collect();
            }
            let bytes = self.path.metadata().map_or(0, |file| file.len() as usize);
            return Ok(Preview {
                shown: Shown { skin: self.recast(&skin), sources: Vec::new() },
                bytes,
                original: None,
            });
        }
        let stage = Stage::new(self)?;
        let saved = [Motion::new("as saved", 30.0, vec![source.rig().dials.saved()])];
        let choices = [&source.shown[..], source.animation(), &saved];
        let motions =
            choices.into_iter().find(|motions| !motions.is_empty()).unwrap_or_default().to_vec();
        let (shown, bytes) = stage.shown(&motions)?;
        Ok(Preview { shown, bytes, original: Some(Original { stage, motions }) })
    }
}

impl Stage<'_> {
    /// The conversion with `motions` as its clips, and the size of its file.
    pub(crate) fn shown(&self, motions: &[Motion]) -> Result<(Shown, usize), Error> {
        let built = self.build(motions)?;
        let (read, bytes) = self.as_read(&built, motions)?;
        // glTF gives a still pose two frames, and holds all else just as it was fitted.
        let shown = if self.job.profile.positions == Positions::Shared { built } else { read };
        Ok((shown.into(), bytes))
    }
}

impl Original<'_> {
    pub(crate) fn poses(&self) -> impl Iterator<Item = &Pose> {
        self.motions.iter().flat_map(|motion| &motion.poses)
    }

    fn in_metres(&self, points: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
        points.map(|point| point * self.stage.original.rig().metres_per_unit).collect()
    }

    fn pose(&self, frame: usize) -> &Pose {
        self.poses().nth(frame).expect("the frame is in the timeline")
    }

    /// Its height.
    pub fn ruler(&self) -> Ruler {
        Ruler::of(&self.stage.original)
    }

    /// All its triangles.
    pub fn mesh(&self) -> &Mesh {
        &self.stage.original.rig().mesh
    }

    /// Its vertices at rest.
    pub fn rest(&self) -> Vec<Vec3> {
        self.in_metres(self.stage.original.rest().iter().copied())
    }

    /// Its vertices in a frame.
    ///
    /// # Panics
    /// If the timeline has no such frame.
    pub fn positions(&self, frame: usize) -> Vec<Vec3> {
        self.in_metres(self.stage.original.pose(self.pose(frame)).into_iter())
    }

    /// Where each vertex of `shown` ought to be in a frame.
    ///
    /// # Panics
    /// If the timeline has no such frame.
    pub fn wanted(&self, shown: &Shown, frame: usize) -> Vec<Vec3> {
        let posed = self.stage.deformer().pose(self.pose(frame));
        self.in_metres(shown.sources.iter().map(|&source| posed[source as usize]))
    }

    /// For each vertex of `shown`, how far the original's visible surface is from the mesh around it
    /// at rest, if the mesh was reduced.
    pub fn reduction(&self, shown: &Shown) -> Option<Vec<f32>> {
        let shell = self.stage.job.reduced.get()?;
        Some(
            shown
                .sources
                .iter()
                .map(|&source| shell.errors[source as usize] * shell.rig.metres_per_unit)
                .collect(),
        )
    }

    /// How far `shown` is from the original, in each frame, or in evenly spaced ones of a long timeline.
    /// A vertex's error is the root of the squares of its miss and its [reduction](Self::reduction).
    pub fn errors(&self, shown: &Shown) -> Vec<FrameError> {
        self.errors_in(shown, self.poses(), self.reduction(shown))
    }

    /// The same where the frames of `shown` stand for these `poses`.
    pub(crate) fn errors_in<'p>(
        &self,
        shown: &Shown,
        poses: impl Iterator<Item = &'p Pose>,
        reduction: Option<Vec<f32>>,
    ) -> Vec<FrameError> {
        let (skin, deformer) = (&shown.skin, self.stage.deformer());
        let (player, unit) = (Player::new(skin), deformer.rig().metres_per_unit);
        let areas = skin.mesh.vertex_areas(&player.play(&skin.rest()).positions);
        let total: f32 = areas.iter().sum();
        let reduction = reduction.unwrap_or_else(|| vec![0.0; areas.len()]);
        let step = (skin.timeline().count() * areas.len()).div_ceil(MEASURED_VERTICES).max(1);
        let frames: Vec<_> = poses.zip(skin.timeline()).enumerate().step_by(step).collect();
        let measure = |frames: &[(usize, (&Pose, &Keyframe))]| {
            let wanted = deformer.pose_many(
                &frames.iter().map(|(_, (pose, _))| (*pose).clone()).collect::<Vec<_>>(),
            );
            let error =
                |(&(frame, (_, keyframe)), wanted): (&(usize, (_, &Keyframe)), Vec<Vec3>)| {
                    let found = player.play(keyframe).positions;
                    let square = |at: usize| {
                        (found[at] * skin.metres_per_unit)
                            .distance_squared(wanted[shown.sources[at] as usize] * unit)
                            + reduction[at].powi(2)
                    };
                    let (sum, most) = (0..found.len()).fold((0.0, 0f32), |(sum, most), at| {
                        (sum + square(at) * areas[at], most.max(square(at)))
                    });
                    FrameError { frame, rms: (sum / total).sqrt(), worst: most.sqrt() }
                };
            frames.iter().zip(wanted).map(error).collect::<Vec<_>>()
        };
        frames.par_chunks(8).flat_map_iter(measure).collect()
    }

    /// For comparison: the same frames with one bone for each body part.
    ///
    /// # Errors
    /// Those of [`Job::convert`].
    pub fn one_bone(&self) -> Result<Shown, Error> {
        Ok(Built::from(self.stage.fit(&FitOptions::one_bone(), &self.motions)?).into())
    }
}
