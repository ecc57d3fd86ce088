//! Rules for what is drawn: groups, shapes, rigid meshes and materials.

use super::Checker;
use crate::{Envelope, NONE, Niff, Part, TriGroup, Word};

/// The lists of groups that parts and triangle groups index.
#[derive(Clone, Copy)]
pub(super) enum Group {
    Vtx,
    VtxNv,
    TriNv,
    VtxColor,
    TriColor,
    St,
    Weight,
}

impl Group {
    pub(super) fn name(self) -> &'static str {
        ["vtx", "vtx_nv", "tri_nv", "vtx_color", "tri_color", "st", "weight"][self as usize]
    }

    /// How many groups there are, and the length of the one at `index` if it could be read.
    fn look_up(self, file: &Niff, index: u32) -> (usize, Option<usize>) {
        macro_rules! of {
            ($list:expr, $array:ident) => {
                (
                    $list.len(),
                    $list
                        .get(index as usize)
                        .filter(|group| !group.framing.damaged)
                        .map(|group| group.$array.len()),
                )
            };
        }
        match self {
            Self::Vtx => of!(file.vtx_groups, vtx),
            Self::VtxNv => of!(file.vectors.vtx, vtx_nv),
            Self::TriNv => of!(file.vectors.tri, tri_nv),
            Self::VtxColor => of!(file.colors.vtx, vtx_color),
            Self::TriColor => of!(file.colors.tri, tri_color),
            Self::St => of!(file.st_groups, st),
            Self::Weight => of!(file.weight_groups, weight),
        }
    }
}

/// How far an index into a part's groups of one kind may go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    /// The part has no such group.
    Absent,
    /// The group is missing or damaged, which is reported already.
    Unknown,
    Items(usize),
}

impl Checker<'_> {
    /// Checks the groups of one kind that a part names, which must be equally long.
    pub(super) fn group_length(&mut self, group: Group, indices: &[Word]) -> Length {
        let name = group.name();
        let mut lengths = Vec::new();
        for index in indices.iter().map(|index| index.get()) {
            let (count, length) = group.look_up(self.file, index);
            if index == NONE && !matches!(group, Group::Vtx | Group::Weight) {
                lengths.push(Length::Absent);
                continue;
            }
            if length.is_none() {
                self.required(&format!("the {name} group index"), index, count);
            }
            lengths.push(length.map_or(Length::Unknown, Length::Items));
        }
        if lengths.contains(&Length::Unknown) {
            return Length::Unknown;
        }
        let agree = lengths.windows(2).all(|pair| pair[0] == pair[1]);
        self.rule(agree, format_args!("its {name} groups must all have the same length"));
        lengths.first().copied().filter(|_| agree).unwrap_or(Length::Unknown)
    }

    /// Checks an index into groups of that length. Only a position or a weight must be given.
    pub(super) fn within(&mut self, group: Group, index: u32, length: Length) {
        let optional = !matches!(group, Group::Vtx | Group::Weight);
        match length {
            Length::Items(count) if index as usize >= count && !(optional && index == NONE) => {
                self.required(&format!("{}_index", group.name()), index, count);
            }
            _ => {}
        }
    }

    pub(super) fn groups(&mut self) {
        let file = self.file;
        self.each("vtx_list", &file.vtx_groups, |c, group| c.name(group.vtx_name_index));
        self.each("color_list.tri", &file.colors.tri, |_, _| {});
        self.each("color_list.vtx", &file.colors.vtx, |_, _| {});
        self.each("vector_list.tri", &file.vectors.tri, |_, _| {});
        self.each("vector_list.vtx", &file.vectors.vtx, |_, _| {});
        self.each("st_list", &file.st_groups, |_, _| {});
        self.each("weight_list", &file.weight_groups, |c, group| {
            c.name(group.weight_group_name_index);
            c.rule(!group.weight.iter().any(|weight| weight.get() < 0.0), "a weight is negative");
        });
    }

    pub(super) fn shapes(&mut self) {
        let file = self.file;
        self.each("part_list", &file.parts, |c, part| {
            c.name(part.part_name_index);
            if part.mat_index != Part::SHAPE_MAT {
                c.optional("mat_index", part.mat_index, file.mats.len());
            }
        });
        let highest: Vec<_> = file
            .parts
            .iter()
            .map(|part| part.tri_index.iter().map(|index| index.get()).max())
            .collect();
        self.each("shape_list", &file.shapes, |c, shape| {
            c.name(shape.shape_name_index);
            c.optional("shape_mat_link", shape.shape_mat_link, file.mats.len());
            c.links("shape_part_link", &shape.shape_part_link, file.parts.len());
            let link = shape.shape_tri_link as usize;
            let (count, target) = match shape
                .extension("kind_of_node_for_geometry")
                .unwrap_or(TriGroup::TAG)
            {
                Envelope::TAG => (
                    file.envelopes.len(),
                    file.envelopes.get(link).map(|e| (&e.framing, &e.envelope_tris)),
                ),
                TriGroup::TAG => (
                    file.tri_groups.len(),
                    file.tri_groups.get(link).map(|g| (&g.framing, &g.tris)),
                ),
                kind if kind >> 16 == 0x28 => (file.clusters.len(), None),
                _ => return c.rule(
                    false,
                    "kind_of_node_for_geometry is not the tag of a TriGroup, Envelope or Cluster",
                ),
            };
            c.optional("shape_tri_link", shape.shape_tri_link, count);
            let Some((_, triangles)) = target.filter(|(framing, _)| !framing.damaged) else {
                return;
            };
            for index in
                shape.shape_part_link.iter().filter_map(|part| *highest.get(part.get() as usize)?)
            {
                c.required("a tri_index in one of its parts", index, triangles.len());
            }
        });
    }

    pub(super) fn tri_groups(&mut self) {
        use Group::{St, TriColor, TriNv, Vtx, VtxColor, VtxNv};
        // blend2niff leaves stray colour indices when no material reads them, and its files are
        // accepted.
        let sources = self.file.mats.iter().flat_map(|mat| {
            [mat.mat_color_type0, mat.mat_color_type1, mat.mat_alpha_type0, mat.mat_alpha_type1]
        });
        let uses_colours =
            sources.filter(|&source| source != NONE).any(|source| source & 0x0003_0003 != 0);
        self.each("tri_list", &self.file.tri_groups, |c, group| {
            c.name(group.tri_group_name_index);
            let Some(groups) = group.first_groups() else {
                return c.rule(false, "its references to groups are at odds with tri_anim_type");
            };
            let mut lengths = [Length::Unknown; 7];
            for (kind, index) in [Vtx, TriColor, VtxColor, TriNv, VtxNv, St].into_iter().zip(groups)
            {
                lengths[kind as usize] = c.group_length(kind, &[index.into()]);
            }
            if !uses_colours {
                lengths[VtxColor as usize] = Length::Unknown;
                lengths[TriColor as usize] = Length::Unknown;
            }
            c.each_packed("tris", group.tris(), |c, tri| {
                let corners = tri
                    .corners
                    .into_iter()
                    .flat_map(|corner| [Vtx, St, VtxNv, VtxColor].into_iter().zip(corner));
                for (kind, index) in
                    corners.chain([(TriNv, tri.tri_nv_index), (TriColor, tri.tri_color_index)])
                {
                    c.within(kind, index, lengths[kind as usize]);
                }
            });
        });
    }

    pub(super) fn materials(&mut self) {
        let file = self.file;
        self.each("mat_list", &file.mats, |c, mat| {
            c.name(mat.mat_name_index);
            c.links("tex_index", &mat.tex_index, file.texs.len());
            if mat.mat_shade_type & crate::Mat::LOCAL_LIGHT != 0 {
                c.optional("local_light_index", mat.local_light_index, file.lights.len());
            }
        });
        self.each("tex_list", &file.texs, |c, tex| {
            c.name(tex.tex_name_index);
            let external = tex.extension("external_tex_img_num").is_some_and(|count| count > 0);
            if let (Err(reason), false) = (file.texels(tex), external) {
                c.fault(crate::FaultKind::Reference, reason);
            }
        });
        self.each("ci_img_list", &file.ci_imgs, |c, image| {
            c.name(image.ci_img_name_index);
            c.rule(matches!(image.ci_img_pixel_depth, 4 | 8), "ci_img_pixel_depth must be 4 or 8");
        });
        self.each("color_palette_list", &file.color_palettes, |c, palette| {
            c.name(palette.color_palette_name_index);
            c.rule(matches!(palette.color_array.len(), 16 | 256), "color_num must be 16 or 256");
            c.rule(palette.color_type <= 1, "color_type must be 0 or 1");
        });
    }
}
