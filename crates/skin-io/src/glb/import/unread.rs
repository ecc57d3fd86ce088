//! What a file has for a modern renderer, and no skin has a place for.

use gltf::json::{Material, Root};

/// Extensions that are read, or that have a warning of their own.
const HANDLED: [&str; 5] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
];

/// A sentence for each kind of thing.
pub(super) fn notes(root: &Root) -> Vec<String> {
    let any = |has: fn(&Material) -> bool| root.materials.iter().any(has);
    let kinds = [
        ("normal maps", any(|material| material.normal_texture.is_some())),
        ("occlusion maps", any(|material| material.occlusion_texture.is_some())),
        ("emissive maps", any(|material| material.emissive_texture.is_some())),
        (
            "metallic and roughness maps",
            any(|material| material.pbr_metallic_roughness.metallic_roughness_texture.is_some()),
        ),
        ("Fast64's textures and colours", any(has_only_fast64)),
        ("cameras", !root.cameras.is_empty()),
        ("all scenes but the one that is shown", root.scenes.len() > 1),
    ];
    let kinds = kinds.into_iter().filter(|&(_, has)| has);
    let extensions = root.extensions_used.iter().filter(|name| !HANDLED.contains(&name.as_str()));
    kinds
        .map(|(what, _)| format!("{what} are left out"))
        .chain(extensions.map(|name| format!("the extension {name} is left out")))
        .collect()
}

fn has_only_fast64(material: &Material) -> bool {
    material.pbr_metallic_roughness.base_color_texture.is_none()
        && material.extras.as_ref().is_some_and(|extras| extras.get().contains("\"f3d_mat\""))
}
