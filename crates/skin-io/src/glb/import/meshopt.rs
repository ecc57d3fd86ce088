//! Buffer views with meshopt compression. The `optimesh` crate decodes them, and trusts their layout.

use std::collections::BTreeMap;

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::faulty;
use crate::Error;

const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Where a view's compressed bytes are, and what they unpack to.
pub(super) struct Compressed {
    pub buffer: usize,
    offset: usize,
    length: usize,
    count: usize,
    stride: usize,
    mode: String,
    filter: String,
}

pub(super) fn is_named(extension: &str) -> bool {
    NAMES.contains(&extension)
}

/// Those of a file's `bufferViews` that are compressed, by their numbers.
pub(super) fn views(views: &Value) -> Result<BTreeMap<usize, Compressed>, Error> {
    let mut found = BTreeMap::new();
    for (index, view) in views.as_array().into_iter().flatten().enumerate() {
        if let Some(extension) = NAMES.iter().find_map(|name| view["extensions"].get(name)) {
            found.insert(index, Compressed::read(extension).ok_or_else(|| damaged(index))?);
        }
    }
    Ok(found)
}

pub(super) fn damaged(view: usize) -> Error {
    faulty(format!("the meshopt compression of buffer view {view} is damaged"))
}

/// Runs a filter on `bytes`, as little-endian numbers of `N` bytes each.
fn filter_as<T, const N: usize>(
    bytes: &mut [u8],
    (from_bytes, to_bytes): (impl Fn([u8; N]) -> T, impl Fn(T) -> [u8; N]),
    filter: fn(&mut [T]),
) {
    let words = bytes.as_chunks_mut::<N>().0;
    let mut numbers: Vec<_> = words.iter().copied().map(from_bytes).collect();
    filter(&mut numbers);
    words.iter_mut().zip(numbers).for_each(|(word, number)| *word = to_bytes(number));
}

impl Compressed {
    fn read(extension: &Value) -> Option<Self> {
        let number = |name: &str| Some(u32::try_from(extension[name].as_u64()?).ok()? as usize);
        Some(Self {
            buffer: number("buffer")?,
            offset: number("byteOffset").unwrap_or(0),
            length: number("byteLength")?,
            count: number("count")?,
            stride: number("byteStride")?,
            mode: extension["mode"].as_str()?.into(),
            filter: extension["filter"].as_str().unwrap_or("NONE").into(),
        })
    }

    pub fn unpacked_bytes(&self) -> u64 {
        self.count as u64 * self.stride as u64
    }

    /// The view's bytes, from the whole of its buffer, unless they are damaged.
    pub fn unpack(&self, buffer: &[u8]) -> Option<Vec<u8>> {
        let source = buffer.get(self.offset..)?.get(..self.length)?;
        match (self.mode.as_str(), self.stride) {
            ("ATTRIBUTES", 4..=256) if self.stride.is_multiple_of(4) => self.attributes(source),
            (_, 2 | 4) => self.indices(source),
            _ => None,
        }
    }

    fn indices(&self, source: &[u8]) -> Option<Vec<u8>> {
        // A triangle takes a byte at the least.
        if self.count > 3 * source.len() {
            return None;
        }
        let mut indices = vec![0u32; self.count];
        match self.mode.as_str() {
            "TRIANGLES" if self.count.is_multiple_of(3) => {
                indexcodec::decode_index_buffer(&mut indices, source).ok()?;
            }
            "INDICES" => indexcodec::decode_index_sequence(&mut indices, source).ok()?,
            _ => return None,
        }
        let bytes = |index: u32| index.to_le_bytes().into_iter().take(self.stride);
        Some(indices.into_iter().flat_map(bytes).collect())
    }

    fn attributes(&self, source: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.count * self.stride];
        vertexcodec::decode_vertex_buffer(&mut bytes, self.count, self.stride, source).ok()?;
        let signed_bytes = (i8::from_le_bytes, i8::to_le_bytes);
        let signed_shorts = (i16::from_le_bytes, i16::to_le_bytes);
        let shorts = (u16::from_le_bytes, u16::to_le_bytes);
        let words = (u32::from_le_bytes, u32::to_le_bytes);
        let all = &mut bytes;
        match (self.filter.as_str(), self.stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => filter_as(all, signed_bytes, vertexfilter::decode_filter_oct8),
            ("OCTAHEDRAL", 8) => filter_as(all, signed_shorts, vertexfilter::decode_filter_oct16),
            ("QUATERNION", 8) => filter_as(all, signed_shorts, vertexfilter::decode_filter_quat),
            ("EXPONENTIAL", _) => filter_as(all, words, vertexfilter::decode_filter_exp),
            ("COLOR", 4) => vertexfilter::decode_filter_color8(all),
            ("COLOR", 8) => filter_as(all, shorts, vertexfilter::decode_filter_color16),
            _ => return None,
        }
        Some(bytes)
    }
}
