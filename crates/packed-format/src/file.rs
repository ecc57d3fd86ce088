//! The header and its table of sections.

use std::borrow::Cow;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::Fault;
use crate::records::*;

/// The number of the format that is written.
pub const VERSION: u16 = 1;
const MAGIC: [u8; 4] = *b"SNW\x1a";
/// The RDP loads textures from such addresses.
const ALIGNMENT: usize = 8;
const SECTIONS: usize = 15;

#[derive(Default, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: U16,
    cache: U16,
    size: U32,
    units_per_metre: F32,
    step: F32,
    reserved: U32,
    /// Each one's offset, and how many records it has.
    sections: [[U32; 2]; SECTIONS],
}

macro_rules! sections {
    ($($name:ident: $record:ty,)*) => {
        /// A whole file. One that was parsed borrows its sections.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Packed<'a> {
            /// The most corners in a batch.
            pub cache: u16,
            /// The scale of the nodes' translations, and of what is played.
            pub units_per_metre: f32,
            /// The length of a point's step, in those units.
            pub step: f32,
            /// UTF-8, each with a zero after it.
            pub names: Cow<'a, [u8]>,
            /// The textures' palettes and texels.
            pub texels: Cow<'a, [u8]>,
            $(#[doc = concat!("See [`", stringify!($record), "`].")] pub $name: Cow<'a, [$record]>,)*
        }

        impl Default for Packed<'_> {
            fn default() -> Self {
                Self { cache: 70, units_per_metre: 1000.0, step: 1.0, names: vec![0].into(), texels: Cow::default(), $($name: Cow::default()),* }
            }
        }

        impl<'a> Packed<'a> {
            /// The sections that have records, in the file's order. Names and texels come before them.
            pub const LISTS: &'static [&'static str] = &[$(stringify!($name)),*];

            /// Every record of one of [`Self::LISTS`].
            pub fn dump(&self, list: &str) -> Option<Vec<Fields>> {
                match list {
                    $(stringify!($name) => Some(self.$name.iter().map(Record::fields).collect()),)*
                    _ => None,
                }
            }

            fn sections(&self) -> [(&[u8], usize); SECTIONS] {
                [(&self.names, self.names.len()), (&self.texels, self.texels.len()), $((self.$name.as_bytes(), self.$name.len())),*]
            }

            fn of_header(header: &Header, bytes: &'a [u8]) -> Result<Self, Fault> {
                let mut places = header.sections.iter();
                Ok(Self {
                    cache: header.cache.get(),
                    units_per_metre: header.units_per_metre.get(),
                    step: header.step.get(),
                    names: section("names", places.next(), bytes)?,
                    texels: section("texels", places.next(), bytes)?,
                    $($name: section(stringify!($name), places.next(), bytes)?,)*
                })
            }
        }
    };
}

sections! {
    nodes: Node,
    parts: Part,
    part_nodes: PartNode,
    points: Point,
    materials: Material,
    textures: Texture,
    batches: Batch,
    corners: Corner,
    looks: Look,
    triangles: Triangle,
    clips: Clip,
    tracks: Track,
    keys: Key,
}

fn section<'a, T: Clone + FromBytes + Immutable + Unaligned>(
    name: &'static str,
    place: Option<&[U32; 2]>,
    bytes: &'a [u8],
) -> Result<Cow<'a, [T]>, Fault> {
    let [offset, count] = place.copied().unwrap_or_default().map(|word| word.get() as usize);
    let from = bytes.get(offset..).filter(|_| offset % ALIGNMENT == 0);
    let records = from.and_then(|from| <[T]>::ref_from_prefix_with_elems(from, count).ok());
    records.map(|(records, _)| records.into()).ok_or(Fault::Damaged { section: name, record: 0 })
}

impl<'a> Packed<'a> {
    /// Reads a file in place, and checks every index and number in it.
    ///
    /// # Errors
    /// The first fault.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        let cut_short = Fault::Damaged { section: "bytes", record: bytes.len() };
        if !bytes.starts_with(&MAGIC) {
            return Err(Fault::NotPacked);
        }
        let (header, _) = Header::ref_from_prefix(bytes).map_err(|_| cut_short.clone())?;
        if header.version != VERSION {
            return Err(Fault::Version(header.version.get()));
        }
        let file =
            Self::of_header(header, bytes.get(..header.size.get() as usize).ok_or(cut_short)?)?;
        file.validate().map(|()| file)
    }

    /// The file.
    ///
    /// # Errors
    /// If [`Self::parse`] would refuse it.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Fault> {
        self.validate()?;
        let mut header = Header {
            magic: MAGIC,
            version: VERSION.into(),
            cache: self.cache.into(),
            units_per_metre: self.units_per_metre.into(),
            step: self.step.into(),
            ..Header::default()
        };
        let mut bytes = vec![0; size_of::<Header>()];
        for (place, (records, count)) in header.sections.iter_mut().zip(self.sections()) {
            *place = [bytes.len(), count].map(|word| U32::new(word as u32));
            bytes.extend(records);
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
        }
        header.size.set(bytes.len() as u32);
        bytes[..size_of::<Header>()].copy_from_slice(header.as_bytes());
        Ok(bytes)
    }

    /// The name at an offset.
    pub fn name(&self, offset: U32) -> String {
        let from = self.names.get(offset.get() as usize..).unwrap_or_default();
        String::from_utf8_lossy(from.split(|&byte| byte == 0).next().unwrap_or_default())
            .into_owned()
    }

    /// How many vertices the parts have.
    pub fn vertex_count(&self) -> usize {
        self.parts.iter().map(|part| usize::from(part.vertices.get())).sum()
    }

    /// How often a texture is loaded when the batches are drawn in order.
    pub fn texture_loads(&self) -> usize {
        let textures = self
            .batches
            .iter()
            .filter_map(|batch| self.materials.get(usize::from(batch.material.get())));
        let mut textures: Vec<_> =
            textures.map(|material| material.texture).filter(|&texture| texture != NONE).collect();
        textures.dedup();
        textures.len()
    }

    /// The size of the clips with their tracks and keys.
    pub fn clip_bytes(&self) -> usize {
        self.clips.as_bytes().len() + self.tracks.as_bytes().len() + self.keys.as_bytes().len()
    }

    /// What one character takes besides the file: its pose, matrices, vertices, and corners as a
    /// graphics library wants them.
    pub fn working_bytes(&self) -> usize {
        const JOINT_AND_MATRIX: usize = 36 + 48;
        const VERTEX: usize = 24;
        const CORNER: usize = 16;
        JOINT_AND_MATRIX * self.nodes.len()
            + VERTEX * self.vertex_count()
            + CORNER * self.corners.len()
    }
}
