//! Records typed from the manual, word by word. Each must be read, and written back the same.

use envelope_format::*;

const N: u32 = 0xffff_ffff;
const ONE: u32 = 0x3f80_0000;

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A list of one record.
fn list(record: &[u32]) -> Vec<u8> {
    let size = 4 * record.len() as u32;
    bytes(&[&[record[0] & 0xffff_0000, 28, 28 + size, 1, 0, 0, size], record].concat())
}

#[track_caller]
fn read<R: Record<'static> + Clone>(record: &[u32]) -> R {
    let typed = list(record).leak();
    let found = List::<R>::parse(typed).unwrap();
    assert_eq!(found.to_bytes(), typed);
    found[0].clone()
}

#[track_caller]
fn written<R: Record<'static>>(record: R, typed: &[u32]) {
    let mut made = List::default();
    made.push(record);
    assert_eq!(made.to_bytes(), list(typed));
}

fn words(values: &[u32]) -> Words<'static> {
    values.iter().copied().map(Word::new).collect()
}

#[test]
fn an_empty_file_has_every_list_in_order() {
    let empty = |tt: u32| match tt {
        0x05 | 0x06 => vec![tt << 16, 28, 28, 0, 0, 0, 0],
        _ => vec![tt << 16, 24, 24, 0, 0, 0],
    };
    let order = [
        0x10, 0x0e, 0x0f, 0x02, 0x03, 0x04, 0x08, 0x05, 0x06, 0x07, 0x09, 0x0a, 0x0b, 0x12, 0x0c,
        0x0d, 0x13, 0x11, 0x20, 0x21, 0x22, 0x28, 0x23, 0x24, 0x25, 0x26, 0x27,
    ];
    let typed = [
        &[0xff00_0200, 856, 0, 136, 64, 24, 24, 24, 24, 24, 24, 28, 28][..],
        &[24; 10],
        &[36, 0],
        &[24; 9],
        &[0x0001_0000, 44, 64, 0x1c, N, 0, 0, 0, 0, 20, 0, 0, 0, 0, 0, 0],
        &order.map(empty).concat(),
    ];
    assert_eq!(Niff::default().to_bytes().unwrap(), bytes(&typed.concat()));
}

#[test]
fn the_six_rotation_orders() {
    let [x, y, z] = [0, 1, 2];
    for (word, axes) in [
        (0x010203, [x, y, z]),
        (0x010302, [x, z, y]),
        (0x020103, [y, x, z]),
        (0x030102, [y, z, x]),
        (0x020301, [z, x, y]),
        (0x030201, [z, y, x]),
    ] {
        let group = AnimGroup { anim_rot_mtx_order: word, ..Default::default() };
        assert_eq!((group.axis_order(), AnimGroup::order_word(axes)), (Some(axes), word));
    }
}

#[test]
fn nodes_shapes_and_animation() {
    written(
        Obj {
            obj_name_index: 5,
            obj_type: 1,
            obj_parent_link: 6,
            obj_shape_link: 7,
            obj_mat_link: 8,
            obj_anim_link: 9,
            obj_child_link: words(&[4]),
            ..Default::default()
        },
        &[
            0x0002_0100,
            0,
            120,
            5,
            1,
            1,
            0,
            0,
            0,
            0x00d0_0000,
            0,
            0,
            0,
            0,
            1,
            6,
            7,
            8,
            9,
            N,
            28,
            0,
            4,
            1,
            0x00d0_0000,
            0,
            0,
            0,
            0,
            0,
        ],
    );
    assert_eq!([Obj::CUT_OUT, Obj::TRANSLUCENT], [0x0070_0000, 0x0050_0000]);
    let mut shape = Shape {
        shape_tri_link: 2,
        shape_mat_link: 3,
        shape_part_link: words(&[4]),
        ..Default::default()
    };
    shape.set_extension("kind_of_node_for_geometry", Envelope::TAG);
    written(shape, &[0x0003_0100, 0, 56, N, 0x15, 2, 3, 1, 12, 0, 4, 0x0022_0100, N, N]);
    written(
        Part { mat_index: 3, tri_index: words(&[7, 8]), ..Default::default() },
        &[0x0009_0100, 0, 44, N, 3, N, 2, 0, 0, 7, 8],
    );

    let place = [ONE, 0, 0, 0, ONE, 0, 0, ONE, ONE, ONE];
    let anim =
        FullAnim { translate: [1.0, 0.0, 0.0], rotate_axis: [0.0, 1.0, 0.0], ..Default::default() };
    written(
        AnimGroup {
            anim_type: AnimGroup::FULL,
            frame_rate: 30,
            anims: [Anim::Full(anim)].into_iter().collect(),
            ..Default::default()
        },
        &[
            &[0x000c_0100, 0, 196, 248, N, 2, 30, 1, 0, 0x010203, 148, 0, 0x000c_0103, 0, 52][..],
            &place,
            &[0; 9],
            &[N; 28],
        ]
        .concat(),
    );
    for (extension, size) in [(&[][..], 100), (&[0; 37], 248)] {
        let head =
            [0x000c_0100, 0, 48, size, N, 0, 0, 1, 0, 0x010203, size - 100, 0, 0x000c_0101, 0, 52];
        let short: AnimGroup = read(&[&head[..], &place, extension].concat());
        assert!(
            matches!(short.anims().next(), Some(Ok(Anim::Static(anim))) if anim.translate[0] == 1.0)
        );
    }
}

#[test]
fn groups_and_names() {
    let point = || vec![[1.0, 0.0, 0.0].map(Float::new)].into();
    written(
        VtxGroup { vtx: point(), ..Default::default() },
        &[0x0004_0100, 0, 24, 36, N, 1, ONE, 0, 0],
    );
    written(
        TriNvGroup { tri_nv: point(), ..Default::default() },
        &[0x0006_0100, 0, 20, 32, 1, ONE, 0, 0],
    );
    written(
        VtxNvGroup { vtx_nv: point(), ..Default::default() },
        &[0x0006_0200, 0, 20, 32, 1, ONE, 0, 0],
    );
    let red = || vec![[1.0, 0.0, 0.0, 1.0].map(Float::new)].into();
    written(
        TriColorGroup { tri_color: red(), ..Default::default() },
        &[0x0005_0100, 0, 20, 36, 1, ONE, 0, 0, ONE],
    );
    written(
        VtxColorGroup { vtx_color: red(), ..Default::default() },
        &[0x0005_0200, 0, 20, 36, 1, ONE, 0, 0, ONE],
    );
    written(
        StGroup { st: vec![[1.0, 0.0].map(Float::new)].into(), ..Default::default() },
        &[0x0007_0100, 0, 20, 28, 1, ONE, 0],
    );
    written(
        WeightGroup { weight: vec![Float::new(100.0)].into(), ..Default::default() },
        &[0x0023_0100, 0, 24, N, 1, 0x42c8_0000],
    );
    let mut file = Niff::default();
    file.names.add(b"head");
    file.external_names.add(b"hip");
    assert_eq!(file.names.to_bytes(), list(&[0x0011_0100, 0, 16, 24, 0x6865_6164, 0]));
    assert_eq!(file.external_names.to_bytes(), list(&[0x0027_0100, 0, 16, 20, 0x6869_7000]));
}

#[test]
fn tables_external_nodes_and_both_sizes_of_triangle() {
    let full = [0x0022_0110, 0, 64, N, N, N, 1, 2, 0, 0, 0, 0, 0, 0, 0, 0];
    let weighted = [
        0x0022_0120,
        0,
        100,
        N,
        1,
        9,
        1,
        0,
        0,
        0x0002_0000,
        5,
        1,
        3,
        10,
        11,
        12,
        13,
        14,
        15,
        16,
        17,
        18,
        19,
        20,
        21,
    ];
    let morph = [0x0022_0130, 0, 244, N, 0x0002_0000, N, 6, N, N, 1, N, 4, 7, 9, 0, 0];
    let tables: Vec<u32> = (100..145).collect();
    let corners = [[0x0022_0130, 0, 1, 2, 1, 3, N]; 3].concat();
    let envelope: Envelope = read(
        &[
            &[0x0022_0100, 0, 692, N, 0, 1, 1, 1, 2, 0, 0][..],
            &full,
            &weighted,
            &morph,
            &tables,
            &[0x0022_0180, 0, 124, 0x0022_0130, 0, 4, 5, N, 0, 0],
            &corners,
            &[0x0022_0180, 1, 116, 0x0022_0130, 0, 4, 5, N],
            &corners,
        ]
        .concat(),
    );
    let local = |index| NodeRef::Local { kind: node_kind::OBJ, index };
    let external = |name| NodeRef::External { file: 1, name };
    assert_eq!(envelope.full_weighted_parts[0].node(), external(2));
    let weighted = &envelope.weighted_parts[0];
    assert!(weighted.nodes().eq([local(5), external(3)]));
    assert_eq!(weighted.weight_vtx_nv_group_index, words(&[14, 15]));
    let morph = &envelope.morph_parts[0];
    assert_eq!((morph.nodes(), morph.morph_st_group_index), ([local(6), external(4)], 7));
    assert_eq!(
        [morph.morph_vtx_nv_group_index[0].get(), morph.morph_tri_color_group_index[8].get()],
        [109, 144]
    );
    let triangles: Vec<_> = envelope.envelope_tris().map(Result::unwrap).collect();
    assert_eq!((triangles.len(), &triangles[0]), (2, &triangles[1]));
}

fn tex(tex_type: u32, animated: u32, area: &[u32], palette: &[u32]) -> Vec<u32> {
    let (bytes, more) = (4 * area.len() as u32, 4 * palette.len() as u32);
    let head = [
        0x000b_0100,
        0,
        52,
        72 + bytes + more,
        N,
        tex_type,
        0,
        0,
        animated,
        bytes,
        0,
        20 + more,
        0,
    ];
    [&head[..], area, &[1, 1, 0, palette.len() as u32, 0], palette].concat()
}

#[test]
fn materials_and_texels_of_four_bytes_whatever_the_type() {
    let head = [0x000a_0100, 0, 208, N, 0, 0x12, 4, N, 0x0004_0000, N, ONE, ONE, ONE, ONE];
    let lit = [ONE, ONE, ONE, ONE, 0, 0, 0, 0, ONE, ONE, ONE, ONE];
    let fog = [0, 4, N, 0x0004_0000, N, ONE, ONE, ONE, ONE, N, N, 0, 0, 0];
    written(Mat::default(), &[&head[..], &[0; 8], &[N, 0, 104, 0], &lit, &fog].concat());
    assert_eq!([Mat::TEX0, Tex::CI4, Tex::RGBA16, Tex::RGBA32], [8, 0x002, 0x205, 0x405]);
    let still = [2, 1, 2, 1, 0, 0, 0];
    written(
        Tex { tex_data_area: words(&still), ..Default::default() },
        &tex(0x205, 0, &still, &[]),
    );

    let mut file = Niff::default();
    file.tex_imgs.push(read(&[0x0012_0100, 0, 24, 36, 4, 0, 0xff00_00ff, 0x0000_ffff, 0]));
    // One key each of scale and offset, and two of images, of which the first is image 0.
    let animated = [2, 1, 1, 1, 2, 0, 2, 1, 0, 0, 0, 0, 5, 0, 9];
    let types = [0x000, 0x002, 0x101, 0x203, 0x204, 0x205, 0x405];
    for typed in types.map(|kind| tex(kind, 0, &still, &[])).into_iter().chain([tex(
        0x205,
        1,
        &animated,
        &[],
    )]) {
        assert!(
            file.texels(&read(&typed)).unwrap().rgba().eq([[255, 0, 0, 255], [0, 0, 255, 255]])
        );
    }
}

#[test]
fn a_palette_has_thirteen_reserved_words_and_its_image_any_number() {
    let palette =
        [&[0x0021_0100, 0, 116, N, 16, 0][..], &[0; 13], &[0, 0], &[0xf801_003f], &[0; 7]].concat();
    let color_array = [vec![[0xf8, 0x01], [0x00, 0x3f]], vec![[0, 0]; 14]].concat().into();
    written(ColorPalette { color_array, ..Default::default() }, &palette);
    for more in [0, 2, 13] {
        let mut file = Niff::default();
        file.color_palettes.push(read(&palette));
        let head = [0x0020_0100, 0, 36 + 4 * more as u32, N, 2, 1, 4, 0];
        file.ci_imgs.push(read(&[&head[..], &vec![0; more], &[0x1000_0000]].concat()));
        let tex = read(&tex(0x002, 0, &[2, 1, 2, 1, 0, 0, 0], &[0]));
        assert!(file.texels(&tex).unwrap().rgba().eq([[0, 0, 255, 255], [255, 0, 0, 255]]));
    }
}

#[test]
fn a_positional_light_and_an_animated_mesh() {
    let head = [0x000f_0100, 0, 48, 92, N, 1, 0, 0, 0, 1, 0, 0];
    let light: Light =
        read(&[&head[..], &[0x000f_0102, 0, 44, ONE, ONE, ONE, 0, ONE, 0, ONE, ONE]].concat());
    assert_eq!(light.dir_lights[0].direction, [0.0, 1.0, 0.0]);

    let tri = [0x0008_0101, 0, 76, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0];
    // Positions for each of two frames, which may mean three groups, and normals at two keys.
    for positions in [&[10, 11][..], &[10, 11, 12]] {
        let references = [positions, &[20, 30, 40], &[2, 0, 1, 50, 51], &[60]].concat();
        let head = [0x0008_0100, 0, 32, 108 + 4 * references.len() as u32, N, 0x0002_0001, 2, 1];
        let group: TriGroup = read(&[&head[..], &references, &tri].concat());
        assert_eq!(group.first_groups(), Some([10, 20, 30, 40, 50, 60]));
        assert_eq!(group.tris().next().unwrap().unwrap().corners[2][0], 2);
    }
}
