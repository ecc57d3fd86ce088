//! The rig's materials, made as faces ask for them.

use std::collections::HashMap;

use skinning::Material;

use crate::cast::Cast;
use crate::diagnostic::Report;
use crate::document::{ActorKind, File, MaterialDef};
use crate::{Code, Maps, Severity};

#[derive(Default)]
pub(super) struct Materials {
    pub materials: Vec<Material>,
    pub maps: Vec<Maps>,
    /// By the actor if the material is its own, else by its figure, and by name.
    known: HashMap<(Option<usize>, Option<usize>, String), u32>,
}

impl Materials {
    /// The index of the material that `actor`'s faces call `name`.
    pub fn index(&mut self, cast: &Cast, actor: usize, name: &str, report: &mut Report) -> u32 {
        let of = &cast.actors[actor];
        let figure = cast.figure_of[actor];
        let name = if name.is_empty() { "Preview" } else { name };
        let named = |material: &&MaterialDef| material.name.eq_ignore_ascii_case(name);
        let own = of
            .materials
            .iter()
            .find(named)
            .filter(|_| of.kind != ActorKind::BodyPart || of.custom_material != Some(false));
        *self.known.entry((own.map(|_| actor), figure, name.to_owned())).or_insert_with(|| {
            let mut material = Material::new(name);
            // Poser draws both sides of every polygon.
            material.two_sided = true;
            let mut maps = Maps::default();
            if let Some(def) = own.or_else(|| cast.figures[figure?].materials.iter().find(named)) {
                let mut find = |map: &Option<Option<File>>| {
                    let file = map.as_ref()?.as_ref()?;
                    file.finder
                        .find(&file.name, Code::MissingTexture, Severity::Warning, report)
                        .ok()
                        .map(|found| found.path)
                };
                let transparency = def.transparency.unwrap_or(0.0).clamp(0.0, 1.0);
                maps = Maps {
                    color: find(&def.color_map),
                    transparency: find(&def.transparency_map).map(|path| (path, transparency)),
                };
                let plain = if maps.color.is_some() { [1.0; 3] } else { material.color };
                material.color = def.color.unwrap_or(plain).map(|part| part.clamp(0.0, 1.0));
                material.emission =
                    def.ambient.unwrap_or_default().map(|part| part.clamp(0.0, 1.0));
                // A map says where the surface is transparent; without one, all of it is.
                material.opacity = if matches!(def.transparency_map, Some(Some(_))) {
                    1.0
                } else {
                    1.0 - transparency
                };
            }
            self.materials.push(material);
            self.maps.push(maps);
            self.materials.len() as u32 - 1
        })
    }
}
