//! Reads the images that a figure's materials name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use poser_figure::{Code, Figure, Library};
use skin_io::texture;
use skinning::Texture;

use crate::Finding;

/// Gives the materials their textures. An image that cannot be read is a warning, and is left out.
pub(crate) fn add_textures(figure: &mut Figure) -> Vec<Finding> {
    let mut warnings = Vec::new();
    let mut images = HashMap::new();
    let mut image = |path: &PathBuf| {
        let read_once = || read(path).map_err(|warning| warnings.push(*warning)).ok();
        images.entry(path.clone()).or_insert_with(read_once).clone()
    };
    let mut masked = HashMap::new();
    for (material, maps) in figure.rig.mesh.materials.iter_mut().zip(&figure.maps) {
        material.texture = maps.color.as_ref().and_then(&mut image);
        if let Some((path, strength)) = &maps.transparency
            && let Some(mask) = image(path)
        {
            let combine =
                || Arc::new(texture::with_mask(material.texture.as_deref(), &mask, *strength));
            let key = (&maps.color, path, strength.to_bits());
            material.texture = Some(masked.entry(key).or_insert_with(combine).clone());
        }
    }
    warnings
}

fn read(path: &Path) -> Result<Arc<Texture>, Box<Finding>> {
    let warning = |code: Code, cause: String| {
        let message = format!("this texture is left out: {cause}");
        Box::new(Finding::warning(
            code.name(),
            path,
            message,
            "save it again as a PNG or JPEG file",
        ))
    };
    let bytes = Library::read(path).map_err(|error| warning(error.code, error.message))?;
    texture::decode(&bytes).map(Arc::new).map_err(|error| match error {
        skin_io::Error::Limit(_) => warning(Code::Limit, error.to_string()),
        _ => warning(Code::Unreadable, error.to_string()),
    })
}
