//! Reads the images that a figure's materials name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use diagnostics::{Code, Diagnostic};
use poser_figure::{Figure, Library};
use skin_io::texture;
use skinning::Texture;

/// An image whose file is written as it is needs only this many pixels a side, for pictures.
const THUMBNAIL: u32 = 256;

/// A texture, and its file if that is kept.
type Image = (Arc<Texture>, Option<Arc<[u8]>>);

/// Gives the materials their textures. An image that cannot be read is a warning, and is left out.
pub(super) fn add_textures(figure: &mut Figure, keeps_jpeg: bool) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut images = HashMap::new();
    let mut image = |path: &PathBuf, may_keep: bool| {
        let read_once = || read(path, may_keep).map_err(|warning| warnings.push(*warning)).ok();
        images.entry((path.clone(), may_keep)).or_insert_with(read_once).clone()
    };
    let mut masked = HashMap::new();
    for (material, maps) in figure.rig.mesh.materials.iter_mut().zip(&figure.maps) {
        let may_keep = keeps_jpeg && maps.transparency.is_none();
        if let Some((texture, jpeg)) = maps.color.as_ref().and_then(|path| image(path, may_keep)) {
            (material.texture, material.jpeg) = (Some(texture), jpeg);
        }
        if let Some((path, strength)) = &maps.transparency
            && let Some((mask, _)) = image(path, false)
        {
            let combine =
                || Arc::new(texture::with_mask(material.texture.as_deref(), &mask, *strength));
            let key = (&maps.color, path, strength.to_bits());
            material.texture = Some(masked.entry(key).or_insert_with(combine).clone());
        }
    }
    warnings
}

fn read(path: &Path, may_keep: bool) -> Result<Image, Box<Diagnostic>> {
    let warning = |code: Code, cause: String| {
        let message = format!("this texture is left out: {cause}");
        Box::new(Diagnostic::warning(code, path, message, "save it again as a PNG or JPEG file"))
    };
    let bytes = Library::read(path).map_err(|error| warning(error.code, error.message))?;
    let decoded = texture::decode(&bytes).map_err(|error| match error {
        skin_io::Error::Limit(_) => warning(Code::Limit, error.to_string()),
        _ => warning(Code::Unreadable, error.to_string()),
    })?;
    Ok(if may_keep && texture::is_jpeg(&bytes) {
        let [width, height] = [decoded.width, decoded.height].map(|side| side.min(THUMBNAIL));
        (Arc::new(texture::resized(&decoded, width, height)), Some(bytes.into()))
    } else {
        (Arc::new(decoded), None)
    })
}
