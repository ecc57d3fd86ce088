//! Scores a skin by its outline, and warns of a result that is plainly wrong.

use diagnostics::{Code, Diagnostic, Remedy, Setting, Tool};
use rayon::prelude::*;
use skin_io::picture::{Mismatch, Silhouette};
use skinning::{Errors, JointId, Keyframe, Mesh, Motion, Player, Pose, Skin};

use super::Ruler;
use crate::fit::Reference;
use crate::plan::{Morphs, Plan, Target};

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
pub(super) struct Sample<'a> {
    pub clip: Option<&'a str>,
    pub pose: &'a Pose,
    pub frame: Keyframe,
}

/// As many of `all` as are drawn, evenly spaced.
pub(super) fn spaced<T>(all: &[T]) -> impl Iterator<Item = &T> {
    let count = all.len().min(POSES);
    (0..count).map(move |index| &all[index * all.len() / count])
}

/// The middle pose of each of several clips, or else some of the `trials`.
pub(super) fn chosen_poses<'a>(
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

impl OutlineError {
    /// `sources` gives the vertex of [`Reference::deformer`] for each of the skin's.
    pub(super) fn of(
        reference: &Reference,
        plan: &Plan,
        (skin, sources): (&Skin, &[u32]),
        samples: &[Sample],
    ) -> Self {
        let (rig, is_for_console) = (reference.source.rig(), plan.target != Target::Gltf);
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
            samples.par_iter().zip(reference.original().pose_many(&poses)).map(compare).collect();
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
            worst_part: worst_part(reference, worst, skin, sources),
        }
    }
}

fn worst_part(reference: &Reference, mismatch: &Mismatch, skin: &Skin, sources: &[u32]) -> String {
    let rig = reference.original().rig();
    let mut areas = vec![0; rig.joints.len()];
    for (triangle, area) in rig.mesh.triangles.iter().zip(&mismatch.missing) {
        areas[reference.original().owner(triangle.vertices[0]).index()] += area;
    }
    for (triangle, area) in skin.mesh.triangles.iter().zip(&mismatch.extra) {
        areas[reference.deformer().owner(sources[triangle.vertices[0] as usize]).index()] += area;
    }
    let worst = rig.joints.iter().zip(areas).max_by_key(|(_, area)| *area);
    worst.map(|(joint, _)| joint.name.clone()).unwrap_or_default()
}

/// A warning, if the outline is far off or a body part strays. `errors` are in the `samples`.
pub(super) fn poor_result(
    reference: &Reference,
    plan: &Plan,
    skin: &Skin,
    outline: &OutlineError,
    (errors, samples): (&Errors, &[Sample]),
) -> Option<Diagnostic> {
    let ruler = Ruler::of(reference.original());
    let name = |joint: JointId| &reference.original().rig().joints[joint.index()].name[..];
    let place = |clip: Option<&str>| {
        clip.map_or_else(|| "a trial pose".into(), |clip| format!("the clip `{clip}`"))
    };
    let &(farthest, distance) = errors.joints.first()?;
    let is_off = outline.percent > OutlineError::WARNING_PERCENT
        || outline.worst_percent > WORST_POSE_PERCENT;
    let (message, remedy) = if is_off {
        let OutlineError { percent, worst_percent, worst_clip, worst_part } = outline;
        let message = format!(
            "the outline is {percent:.1}% off the original's, and {worst_percent:.1}% \
                 in {}, most of all at `{worst_part}`",
            place(worst_clip.as_deref())
        );
        let is_bent = errors.joints.iter().any(|&(joint, distance)| {
            name(joint) == worst_part && ruler.percent(distance) > BENT_PERCENT
        });
        (
            message,
            if is_bent {
                fit_remedy(reference, plan, skin, worst_part)
            } else {
                mesh_remedy(reference, plan)
            },
        )
    } else if ruler.percent(distance) > STRAY_PERCENT {
        let (_, worst) = errors.poses.iter().zip(samples).max_by(|a, b| a.0.total_cmp(b.0))?;
        let message = format!(
            "`{}` is {:.1}% of the height away from its place; the figure is worst in {}",
            name(farthest),
            ruler.percent(distance),
            place(worst.clip)
        );
        (message, fit_remedy(reference, plan, skin, name(farthest)))
    } else {
        return None;
    };
    Some(Diagnostic::warning(Code::PoorResult, &plan.path, message, remedy))
}

/// For a `joint` whose part of the body is bent wrongly.
fn fit_remedy(reference: &Reference, plan: &Plan, skin: &Skin, joint: &str) -> Remedy {
    let has_node = skin.nodes.iter().any(|node| node.role().0 == joint);
    let has_targets =
        reference.source.character.skin().is_some_and(|skin| !skin.targets.is_empty());
    let influences = reference.options.influences;
    let nodes = Remedy::choose("allow more nodes", Setting::Nodes);
    let helpers = Remedy::choose("allow more helpers", Setting::Helpers);
    if let Some(lender) = &plan.skeleton {
        format!("write {} again, and keep `{joint}` there or allow it more nodes", lender.name)
            .into()
    } else if plan.budgets.nodes.is_some() && !has_node {
        Remedy::set("keep that joint", Setting::Keep, joint).or(nodes)
    } else if has_targets && plan.target.morphs() != Morphs::All {
        Remedy::advise("if a morph target moves it, write .glb, which keeps those")
            .or(Remedy::choose("allow a vertex more nodes", Setting::Influences))
            .or(helpers)
    } else if influences < plan.target.most_influences() {
        Remedy::set("allow a vertex more nodes", Setting::Influences, influences + 1).or(helpers)
    } else {
        nodes.or(helpers)
    }
}

/// For an outline that the mesh spoils.
fn mesh_remedy(reference: &Reference, plan: &Plan) -> Remedy {
    match plan.budgets.triangles {
        Some(budget) if budget < reference.source.rig().mesh.visible().count() => {
            Remedy::set("allow more triangles", Setting::Triangles, 2 * budget)
                .or(Remedy::choose("hide what is not needed", Setting::Hide))
        }
        _ => Remedy::run("look for faces that point inward", Tool::Render),
    }
}
