//! Finds files that were moved. Many products have a `face.png`, so a name alone is not enough.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::paths::{leave, poser_path};
use super::{Edited, Editor};
use crate::build::geometry::Meshes;
use crate::diagnostic::Report;
use crate::document::Geometry;
use crate::library::PoserPath;
use crate::listing::folded;
use crate::source::Name;
use crate::{Code, Diagnostic, Remedy, Setting};

/// Why a path stays: a code, a message and a hint.
type Doubt = (Code, String, Remedy);

/// The folders of a file that say whose it is, from the parts of its path below the Runtime. Every
/// product shares the first, such as `textures` or `libraries:pose`.
fn own_folders(parts: &[impl AsRef<str>]) -> Vec<String> {
    let mut folders: Vec<_> = parts.iter().map(|part| folded(part.as_ref())).collect();
    folders.pop();
    let shared = match folders.first().map(String::as_str) {
        Some("libraries") => 2,
        Some("textures" | "geometries" | "morphs" | "reflection maps") => 1,
        _ => 0,
    };
    folders.split_off(shared.min(folders.len()))
}

/// Whether a folder is another that was moved in or out, as `Maker:Pip` is `Pip`. `Pip:Maps` is not
/// `Nell:Maps`.
fn is_same_folder(one: &[String], other: &[String]) -> bool {
    !one.is_empty() && !other.is_empty() && (one.ends_with(other) || other.ends_with(one))
}

fn is_forbidden(place: &Path) -> bool {
    place.try_exists().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

impl Editor {
    /// Points each path that leads nowhere at a file of its name in the Runtimes, if there is just
    /// one in a folder of the same name, or just one mesh that the morphs fit. Otherwise the path is
    /// left as it is, and a warning lists the files of that name.
    ///
    /// # Errors
    /// If the result would not parse.
    pub fn relink(&self) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            let mut meshes = Meshes::new(&self.library);
            let mut verdicts = HashMap::new();
            for (name, code) in &self.document.paths {
                let Err((tried, is_outside)) = self.document.finder.locate(name) else { continue };
                let verdict = verdicts.entry(&name.text).or_insert_with(|| {
                    if is_outside {
                        let message = format!("`{}` is there, but outside the Runtimes", name.text);
                        Err((
                            Code::OutsideRuntime,
                            message,
                            Remedy::choose("name its folder", Setting::Runtime),
                        ))
                    } else if tried.iter().any(|place| is_forbidden(place)) {
                        let message = format!("`{}` leads into an unreadable folder", name.text);
                        Err((*code, message, "check the folder's permissions".into()))
                    } else {
                        self.moved_to(name, *code, &mut meshes)
                    }
                });
                match verdict.clone() {
                    Ok(new) => self.rewrite_path(name, new, draft),
                    Err((code, message, hint)) => leave(name, code, message, hint, draft),
                }
            }
            Ok(())
        })
    }

    /// The new path of a lost file, if that can be written as a Poser path.
    fn moved_to(
        &self,
        name: &Name,
        code: Code,
        meshes: &mut Meshes,
    ) -> Result<Option<String>, Doubt> {
        let (finder, written) = (&self.document.finder, PoserPath::new(&name.text));
        let file = written.parts.last().copied().unwrap_or_default();
        let candidates = finder.search(file);
        if candidates.is_empty() {
            let message = format!("no file in the Runtimes is called `{file}`");
            return Err((code, message, Remedy::choose("name more of them", Setting::Runtime)));
        }
        let mut folders = own_folders(&written.parts[written.inside.unwrap_or(0)..]);
        if folders.is_empty() {
            // A product's folder is often named as its figure is.
            let stem = self.document.source.path.file_stem().unwrap_or_default();
            folders.push(folded(&stem.to_string_lossy()));
        }
        let parts = |path: &Path| finder.within_runtime(path).unwrap_or_default();
        let is_in_folder = |path: &&PathBuf| is_same_folder(&folders, &own_folders(&parts(path)));
        let mut likely: Vec<_> = candidates.iter().filter(is_in_folder).collect();
        if likely.is_empty() {
            likely.extend(candidates.iter().filter(|path| self.fits_morphs(name, path, meshes)));
        }
        // A file and its gzip twin have one Poser path, and so have two Runtimes' copies.
        let mut new_paths: BTreeSet<_> =
            likely.iter().map(|path| poser_path(parts(path), &written)).collect();
        if new_paths.len() == 1
            && let Some(new) = new_paths.pop_first()
        {
            return Ok(new);
        }
        let list: Vec<_> = candidates.iter().map(|path| path.to_string_lossy()).collect();
        let message = match &list[..] {
            [only] => format!("{only} has the name of `{}`, but may be another's", name.text),
            _ => format!("`{file}` is ambiguous: {}", list.join(", ")),
        };
        Err((code, message, "move the right file back, or write its path by hand".into()))
    }

    /// Whether each actor that takes its geometry from `name` would have as many vertices in
    /// `candidate` as one of its morphs counts. Some actor must have such a morph.
    fn fits_morphs(&self, name: &Name, candidate: &Path, meshes: &mut Meshes) -> bool {
        let report = &mut Report::default();
        let mut fits = false;
        for (index, actor) in self.cast.actors.iter().enumerate() {
            let Some(geometry @ (Geometry::Group(_, Some(file)) | Geometry::File(file))) =
                &actor.geometry
            else {
                continue;
            };
            let stated = actor.channels.iter().filter_map(|channel| channel.numb_deltas.as_ref());
            let counts: Vec<_> =
                stated.map(|(count, _)| *count).filter(|&count| count > 0).collect();
            if file.name.text != name.text || counts.is_empty() {
                continue;
            }
            let body = meshes
                .stand_in(file, candidate, report)
                .and_then(|_| meshes.body(geometry, &self.cast, index, report));
            if !body.is_some_and(|body| counts.contains(&body.vertices.len())) {
                return false;
            }
            fits = true;
        }
        fits
    }
}
