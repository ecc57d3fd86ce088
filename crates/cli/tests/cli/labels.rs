//! Dials named by their labels.

use crate::*;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy(&desk.path("t/cases/labels"), "");
    desk
}

#[test]
fn morph_targets_are_chosen_by_label() {
    let desk = desk();
    let [by_label, by_name, other] = ["Pelvis/Lofty", "Tall", "m2"].map(|word| {
        desk.json(&format!("convert a.cr2 --morphs {word} -o a.glb"));
        desk.get("a.glb")
    });
    assert!(by_label == by_name && by_label != other);
    let run = desk.run("convert a.cr2 --morphs Twin -o b.glb");
    assert!(run.code == 1 && !desk.path("b.glb").exists());
    assert!(run.stderr.contains("ambiguous") && run.stderr.contains("hip/m4, hip/m5"));
}

#[test]
fn list_shows_labels_and_refuses_a_pattern_that_matches_nothing() {
    let desk = desk();
    let hip = &desk.json("edit list a.cr2 Twin")["actors"][0];
    assert_eq!(hip["label"], "Pelvis");
    assert_eq!([&hip["channels"][0]["name"], &hip["channels"][1]["name"]], ["m4", "m5"]);
    assert!(desk.run("edit list a.cr2").stdout.contains("xrot \"Bend\""));
    for flags in ["Nothing", "Wing/*", "--kind magnet", "--except Nothing", "m1 --except m?"] {
        let run = desk.run(&format!("edit list a.cr2 {flags}"));
        assert!(run.code == 1 && run.stderr.contains("no-match"), "{flags}: {}", run.stderr);
    }
    assert!(desk.run("edit list a.cr2 hip/Lofy").stderr.contains("`hip/Tall` (Lofty)"));
}
