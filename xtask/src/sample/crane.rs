//! A crane: a small glTF file that uses what most exporters never write.

use std::path::PathBuf;

use serde_json::{Value, json};

const BYTE: u32 = 5121;
const SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, component: u32, numbers: &[f32]) -> usize {
        let start = self.bytes.len();
        for &number in numbers {
            match component {
                BYTE => self.bytes.push(number as u8),
                SHORT => self.bytes.extend((number as u16).to_le_bytes()),
                _ => self.bytes.extend(number.to_le_bytes()),
            }
        }
        self.views.push(
            json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }),
        );
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn add<const N: usize>(
        &mut self,
        component: u32,
        normalized: bool,
        rows: &[[f32; N]],
    ) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(component, rows.as_flattened());
        self.accessors.push(json!({ "bufferView": view, "componentType": component, "normalized": normalized, "count": rows.len(), "type": kind }));
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.add(FLOAT, false, rows)
    }

    /// A strip with no indices or normals. One vertex has five weights, but all are on joints that
    /// move alike, so a player of four agrees.
    fn mast(&mut self) -> Value {
        let mut joints = [
            [0.0; 4],
            [0.0; 4],
            [0.0, 1.0, 0.0, 0.0],
            [0.0, 1.0, 0.0, 0.0],
            [1.0, 2.0, 3.0, 4.0],
            [1.0, 0.0, 0.0, 0.0],
        ];
        let weights = [
            [255.0, 0.0, 0.0, 0.0],
            [255.0, 0.0, 0.0, 0.0],
            [102.0, 153.0, 0.0, 0.0],
            [153.0, 102.0, 0.0, 0.0],
            [51.0; 4],
            [255.0, 0.0, 0.0, 0.0],
        ];
        let first = [
            self.add(BYTE, false, &joints),
            self.add(SHORT, true, &weights.map(|row| row.map(|weight| weight * 257.0))),
        ];
        let mut more = [[0.0; 4]; 6];
        (joints, more[4][0]) = ([[0.0; 4]; 6], 51.0);
        joints[4][0] = 5.0;
        json!({
            "mode": 5,
            "attributes": {
                "POSITION": self.floats(&[0.0, 2.0, 4.0].map(|y| [[0.0, y, 0.0], [1.0, y, 0.0]]).concat()),
                "COLOR_0": self.add(BYTE, true, &[[255.0, 128.0, 0.0, 255.0]; 6]),
                "JOINTS_0": first[0],
                "WEIGHTS_0": first[1],
                "JOINTS_1": self.add(BYTE, false, &joints),
                "WEIGHTS_1": self.add(BYTE, true, &more),
            },
        })
    }

    /// A fan with a texture and a sparse target.
    fn flag(&mut self) -> Value {
        let (places, values) = (self.view(SHORT, &[2.0]), self.view(FLOAT, &[0.0, 0.0, 2.0]));
        let sparse = json!({ "count": 1, "indices": { "bufferView": places, "componentType": SHORT }, "values": { "bufferView": values } });
        self.accessors
            .push(json!({ "componentType": FLOAT, "count": 4, "type": "VEC3", "sparse": sparse }));
        let wave = self.accessors.len() - 1;
        json!({
            "mode": 6,
            "material": 0,
            "indices": self.add(BYTE, false, &[[0.0], [1.0], [2.0], [3.0]]),
            "attributes": {
                "POSITION": self.floats(&[[0.0, -1.0, 0.0], [2.0, -1.0, 0.0], [2.0, 0.0, 0.0], [0.0; 3]]),
                "NORMAL": self.floats(&[[0.0, 0.0, 1.0]; 4]),
                "TEXCOORD_0": self.add(SHORT, true, &[[0.0, 65535.0], [65535.0; 2], [65535.0, 0.0], [0.0; 2]]),
            },
            "targets": [{ "POSITION": wave }],
        })
    }

    fn animations(&mut self) -> Value {
        let second = self.floats(&[[0.0], [1.0]]);
        let half = 0.5f32.sqrt();
        let tracks = [
            (
                "swing",
                2,
                "rotation",
                "LINEAR",
                self.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, half, half]]),
            ),
            ("swing", 2, "scale", "STEP", self.floats(&[[1.0; 3], [2.0; 3]])),
            (
                "lift",
                1,
                "translation",
                "CUBICSPLINE",
                self.floats(&[0.0, 0.0, 8.0, 0.0, 2.0, 0.0].map(|y| [0.0, y, 0.0])),
            ),
        ];
        let animation = |own: &[(&str, usize, &str, &str, usize)]| {
            let channel = |(at, &(_, node, path, ..)): (usize, &(_, usize, &str, _, _))| json!({ "sampler": at, "target": { "node": node, "path": path } });
            let samplers = own.iter().map(|&(.., interpolation, output)| json!({ "input": second, "output": output, "interpolation": interpolation }));
            json!({ "name": own[0].0, "channels": own.iter().enumerate().map(channel).collect::<Value>(), "samplers": samplers.collect::<Value>() })
        };
        tracks.chunk_by(|a, b| a.0 == b.0).map(animation).collect()
    }
}

/// Each file's name and bytes.
pub fn files() -> Vec<(PathBuf, Vec<u8>)> {
    let mut buffer = Buffer::default();
    let (mast, flag, animations) = (buffer.mast(), buffer.flag(), buffer.animations());
    let unbind = [0.0, 2.0, 2.0, 2.0, 2.0, 2.0, 2.0]
        .map(|y| glam::Mat4::from_translation(glam::Vec3::NEG_Y * y).to_cols_array());
    let transform =
        json!({ "KHR_texture_transform": { "offset": [0.25, 0.25], "scale": [0.5, 0.5] } });
    let file = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_mesh_quantization", "KHR_texture_transform"],
        "extensionsRequired": ["KHR_mesh_quantization"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "name": "root", "matrix": glam::Mat4::from_scale(glam::vec3(-0.5, 0.5, 0.5)).to_cols_array(), "children": [1, 8] },
            { "name": "base", "children": [2] },
            { "name": "boom", "translation": [0, 2, 0], "children": [3, 4, 5, 6, 7, 9] },
            { "name": "a" }, { "name": "b" }, { "name": "c" }, { "name": "d" }, { "name": "hook" },
            { "name": "mast", "mesh": 0, "skin": 0 },
            { "name": "flag", "mesh": 1, "translation": [1, 2, 0] },
        ],
        "skins": [{ "joints": [1, 2, 3, 4, 5, 6, 7], "inverseBindMatrices": buffer.floats(&unbind) }],
        "meshes": [{ "primitives": [mast] }, { "primitives": [flag], "extras": { "targetNames": ["wave"] } }],
        "materials": [{ "name": "cloth", "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "extensions": transform } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "crane%20flag.png" }],
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "uri": "crane.bin", "byteLength": buffer.bytes.len() }],
    });
    let stripes = super::texture::png(8, |x, _| image::Rgb([250, 30 * x as u8, 40]));
    vec![
        ("crane.gltf".into(), format!("{file:#}\n").into()),
        ("crane.bin".into(), buffer.bytes),
        ("crane flag.png".into(), stripes),
    ]
}
