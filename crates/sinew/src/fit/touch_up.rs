//! Baked textures as PNG files, which an artist may touch up between conversions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use diagnostics::{Code, Diagnostic, Remedy, Tool};
use skin_io::texture;
use skinning::{Mesh, Texture};

use crate::Error;
use crate::plan::Plan;
use crate::read::files::{self, file_safe, stem};

/// The start of the file that says which layout the pictures were made for.
const LAYOUT: &str = "sinew textures 1";

/// The files in the folder that belong to one character.
#[derive(Clone, Default)]
pub(crate) struct TextureFiles {
    pub all: Vec<PathBuf>,
    pub missing: Vec<(PathBuf, Vec<u8>)>,
}

/// FNV-1a, of where each textured triangle lies in the mesh and in its texture.
fn layout_of(mesh: &Mesh) -> String {
    let textured =
        mesh.triangles.iter().filter(|it| mesh.materials[it.material as usize].texture.is_some());
    let numbers = textured.flat_map(|triangle| {
        let uvs = triangle.uvs.map(|uv| mesh.uvs[uv as usize].to_array().map(f32::to_bits));
        uvs.into_iter().flatten().chain(triangle.vertices).chain([triangle.material])
    });
    let bytes: Vec<_> = numbers.flat_map(u32::to_le_bytes).collect();
    format!("{LAYOUT} {:016x}", const_fnv1a_hash::fnv1a_hash_64(&bytes, None))
}

/// Each texture and expression, with its file's name after the character's.
fn pictures(mesh: &mut Mesh) -> Vec<(String, &mut Arc<Texture>)> {
    let mut all = Vec::new();
    for (material, number) in mesh.materials.iter_mut().zip(1..) {
        all.extend(material.texture.as_mut().map(|own| (format!("{number}.png"), own)));
        let mut taken = std::collections::HashSet::new();
        for expression in &mut material.expressions {
            let mut morph = file_safe(expression.morph.trim_start_matches('/'));
            while !taken.insert(morph.to_lowercase()) {
                morph.push('_');
            }
            all.push((format!("{number}-{morph}.png"), &mut expression.texture));
        }
    }
    all
}

fn read_picture(path: &Path, baked: &Texture) -> Result<Texture, Error> {
    let found =
        texture::decode(&files::bytes(path)?).map_err(|error| Error::of_skin_io(path, error))?;
    if (found.width, found.height) != (baked.width, baked.height) {
        let message = format!("this picture is {} by {}", found.width, found.height);
        let hint = format!("scale it back to {} by {}", baked.width, baked.height);
        return Err(Diagnostic::error(Code::Unsupported, path, message, hint).into());
    }
    Ok(found)
}

/// Gives the mesh the pictures that the folder has.
pub(super) fn touch_up(
    mesh: &mut Mesh,
    folder: &Path,
    plan: &Plan,
    warnings: &mut Vec<Diagnostic>,
) -> Result<TextureFiles, Error> {
    let (name, layout) = (stem(&plan.path), layout_of(mesh));
    let record = folder.join(format!("{name}.layout"));
    let known = record.exists().then(|| files::text(&record, &plan.options.library)).transpose()?;
    let is_same = known.as_ref().is_some_and(|known| known.trim() == layout);
    let mut files = TextureFiles { all: vec![record.clone()], missing: Vec::new() };
    for (ending, texture) in pictures(mesh) {
        let path = folder.join(format!("{name}-{ending}"));
        if !path.exists() {
            files.missing.push((path.clone(), texture::png(texture)));
        } else if known.is_some() && !is_same {
            let message =
                "the mesh has changed since this texture was written, so it no longer fits";
            let hint = "move this character's PNG files away and convert again, \
                            and then touch up the new ones; or convert with the input, \
                            the budgets and the version of sinew that they were made with";
            return Err(Diagnostic::error(Code::NoMatch, &path, message, hint).into());
        } else {
            *texture = Arc::new(read_picture(&path, texture)?);
        }
        files.all.push(path);
    }
    // The first of all the files is the record.
    let has_read_pictures = files.missing.len() < files.all.len() - 1;
    if known.is_none() && has_read_pictures {
        let message = "this file was missing, so the textures beside it may be of another mesh";
        let hint = Remedy::run("look at the result", Tool::Render);
        warnings.push(Diagnostic::warning(Code::NoMatch, &record, message, hint));
    }
    if !is_same {
        files.missing.push((record, format!("{layout}\n").into_bytes()));
    }
    Ok(files)
}
