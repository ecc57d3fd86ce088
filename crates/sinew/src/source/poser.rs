//! A Poser figure as a source.

use std::collections::BTreeSet;
use std::path::Path;

use poser_figure::{Code, LoadOptions};
use skinning::{Deformer, Dials, Motion, Pose, Rig};

use super::{Body, Source, shape};
use crate::motions::Borrower;
use crate::stage::deformer;
use crate::textures::add_textures;
use crate::{Error, Finding, Kind, Options, Profile};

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
    let all = [&options.animate, &options.fit, &options.shown];
    load.motions =
        all.into_iter().flatten().filter(|path| Kind::of(path) == Kind::Poser).cloned().collect();
    load.user_dials = profile.targets;
    if options.set.iter().any(|(dial, _)| !dial.contains('/')) {
        return Err(Error::Usage(
            "for a Poser figure, --set takes ACTOR/DIAL=VALUE, such as head/Smile=1".into(),
        ));
    }
    let (mut figure, mut matches) = crate::load_figure(path, &load, options)?;
    if let Some(patterns) = options.morphs.as_ref().filter(|_| profile.targets) {
        choose_morphs(path, patterns, &mut figure.rig)?;
    }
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
    warnings.extend(add_textures(&mut figure, profile));

    let (mut own, mut borrower) = (figure.motions.into_iter(), Borrower::new(options));
    let mut lists: [Vec<Motion>; 3] = Default::default();
    if all.iter().any(|paths| !paths.is_empty()) {
        let deformer = deformer(&figure.rig, path)?;
        for (list, (paths, is_written)) in
            lists.iter_mut().zip(all.into_iter().zip([true, false, false]))
        {
            for path in paths {
                if Kind::of(path) == Kind::Poser {
                    let motion = own.next().expect("the figure has a motion for each Poser file");
                    warnings
                        .extend(is_written.then(|| reshaping(&deformer, &motion, path)).flatten());
                    list.push(motion);
                } else {
                    list.extend(borrower.for_rig(path, &deformer)?);
                }
            }
        }
    }
    let [animation, examples, shown] = lists;
    matches.append(&mut borrower.matches);
    Ok(Source {
        body: Body::Rig(figure.rig),
        animation: animation.into(),
        examples,
        shown,
        inputs: [figure.inputs, borrower.inputs].concat(),
        matches,
        untouched_niff: None,
    })
}

/// Leaves to users only the dials that match, by name or by label.
fn choose_morphs(path: &Path, patterns: &[String], rig: &mut Rig) -> Result<(), Error> {
    let offered: Vec<_> = rig.dials.iter().filter(|dial| dial.for_users).collect();
    let mut wanted = BTreeSet::new();
    for pattern in patterns {
        let found = poser_figure::dials_matching(path, &offered, pattern)?;
        if found.is_empty() {
            let names: Vec<_> = offered.iter().map(|dial| dial.name.as_str()).collect();
            return Err(shape::no_match(path, pattern, &names, "dial"));
        }
        wanted.extend(found);
    }
    let mut dials = rig.dials.to_vec();
    for (index, dial) in dials.iter_mut().filter(|dial| dial.for_users).enumerate() {
        dial.for_users = wanted.contains(&index);
    }
    rig.dials = Dials::new(dials);
    Ok(())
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
