//! A Poser figure as a source.

use std::path::Path;

use poser_figure::{Code, Figure, LoadOptions};
use skinning::{Deformer, Motion, Pose};

use super::{Body, Source, shape};
use crate::stage::deformer;
use crate::textures::add_textures;
use crate::{Error, Finding, Options, Profile};

pub(super) fn open(
    path: &Path,
    options: &Options,
    profile: &Profile,
    warnings: &mut Vec<Finding>,
) -> Result<Source, Error> {
    let mut load = LoadOptions::default();
    load.library = options.library.clone();
    load.figure = options.figure.clone();
    load.set = options.set.clone();
    load.apply = options.apply.clone();
    load.wear = options.wear.clone();
    load.motions = [&options.animate[..], &options.fit, &options.shown].concat();
    load.user_dials = profile.targets;
    let mut figure = Figure::load(path, &load)?;
    warnings.extend(figure.warnings.drain(..).map(Finding::from));
    shape::hide(path, &options.hide, &mut figure.rig.mesh, &figure.parts)?;
    if let Some(metres) = options.height {
        figure.rig.metres_per_unit = shape::unit_for_height(
            path,
            metres,
            &figure.rig.mesh,
            deformer(&figure.rig, path)?.rest(),
        )?;
    }
    warnings.extend(add_textures(&mut figure));

    let mut animation = std::mem::take(&mut figure.motions);
    let mut examples = animation.split_off(options.animate.len());
    let shown = examples.split_off(options.fit.len());
    if !animation.is_empty() {
        let deformer = deformer(&figure.rig, path)?;
        let clips = animation.iter().zip(&options.animate);
        warnings.extend(clips.filter_map(|(motion, path)| reshaping(&deformer, motion, path)));
    }
    Ok(Source {
        body: Body::Rig(figure.rig),
        animation: animation.into(),
        examples,
        shown,
        inputs: figure.inputs,
        untouched_niff: None,
    })
}

/// A warning, if a clip turns a dial that nodes cannot follow.
fn reshaping(deformer: &Deformer, motion: &Motion, path: &Path) -> Option<Finding> {
    let dials = &deformer.rig().dials;
    // Users' dials are there only if they become morph targets, which clips can drive.
    let reshaping_dial = |pose: &Pose| {
        let own = pose.0.iter().zip(dials.iter());
        let rest = own.map(|(&value, dial)| if dial.for_users { dial.value } else { value });
        deformer.reshaping_dial(&Pose(rest.collect()))
    };
    let name = &dials[motion.poses.iter().find_map(reshaping_dial)?.index()].name;
    let message = format!(
        "this clip turns `{name}`, which changes the shape itself, and nodes cannot follow that"
    );
    let hint = "give a lasting shape with --apply or --set; glTF keeps morph dials as targets";
    Some(Finding::warning(Code::Unsupported.name(), path, message, hint))
}
