//! Reading undoes writing, and both agree with bytes that did not come from this crate.

mod common;

use common::{Plan, words};
use envelope_format::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn plan() -> impl Strategy<Value = Plan> {
    prop_oneof![
        (0..7usize).prop_map(Plan::Full),
        proptest::collection::vec(0..7usize, 1..6).prop_map(Plan::Weighted),
        ([0..5usize, 0..5usize], 0..4usize)
            .prop_map(|(nodes, size)| Plan::Morph(nodes, (8 << size) + 1)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_envelopes_come_back(
        plans in vec(plan(), 0..6),
        vertices in 1..9usize,
        user in any::<[u8; 8]>(),
        words in 0..3usize
    ) {
        let file = common::file(&plans, vertices, &user[..4 * words]);
        let bytes = file.to_bytes().unwrap();
        let read = Niff::parse(&bytes).unwrap();
        assert_eq!(&read, &file);
        assert_eq!(read.to_bytes().unwrap(), bytes.clone());
        let bare = file.envelopes.to_bytes();
        assert_eq!(EnvelopeList::parse(&bare).unwrap(), file.envelopes);
    }
}

#[test]
fn a_bare_list_has_the_words_of_the_specification() {
    const N: u32 = NONE;
    let corner = [0x0022_0110, 0, 1, 2, 1, 3, N];
    let typed: Vec<u32> = [
        &[0x0022_0000, 28, 28 + 308, 1, 0, 0, 308][..],
        &[0x0022_0100, 0, 308, 7, 0, 1, 1, 0, 1, 0, 0],
        &[0x0022_0110, 0, 64, 8, 0x0002_0000, 5, N, N, 10, 11, 12, 13, 14, 15, 0, 0],
        &[
            0x0022_0120,
            0,
            76,
            9,
            1,
            26,
            0,
            0,
            8,
            0x0025_0000,
            6,
            20,
            21,
            22,
            23,
            24,
            25,
            0xaabb_ccdd,
            0,
        ],
        &[0x0022_0180, 0, 124, 0x0022_0110, 0, 4, 5, N, 0, 0],
        &corner,
        &corner,
        &corner,
    ]
    .concat();
    let bytes: Vec<u8> = typed.iter().flat_map(|word| word.to_be_bytes()).collect();

    let list = EnvelopeList::parse(&bytes).unwrap();
    let full = &list[0].full_weighted_parts[0];
    let weighted = &list[0].weighted_parts[0];
    assert_eq!(full.node(), NodeRef::Local { kind: node_kind::OBJ, index: 5 });
    assert_eq!(
        (full.full_weighted_tri_nv_group_index, full.full_weighted_st_group_index),
        (12, 15)
    );
    assert_eq!(
        weighted.nodes().collect::<Vec<_>>(),
        [NodeRef::Local { kind: node_kind::JOINT, index: 6 }]
    );
    assert_eq!(
        (&weighted.weight_vtx_group_index, weighted.weight_st_group_index),
        (&words([21]), 26)
    );
    assert_eq!(weighted.framing.user[..4], [0xaa, 0xbb, 0xcc, 0xdd]);
    let tri = list[0].envelope_tris().next().unwrap().unwrap();
    assert_eq!((tri.tri_color_index, tri.envelope_vtx[2].st_index.get()), (5, 2));
    assert_eq!(list.to_bytes(), bytes);
}

#[test]
fn every_cut_is_refused_and_no_corruption_panics() {
    let bytes = common::small().to_bytes().unwrap();
    assert!((0..bytes.len()).all(|length| Niff::parse(&bytes[..length]).is_err()));
    for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0xff)]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= flip;
        let (file, faults) = Niff::check(&damaged);
        if faults.is_empty() {
            assert!(file.to_bytes().unwrap() == damaged, "byte {at} was accepted but not kept");
        } else if at % 16 == 0 {
            assert!(Niff::LISTS.iter().all(|list| file.dump(list).is_some()));
        }
    }
}

#[test]
fn palette_and_direct_textures_decode() {
    let mut file = Niff::default();
    let mut colours = vec![[0, 0]; 16];
    colours[1] = [0xf8, 0x01];
    colours[2] = [0x00, 0x3e];
    file.color_palettes.push(ColorPalette { color_array: colours.into(), ..Default::default() });
    file.ci_imgs.push(CiImg {
        ci_img_width: 2,
        ci_img_height: 1,
        pixel_index_array: vec![0x12].into(),
        ..Default::default()
    });
    file.tex_imgs.push(TexImg { tex_img_data: vec![0x4f, 0xf0].into(), ..Default::default() });
    let mut tex =
        Tex { tex_type: 0x101, tex_data_area: words([2, 1, 2, 1, 0, 0, 0]), ..Default::default() };
    assert_eq!(
        file.texels(&tex).unwrap().rgba().collect::<Vec<_>>(),
        [[68, 68, 68, 255], [255, 255, 255, 0]]
    );
    tex.tex_type = Tex::CI4;
    tex.set_palette(0);
    assert_eq!(
        file.texels(&tex).unwrap().rgba().collect::<Vec<_>>(),
        [[255, 0, 0, 255], [0, 0, 255, 0]]
    );
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn corpus_cube_comes_back_byte_for_byte() {
    let corpus = std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS names a folder");
    let bytes =
        std::fs::read(std::path::Path::new(&corpus).join("niff/blend2niff-cube.nif")).unwrap();
    let (file, faults) = Niff::check(&bytes);
    assert_eq!(faults, []);
    assert_eq!(
        (file.tri_groups[0].tris().count(), file.cams.len(), file.lights[0].dir_lights.len()),
        (12, 1, 1)
    );
    assert_eq!(file.texels(&file.texs[0]).unwrap().size(), [8, 8]);
    assert!(file.to_bytes().unwrap() == bytes);
}
