//! Gives materials of their own to triangles that share a texture, but are not drawn alike.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::survey::Surveyed;
use crate::{Material, Mesh};

/// A material costs the console more than it saves by culling fewer triangles than this.
const LEAST_CULLED: usize = 16;

/// Moves the triangles to a copy of their material, which shares its textures.
fn set_apart(mesh: &mut Mesh, triangles: &[usize], kind: &str) {
    let own = &mesh.materials[mesh.triangles[triangles[0]].material as usize];
    let name =
        if own.name == super::FLAT_NAME { kind.into() } else { format!("{} {kind}", own.name) };
    let taken = |name: &str| mesh.materials.iter().any(|material| material.name == name);
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let name = [name.clone()].into_iter().chain(numbered).find(|name| !taken(name));
    let copy = Material { name: name.unwrap_or_default(), ..own.clone() };
    triangles.iter().for_each(|&at| mesh.triangles[at].material = mesh.materials.len() as u32);
    mesh.materials.push(copy);
}

/// The triangles of each material, by some property.
fn classes<K: Ord>(mesh: &Mesh, key: impl Fn(usize) -> K) -> Vec<BTreeMap<K, Vec<usize>>> {
    let mut all = Vec::from_iter(mesh.materials.iter().map(|_| BTreeMap::<_, Vec<_>>::new()));
    for (index, triangle) in mesh.triangles.iter().enumerate() {
        all[triangle.material as usize].entry(key(index)).or_default().push(index);
    }
    all
}

pub(super) fn by_layer(mesh: &mut Mesh) {
    for layers in classes(mesh, |index| mesh.triangles[index].layer) {
        for (layer, triangles) in layers.into_iter().skip(1) {
            set_apart(mesh, &triangles, layer.name());
        }
    }
}

/// Sets what is unlit apart from what is lit, while there are fewer than `most` materials.
pub(super) fn by_lighting(mesh: &mut Mesh, surveyed: &[Surveyed], most: usize) {
    for sides in classes(mesh, |index| surveyed[index].flags.lit).into_iter().rev() {
        // A triangle that found nothing to paint has no flags, and so no opacity.
        if let Some(unlit) = sides.get(&false)
            && unlit.iter().any(|&index| surveyed[index].flags.opacity > 0.0)
            && sides.len() == 2
            && mesh.materials.len() < most
        {
            set_apart(mesh, unlit, "unlit");
        }
    }
}

/// Sets what is two-sided apart from what can be culled, while there are fewer than `most` materials.
pub(super) fn by_sides(mesh: &mut Mesh, surveyed: &[Surveyed], most: usize) {
    let mut mixed = classes(mesh, |index| surveyed[index].flags.two_sided);
    mixed.retain(|sides| sides.len() == 2 && sides[&false].len() >= LEAST_CULLED);
    mixed.sort_by_key(|sides| Reverse(sides[&false].len()));
    for sides in mixed.iter().take(most.saturating_sub(mesh.materials.len())) {
        set_apart(mesh, &sides[&true], "two-sided");
    }
}
