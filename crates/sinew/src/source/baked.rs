//! A baked skin as a source.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use poser_figure::Code;
use skinning::{Clip, Skin};

use super::shape::matching;
use super::{Body, Source, rigged, shape};
use crate::motions::Borrower;
use crate::{Baked, Error, Finding, Kind, Options, Profile};

/// Bakes in the targets that are set, and keeps those that are wanted.
fn shape_targets(
    path: &Path,
    options: &Options,
    profile: &Profile,
    skin: &mut Skin,
    saved: &[f32],
) -> Result<(), Error> {
    let names: Vec<_> = skin.targets.iter().map(|target| target.name.as_str()).collect();
    let mut weights = vec![0.0; names.len()];
    for (name, value) in &options.set {
        let matched = matching(path, std::slice::from_ref(name), &names, "morph target")?;
        for at in (0..names.len()).filter(|&at| matched[at]) {
            weights[at] = value - saved.get(at).unwrap_or(&0.0);
        }
    }
    let wanted = options
        .morphs
        .as_ref()
        .map(|patterns| matching(path, patterns, &names, "morph target"))
        .transpose()?;
    skin.bake_targets(&weights);
    let is_idle = |at: usize| {
        skin.timeline().all(|frame| frame.weights.get(at).is_none_or(|&weight| weight == 0.0))
    };
    // A format with no targets loses nothing by those that no clip turns.
    let kept: Vec<_> = (0..weights.len())
        .map(|at| wanted.as_ref().map_or(profile.targets || !is_idle(at), |wanted| wanted[at]))
        .collect();
    skin.retain_targets(|at| kept[at]);
    Ok(())
}

fn choose_clips(path: &Path, patterns: &[String], clips: &[Clip]) -> Result<Vec<Clip>, Error> {
    let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
    let mut chosen = Vec::new();
    for pattern in patterns {
        let matched = matching(path, std::slice::from_ref(pattern), &names, "clip")?;
        chosen.extend(Vec::from_iter(
            (0..clips.len()).filter(|at| matched[*at] && !chosen.contains(at)),
        ));
    }
    Ok(chosen.into_iter().map(|at| clips[at].clone()).collect())
}

/// The file's skin, as the options shape it.
fn shaped(
    path: &Path,
    options: &Options,
    profile: &Profile,
    file: &mut Baked,
) -> Result<Skin, Error> {
    let mut skin = std::mem::take(&mut file.skin);
    if skin.mesh.triangles.is_empty() && Kind::of(path) == Kind::Gltf {
        let hint = "a file that holds only clips goes after --animate";
        return Err(Finding::error(
            Code::NoGeometry.name(),
            path,
            "this file has no triangles",
            hint,
        )
        .into());
    }
    if let Some(patterns) = &options.clips {
        skin.clips = choose_clips(path, patterns, &skin.clips)?;
    }
    shape_targets(path, options, profile, &mut skin, &file.weights)?;
    shape::hide(path, &options.hide, &mut skin.mesh, &file.parts)?;
    if !options.hide.is_empty() {
        skin.drop_unused_vertices();
    }
    let names: Vec<_> = skin.nodes.iter().map(|node| node.name.as_str()).collect();
    let mut kept = matching(path, &options.keep, &names, "joint")?;
    if profile.nodes.is_none() || Kind::of(path) != Kind::Gltf {
        let holders: std::collections::HashSet<_> = file.shape_nodes.iter().collect();
        (0..).zip(&mut kept).for_each(|(node, kept)| *kept |= !holders.contains(&node));
    }
    skin.drop_idle_nodes(|node| kept[node]);
    Ok(skin)
}

pub(super) fn open(
    path: &Path,
    options: &Options,
    profile: &Profile,
    warnings: &mut Vec<Finding>,
) -> Result<Source, Error> {
    if !options.apply.is_empty() || !options.wear.is_empty() || options.figure.is_some() {
        return Err(Error::Usage("--apply, --wear and --figure are for Poser files".into()));
    }
    let mut file = Baked::at_rate(path, options.retarget.rate)?;
    warnings.append(&mut file.warnings);
    let mut skin = shaped(path, options, profile, &mut file)?;
    let (mut posable, mut borrower) = (None, Borrower::new(options));
    let is_gltf = Kind::of(path) == Kind::Gltf;
    let mut clips = |paths: &[PathBuf]| -> Result<Vec<Clip>, Error> {
        let mut clips = Vec::new();
        for path in paths {
            let rigged = &*posable.get_or_insert_with(|| rigged(&skin));
            if Kind::of(path) == Kind::Poser {
                let (motion, own) = poser_figure::motion_for(&rigged.rig, path, &options.library)?;
                warnings.extend(own.into_iter().map(Finding::from));
                if is_gltf {
                    warnings.push(Finding::warning(Code::Unsupported.name(), path, "glTF joints have no order of axes, so one that this pose turns about two axes may point wrongly", "pose the Poser figure itself, or write the pose as a .glb clip from that figure and give that"));
                }
                borrower.inputs.push(path.clone());
                clips.push(rigged.clip(&motion));
            } else {
                clips.extend(borrower.for_skin(path, &skin, rigged)?);
            }
        }
        Ok(clips)
    };
    let (added, examples, shown) =
        (clips(&options.animate)?, clips(&options.fit)?, clips(&options.shown)?);
    let is_untouched = added.is_empty()
        && options.hide.is_empty()
        && options.clips.is_none()
        && options.scale.or(options.height).is_none();
    skin.clips.extend(added);
    if let Some(metres) = options.height {
        let rest = skinning::Player::new(&skin).play(&skin.rest()).positions;
        skin.metres_per_unit = shape::unit_for_height(path, metres, &skin.mesh, &rest)?;
    }
    let made = OnceLock::new();
    let [examples, shown] = [examples, shown].map(|clips| {
        clips.iter().map(|clip| made.get_or_init(|| rigged(&skin)).motion(clip)).collect()
    });
    Ok(Source {
        body: Body::Skin(skin, Box::new(made)),
        animation: OnceLock::new(),
        examples,
        shown,
        inputs: [file.inputs, borrower.inputs].concat(),
        matches: borrower.matches,
        untouched_niff: (is_untouched && Kind::of(path) == Kind::Niff).then_some(file.bytes),
    })
}
