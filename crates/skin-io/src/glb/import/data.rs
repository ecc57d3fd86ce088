//! A file's buffers and accessors, with every index and count checked before it is used.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use gltf::json::accessor::ComponentType;
use gltf::json::root::Get;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root, buffer};

use super::{Fetch, faulty};
use crate::Error;

/// The most numbers that are read from a file. A mesh that is shown twice counts twice.
const MOST_NUMBERS: usize = 128_000_000;

pub(super) struct Data<'b> {
    pub root: Root,
    buffers: Vec<Cow<'b, [u8]>>,
    numbers_left: Cell<usize>,
}

/// The bytes that a `uri` holds, or those of the file that it names.
pub(super) fn resolve(uri: &str, fetch: Fetch) -> Result<Vec<u8>, Error> {
    if let Some((_, text)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        return base64::prelude::BASE64_STANDARD
            .decode(text)
            .map_err(|error| faulty(format!("embedded data is damaged: {error}")));
    }
    let refuse = |cause: &str| {
        Error::External(format!(
            "cannot read `{}`: {cause}",
            String::from_iter(uri.chars().take(200))
        ))
    };
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    if name.contains(':') || name.starts_with(['/', '\\']) {
        return Err(refuse("only files in this file's own folder are read"));
    }
    fetch(&name).map_err(|cause| refuse(&cause))
}

fn decode(bytes: &[u8], kind: ComponentType, normalized: bool) -> f64 {
    let (value, most) = match (kind, bytes) {
        (ComponentType::I8, &[a]) => (f64::from(a.cast_signed()), 127.0),
        (ComponentType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), 32767.0),
        (ComponentType::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
        (_, &[a]) => (a.into(), 255.0),
        (_, &[a, b]) => (u16::from_le_bytes([a, b]).into(), 65535.0),
        _ => (bytes.try_into().map_or(0, u32::from_le_bytes).into(), 1.0),
    };
    if normalized { (value / most).max(-1.0) } else { value }
}

impl<'b> Data<'b> {
    /// `blob` is the binary chunk of a `.glb` file.
    pub fn new(root: Root, mut blob: Option<Cow<'b, [u8]>>, fetch: Fetch) -> Result<Self, Error> {
        let mut held = 0;
        let mut buffers = Vec::new();
        for buffer in &root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => resolve(uri, fetch)?.into(),
                None => blob.take().ok_or_else(|| faulty("a buffer has no data"))?,
            };
            held += bytes.len();
            if held > 4 * MOST_NUMBERS {
                return Err(Error::Limit(format!(
                    "the buffers are past the limit of {} bytes",
                    4 * MOST_NUMBERS
                )));
            }
            buffers.push(bytes);
        }
        Ok(Self { root, buffers, numbers_left: MOST_NUMBERS.into() })
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T, Error>
    where
        Root: Get<T>,
    {
        let kind =
            || std::any::type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
        self.root.get(index).ok_or_else(|| faulty(format!("there is no {} {index}", kind())))
    }

    /// Counts work against the limit.
    pub fn spend(&self, numbers: usize) -> Result<(), Error> {
        let left = self.numbers_left.get().checked_sub(numbers);
        self.numbers_left.set(left.ok_or_else(|| {
            Error::Limit(format!("this file is past the limit of {MOST_NUMBERS} numbers"))
        })?);
        Ok(())
    }

    pub fn view(&self, index: Index<buffer::View>) -> Result<&[u8], Error> {
        let view = self.get(index)?;
        let buffer = self.buffers.get(view.buffer.value());
        let bytes = buffer.and_then(|buffer| {
            buffer
                .get(view.byte_offset.map_or(0, |offset| offset.0 as usize)..)?
                .get(..view.byte_length.0 as usize)
        });
        bytes.ok_or_else(|| {
            faulty(format!("buffer view {index} reaches past the end of its buffer"))
        })
    }

    /// `count` items of `size` bytes each.
    fn items(
        &self,
        view: Index<buffer::View>,
        offset: u64,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, Error> {
        let stride = self.get(view)?.byte_stride.map_or(size, |stride| stride.0.max(size));
        let end =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = self.view(view)?.get(offset as usize..).and_then(|bytes| bytes.get(..end));
        let bytes = bytes.ok_or_else(|| {
            faulty(format!("an accessor reaches past the end of buffer view {view}"))
        })?;
        Ok(bytes.chunks(stride).map(move |item| &item[..size]))
    }

    /// An accessor's rows, which must have `N` numbers. A fourth that it lacks is 1, as for a colour.
    pub fn rows<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>, Error> {
        let accessor = self.get(index)?;
        let wrong = |what: &str| faulty(format!("accessor {index} {what}"));
        let (Valid(kind), Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err(wrong("is of no known type"));
        };
        let (kind, width, count) = (kind.0, shape.multiplicity(), accessor.count.0 as usize);
        if width != N && (width, N) != (3, 4) {
            return Err(wrong(&format!("has {width} numbers in a row, and should have {N}")));
        }
        self.spend(count.saturating_mul(N))?;
        let row = |item: &[u8]| {
            let mut parts = item.chunks(kind.size());
            [(); N].map(|()| {
                parts.next().map_or(1.0, |bytes| decode(bytes, kind, accessor.normalized) as f32)
            })
        };
        let size = width * kind.size();
        let mut rows: Vec<_> = match accessor.buffer_view {
            Some(view) => self
                .items(view, accessor.byte_offset.map_or(0, |offset| offset.0), size, count)?
                .map(row)
                .collect(),
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values, listed) =
                (&sparse.indices, &sparse.values, sparse.count.0 as usize);
            let Valid(place_kind) = &places.component_type else {
                return Err(wrong("has sparse indices of no known type"));
            };
            self.spend(listed)?;
            let places =
                self.items(places.buffer_view, places.byte_offset.0, place_kind.0.size(), listed)?;
            for (place, value) in
                places.zip(self.items(values.buffer_view, values.byte_offset.0, size, listed)?)
            {
                *rows
                    .get_mut(decode(place, place_kind.0, false) as usize)
                    .ok_or_else(|| wrong("has a sparse index past its end"))? = row(value);
            }
        }
        if rows.as_flattened().iter().all(|number| number.is_finite()) {
            Ok(rows)
        } else {
            Err(wrong("holds a number that is not finite"))
        }
    }

    /// The same, for one that must have `count` rows.
    pub fn exactly<const N: usize>(
        &self,
        index: Index<Accessor>,
        count: usize,
    ) -> Result<Vec<[f32; N]>, Error> {
        match self.get(index)?.count.0 {
            found if found == count as u64 => self.rows(index),
            found => {
                Err(faulty(format!("accessor {index} has {found} rows, and should have {count}")))
            }
        }
    }
}
