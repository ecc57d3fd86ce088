//! A skin as binary glTF.

use diagnostics::{Code, Diagnostic, Remedy, Setting, Tool};
use skin_io::glb;
use skinning::Skin;

use super::{Encoded, numbers, too_large};
use crate::Error;
use crate::plan::{CONSOLE_COORDINATE, Plan, Target};
use crate::read::motions;

pub(super) fn encode(skin: &Skin, name: &str, plan: &Plan) -> Result<Encoded, Error> {
    let mut warnings = Vec::new();
    let node_names =
        plan.options.humanoid.then(|| humanoid_names(skin, plan, &mut warnings)).transpose()?;
    let mut options = glb::Options::default();
    options.name = name;
    options.units_per_metre = plan.units_per_metre;
    options.tiny3d = plan.target == Target::Tiny3d;
    options.node_names = node_names.as_deref();
    options.aim_bones = plan.aims_bones;
    let written =
        glb::write(skin, &options).map_err(|error| Error::of_skin_io(&plan.path, error))?;
    Ok(Encoded {
        bytes: written.bytes,
        beside: written.images,
        vertices: written.vertices,
        base_scale: options.tiny3d.then(|| base_scale(skin, plan)).transpose()?,
        node_names,
        warnings,
        ..Encoded::default()
    })
}

fn humanoid_names(
    skin: &Skin,
    plan: &Plan,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<String>, Error> {
    let map = motions::map(&plan.options)?;
    let name_them =
        || Remedy::choose("name the joints in lines such as `joint7 = LeftLowerArm`", Setting::Map);
    // Lines that retargeting took may be for the motion.
    let unknown = if plan.is_map_checked { Vec::new() } else { skin.unknown_aliases(&map) };
    for name in unknown {
        let message = format!("the map's `{name}` is no joint of the figure, and no standard name");
        let remedy = name_them().or(Remedy::run("list the joints", Tool::Info));
        let path = plan.options.map.as_ref().unwrap_or(&plan.path);
        warnings.push(Diagnostic::warning(Code::NoMatch, path, message, remedy));
    }
    skin.humanoid_names(&map).map_err(|error| {
        let remedy = name_them().or(Remedy::unset(Setting::Humanoid));
        Diagnostic::error(Code::NoMatch, &plan.path, error, remedy).into()
    })
}

/// The largest power of two by which tiny3d's importer can multiply lengths.
fn base_scale(skin: &Skin, plan: &Plan) -> Result<u32, Error> {
    let reach = numbers::tiny3d_reach_metres(skin) * plan.units_per_metre;
    if reach > CONSOLE_COORDINATE {
        return Err(too_large(reach, plan).into());
    }
    Ok(1 << ((CONSOLE_COORDINATE / reach) as u32).max(1).ilog2())
}
