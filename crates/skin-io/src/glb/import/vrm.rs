//! What VRM 0.x and 1.0 add to a skeleton: a table of bones, and the way that it faces.

use std::collections::{BTreeMap, BTreeSet};

use gltf::json::scene::UnitQuaternion;
use gltf::json::{Index, Node, Root};
use serde_json::Value;

/// It is empty for a file that is no VRM.
#[derive(Default)]
pub(super) struct Avatar {
    /// For some of the file's nodes, a name such as `leftUpperArm`.
    pub bones: BTreeMap<usize, String>,
    /// VRM 0.x faces -Z. VRM 1.0 faces +Z, as any glTF does.
    faces_back: bool,
}

impl Avatar {
    /// From the `extensions` of the whole file.
    pub fn read(extensions: &Value) -> Self {
        let bone =
            |name: &str, entry: &Value| Some((entry["node"].as_u64()? as usize, name.into()));
        if let Some(new) = extensions.get("VRMC_vrm") {
            let table = new["humanoid"]["humanBones"].as_object().into_iter().flatten();
            let bones = table.filter_map(|(name, entry)| bone(name, entry)).collect();
            return Self { bones, faces_back: false };
        }
        let Some(old) = extensions.get("VRM") else { return Self::default() };
        let table = old["humanoid"]["humanBones"].as_array().into_iter().flatten();
        let bones = table.filter_map(|entry| bone(entry["bone"].as_str()?, entry)).collect();
        Self { bones, faces_back: true }
    }

    /// Puts a figure that faces back under one more node, which turns it round.
    pub fn face_forward(&self, root: &mut Root) {
        if !self.faces_back {
            return;
        }
        let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: BTreeSet<_> = children.map(Index::value).collect();
        let tops = (0..root.nodes.len()).filter(|node| !children.contains(node));
        root.nodes.push(Node {
            name: Some("facing".into()),
            rotation: Some(UnitQuaternion([0.0, 1.0, 0.0, 0.0])),
            children: Some(tops.map(|node| Index::new(node as u32)).collect()),
            ..Node::default()
        });
    }
}
