//! The readers. Each turns one family of files into a [`Character`], and does nothing else.

use std::ops::Range;
use std::path::Path;

use poser_figure::{Code, LoadOptions};

use super::{Body, Character};
use crate::textures::add_textures;
use crate::{Baked, Error, Finding, Kind, Options, Profile};

pub(super) fn read(
    path: &Path,
    options: &Options,
    profile: &Profile,
    warnings: &mut Vec<Finding>,
) -> Result<Character, Error> {
    match Kind::of(path) {
        Kind::Poser => poser(path, options, profile, warnings),
        Kind::Bvh => {
            let message = "a BVH file is only motion: give it after --animate, \
                           or with --for FIGURE and a .pz2 output";
            Err(Error::Usage(message.into()))
        }
        Kind::Clips => {
            Err(Error::Usage("a .sna file is only clips: give it after --animate".into()))
        }
        kind => baked(path, kind, options, warnings),
    }
}

/// Dial values and Poser motions decide which channels the rig has, so they are read with it.
fn poser(
    path: &Path,
    options: &Options,
    profile: &Profile,
    warnings: &mut Vec<Finding>,
) -> Result<Character, Error> {
    if options.set.iter().any(|(dial, _)| !dial.contains('/')) {
        let message = "for a Poser figure, --set takes ACTOR/DIAL=VALUE, such as head/Smile=1";
        return Err(Error::Usage(message.into()));
    }
    let mut load = LoadOptions::default();
    load.library = options.library.clone();
    load.figure = options.figure.clone();
    load.set = options.set.clone();
    load.apply = options.apply.clone();
    load.wear = options.wear.clone();
    load.motions =
        options.motion_files().filter(|path| Kind::of(path) == Kind::Poser).cloned().collect();
    load.user_dials = profile.targets || (profile.chosen_morphs && options.morphs.is_some());
    load.turned_dials = profile.chosen_morphs;
    let (mut figure, matches) = crate::load_figure(path, &load, options)?;
    warnings.extend(figure.warnings.drain(..).map(Finding::from));
    warnings.extend(add_textures(&mut figure, profile));
    let mut character = Character::new(path, Body::Rig(figure.rig.into()), figure.inputs);
    character.native_motions = load.motions.into_iter().zip(figure.motions).collect();
    character.matches = matches;
    Ok(character)
}

fn baked(
    path: &Path,
    kind: Kind,
    options: &Options,
    warnings: &mut Vec<Finding>,
) -> Result<Character, Error> {
    if !options.apply.is_empty() || !options.wear.is_empty() || options.figure.is_some() {
        return Err(Error::Usage("--apply, --wear and --figure are for Poser files".into()));
    }
    let mut file = Baked::at_rate(path, options.retarget.rate)?;
    warnings.append(&mut file.warnings);
    if file.skin.mesh.triangles.is_empty() && kind == Kind::Gltf {
        let message = "this file has no triangles";
        let hint = "a file that holds only clips goes after --animate";
        return Err(Finding::error(Code::NoGeometry.name(), path, message, hint).into());
    }
    let was_resampled = kind == Kind::Gltf && !file.skin.clips.is_empty();
    let triangles = &file.skin.mesh.triangles;
    let piece = |(name, run): (String, Range<usize>)| Some((name, triangles[run].first()?.piece));
    let piece_aliases = file.parts.into_iter().filter_map(piece).collect();
    let body = Body::Skin(file.skin.into(), Box::default());
    let mut character = Character::new(path, body, file.inputs);
    character.piece_aliases = piece_aliases;
    character.saved_weights = file.weights;
    character.shape_nodes = file.shape_nodes;
    character.has_authoring_skeleton = kind == Kind::Gltf;
    character.has_own_units = kind != Kind::Gltf;
    character.has_aimed_bones = file.aimed_bones;
    character.was_resampled = was_resampled;
    match kind {
        Kind::Niff => character.untouched_niff = Some(file.bytes),
        Kind::Packed => character.packed = Some(file.bytes),
        _ => {}
    }
    Ok(character)
}
