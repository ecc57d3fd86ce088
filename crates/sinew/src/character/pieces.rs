//! Hides pieces of a character, and sets others apart for a game to hide.

use std::collections::{HashMap, HashSet};

use poser_figure::Code;
use skinning::{Mesh, Triangle};

use super::{Body, Character};
use crate::patterns::chosen;
use crate::{Error, Finding};

/// What a name in an option stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Piece(u32),
    Material(u32),
}

impl Named {
    fn has(self, triangle: &Triangle) -> bool {
        [Self::Piece(triangle.piece), Self::Material(triangle.material)].contains(&self)
    }
}

impl Character {
    /// The pieces and materials that match, each with the first of its names that does.
    fn named(&self, patterns: &[String]) -> Result<Vec<(String, Named)>, Error> {
        let Mesh { pieces, materials, .. } = self.mesh();
        let aliases = self.piece_aliases.iter().map(|(name, piece)| (name, *piece));
        let pieces =
            pieces.iter().zip(0..).chain(aliases).map(|(name, at)| (name, Named::Piece(at)));
        let materials =
            materials.iter().zip(0..).map(|(each, at)| (&each.name, Named::Material(at)));
        let all: Vec<_> = pieces.filter(|(name, _)| !name.is_empty()).chain(materials).collect();
        let names: Vec<_> = all.iter().map(|(name, _)| name.as_str()).collect();
        let mut seen = HashSet::new();
        let found = chosen(&self.path, patterns, &names, "mesh, actor or material")?.into_iter();
        Ok(found
            .filter(|&at| seen.insert(all[at].1))
            .map(|at| (all[at].0.clone(), all[at].1))
            .collect())
    }

    fn mesh_mut(&mut self) -> &mut Mesh {
        self.untouched_niff = None;
        match &mut self.body {
            Body::Rig(rig) => &mut rig.mesh,
            Body::Skin(skin, made) => {
                made.take();
                &mut skin.mesh
            }
        }
    }

    /// Removes the triangles of the pieces and materials that match.
    pub(super) fn hide(&mut self, patterns: &[String]) -> Result<(), Error> {
        if patterns.is_empty() {
            return Ok(());
        }
        let hidden: HashSet<_> =
            self.named(patterns)?.into_iter().map(|(_, named)| named).collect();
        self.mesh_mut().triangles.retain(|triangle| {
            !hidden.contains(&Named::Piece(triangle.piece))
                && !hidden.contains(&Named::Material(triangle.material))
        });
        if let Some(skin) = self.skin_mut() {
            skin.drop_unused_vertices();
        }
        if self.mesh().triangles.is_empty() {
            let (code, message) = (Code::NoGeometry.name(), "--hide leaves nothing");
            return Err(Finding::error(code, &self.path, message, "hide less").into());
        }
        Ok(())
    }

    /// Makes a piece of each name that matches. A triangle goes to the first that has it.
    pub(super) fn set_pieces_apart(
        &mut self,
        patterns: &[String],
        warnings: &mut Vec<Finding>,
    ) -> Result<(), Error> {
        if patterns.is_empty() {
            return Ok(());
        }
        let (named, path) = (self.named(patterns)?, self.path.clone());
        let mesh = self.mesh_mut();
        let owners: Vec<_> =
            mesh.triangles.iter().map(|own| named.iter().position(|(_, it)| it.has(own))).collect();
        mesh.apart.clear();
        if mesh.pieces.is_empty() {
            mesh.pieces.push(String::new());
        }
        let mut made = HashMap::new();
        for (index, (name, _)) in named.iter().enumerate() {
            let own =
                mesh.triangles.iter_mut().zip(&owners).filter(|(_, owner)| **owner == Some(index));
            for (triangle, _) in own {
                triangle.piece = *made.entry(name).or_insert_with(|| {
                    mesh.apart.push(mesh.pieces.len() as u32);
                    mesh.pieces.push(name.clone());
                    mesh.pieces.len() as u32 - 1
                });
            }
        }
        for (name, _) in named.iter().filter(|(name, _)| !made.contains_key(name)) {
            let message = format!("the piece `{name}` has no triangles of its own");
            let hint = "it is hidden, or a piece that is named before it has them all";
            warnings.push(Finding::warning(Code::NoEffect.name(), &path, message, hint));
        }
        Ok(())
    }
}
