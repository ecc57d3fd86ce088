//! Builds valid files with every kind of part, node and reference.

use envelope_format::*;

pub fn words(values: impl IntoIterator<Item = u32>) -> Words<'static> {
    values.into_iter().map(Word::new).collect()
}

/// The nodes that [`file`] has: two objs, a whole chain, and one in another file.
pub const NODES: [NodeRef; 7] = [
    NodeRef::Local { kind: node_kind::OBJ, index: 0 },
    NodeRef::Local { kind: node_kind::OBJ, index: 1 },
    NodeRef::Local { kind: node_kind::JOINT, index: 0 },
    NodeRef::Local { kind: node_kind::JOINT, index: 1 },
    NodeRef::External { file: 0, name: 1 },
    NodeRef::Local { kind: node_kind::CHAIN_ROOT, index: 0 },
    NodeRef::Local { kind: node_kind::EFFECTOR, index: 0 },
];

#[derive(Clone, Debug)]
pub enum Plan {
    Full(usize),
    Weighted(Vec<usize>),
    Morph([usize; 2], usize),
}

/// Adds `copies` groups of each kind, and returns the index of the first.
fn groups(file: &mut Niff, copies: usize, vertices: usize) -> std::ops::Range<u32> {
    let first = file.vtx_groups.len() as u32;
    for copy in 0..copies {
        let points = |count| {
            (0..count).map(|index| [index as f32, copy as f32, 1.0].map(Float::new)).collect()
        };
        let colours = || vec![[Float::new(1.0); 4]; 2].into();
        file.vtx_groups.push(VtxGroup { vtx: points(vertices), ..Default::default() });
        file.vectors.vtx.push(VtxNvGroup { vtx_nv: points(vertices), ..Default::default() });
        file.vectors.tri.push(TriNvGroup { tri_nv: points(1), ..Default::default() });
        file.colors.vtx.push(VtxColorGroup { vtx_color: colours(), ..Default::default() });
        file.colors.tri.push(TriColorGroup { tri_color: colours(), ..Default::default() });
        let weight = vec![Float::new(100.0 / copies as f32); vertices].into();
        file.weight_groups.push(WeightGroup { weight, ..Default::default() });
    }
    first..first + copies as u32
}

/// A file with one part for each plan, and two triangles of one polygon in each part.
pub fn file(plans: &[Plan], vertices: usize, user: &[u8]) -> Niff<'static> {
    let mut file = Niff::default();
    file.external_names.add(b"body.nif");
    file.external_names.add(b"hip");
    let keys = [0, 5].map(|key| Anim::Key(KeyAnim { key, ..Default::default() }));
    file.anim_groups.push(AnimGroup {
        anim_type: AnimGroup::KEY,
        anims: keys.into_iter().collect(),
        ..Default::default()
    });
    let obj_name_index = file.names.add(b"root");
    file.objs.push(Obj {
        obj_name_index,
        obj_child_link: words([1]),
        obj_anim_link: 0,
        ..Default::default()
    });
    file.objs.push(Obj { obj_parent_link: 0, obj_shape_link: 0, ..Default::default() });
    file.chain_roots.push(ChainRoot { joint_index: 0, ..Default::default() });
    file.joints.push(Joint { joint_index: 1, ..Default::default() });
    file.joints.push(Joint { joint_type: Joint::SECOND, effector_index: 0, ..Default::default() });
    file.effectors.push(Effector::default());
    file.st_groups.push(StGroup { st: vec![[Float::new(0.5); 2]].into(), ..Default::default() });

    let mut envelope = Envelope::default();
    let mut triangles = Vec::new();
    for plan in plans {
        let (kind, index) = add_part(&mut file, &mut envelope, plan, vertices);
        let weight = |at| if kind == WeightedPart::TAG { at } else { NONE };
        let corner = |at: u32| {
            let at = at % vertices as u32;
            zerocopy::transmute!([kind, index as u32, at, 0, at, 0, weight(at)].map(Word::new))
        };
        for corners in [[0, 1, 2], [0, 2, 3]] {
            let mut tri =
                EnvelopeTri { kind_of_part: kind, part_index: index as u32, ..Default::default() };
            tri.tri_nv_index = 0;
            tri.tri_color_index = 0;
            tri.weight_index_tri = weight(0);
            tri.envelope_vtx = corners.map(corner).to_vec().into();
            tri.framing.user = user.to_vec().into();
            triangles.push(tri);
        }
    }
    file.parts.push(Part { tri_index: words(0..triangles.len() as u32), ..Default::default() });
    envelope.envelope_tris = triangles.into_iter().collect();
    for framing in
        [&mut envelope.framing, &mut file.framing, &mut file.objs.framing, &mut file.scene.framing]
    {
        framing.user = user.to_vec().into();
    }
    let mut shape = Shape {
        shape_tri_link: file.envelopes.push(envelope),
        shape_part_link: words([0]),
        ..Default::default()
    };
    shape.set_extension("kind_of_node_for_geometry", Envelope::TAG);
    file.shapes.push(shape);
    file
}

fn add_part(
    file: &mut Niff,
    envelope: &mut Envelope,
    plan: &Plan,
    vertices: usize,
) -> (u32, usize) {
    match plan {
        &Plan::Full(node) => {
            let [kind, index, external_file, external_name] = NODES[node].words();
            let group = groups(file, 1, vertices).start;
            envelope.full_weighted_parts.push(FullWeightedPart {
                kind_of_transform_node_full: kind,
                transform_node_index_full: index,
                external_transform_obj_file_name_index: external_file,
                external_transform_obj_name_index: external_name,
                full_weighted_vtx_group_index: group,
                full_weighted_vtx_nv_group_index: group,
                full_weighted_tri_nv_group_index: group,
                full_weighted_vtx_color_group_index: group,
                full_weighted_tri_color_group_index: group,
                full_weighted_st_group_index: 0,
                ..Default::default()
            });
            (FullWeightedPart::TAG, envelope.full_weighted_parts.len() - 1)
        }
        Plan::Weighted(nodes) => {
            let column = |at: usize| {
                words(
                    nodes.iter().map(|&node| NODES[node].words()[at]).filter(|&word| word != NONE),
                )
            };
            let group = words(groups(file, nodes.len(), vertices));
            envelope.weighted_parts.push(WeightedPart {
                weight_st_group_index: 0,
                kind_of_affected_node: column(0),
                affected_node_index: column(1),
                external_affected_obj_file_name_index: column(2),
                external_affected_obj_name_index: column(3),
                weight_group_index: group.clone(),
                weight_vtx_group_index: group.clone(),
                weight_vtx_nv_group_index: group.clone(),
                weight_tri_nv_group_index: group.clone(),
                weight_vtx_color_group_index: group.clone(),
                weight_tri_color_group_index: group,
                ..Default::default()
            });
            (WeightedPart::TAG, envelope.weighted_parts.len() - 1)
        }
        &Plan::Morph(nodes, tables) => {
            let column = |at: usize| nodes.map(|node| NODES[node].words()[at]);
            let group = words(groups(file, tables, vertices));
            envelope.morph_parts.push(MorphPart {
                kind_of_morph_node: column(0),
                morph_node_index: column(1),
                external_morph_obj_file_name_index: column(2),
                external_morph_obj_name_index: column(3),
                morph_st_group_index: 0,
                morph_vtx_group_index: group.clone(),
                morph_vtx_nv_group_index: group.clone(),
                morph_tri_nv_group_index: group.clone(),
                morph_vtx_color_group_index: group.clone(),
                morph_tri_color_group_index: group,
                ..Default::default()
            });
            (MorphPart::TAG, envelope.morph_parts.len() - 1)
        }
    }
}

/// A file with one part of each kind.
pub fn small() -> Niff<'static> {
    file(&[Plan::Full(0), Plan::Weighted(vec![0, 1, 4]), Plan::Morph([0, 2], 9)], 4, &[])
}
