//! Reads any skinned or rigid glTF 2.0 file, text or binary. The `gltf` crate parses it; its indices
//! and counts are checked here, since the crate's own readers trust them.

mod clips;
mod data;
mod drives;
mod materials;
mod nodes;
mod pieces;
mod surface;
mod unread;

use std::collections::BTreeSet;
use std::ops::Range;

use gltf::json::{self, Root};
use skinning::{Skin, Target};

use crate::Error;
use data::Data;
use drives::Drives;
use nodes::Nodes;
use pieces::Pieces;
use surface::Surface;

/// Reads the file of a name, which is relative to the glTF file's folder, or says why not.
pub type Fetch<'f> = &'f mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// Extensions that a file may require: those that are read, and those that change only light.
const KNOWN: [&str; 5] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_lights_punctual",
];
const NAMED: [(&str, &str); 4] = [
    ("draco", "Draco compression"),
    ("meshopt", "meshopt compression"),
    ("basisu", "KTX2 textures"),
    ("webp", "WebP textures"),
];

/// What a glTF file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// In metres. It has no triangles if the file holds only animation.
    pub skin: Skin,
    /// Stretches of its triangles, each with the name of its node, and again with that of its mesh.
    pub parts: Vec<(String, Range<usize>)>,
    /// For each node, whether a skin has it as a joint.
    pub is_joint: Vec<bool>,
    /// For each target, the weight that the file gives it, which is baked into the shape.
    pub weights: Vec<f32>,
    /// What the file has that is left out.
    pub warnings: Vec<String>,
    /// The same for what no console has a use for, such as a normal map.
    pub notes: Vec<String>,
    /// Whether it was written with [aimed bones](super::Options::aim_bones). The skin's nodes have
    /// the axes of their drives again.
    pub aimed_bones: bool,
}

fn faulty(message: impl std::fmt::Display) -> Error {
    Error::Unreadable(format!("this glTF file is faulty: {message}"))
}

fn open<'b>(bytes: &'b [u8], fetch: Fetch) -> Result<Data<'b>, Error> {
    const HEADER_BYTES: u32 = 12;
    let (text, blob) = match *bytes {
        // The crate takes the header's size from this length without looking.
        [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..]
            if u32::from_le_bytes([a, b, c, d]) >= HEADER_BYTES =>
        {
            gltf::Glb::from_slice(bytes).map(|file| (file.json, file.bin)).map_err(faulty)?
        }
        _ => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), None),
    };
    let root = Root::from_slice(&text).map_err(|error| {
        Error::Unreadable(format!("this is not a whole glTF 2.0 file: {error}"))
    })?;
    if let Some(name) = root.extensions_required.iter().find(|name| !KNOWN.contains(&name.as_str()))
    {
        let what = NAMED
            .iter()
            .find(|(part, _)| name.contains(part))
            .map_or("an extension", |(_, what)| what);
        return Err(Error::Unsupported(format!(
            "this file needs {what} ({name}), which is not read"
        )));
    }
    Data::new(root, blob, fetch)
}

/// The names of a mesh's targets, as most exporters store them.
fn target_names(mesh: &json::Mesh) -> Vec<String> {
    let extras: serde_json::Value = mesh
        .extras
        .as_ref()
        .and_then(|extras| serde_json::from_str(extras.get()).ok())
        .unwrap_or_default();
    let count = mesh
        .primitives
        .iter()
        .map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len))
        .max()
        .unwrap_or(0);
    (0..count)
        .map(|at| {
            extras["targetNames"][at].as_str().map_or_else(|| format!("target {at}"), String::from)
        })
        .collect()
}

/// Reads a `.glb` or `.gltf` file, with its clips at `rate` frames in a second.
///
/// # Errors
/// If it is faulty, is past a limit, needs an extension that is not read, or `fetch` gives no buffer.
pub fn import(bytes: &[u8], rate: f32, fetch: Fetch) -> Result<Imported, Error> {
    let data = open(bytes, fetch)?;
    let mut warnings = BTreeSet::new();
    let drives = Drives::read(&data.root).unwrap_or_else(|| {
        warnings
            .insert("the drives in extras.sinew do not suit this file, and are left out".into());
        Drives::default()
    });
    let nodes = Nodes::new(&data, &drives.helper_nodes())?;
    if data.root.extensions_used.iter().any(|name| name == "KHR_materials_pbrSpecularGlossiness") {
        warnings.insert("specular-glossiness materials are left out".into());
    }
    let (mut skin, mappings) = (Skin::default(), materials::read(&data, fetch, &mut warnings)?);
    skin.nodes = nodes.for_skin(&data);
    let mut surface = Surface {
        data: &data,
        nodes: &nodes,
        mappings: Vec::new(),
        skin,
        vertices: Vec::new(),
        warnings,
    };
    (surface.skin.mesh.materials, surface.mappings) = mappings.into_iter().unzip();
    let moved: BTreeSet<_> = data
        .root
        .animations
        .iter()
        .flat_map(|animation| &animation.channels)
        .map(|channel| channel.target.node.value())
        .collect();
    let animated: Vec<_> = (0..nodes.order.len()).map(|node| moved.contains(&node)).collect();
    let (mut pieces, mut weights, mut targets) =
        (Pieces::default(), Vec::new(), vec![0..0; animated.len()]);
    for &index in nodes.order.iter().filter(|&&node| nodes.shown[node]) {
        let node = &data.root.nodes[index];
        let Some(mesh) = node.mesh.map(|mesh| data.get(mesh)).transpose()? else { continue };
        let skinned = node
            .skin
            .map(|skin| nodes::joints(&data, skin))
            .transpose()?
            .filter(|joints| !joints.is_empty());
        let joints = skinned.unwrap_or_else(|| vec![nodes.holder(index, &animated)]);
        let names = target_names(mesh);
        // Each of these takes as much room as some hundreds of numbers.
        data.spend(256 * (names.len() + mesh.primitives.len()))?;
        targets[index] = weights.len()..weights.len() + names.len();
        weights
            .extend(node.weights.iter().chain(&mesh.weights).take(1).flatten().take(names.len()));
        weights.resize(targets[index].end, 0.0);
        surface.skin.targets.extend(names.into_iter().map(|name| Target::new(name, Vec::new())));
        for primitive in &mesh.primitives {
            let first = surface.skin.mesh.triangles.len();
            surface.add(primitive, &joints, targets[index].start)?;
            pieces.label(&mut surface.skin.mesh, first, (node, mesh, primitive));
        }
    }
    let warnings = std::mem::take(&mut surface.warnings).into_iter().collect();
    let mut skin = surface.finish();
    skin.clips =
        clips::Sampler { data: &data, nodes: &nodes, targets: &targets, weights: &weights, rate }
            .clips()?;
    skin.validate()?;
    skin.bake_targets(&weights);
    let aimed_bones = drives.restore(&mut skin, &nodes.numbers);
    let notes = unread::notes(&data.root);
    let parts = pieces.runs(&skin.mesh);
    let is_joint = nodes.order.iter().map(|&node| nodes.is_joint[node]).collect();
    Ok(Imported { skin, parts, is_joint, weights, warnings, notes, aimed_bones })
}
