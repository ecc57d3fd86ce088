//! Which piece each triangle is of: its node's, unless its primitive lists others.

use std::collections::HashMap;
use std::ops::Range;

use gltf::json::{self, mesh::Primitive};
use skinning::Mesh;

#[derive(Default)]
pub(super) struct Pieces {
    /// By name, and the other names that go with it.
    known: HashMap<(String, Vec<String>), u32>,
    /// For each piece, those of its node's and its mesh's names that are not its own.
    aliases: Vec<Vec<String>>,
}

impl Pieces {
    /// Labels the triangles from `first` on, which `primitive` of `source` on `node` has just given.
    pub fn label(
        &mut self,
        mesh: &mut Mesh,
        first: usize,
        node: &json::Node,
        source: &json::Mesh,
        primitive: &Primitive,
    ) {
        let names = || [&node.name, &source.name].into_iter().flatten();
        let count = mesh.triangles.len() - first;
        let runs = crate::glb::pieces::read(primitive, count).unwrap_or_else(|| {
            let numbered = || format!("mesh {}", node.mesh.map_or(0, |index| index.value()));
            vec![(names().next().cloned().unwrap_or_else(numbered), count)]
        });
        let mut triangles = mesh.triangles[first..].iter_mut();
        for (name, length) in runs {
            let aliases = names().filter(|alias| **alias != name).cloned().collect();
            let piece = *self.known.entry((name, aliases)).or_insert_with_key(|(name, aliases)| {
                mesh.pieces.push(name.clone());
                self.aliases.push(aliases.clone());
                mesh.pieces.len() as u32 - 1
            });
            for triangle in triangles.by_ref().take(length) {
                triangle.piece = piece;
            }
        }
    }

    /// Each run of triangles under its piece's name, and again under each alias.
    pub fn runs(&self, mesh: &Mesh) -> Vec<(String, Range<usize>)> {
        let mut runs = Vec::new();
        for (name, range) in mesh.piece_runs() {
            let aliases = &self.aliases[mesh.triangles[range.start].piece as usize];
            runs.push((name, range.clone()));
            runs.extend(aliases.iter().map(|alias| (alias.clone(), range.clone())));
        }
        runs
    }
}
