//! One frame of a skin as Wavefront OBJ.

use skin_io::obj::mtl;
use skinning::{Player, Skin};

use super::Encoded;
use crate::Error;
use crate::plan::Plan;

pub(super) fn encode(skin: &Skin, name: &str, plan: &Plan) -> Result<Encoded, Error> {
    let fault = |error| Error::of_skin_io(&plan.path, error);
    let posed = Player::new(skin).play(&crate::frame(skin, plan.options.frame)?);
    let scale = if plan.keeps_units { 1.0 } else { plan.units_per_metre * skin.metres_per_unit };
    if !posed.positions.iter().all(|&position| (position * scale).is_finite()) {
        return Err(fault(skin_io::Error::NotFinite));
    }
    let beside = mtl::with_images(&skin.mesh.materials, name);
    let mut bytes = mtl::reference(&beside[0].0).into_bytes();
    skin_io::obj::write(skin, &posed, scale, &mut bytes)
        .map_err(|error| fault(skin_io::Error::Unsupported(error.to_string())))?;
    Ok(Encoded { bytes, beside, ..Encoded::default() })
}
