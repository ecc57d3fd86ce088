//! Rules for envelopes.

use std::collections::BTreeMap;

use super::Checker;
use super::surface::Group::{St, TriColor, TriNv, Vtx, VtxColor, VtxNv, Weight};
use super::surface::{Group, Length};
use crate::{
    EnvelopeTri, FullWeightedPart, MorphPart, NONE, NodeRef, WeightedPart, Word, node_kind,
};

/// How far a vertex's weights may sum from 100: room for three decimals of rounding.
const WEIGHT_SLACK: f32 = 0.05;

/// For one part, the length of its groups of each [`Group`] kind.
type Lengths = [Length; 7];

impl Checker<'_> {
    pub(super) fn envelopes(&mut self) {
        let mut summed = BTreeMap::new();
        self.each("envelope_list", &self.file.envelopes, |c, envelope| {
            c.name(envelope.envelope_name_index);
            let mut parts: [Vec<Lengths>; 3] = Default::default();
            c.each("full_weighted_parts", &envelope.full_weighted_parts, |c, part| {
                parts[0].push(c.full_part(part))
            });
            c.each("weighted_parts", &envelope.weighted_parts, |c, part| {
                parts[1].push(c.weighted_part(part, &mut summed))
            });
            c.each("morph_parts", &envelope.morph_parts, |c, part| {
                parts[2].push(c.morph_part(part))
            });
            let mut previous = None;
            c.each_packed("envelope_tris", envelope.envelope_tris(), |c, tri| {
                c.triangle(tri, &parts);
                // A file does not mark polygons, but neighbours that share a normal were cut from
                // one.
                let polygon = (tri.kind_of_part, tri.part_index, tri.tri_nv_index);
                let corners = [0, 1, 2].map(|i| tri.envelope_vtx.get(i).copied());
                let rest = (tri.weight_index_tri, tri.tri_color_index);
                if let Some((before, before_corners, before_rest)) =
                    previous.replace((polygon, corners, rest))
                {
                    let joined =
                        corners.iter().filter(|corner| before_corners.contains(corner)).count()
                            >= 2;
                    let same = before == polygon && tri.tri_nv_index != NONE && joined;
                    c.rule(
                        !same || before_rest == rest,
                        "triangles of one polygon must share tri_color_index and weight_index_tri",
                    );
                }
            });
        });
    }

    fn lengths(&mut self, groups: &[(Group, &[Word])]) -> Lengths {
        let mut lengths = [Length::Absent; 7];
        for &(group, indices) in groups {
            lengths[group as usize] = self.group_length(group, indices);
        }
        lengths
    }

    fn full_part(&mut self, part: &FullWeightedPart) -> Lengths {
        self.name(part.full_weighted_part_name_index);
        self.node(part.node(), part.node_words());
        self.lengths(&[
            (Vtx, &[part.full_weighted_vtx_group_index.into()]),
            (VtxNv, &[part.full_weighted_vtx_nv_group_index.into()]),
            (TriNv, &[part.full_weighted_tri_nv_group_index.into()]),
            (VtxColor, &[part.full_weighted_vtx_color_group_index.into()]),
            (TriColor, &[part.full_weighted_tri_color_group_index.into()]),
            (St, &[part.full_weighted_st_group_index.into()]),
        ])
    }

    /// `summed` remembers each list of weight groups, which many parts may share.
    fn weighted_part(
        &mut self,
        part: &WeightedPart,
        summed: &mut BTreeMap<Vec<u32>, Option<(usize, f32)>>,
    ) -> Lengths {
        self.name(part.weighted_part_name_index);
        self.rule(part.nodes().next().is_some(), "it has no nodes");
        for node in part.nodes() {
            self.node(node, node.words());
        }
        let lengths = self.lengths(&[
            (Weight, &part.weight_group_index),
            (Vtx, &part.weight_vtx_group_index),
            (VtxNv, &part.weight_vtx_nv_group_index),
            (TriNv, &part.weight_tri_nv_group_index),
            (VtxColor, &part.weight_vtx_color_group_index),
            (TriColor, &part.weight_tri_color_group_index),
            (St, &[part.weight_st_group_index.into()]),
        ]);
        if let Length::Items(count) = lengths[Weight as usize] {
            let groups = &self.file.weight_groups;
            let key = part.weight_group_index.iter().map(|index| index.get()).collect();
            let wrong = *summed.entry(key).or_insert_with_key(|indices| {
                let sum = |at: usize| {
                    indices
                        .iter()
                        .map(|&index| groups[index as usize].weight[at].get())
                        .sum::<f32>()
                };
                (0..count)
                    .map(|at| (at, sum(at)))
                    .find(|(_, sum)| (sum - 100.0).abs() > WEIGHT_SLACK)
            });
            if let Some((at, sum)) = wrong {
                self.rule(false, format_args!("the weights at index {at} sum to {sum}, not 100"));
            }
        }
        lengths
    }

    fn morph_part(&mut self, part: &MorphPart) -> Lengths {
        self.name(part.morph_part_name_index);
        for (node, words) in part.nodes().into_iter().zip(part.node_words()) {
            self.node(node, words);
            let fixed = matches!(
                node,
                NodeRef::Local { kind: node_kind::CHAIN_ROOT | node_kind::EFFECTOR, .. }
            );
            self.rule(!fixed, "a MorphPart takes only Obj and Joint nodes");
        }
        let tables = part.morph_vtx_group_index.len();
        self.rule(
            matches!(tables, 9 | 17 | 33 | 65),
            format_args!("table_num is {tables}, not 9, 17, 33 or 65"),
        );
        self.lengths(&[
            (Vtx, &part.morph_vtx_group_index),
            (VtxNv, &part.morph_vtx_nv_group_index),
            (TriNv, &part.morph_tri_nv_group_index),
            (VtxColor, &part.morph_vtx_color_group_index),
            (TriColor, &part.morph_tri_color_group_index),
            (St, &[part.morph_st_group_index.into()]),
        ])
    }

    fn node(&mut self, node: NodeRef, stored: [u32; 4]) {
        self.rule(
            node.words() == stored,
            "a node must be either local or external, with the other two fields none",
        );
        let file = self.file;
        match node {
            NodeRef::External { file, name } => self.external(file, name),
            NodeRef::Local { kind: node_kind::OBJ, index } => {
                self.required("the Obj index", index, file.objs.len())
            }
            NodeRef::Local { kind: node_kind::JOINT, index } => {
                self.required("the Joint index", index, file.joints.len())
            }
            NodeRef::Local { kind: node_kind::CHAIN_ROOT, index } => {
                self.required("the ChainRoot index", index, file.chain_roots.len());
            }
            NodeRef::Local { kind: node_kind::EFFECTOR, index } => {
                self.required("the Effector index", index, file.effectors.len());
            }
            NodeRef::Local { kind, .. } => {
                let kinds = "Obj, ChainRoot, Joint or Effector";
                self.rule(
                    false,
                    format_args!("node kind {kind:#010x} is not the {kinds} list's tag"),
                );
            }
        }
    }

    fn triangle(&mut self, tri: &EnvelopeTri, parts: &[Vec<Lengths>; 3]) {
        let own = [
            (TriNv, tri.tri_nv_index),
            (TriColor, tri.tri_color_index),
            (Weight, tri.weight_index_tri),
        ];
        self.indices(tri.kind_of_part, tri.part_index, &own, parts);
        for corner in tri.envelope_vtx.iter() {
            let [vtx, normal] = [corner.vtx_index.get(), corner.vtx_nv_index.get()];
            self.rule(
                normal == vtx,
                format_args!("vtx_nv_index is {normal}, but must equal vtx_index, {vtx}"),
            );
            let st = corner.st_index.get();
            let color = corner.vtx_color_index.get();
            let weight = corner.weight_index.get();
            let indices =
                [(Vtx, vtx), (VtxNv, normal), (St, st), (VtxColor, color), (Weight, weight)];
            self.indices(corner.kind_of_part.get(), corner.part_index.get(), &indices, parts);
        }
    }

    fn indices(
        &mut self,
        kind: u32,
        part: u32,
        indices: &[(Group, u32)],
        parts: &[Vec<Lengths>; 3],
    ) {
        let Some(list) = [FullWeightedPart::TAG, WeightedPart::TAG, MorphPart::TAG]
            .iter()
            .position(|&tag| tag == kind)
        else {
            return self.rule(
                false,
                format_args!("kind_of_part is {kind:#010x}, which is not the tag of a part"),
            );
        };
        self.required("part_index", part, parts[list].len());
        let Some(lengths) = parts[list].get(part as usize) else { return };
        for &(group, index) in indices {
            self.within(group, index, lengths[group as usize]);
            let stray_weight =
                matches!(group, Weight) && kind != WeightedPart::TAG && index != NONE;
            self.rule(
                !stray_weight,
                "a weight index must be none unless the part is a WeightedPart",
            );
        }
    }
}
