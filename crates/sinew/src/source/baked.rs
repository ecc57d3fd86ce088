//! A baked skin as a source.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skinning::Motion;

use super::{Body, Source, rigged, shape};
use crate::{Baked, Error, Finding, Options};

pub(super) fn open(
    path: &Path,
    options: &Options,
    warnings: &mut Vec<Finding>,
) -> Result<Source, Error> {
    if !options.apply.is_empty()
        || !options.wear.is_empty()
        || options.figure.is_some()
        || !options.set.is_empty()
    {
        return Err(Error::Usage("--apply, --wear, --set and --figure are for Poser files".into()));
    }
    let Baked { mut skin, warnings: own, mut inputs, shape_nodes, bytes, .. } = Baked::open(path)?;
    warnings.extend(own);
    skin.drop_idle_nodes(|node| !shape_nodes.contains(&(node as u32)));

    shape::hide(path, &options.hide, &mut skin.mesh, &[])?;
    if !options.hide.is_empty() {
        skin.drop_unused_vertices();
    }
    if let Some(metres) = options.height {
        let rest = skinning::Player::new(&skin).play(&skin.rest()).positions;
        skin.metres_per_unit = shape::unit_for_height(path, metres, &skin.mesh, &rest)?;
    }

    let made = OnceLock::new();
    let mut motions = |paths: &[PathBuf]| -> Result<Vec<Motion>, Error> {
        let mut motions = Vec::new();
        for path in paths {
            let rig = &made.get_or_init(|| rigged(&skin)).rig;
            let (motion, own) = poser_figure::motion_for(rig, path, &options.library)?;
            warnings.extend(own.into_iter().map(Finding::from));
            inputs.push(path.clone());
            motions.push(motion);
        }
        Ok(motions)
    };
    let (added, examples, shown) =
        (motions(&options.animate)?, motions(&options.fit)?, motions(&options.shown)?);
    if let Some(rigged) = made.get() {
        skin.clips.extend(added.iter().map(|motion| rigged.clip(motion)));
    }
    let untouched_niff = (added.is_empty()
        && options.hide.is_empty()
        && options.scale.or(options.height).is_none()
        && crate::Kind::of(path) == crate::Kind::Niff)
        .then_some(bytes);
    Ok(Source {
        body: Body::Skin(skin, made),
        animation: OnceLock::new(),
        examples,
        shown,
        inputs,
        untouched_niff,
    })
}
