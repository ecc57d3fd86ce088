//! `.snw` files and ROMs. `cargo xtask console` runs them in C and in an emulator.

use crate::*;

#[test]
fn a_packed_file_is_small_and_plays_as_the_niff_does() {
    let desk = Desk::new();
    let niff = desk.convert(PIP, options!(Nif, animate = all([WALK]), preset = N64), "a.nif");
    let direct = convert_strictly(PIP, options!(Snw, animate = all([WALK])));
    let cost = direct.packed.unwrap();
    assert!(cost.clip_bytes <= 4000 && cost.model_bytes <= 32_000);
    let repacked = convert(&niff, options!(Snw, cache = 32));
    assert!(repacked.score.is_none(), "it is within its budgets, so it is not fitted again");
    assert!(repacked.packed.unwrap().batches > cost.batches);
    let direct = desk.put("a.snw", direct.bytes);
    let rom = desk.convert(&direct, options!(Z64), "c.z64");
    for file in [direct, desk.put("b.snw", repacked.bytes), rom] {
        assert!([0, 7, 24].iter().all(|&at| worst(&frame(&niff, at), &frame(&file, at)) < 2.0));
    }
    let found = measure(PIP, options!(Snw, shown = all([LEAP])));
    assert!(found.ruler.percent(found.envelope.distance.rms) < 0.5);
}

#[test]
fn tables_and_nodes_with_no_drives_are_packed_too() {
    let (desk, roomy) = (Desk::new(), options!(Snw, triangles = 9999, nodes = 99, influences = 4));
    let tables = desk.convert(PIP, options!(Nif, animate = all([WALK]), helpers = 2), "a.nif");
    for file in [&tables, sample!("released/niff-1/body.nif")] {
        let packed = desk.convert(file, roomy.clone(), "a.snw");
        assert!(worst(&frame(file, 3), &frame(&packed, 3)) < 2.0, "{file}");
    }
}
