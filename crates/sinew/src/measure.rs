//! Scores the written bytes against the source, beside two baselines.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use skinning::{
    Deformer, Distances, Drive, Errors, FitOptions, Joint, Keyframe, Motion, Pose, Role, Skin,
};

use crate::outline::{Sample, chosen_poses, spaced};
use crate::stage::{Built, Stage};
use crate::{Error, Job, OutlineError, PictureError, Step};

/// With no poses given, and no clips of the input's own, so many random ones are scored.
const TRIAL_POSES: usize = 64;

/// Of more frames than this, about so many are scored, evenly spaced.
const SCORED_FRAMES: usize = 512;

/// Turns distances in a rig's units into percent of its height and millimetres.
#[derive(Clone, Copy, Debug)]
pub struct Ruler {
    height: f32,
    metres_per_unit: f32,
}

impl Ruler {
    pub(crate) fn of(deformer: &Deformer) -> Self {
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

/// One of the motions that were scored. Their poses lie end to end in [`Errors::poses`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScoredMotion {
    /// Its name.
    pub name: String,
    /// How many frames it has.
    pub frames: usize,
    /// How many of those were scored.
    pub scored: usize,
    /// Whether the fit learnt from it, which flatters its score.
    pub was_example: bool,
}

/// The result of [`Job::measure`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Measurement {
    /// Turns the distances into percent of height, or millimetres.
    pub ruler: Ruler,
    /// The size of the file that was scored.
    pub bytes: usize,
    /// The names of the joints in [`Errors::joints`].
    pub joints: Vec<String>,
    /// What was scored.
    pub motions: Vec<ScoredMotion>,
    /// The file, as a reader plays it.
    pub envelope: Errors,
    /// The best four ordinary weights on the source's own bones.
    pub ordinary: Errors,
    /// One bone for each vertex.
    pub one_bone: Errors,
    /// In glTF: with only the real joints turned, and no helper or morph target driven.
    pub joints_only: Option<Errors>,
    /// For an input that has weights: only the two largest of each vertex.
    pub two_largest: Option<Errors>,
    /// With a budget of triangles: from the full visible surface to the file's, and back.
    pub surface: Option<[Distances; 2]>,
    /// How different the file looks.
    pub picture: PictureError,
    /// How far its outline is from the source's.
    pub outline: OutlineError,
}

/// The poses in which a conversion is scored.
pub(crate) struct Trial {
    /// As one clip, so that every format has just one frame for each pose.
    pub all: [Motion; 1],
    pub scored: Vec<ScoredMotion>,
    pub is_random: bool,
}

impl Stage<'_> {
    /// The poses to show, or else a skin's clips, or else random ones.
    pub(crate) fn trial(&self) -> Trial {
        let source = &self.job.source;
        let has_clips = source.skin().is_some_and(|skin| !skin.clips.is_empty());
        let is_random = source.shown.is_empty() && !has_clips;
        let random;
        let motions = if is_random {
            let poses = self.ranges.trial_poses(self.deformer(), TRIAL_POSES);
            random = [Motion::new("random poses", 30.0, poses)];
            &random
        } else if source.shown.is_empty() {
            source.animation()
        } else {
            &source.shown
        };
        let step =
            motions.iter().map(|motion| motion.poses.len()).sum::<usize>().div_ceil(SCORED_FRAMES);
        let sampled = motions.iter().flat_map(|motion| motion.poses.iter().step_by(step));
        let describe =
            |motion: &Motion| self.job.describe(motion, motion.poses.len().div_ceil(step));
        Trial {
            all: [Motion::new("scored", 30.0, sampled.cloned().collect())],
            scored: motions.iter().map(describe).collect(),
            is_random,
        }
    }

    pub(crate) fn score(&self, built: &Built, poses: &[Pose]) -> Errors {
        let frames: Vec<_> = poses.iter().zip(built.skin.timeline()).collect();
        skinning::measure(self.deformer(), &built.skin, &built.sources, &frames)
    }

    /// The nodes of a skin that has another file's. Those whose file gave them no axes take the rig's.
    fn borrowed_skeleton(&self, skin: &Skin) -> Skin {
        let mut skeleton = Skin::default();
        (skeleton.nodes, skeleton.metres_per_unit) = (skin.nodes.clone(), skin.metres_per_unit);
        for node in &mut skeleton.nodes {
            let (name, role) = node.role();
            let drive = self.joint(name).map(|joint| {
                let of_rig = || Drive::new(name, joint.orientation, joint.order, role);
                node.drive.clone().unwrap_or_else(of_rig)
            });
            node.drive = drive;
        }
        skeleton
    }

    fn joint(&self, name: &str) -> Option<&Joint> {
        self.original.rig().joints.iter().find(|joint| joint.name == name && !joint.placed)
    }

    /// That skeleton's frame when it is given the source's angles and offsets, as in a game.
    fn borrowed_frame(&self, skeleton: &Skin, pose: &Pose) -> Keyframe {
        let rig = self.original.rig();
        let values = rig.dials.evaluate(pose);
        let vector = |dials: [Option<skinning::DialId>; 3]| {
            Vec3::from(dials.map(|dial| dial.map_or(0.0, |dial| values[dial.index()])))
        };
        let joints: Vec<_> = skeleton.nodes.iter().map(|node| self.joint(node.role().0)).collect();
        let angles: BTreeMap<_, _> =
            joints.iter().flatten().map(|joint| (&joint.name[..], vector(joint.rotate))).collect();
        let mut frame =
            skeleton.keyframe(&Vec::from_iter(angles)).expect("these joints' nodes have drives");
        for ((node, joint), place) in skeleton.nodes.iter().zip(joints).zip(&mut frame.nodes) {
            // A hinge's tip hangs from its base, which has moved already.
            if let Some(joint) = joint
                && !matches!(node.role().1, Role::HingeTip { .. })
            {
                place.translation +=
                    vector(joint.translate) * rig.metres_per_unit / skeleton.metres_per_unit;
            }
        }
        frame
    }

    /// Writes `built` as a conversion does, and reads it back with `motions` as its clips. Also
    /// returns the size of the file.
    pub(crate) fn as_read(
        &self,
        built: &Built,
        motions: &[Motion],
    ) -> Result<(Built, usize), Error> {
        let encoded = self.job.encode(&built.skin)?;
        let mut read = self.job.read_back(&encoded, built)?;
        if self.job.skeleton.is_some() && self.job.profile.external_nodes {
            let skeleton = self.borrowed_skeleton(&read.skin);
            let clip = |motion: &Motion| {
                let frames = motion.poses.iter().map(|pose| self.borrowed_frame(&skeleton, pose));
                skinning::Clip::new(&motion.name, motion.rate, frames.collect())
            };
            read.skin.clips = motions.iter().map(clip).collect();
        }
        Ok((read, encoded.bytes.len()))
    }
}

/// The frames of `skin`'s timeline in which its outline is drawn.
fn outline_samples<'a>(
    motions: &'a [ScoredMotion],
    poses: &'a [Pose],
    skin: &Skin,
    are_trials: bool,
) -> Vec<Sample<'a>> {
    let frames: Vec<_> = skin.timeline().collect();
    let sample = |clip, at: usize| Sample { clip, pose: &poses[at], frame: frames[at].clone() };
    if are_trials {
        return (0..chosen_poses(&[], poses).len()).map(|at| sample(None, at)).collect();
    }
    let (mut first, mut middles) = (0, Vec::new());
    for motion in motions.iter().filter(|motion| motion.scored > 0) {
        middles.push((&motion.name[..], first + motion.scored / 2));
        first += motion.scored;
    }
    spaced(&middles).map(|&(name, at)| sample(Some(name), at)).collect()
}

impl Job {
    /// Converts, reads the bytes back, plays them in the [shown](crate::Options::shown) poses, and
    /// compares every vertex with the source.
    ///
    /// # Errors
    /// Those of [`Self::convert`].
    pub fn measure(&self) -> Result<Measurement, Error> {
        let stage = Stage::new(self)?;
        let Trial { all, scored, is_random } = stage.trial();
        let poses = &all[0].poses;
        let built = stage.build(&all)?;
        let (read, bytes) = stage.as_read(&built, &all)?;
        let shares_positions = self.profile.positions == skinning::Positions::Shared;
        // Our reader of glTF leaves out textures, which that format holds as they were fitted.
        let drawn = if shares_positions { &built } else { &read };
        let samples = outline_samples(&scored, poses, &drawn.skin, is_random);

        self.options.step(Step::Measuring)?;
        let baseline = |options: FitOptions| {
            Ok::<_, Error>(stage.score(&stage.fit(&options, &all)?.into(), poses))
        };
        let frames: Vec<_> = poses.iter().zip(read.skin.timeline()).collect();
        Ok(Measurement {
            ruler: Ruler::of(&stage.original),
            bytes,
            joints: stage.original.rig().joints.iter().map(|joint| joint.name.clone()).collect(),
            outline: stage.outline(&drawn.skin, &drawn.sources, &samples),
            motions: scored,
            envelope: stage.score(&read, poses),
            picture: PictureError::of(
                &stage.original,
                &drawn.skin,
                &poses.iter().zip(drawn.skin.timeline()).collect::<Vec<_>>(),
            ),
            joints_only: shares_positions
                .then(|| self.undriven(&read, &built.skin))
                .transpose()?
                .map(|undriven| stage.score(&undriven, poses)),
            two_largest: self.source.rigged().map(|rigged| {
                let mut skin = rigged.largest_weights(stage.deformer(), 2);
                skin.clips = vec![rigged.clip(&all[0])];
                stage.score(
                    &Built { sources: (0..skin.mesh.vertex_count as u32).collect(), skin },
                    poses,
                )
            }),
            ordinary: baseline(stage.options.ordinary())?,
            one_bone: baseline(FitOptions::one_bone())?,
            surface: stage
                .reduced
                .is_some()
                .then(|| skinning::surface_distance(&stage.original, &read.skin, &frames)),
        })
    }

    /// The file that was written from `written`, as it plays when only its joints are turned.
    fn undriven(&self, read: &Built, written: &Skin) -> Result<Built, Error> {
        // The file has its nodes in another order.
        let names = if self.options.humanoid {
            self.humanoid_names(written)?
        } else {
            written.nodes.iter().map(|node| node.name.clone()).collect()
        };
        let helpers = written.nodes.iter().zip(&names);
        let helpers = helpers.filter(|(node, _)| node.role().1 != Role::Joint);
        let helpers: BTreeSet<_> = helpers.map(|(_, name)| name).collect();
        let mut skin = read.skin.clone();
        for frame in skin.clips.iter_mut().flat_map(|clip| &mut clip.frames) {
            frame.weights.clear();
            for (node, place) in skin.nodes.iter().zip(&mut frame.nodes) {
                if helpers.contains(&node.name) {
                    *place = node.rest;
                }
            }
        }
        Ok(Built { skin, sources: read.sources.clone() })
    }

    pub(crate) fn describe(&self, motion: &Motion, scored: usize) -> ScoredMotion {
        let holds_it = |example: &Motion| match &motion.poses[..] {
            [still] => example.poses.contains(still),
            poses => example.poses == poses,
        };
        let mut examples = self.source.animation().iter().chain(&self.source.examples);
        ScoredMotion {
            name: motion.name.clone(),
            frames: motion.poses.len(),
            scored,
            was_example: examples.any(holds_it),
        }
    }
}
