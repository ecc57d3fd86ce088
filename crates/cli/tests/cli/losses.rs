//! Whatever the input has, the output has it or a message names it.

use glam::vec3;
use serde_json::json;

use crate::*;

const CRANE: &str = "t/gltf/crane.gltf";
const WAVE: &str = "t/gltf/wave.gltf";

/// The message of each warning, or of each note.
#[track_caller]
fn messages(desk: &Desk, line: &str, notes: bool) -> String {
    let result = desk.json(line);
    let all = result["diagnostics"].as_array().unwrap().iter();
    let chosen = all.filter(|found| found["note"] == notes);
    chosen.map(|found| format!("{}\n", found["message"].as_str().unwrap())).collect()
}

fn edit_crane(desk: &Desk, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut file: Value = serde_json::from_slice(&desk.get(CRANE)).unwrap();
    edit(&mut file);
    desk.put(name, file.to_string());
}

/// With a crane whose only clip takes the target `wave` from 0 to 1 in a second.
fn desk_with_wave() -> Desk {
    let desk = Desk::new();
    edit_crane(&desk, WAVE, |file| {
        file["animations"] = json!([{
            "name": "waving",
            "channels": [{ "sampler": 0, "target": { "node": 9, "path": "weights" } }],
            "samplers": [{ "input": 11, "output": 11 }],
        }]);
    });
    desk
}

/// The JSON of a `.glb` file, by the specification's layout.
fn gltf_json(desk: &Desk, name: &str) -> Value {
    let bytes = desk.get(name);
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).unwrap()
}

fn drives(desk: &Desk, name: &str) -> Value {
    let file = gltf_json(desk, name);
    let mut all = file["nodes"].as_array().unwrap().iter().map(|node| &node["extras"]["sinew"]);
    let mut drives = all.find(|extras| extras.is_object()).unwrap().clone();
    // Joints are known by name, and the importer lists them depth first.
    drives["joints"].as_array_mut().unwrap().sort_by_key(|joint| joint["name"].to_string());
    drives
}

#[track_caller]
fn assert_alike(one: &Value, other: &Value) {
    match (one, other) {
        (Value::Number(_), _) => {
            assert!((number(one) - number(other)).abs() < 1e-4, "{one} {other}")
        }
        (Value::Array(one), Value::Array(other)) => {
            assert_eq!(one.len(), other.len());
            one.iter().zip(other).for_each(|(one, other)| assert_alike(one, other));
        }
        (Value::Object(one), _) => one.iter().for_each(|(key, one)| assert_alike(one, &other[key])),
        _ => assert_eq!(one, other),
    }
}

#[test]
fn a_morph_clip_is_named_by_every_target_that_loses_it() {
    let desk = desk_with_wave();
    for output in ["a.nif", "a.glb --preset tiny3d"] {
        for input in [WAVE.into(), format!("{CRANE} --animate {WAVE}")] {
            let warnings = messages(&desk, &format!("convert {input} -o {output}"), false);
            assert!(warnings.contains("`wave`"), "{input} to {output}: {warnings}");
        }
    }
    assert_eq!(desk.run(&format!("convert {WAVE} --strict -o a.nif")).code, 1);
    for output in ["a.glb", "a.snw", "a.z64"] {
        assert_eq!(messages(&desk, &format!("convert {WAVE} -o {output}"), false), "");
    }
}

#[test]
fn a_borrowed_clip_turns_the_morph_of_the_same_name() {
    let desk = desk_with_wave();
    // The flag's tip rests at (-1500, 2000, 0), and the whole target moves it 1000 mm along Z.
    for (range, frame) in [("", 15), ("--range 10..30", 5)] {
        let line = format!("convert {CRANE} --clips off --animate {WAVE} {range} -o a.glb");
        assert_eq!(messages(&desk, &line, false), "");
        let points = desk.vertices(&format!("convert a.glb --frame {frame}"));
        assert!(furthest(&[vec3(-1500.0, 2000.0, 500.0)], &points) < 0.1, "{range}");
    }
    desk.put("grin.pz2", "{ actor head { channels { targetGeom Grin { keys { k 0 0.5 } } } } }");
    desk.json(&format!("convert {PIP} --correctives 0 --animate grin.pz2 -o grin.glb"));
    desk.json(&format!("convert {PIP} --correctives 0 --animate grin.glb -o a.glb"));
    let skin = sinew::Baked::open(&desk.path("a.glb")).unwrap().skin;
    let grin = skin.targets.iter().position(|target| target.name == "Grin").unwrap();
    assert_eq!(skin.clips[0].frames[0].weights[grin], 0.5);
}

#[test]
fn weights_past_the_sixteenth_are_read() {
    let desk = Desk::new();
    // The second set of weights becomes the fifth, after three sets that weigh nothing.
    edit_crane(&desk, "t/gltf/late.gltf", |file| {
        let accessors = file["accessors"].as_array_mut().unwrap();
        accessors.push(json!({ "componentType": 5126, "count": 6, "type": "VEC4" }));
        let zeros = accessors.len() - 1;
        let attributes = &mut file["meshes"][0]["primitives"][0]["attributes"];
        for (set, weights) in [(1, zeros), (2, zeros), (3, zeros), (4, 5)] {
            attributes[format!("JOINTS_{set}")] = 4.into();
            attributes[format!("WEIGHTS_{set}")] = weights.into();
        }
    });
    let skin = sinew::Baked::open(&desk.path("t/gltf/late.gltf")).unwrap().skin;
    assert_eq!(skin.weights().map(|nodes| nodes.len()).max(), Some(5));
}

#[test]
fn a_folded_joint_is_a_warning_if_a_clip_moves_it_and_else_a_note() {
    let desk = Desk::new();
    desk.put("bend.pz2", "{ actor lHand { channels { rotateZ zrot { keys { k 0 9 } } } } }");
    let line = format!("convert {PIP} --helpers 0 --nodes 15 --keep head lFoot rFoot -o a.nif");
    assert!(messages(&desk, &format!("{line} --strict"), true).contains("`lHand`"));
    let warnings = messages(&desk, &format!("{line} --animate bend.pz2"), false);
    assert_eq!(warnings, "joints that the clips move are folded away: `lHand`\n");
}

#[test]
fn the_hint_for_a_folded_joint_names_helpers_if_they_took_its_room() {
    let desk = Desk::new();
    desk.put("bend.pz2", "{ actor lHand { channels { rotateZ zrot { keys { k 0 9 } } } } }");
    let line =
        format!("convert {PIP} --tables off --keep head lFoot rFoot --animate bend.pz2 -o a.nif");
    let said = |budget: &str| desk.run(&format!("{line} {budget}")).stderr;
    assert!(said("--nodes 17").contains("on helpers with --helpers"));
    assert!(!said("--nodes 17 --helpers 0").contains("folded"));
    let without = said("--nodes 15 --helpers 0");
    assert!(without.contains("more nodes with --nodes") && !without.contains("--helpers"));
}

#[test]
fn a_setting_that_the_output_does_not_show_is_named() {
    let desk = Desk::new();
    let warnings = |options: &str| {
        messages(&desk, &format!("convert {PIP} --helpers 0 {options} -o a.nif"), false)
    };
    assert_eq!(warnings("--set head/Grin=1"), "");
    assert_eq!(warnings("--set head/Grin=0"), "");
    assert!(warnings("--set head/Grin=1 --hide head").contains("changes nothing"));
    assert!(warnings("--set head/xrot=20").contains("moves `head`"));
    desk.put("bend.pz2", "{ actor lHand { channels { rotateZ zrot { keys { k 0 9 } } } } }");
    assert_eq!(warnings("--set head/xrot=20 --animate bend.pz2"), "");
}

#[test]
fn drives_outlast_a_conversion_from_glb_to_glb() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --helpers 4 --tables 9 --animate {WALK} -o pip.nif"));
    assert!(messages(&desk, "convert pip.nif -o a.glb", true).contains("tables at hinges"));
    let figure = format!("{PIP} --helpers 4 --correctives 6 --animate {WALK}");
    for input in [figure.clone(), format!("{figure} --humanoid"), "pip.nif".into()] {
        desk.json(&format!("convert {input} -o a.glb"));
        assert_eq!(messages(&desk, "convert a.glb -o b.glb", false), "");
        let [before, after] = ["a.glb", "b.glb"].map(|name| drives(&desk, name));
        assert_ne!(before["helpers"], json!([]));
        assert_eq!(before["targets"] == json!([]), input == "pip.nif");
        assert_alike(&before, &after);
        // This reader shares no code with the importer, and takes the nodes as they stand.
        let [before, after] = ["a.glb", "b.glb"].map(|name| {
            let skin = skin_io::glb::read(&desk.get(name)).unwrap();
            let head = skin.nodes.iter().find(|node| node.name.eq_ignore_ascii_case("head"));
            let posed = skinning::Player::new(&skin).play(&skin.clips[0].frames[9]).positions;
            (head.unwrap().rest.rotation, posed)
        });
        assert!(before.0.angle_between(after.0) < 0.01, "{input}");
        assert!(furthest(&before.1, &after.1) < 1e-4, "{input}");
    }
}

#[test]
fn drives_that_cannot_be_kept_are_named() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --correctives 6 -o a.glb"));
    assert!(messages(&desk, "convert a.glb -o a.nif", false).contains("corrective"));
    edit_crane(&desk, CRANE, |file| {
        file["nodes"][0]["extras"] = json!({ "sinew": { "format": 9 } })
    });
    assert!(messages(&desk, &format!("check {CRANE}"), false).contains("extras.sinew"));
}

#[test]
fn what_no_console_could_keep_is_a_note_and_passes_strict() {
    let desk = Desk::new();
    edit_crane(&desk, CRANE, |file| {
        file["materials"][0]["normalTexture"] = json!({ "index": 0 });
        file["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    });
    let run = desk.run(&format!("convert {CRANE} --strict -o a.snw"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(run.stderr.contains("note[unsupported]") && run.stderr.contains("normal maps"));
    assert_eq!(desk.json(&format!("check {CRANE} --strict"))["warnings"], 0);
    let notes = |output: &str| messages(&desk, &format!("convert {CRANE} -o {output}"), true);
    assert!(notes("a.nif").contains("no clip turns are left out: `wave`"));
    assert!(!notes("a.snw").contains("no place"));
    assert!(notes("a.snw --bake 1").contains("unlit shading of `cloth`"));
    assert!(notes("a.obj").contains("sidedness of") && !notes("a.glb").contains("no place"));
}

#[test]
fn a_texture_that_is_shrunk_is_a_note() {
    let desk = Desk::new();
    desk.json(&format!("render {CRANE} --size 128 -o large.png"));
    desk.put("t/gltf/crane flag.png", desk.get("large.png"));
    let notes = |output: &str| messages(&desk, &format!("convert {CRANE} -o {output}"), true);
    assert!(notes("a.nif").contains("texture memory: `cloth`") && notes("a.glb").is_empty());
}

#[test]
fn a_borrowed_morph_that_the_character_lacks_is_named_and_one_left_out_on_purpose_is_not() {
    let desk = desk_with_wave();
    desk.put("t/gltf/other.gltf", desk.text(WAVE).replace("\"wave\"", "\"flutter\""));
    let line = format!("convert {CRANE} --animate t/gltf/other.gltf -o a.glb");
    assert!(messages(&desk, &line, false).contains("morphs that the output lacks: `flutter`"));
    assert_eq!(messages(&desk, &format!("convert {WAVE} --morphs off -o a.snw"), false), "");
}
