//! The binary chunk, with its views and accessors.

use serde_json::{Value, json};

use crate::Error;

pub(super) const VERTICES: u32 = 34962;
pub(super) const INDICES: u32 = 34963;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    not_finite: bool,
}

fn bounds<const N: usize>(rows: impl Iterator<Item = [f32; N]> + Clone) -> [Vec<f64>; 2] {
    [f32::min, f32::max].map(|pick| {
        (0..N)
            .map(|at| rows.clone().map(|row| row[at]).reduce(pick).unwrap_or(0.0).into())
            .collect()
    })
}

impl Buffer {
    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>, target: Option<u32>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(super::without_empty(json!({
            "buffer": 0,
            "byteOffset": start,
            "byteLength": self.bytes.len() - start,
            "target": target,
        })));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn float_view<const N: usize>(&mut self, rows: &[[f32; N]], target: Option<u32>) -> usize {
        self.not_finite |= !rows.as_flattened().iter().all(|number| number.is_finite());
        self.view(rows.as_flattened().iter().flat_map(|number| number.to_le_bytes()), target)
    }

    fn accessor(&mut self, accessor: Value) -> usize {
        self.accessors.push(super::without_empty(accessor));
        self.accessors.len() - 1
    }

    pub fn floats<const N: usize>(
        &mut self,
        kind: &str,
        rows: &[[f32; N]],
        target: Option<u32>,
    ) -> usize {
        let view = self.float_view(rows, target);
        self.accessor(json!({
            "bufferView": view,
            "componentType": FLOAT,
            "type": kind,
            "count": rows.len(),
        }))
    }

    /// With the `min` and `max` that positions and times must have.
    pub fn bounded<const N: usize>(
        &mut self,
        kind: &str,
        rows: &[[f32; N]],
        target: Option<u32>,
    ) -> usize {
        let index = self.floats(kind, rows, target);
        let [min, max] = bounds(rows.iter().copied());
        self.accessors[index]["min"] = min.into();
        self.accessors[index]["max"] = max.into();
        index
    }

    pub fn shorts<const N: usize>(&mut self, kind: &str, rows: &[[u16; N]], target: u32) -> usize {
        let view = self
            .view(rows.as_flattened().iter().flat_map(|number| number.to_le_bytes()), Some(target));
        self.accessor(json!({
            "bufferView": view,
            "componentType": UNSIGNED_SHORT,
            "type": kind,
            "count": rows.len(),
        }))
    }

    /// `count` vectors, all zero but the ones at `indices`, which rise.
    pub fn sparse(&mut self, count: usize, indices: &[u32], values: &[[f32; 3]]) -> usize {
        let [min, max] =
            bounds(values.iter().copied().chain((values.len() < count).then_some([0.0; 3])));
        let sparse = (!values.is_empty()).then(|| {
            let places = self.view(indices.iter().flat_map(|index| index.to_le_bytes()), None);
            let view = self.float_view(values, None);
            json!({
                "count": values.len(),
                "indices": { "bufferView": places, "componentType": UNSIGNED_INT },
                "values": { "bufferView": view },
            })
        });
        self.accessor(json!({
            "componentType": FLOAT,
            "type": "VEC3",
            "count": count,
            "min": min,
            "max": max,
            "sparse": sparse,
        }))
    }

    pub fn finish(self, mut root: Value) -> Result<Vec<u8>, Error> {
        if self.not_finite {
            return Err(Error::NotFinite);
        }
        root["accessors"] = self.accessors.into();
        root["bufferViews"] = self.views.into();
        root["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = root.to_string().into_bytes();
        let length = 28 + json.len().next_multiple_of(4) + self.bytes.len();
        let length = u32::try_from(length)
            .map_err(|_| Error::Limit("a .glb file has a limit of 4 GiB".into()))?;
        let file = gltf::Glb {
            header: gltf::binary::Header { length, ..header },
            json: json.into(),
            bin: Some(self.bytes.into()),
        };
        file.to_vec().map_err(|error| Error::Unreadable(error.to_string()))
    }
}
