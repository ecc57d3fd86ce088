//! Scores a skin by its outline, and warns of a result that is plainly wrong.

use rayon::prelude::*;
use skin_io::picture::{Mismatch, Silhouette};
use skinning::{Errors, JointId, Keyframe, Mesh, Motion, Player, Pose, Positions, Skin};

use crate::stage::Stage;
use crate::{Finding, Ruler};

/// At most so many poses are drawn.
const POSES: usize = 8;

/// An outline that is this far off in any one pose, in percent, is warned of.
const WORST_POSE_PERCENT: f32 = 20.0;

/// A body part that is this far from its place, as an RMS in percent of the height, is warned of.
const STRAY_PERCENT: f32 = 5.0;

/// A body part that is this far from its place owes its error to the fit, and not to the reduction.
const BENT_PERCENT: f32 = 1.0;

/// The area that just one of a skin and its source covers, in percent of the source's. Both are
/// drawn from four sides in the middle of up to eight clips, and the skin is culled as its target
/// culls it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutlineError {
    /// The mean over the poses.
    pub percent: f32,
    /// In the worst pose.
    pub worst_percent: f32,
    /// The clip of that pose. A trial pose has none.
    pub worst_clip: Option<String>,
    /// The joint whose part of the body differs most in that pose.
    pub worst_part: String,
}

impl OutlineError {
    /// A conversion whose mean is past this gets a warning.
    pub const WARNING_PERCENT: f32 = 10.0;
}

/// A pose to judge by, with the skin's state in it.
pub(crate) struct Sample<'a> {
    pub clip: Option<&'a str>,
    pub pose: &'a Pose,
    pub frame: Keyframe,
}

/// As many of `all` as are drawn, evenly spaced.
pub(crate) fn spaced<T>(all: &[T]) -> impl Iterator<Item = &T> {
    let count = all.len().min(POSES);
    (0..count).map(move |index| &all[index * all.len() / count])
}

/// The middle pose of each of several clips, or else some of the `trials`.
pub(crate) fn chosen_poses<'a>(
    clips: &'a [Motion],
    trials: &'a [Pose],
) -> Vec<(Option<&'a str>, &'a Pose)> {
    if clips.is_empty() {
        return trials.iter().take(POSES).map(|pose| (None, pose)).collect();
    }
    let middle =
        |clip: &'a Motion| Some((Some(&clip.name[..]), clip.poses.get(clip.poses.len() / 2)?));
    spaced(clips).filter_map(middle).collect()
}

fn own_back_faces(mesh: &Mesh) -> Vec<bool> {
    mesh.materials.iter().map(|material| material.two_sided).collect()
}

impl Stage<'_> {
    /// `sources` gives the vertex of [`Self::deformer`] for each of the skin's.
    pub(crate) fn outline(&self, skin: &Skin, sources: &[u32], samples: &[Sample]) -> OutlineError {
        let (rig, profile) = (self.original.rig(), &self.job.profile);
        let is_for_console = profile.positions == Positions::PerNode || profile.fast64;
        let back_faces =
            if is_for_console { skin.console_back_faces() } else { own_back_faces(&skin.mesh) };
        let original = Silhouette::new(&rig.mesh, own_back_faces(&rig.mesh));
        let result = Silhouette::new(&skin.mesh, back_faces);
        let (player, scale) = (Player::new(skin), skin.metres_per_unit / rig.metres_per_unit);
        let poses: Vec<_> = samples.iter().map(|sample| sample.pose.clone()).collect();
        let compare = |(sample, wanted): (&Sample, Vec<_>)| {
            let played = player.play(&sample.frame).positions;
            let found: Vec<_> = played.iter().map(|&point| point * scale).collect();
            original.compare(&result, [&wanted, &found])
        };
        let mismatches: Vec<_> =
            samples.par_iter().zip(self.original.pose_many(&poses)).map(compare).collect();
        let scored: Vec<_> = (mismatches.iter().zip(samples))
            .filter_map(|(mismatch, sample)| Some((mismatch.percent()?, mismatch, sample.clip)))
            .collect();
        let Some(&(worst_percent, worst, clip)) = scored.iter().max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return OutlineError::default();
        };
        OutlineError {
            percent: scored.iter().map(|(percent, ..)| percent).sum::<f32>() / scored.len() as f32,
            worst_percent,
            worst_clip: clip.map(String::from),
            worst_part: self.worst_part(worst, skin, sources),
        }
    }

    fn worst_part(&self, mismatch: &Mismatch, skin: &Skin, sources: &[u32]) -> String {
        let rig = self.original.rig();
        let mut areas = vec![0; rig.joints.len()];
        for (triangle, area) in rig.mesh.triangles.iter().zip(&mismatch.missing) {
            areas[self.original.owner(triangle.vertices[0]).index()] += area;
        }
        for (triangle, area) in skin.mesh.triangles.iter().zip(&mismatch.extra) {
            areas[self.deformer().owner(sources[triangle.vertices[0] as usize]).index()] += area;
        }
        let worst = rig.joints.iter().zip(areas).max_by_key(|(_, area)| *area);
        worst.map(|(joint, _)| joint.name.clone()).unwrap_or_default()
    }

    /// A warning, if the outline is far off or a body part strays. `errors` are in the `samples`.
    pub(crate) fn poor_result(
        &self,
        skin: &Skin,
        outline: &OutlineError,
        errors: &Errors,
        samples: &[Sample],
    ) -> Option<Finding> {
        let ruler = Ruler::of(&self.original);
        let name = |joint: JointId| &self.original.rig().joints[joint.index()].name[..];
        let place = |clip: Option<&str>| {
            clip.map_or_else(|| "a trial pose".into(), |clip| format!("the clip `{clip}`"))
        };
        let &(farthest, distance) = errors.joints.first()?;
        let is_off = outline.percent > OutlineError::WARNING_PERCENT
            || outline.worst_percent > WORST_POSE_PERCENT;
        let (message, hint) = if is_off {
            let OutlineError { percent, worst_percent, worst_clip, worst_part } = outline;
            let message = format!(
                "the outline is {percent:.1}% off the original's, and {worst_percent:.1}% \
                 in {}, most of all at `{worst_part}`",
                place(worst_clip.as_deref())
            );
            let is_bent = errors.joints.iter().any(|&(joint, distance)| {
                name(joint) == worst_part && ruler.percent(distance) > BENT_PERCENT
            });
            (message, if is_bent { self.fit_hint(skin, worst_part) } else { self.mesh_hint() })
        } else if ruler.percent(distance) > STRAY_PERCENT {
            let (_, worst) = errors.poses.iter().zip(samples).max_by(|a, b| a.0.total_cmp(b.0))?;
            let message = format!(
                "`{}` is {:.1}% of the height away from its place; the figure is worst in {}",
                name(farthest),
                ruler.percent(distance),
                place(worst.clip)
            );
            (message, self.fit_hint(skin, name(farthest)))
        } else {
            return None;
        };
        Some(Finding::warning("poor-result", &self.job.path, message, hint))
    }

    fn fit_hint(&self, skin: &Skin, part: &str) -> String {
        let has_node = skin.nodes.iter().any(|node| node.role().0 == part);
        let has_targets = self.job.source.skin().is_some_and(|skin| !skin.targets.is_empty());
        let profile = &self.job.profile;
        if self.job.skeleton.is_some() {
            format!("write the --skeleton file with --keep \"{part}\", or with more --nodes")
        } else if profile.nodes.is_some() && !has_node {
            format!("give --keep \"{part}\", or more --nodes")
        } else if has_targets && !profile.targets {
            "if a morph target moves it, write .glb, which keeps those; \
             or else give more --influences or --helpers"
                .into()
        } else if self.options.influences < profile.most_influences {
            format!("give --influences {}, or more --helpers", self.options.influences + 1)
        } else {
            "give more --nodes or --helpers".into()
        }
    }

    fn mesh_hint(&self) -> String {
        match self.job.profile.triangles {
            Some(budget) if budget < self.original.rig().mesh.visible().count() => {
                format!("give --triangles {}, or --hide what is not needed", 2 * budget)
            }
            _ => "`sinew render --compare --console` shows it; \
                  look for faces that point inward"
                .into(),
        }
    }
}
