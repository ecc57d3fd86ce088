//! Files that earlier releases wrote, beside what those releases played them as.

use crate::manual::{assert_legal_and_distinct, reader::File};
use crate::*;

const OLD: &str = "t/released/niff-1";

#[track_caller]
fn assert_plays_as_released(desk: &Desk, file: &str, name: &str) {
    for frame in [1, 3] {
        let wanted = desk.positions(&format!("{OLD}/{name}-{frame}.obj"));
        let found = desk.vertices(&format!("convert {file} --frame {frame}"));
        assert!(worst(&found, &wanted) < 0.01);
    }
}

#[track_caller]
fn assert_looks_as_released(desk: &Desk, file: &str, name: &str, frame: usize) {
    desk.json(&format!("render {file} --frame {frame} --view front --size 96 -o out.png"));
    let [found, wanted] = ["out.png".into(), format!("{OLD}/{name}.png")]
        .map(|file| skin_io::texture::decode(&desk.get(&file)).unwrap());
    assert!(
        found.rgba.iter().zip(wanted.rgba).all(|(&found, wanted)| found.abs_diff(wanted) <= 2),
        "{file}"
    );
}

#[test]
fn format_1_plays_whole_and_is_called_outdated() {
    let desk = Desk::new();
    for name in ["body", "trousers"] {
        assert_plays_as_released(&desk, &format!("{OLD}/{name}.nif"), name);
    }
    assert_looks_as_released(&desk, &format!("{OLD}/body.nif"), "body", 4);
    assert_looks_as_released(&desk, &format!("{OLD}/flag.nif"), "flag", 0);
    let checked = desk.json(&format!("check {OLD}"));
    assert_eq!(checked["diagnostics"].to_string().matches("\"outdated\"").count(), 3);
    assert_eq!(desk.json(&format!("info {OLD}/body.nif"))["helpers"], 7);
}

#[test]
fn an_upgrade_plays_the_same_here_and_by_the_manual() {
    let desk = Desk::new();
    for name in ["body", "trousers", "flag"] {
        desk.json(&format!("convert {OLD}/{name}.nif -o {name}.nif"));
        desk.json(&format!("check --strict {name}.nif"));
        let file = File::new(&desk.get(&format!("{name}.nif")));
        assert_legal_and_distinct(&file.names(0x11));
        assert_legal_and_distinct(&file.names(0x27));
    }
    assert_looks_as_released(&desk, "body.nif", "body", 4);
    assert_looks_as_released(&desk, "flag.nif", "flag", 0);
    assert_eq!(File::new(&desk.get("flag.nif")).texture().1[0][0], [0, 0, 255, 255]);
    for field in ["clips", "skeleton", "materials"] {
        assert_eq!(
            desk.json("info body.nif")[field],
            desk.json(&format!("info {OLD}/body.nif"))[field]
        );
    }
    for name in ["body", "trousers"] {
        assert_plays_as_released(&desk, &format!("{name}.nif"), name);
        let mut file = File::new(&desk.get(&format!("{name}.nif")));
        file.skeleton = Some(File::new(&desk.get("body.nif")).into());
        let found: Vec<_> =
            file.play(3).as_flattened().iter().map(|corner| corner.position).collect();
        assert!(
            furthest(&found, &desk.vertices(&format!("convert {OLD}/{name}.nif --frame 3"))) < 0.01
        );
    }
}

#[test]
fn old_and_new_garments_fit_old_and_upgraded_bodies() {
    let desk = Desk::new();
    desk.json(&format!("convert {OLD}/body.nif -o body.nif"));
    desk.put("old.nif", desk.get(&format!("{OLD}/trousers.nif")));
    assert_plays_as_released(&desk, "old.nif", "trousers");

    // The released body is Pip with these names for his shins.
    desk.put(PIP, desk.text(PIP).replace("lShin:1", "left shin:1").replace("rShin:1", "tibia_é:1"));
    let body = desk.vertices("convert body.nif --frame 3");
    for folder in [OLD, "."] {
        desk.json(&format!("convert {PIP} --skeleton {folder}/body.nif -o {folder}/new.nif"));
        assert!(
            File::new(&desk.get(&format!("{folder}/new.nif")))
                .names(0x27)
                .iter()
                .any(|name| name.contains(&b'~'))
        );
        assert!(
            furthest(&body, &desk.vertices(&format!("convert {folder}/new.nif --frame 3"))) < 40.0
        );
    }
}

#[test]
fn format_2_plays_as_it_was_written() {
    assert_plays_as_released(&Desk::new(), "t/released/niff-2/body.nif", "body");
}

#[test]
fn each_packed_format_plays_whole() {
    let desk = Desk::new();
    // Format 2's file was converted from format 1's, so both are held to the frame that came with that.
    let wanted = desk.positions("t/released/snw-1/pip-7.obj");
    for (format, boxes) in [(1, 0), (2, 2)] {
        let file = format!("t/released/snw-{format}/pip.snw");
        assert!(worst(&desk.vertices(&format!("convert {file} --frame 7")), &wanted) < 0.01);
        assert_eq!(desk.json(&format!("info {file}"))["clips"][0]["name"], "Walk");
        let checked = desk.run(&format!("check {file} --strict"));
        assert_eq!(
            (checked.code, checked.stderr.contains("[outdated]")),
            (2 - format, format == 1)
        );
        let dump = desk.json(&format!("dump {file}"));
        assert_eq!(number(&dump["header"]["version"]), f64::from(format));
        assert_eq!(dump["bounds"].as_array().unwrap().len(), boxes);
    }
}

#[test]
fn clips_of_format_1_play_whole() {
    let (desk, clips) = (Desk::new(), "t/released/sna-1/walk.sna");
    let model = "convert t/released/snw-2/pip.snw --frame 7";
    let played = desk.vertices(&format!("{model} --clips off --animate {clips}"));
    assert!(worst(&played, &desk.vertices(model)) < 1.0);
    assert_eq!(number(&desk.json(&format!("dump {clips}"))["header"]["version"]), 1.0);
}

#[test]
fn a_gltf_of_format_1_plays_whole_and_keeps_its_drives() {
    let (desk, file) = (Desk::new(), "t/released/gltf-1/pip.glb");
    let wanted = desk.positions("t/released/gltf-1/pip-7.obj");
    desk.json(&format!("convert {file} -o again.glb"));
    for file in [file, "again.glb"] {
        let found = desk.vertices(&format!("convert {file} --frame 7"));
        assert!(furthest(&found, &wanted).max(furthest(&wanted, &found)) < 0.01);
        assert_eq!(desk.json(&format!("info {file}"))["helpers"], 2);
    }
}
