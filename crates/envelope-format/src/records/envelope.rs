//! Envelopes: one skin moved by several nodes.

use std::borrow::Cow;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::field::Element;
use crate::{Float, NONE, Value, Word, Words};

/// The kinds of node that can move a part. Each is the tag of the list that holds it.
pub mod node_kind {
    /// An [`Obj`](crate::Obj).
    pub const OBJ: u32 = 0x0002_0000;
    /// A [`ChainRoot`](crate::ChainRoot).
    pub const CHAIN_ROOT: u32 = 0x0024_0000;
    /// A [`Joint`](crate::Joint).
    pub const JOINT: u32 = 0x0025_0000;
    /// An [`Effector`](crate::Effector).
    pub const EFFECTOR: u32 = 0x0026_0000;
}

/// The node that moves a part, whichever way the part stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeRef {
    /// A node of this file.
    Local {
        /// One of [`node_kind`].
        kind: u32,
        /// Its place in that list.
        index: u32,
    },
    /// A node of another file. Both fields index the ExternalNameList.
    External {
        /// The file's name, without directories.
        file: u32,
        /// The node's name in that file.
        name: u32,
    },
}

impl NodeRef {
    /// The four words that store it: kind, index, external file name and external obj name.
    pub fn words(self) -> [u32; 4] {
        match self {
            Self::Local { kind, index } => [kind, index, NONE, NONE],
            Self::External { file, name } => [NONE, NONE, file, name],
        }
    }

    fn from_words([kind, index, file, name]: [u32; 4]) -> Self {
        if kind == NONE { Self::External { file, name } } else { Self::Local { kind, index } }
    }
}

record! {
    /// One skin. Each vertex belongs to one part; a triangle may take its corners from several.
    Envelope "envelope" 0x0022_0100 frame { extensible: true }
    head {
        envelope_name_index: u32 = NONE;
        envelope_type: u32 = 0;
        [full_weighted_part_num = full_weighted_parts.len()];
        [weighted_part_num = weighted_parts.len()];
        [morph_part_num = morph_parts.len()];
        [envelope_tri_num = envelope_tris.len()]
    }
    arrays {
        full_weighted_parts: Vec<FullWeightedPart<'a>> = [full_weighted_part_num];
        weighted_parts: Vec<WeightedPart<'a>> = [weighted_part_num];
        morph_parts: Vec<MorphPart<'a>> = [morph_part_num]
    }
    packed { envelope_tris: EnvelopeTri = [envelope_tri_num] }
}

record! {
    /// Vertices that follow one node.
    FullWeightedPart "full_weighted_part" 0x0022_0110 frame { extensible: true }
    head {
        full_weighted_part_name_index: u32 = NONE;
        kind_of_transform_node_full: u32 = NONE;
        transform_node_index_full: u32 = NONE;
        external_transform_obj_file_name_index: u32 = NONE;
        external_transform_obj_name_index: u32 = NONE;
        full_weighted_vtx_group_index: u32 = NONE;
        full_weighted_vtx_nv_group_index: u32 = NONE;
        full_weighted_tri_nv_group_index: u32 = NONE;
        full_weighted_vtx_color_group_index: u32 = NONE;
        full_weighted_tri_color_group_index: u32 = NONE;
        full_weighted_st_group_index: u32 = NONE
    }
}

record! {
    /// Vertices blended from several nodes, each of which has its own copy of them.
    ///
    /// That the six group arrays list local nodes, then external ones, is our reading.
    WeightedPart "weighted_part" 0x0022_0120 frame { extensible: true }
    head {
        weighted_part_name_index: u32 = NONE;
        [affected_node_num = affected_node_index.len()];
        weight_st_group_index: u32 = NONE;
        [external_affected_obj_num = external_affected_obj_name_index.len()]
    }
    arrays {
        kind_of_affected_node: Words<'a> = [affected_node_num];
        affected_node_index: Words<'a> = [affected_node_num];
        external_affected_obj_file_name_index: Words<'a> = [external_affected_obj_num];
        external_affected_obj_name_index: Words<'a> = [external_affected_obj_num];
        weight_group_index: Words<'a> = [affected_node_num + external_affected_obj_num];
        weight_vtx_group_index: Words<'a> = [affected_node_num + external_affected_obj_num];
        weight_vtx_nv_group_index: Words<'a> = [affected_node_num + external_affected_obj_num];
        weight_tri_nv_group_index: Words<'a> = [affected_node_num + external_affected_obj_num];
        weight_vtx_color_group_index: Words<'a> = [affected_node_num + external_affected_obj_num];
        weight_tri_color_group_index: Words<'a> = [affected_node_num + external_affected_obj_num]
    }
}

record! {
    /// Vertices looked up in tables, by the angle between two nodes. The tables are in the first
    /// node's space, at equal steps from 0° to 180°. Where the extension sizes stand is our
    /// reading.
    MorphPart "morph_part" 0x0022_0130 frame { extensible: true }
    head {
        morph_part_name_index: u32 = NONE;
        kind_of_morph_node: [u32; 2] = [NONE; 2];
        morph_node_index: [u32; 2] = [NONE; 2];
        external_morph_obj_file_name_index: [u32; 2] = [NONE; 2];
        external_morph_obj_name_index: [u32; 2] = [NONE; 2];
        morph_st_group_index: u32 = NONE;
        [table_num = morph_vtx_group_index.len()]
    }
    arrays {
        morph_vtx_group_index: Words<'a> = [table_num];
        morph_vtx_nv_group_index: Words<'a> = [table_num];
        morph_tri_nv_group_index: Words<'a> = [table_num];
        morph_vtx_color_group_index: Words<'a> = [table_num];
        morph_tri_color_group_index: Words<'a> = [table_num]
    }
}

record! {
    /// A triangle of an envelope. Where the extension sizes stand is our reading, and one without
    /// them is read too.
    EnvelopeTri "envelope_tri" 0x0022_0180 frame { extensible: true, form: crate::form::envelope_tri }
    head {
        /// The tag of the part that holds the triangle's own normal and colour.
        kind_of_part: u32 = NONE;
        part_index: u32 = NONE;
        tri_nv_index: u32 = NONE;
        tri_color_index: u32 = NONE;
        weight_index_tri: u32 = NONE
    }
    arrays { envelope_vtx: Cow<'a, [EnvelopeVtx]> = [3] }
}

record! {
    /// One node's share of each vertex of a part, in percent. That it has no extension is our
    /// reading.
    WeightGroup "weight_group" 0x0023_0100
    head { weight_group_name_index: u32 = NONE; [weight_num = weight.len()] }
    arrays { weight: Cow<'a, [Float]> = [weight_num] }
}

/// A corner of an [`EnvelopeTri`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned,
)]
#[repr(C)]
pub struct EnvelopeVtx {
    /// The tag of the part that holds the vertex.
    pub kind_of_part: Word,
    /// Which part of that kind.
    pub part_index: Word,
    /// The place in the part's vtx groups.
    pub vtx_index: Word,
    /// The place in its st group.
    pub st_index: Word,
    /// The place in its normal groups, which equals `vtx_index`.
    pub vtx_nv_index: Word,
    /// The place in its colour groups.
    pub vtx_color_index: Word,
    /// The place in its weight groups; [`NONE`] unless it is a [`WeightedPart`].
    pub weight_index: Word,
}
const _: () = assert!(size_of::<EnvelopeVtx>() == 28);

impl Element for EnvelopeVtx {
    fn describe(&self) -> Value {
        let names = [
            "kind_of_part",
            "part_index",
            "vtx_index",
            "st_index",
            "vtx_nv_index",
            "vtx_color_index",
            "weight_index",
        ];
        let words: [Word; 7] = zerocopy::transmute!(*self);
        Value::Record(
            names.iter().zip(words).map(|(&name, word)| (name.into(), word.describe())).collect(),
        )
    }
}

impl FullWeightedPart<'_> {
    pub(crate) fn node_words(&self) -> [u32; 4] {
        let file = self.external_transform_obj_file_name_index;
        let name = self.external_transform_obj_name_index;
        [self.kind_of_transform_node_full, self.transform_node_index_full, file, name]
    }

    /// The node that moves the part.
    pub fn node(&self) -> NodeRef {
        NodeRef::from_words(self.node_words())
    }
}

impl WeightedPart<'_> {
    /// The nodes that move the part, in the order of its group arrays.
    pub fn nodes(&self) -> impl Iterator<Item = NodeRef> {
        let local = self.kind_of_affected_node.iter().zip(&*self.affected_node_index);
        let external = self
            .external_affected_obj_file_name_index
            .iter()
            .zip(&*self.external_affected_obj_name_index);
        local.map(|(kind, index)| NodeRef::Local { kind: kind.get(), index: index.get() }).chain(
            external.map(|(file, name)| NodeRef::External { file: file.get(), name: name.get() }),
        )
    }
}

impl MorphPart<'_> {
    pub(crate) fn node_words(&self) -> [[u32; 4]; 2] {
        let files = self.external_morph_obj_file_name_index;
        let names = self.external_morph_obj_name_index;
        [0, 1].map(|end| {
            [self.kind_of_morph_node[end], self.morph_node_index[end], files[end], names[end]]
        })
    }

    /// The two nodes whose angle picks the table.
    pub fn nodes(&self) -> [NodeRef; 2] {
        self.node_words().map(NodeRef::from_words)
    }
}
