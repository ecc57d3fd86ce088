//! Each rule, broken once in a file that is otherwise valid.

mod common;

use common::words;
use envelope_format::*;

#[track_caller]
fn refused(path: &str, message: &str, damage: impl FnOnce(&mut Niff<'static>)) {
    let mut file = common::small();
    damage(&mut file);
    let faults = file.to_bytes().expect_err("the writer accepted it");
    assert!(
        faults.iter().any(|fault| fault.path == path
            && fault.message.contains(message)
            && fault.byte_offset > 0),
        "{faults:#?}"
    );
}

#[track_caller]
fn envelope(path: &str, message: &str, damage: impl FnOnce(&mut Envelope<'static>)) {
    refused(&format!("envelope_list[0].{path}"), message, |file| {
        damage(&mut file.envelopes.items[0])
    });
}

/// Triangles 0 and 1 are full weighted, 2 and 3 weighted, 4 and 5 in the morph part.
#[track_caller]
fn triangle(index: usize, message: &str, damage: impl FnOnce(&mut EnvelopeTri)) {
    envelope(&format!("envelope_tris[{index}]"), message, |envelope| {
        let mut triangles: Vec<_> = envelope.envelope_tris().map(Result::unwrap).collect();
        damage(&mut triangles[index]);
        envelope.envelope_tris = triangles.into_iter().collect();
    });
}

#[test]
fn node_kinds() {
    envelope("full_weighted_parts[0]", "node kind", |e| {
        e.full_weighted_parts[0].kind_of_transform_node_full = Obj::TAG
    });
    envelope("full_weighted_parts[0]", "only 2", |e| {
        e.full_weighted_parts[0].transform_node_index_full = 2
    });
    envelope("morph_parts[0]", "only Obj and Joint", |e| {
        e.morph_parts[0].kind_of_morph_node[1] = node_kind::EFFECTOR
    });
}

#[test]
fn external_nodes() {
    let both = "either local or external";
    envelope("full_weighted_parts[0]", both, |e| {
        e.full_weighted_parts[0].external_transform_obj_name_index = 1
    });
    envelope("morph_parts[0]", both, |e| e.morph_parts[0].kind_of_morph_node[0] = NONE);
    envelope("weighted_parts[0]", "only 2", |e| {
        e.weighted_parts[0].external_affected_obj_name_index = words([2])
    });
    envelope("weighted_parts[0]", "bytes", |e| {
        e.weighted_parts[0].external_affected_obj_name_index = words([])
    });
    refused("envelope_list[0].weighted_parts[0]", "directories", |file| {
        file.external_names.items[0].name = b"a/b\0".into()
    });
}

#[test]
fn groups_of_a_part_agree() {
    let weighted = "envelope_list[0].weighted_parts[0]";
    refused(weighted, "vtx groups", |file| file.vtx_groups.items[2].vtx.to_mut().truncate(3));
    refused(weighted, "weight groups", |file| {
        file.weight_groups.items[2].weight.to_mut().truncate(3)
    });
    refused(weighted, "vtx_nv groups", |file| file.vectors.vtx[2].vtx_nv.to_mut().truncate(3));
    refused(weighted, "tri_nv groups", |file| file.vectors.tri[2].tri_nv.to_mut().clear());
    refused(weighted, "tri_color groups", |file| file.colors.tri[2].tri_color.to_mut().clear());
    refused("envelope_list[0].morph_parts[0]", "vtx groups", |file| {
        file.vtx_groups.items[8].vtx.to_mut().clear()
    });
}

#[test]
fn weights() {
    refused("envelope_list[0].weighted_parts[0]", "sum to", |file| {
        file.weight_groups.items[1].weight.to_mut()[3] = 1.0.into()
    });
    refused("weight_list[0]", "negative", |file| {
        file.weight_groups.items[0].weight.to_mut()[0] = (-1.0).into()
    });
    triangle(0, "must be none", |tri| tri.weight_index_tri = 0);
    triangle(4, "must be none", |tri| tri.envelope_vtx.to_mut()[1].weight_index = 0.into());
    triangle(2, "weight_index is none", |tri| {
        tri.envelope_vtx.to_mut()[1].weight_index = NONE.into()
    });
}

#[test]
fn triangles() {
    triangle(0, "must equal vtx_index", |tri| tri.envelope_vtx.to_mut()[0].vtx_nv_index = 1.into());
    triangle(0, "st_index is 1", |tri| tri.envelope_vtx.to_mut()[0].st_index = 1.into());
    triangle(2, "tri_nv_index is 1", |tri| tri.tri_nv_index = 1);
    triangle(2, "part_index is 1", |tri| tri.part_index = 1);
    triangle(2, "not the tag of a part", |tri| tri.kind_of_part = 0);
    triangle(3, "one polygon", |tri| tri.weight_index_tri = 1);
    triangle(1, "one polygon", |tri| tri.tri_color_index = 1);
    refused("shape_list[0]", "only 6", |file| file.parts.items[0].tri_index = words([6]));
}

#[test]
fn table_counts() {
    let file = common::file(&[common::Plan::Morph([0, 1], 10)], 3, &[]);
    assert!(file.to_bytes().unwrap_err()[0].message.contains("table_num is 10"));
}

#[test]
fn hierarchy_and_numbers() {
    refused("obj_list[0]", "loop", |file| file.objs.items[1].obj_child_link = words([0]));
    refused("obj_list[1]", "does not list it", |file| {
        file.objs.items[0].obj_child_link = words([])
    });
    refused("joint_list[0]", "second joint", |file| file.joints.items[0].joint_index = 0);
    refused("anim_list[0].anims[1]", "anim_type", |file| {
        file.anim_groups.items[0].anim_type = AnimGroup::FULL
    });
    refused("anim_list[0]", "six orders", |file| {
        file.anim_groups.items[0].anim_rot_mtx_order = 0x01_0103
    });
    refused("vtx_list[3]", "not finite", |file| {
        file.vtx_groups.items[3].vtx.to_mut()[0][1] = f32::NAN.into()
    });
}

#[test]
fn all_faults_are_reported_and_other_formats_named() {
    let mut file = common::small();
    file.scene.scene_name_index = 9;
    file.objs.items[0].obj_mat_link = 9;
    assert_eq!(file.validate().len(), 2);
    assert!(
        Niff::parse(b"Gamebryo File Format, Version 20.2.0.7\n").unwrap_err()[0]
            .message
            .contains("Gamebryo")
    );
}

#[test]
fn a_size_in_bytes_must_be_of_whole_words() {
    // After the list's header of seven words, the size is the tenth word of its one record.
    const LAST_BYTE_OF_SIZE: usize = 4 * (7 + 10) - 1;
    let mut list = List::default();
    list.push(Tex { tex_data_area: words([8, 8, 8, 8, 0, 0, 0]), ..Tex::default() });
    let mut bytes = list.to_bytes();
    assert!(bytes[LAST_BYTE_OF_SIZE] == 28 && List::<Tex>::parse(&bytes).is_ok());
    bytes[LAST_BYTE_OF_SIZE] = 31;
    let faults = List::<Tex>::parse(&bytes).unwrap_err();
    assert_eq!(faults[0].message, "tex_data_area_size is 31, expected 28");
}
