//! The glTF that people have: VRM, meshopt compression, parts that are left out, and limits.

use glam::vec3;
use serde_json::json;
use skin_io::glb;

use crate::*;

const CRANE: &str = "t/gltf/crane.gltf";

/// Saves an edited copy of the crane beside it.
fn edit_crane(desk: &Desk, name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut file = serde_json::from_str(&desk.text(CRANE)).unwrap();
    edit(&mut file);
    let path = format!("t/gltf/{name}");
    desk.put(&path, file.to_string());
    path
}

/// The JSON of a binary file, and the chunk after it.
fn split(bytes: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap());
    let (text, rest) = bytes[20..].split_at(length as usize);
    (serde_json::from_slice(text).unwrap(), rest)
}

fn join(file: &Value, rest: &[u8]) -> Vec<u8> {
    let mut text = file.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [version, whole, own] =
        [2, 20 + text.len() + rest.len(), text.len()].map(|number| (number as u32).to_le_bytes());
    [b"glTF", &version[..], &whole, &own, b"JSON", &text, rest].concat()
}

fn import(bytes: &[u8]) -> Result<glb::Imported, skin_io::Error> {
    glb::import(bytes, 30.0, &mut |_| Err(String::new()))
}

#[test]
fn an_integer_may_have_a_fraction_of_zero() {
    let desk = Desk::new();
    let file = edit_crane(&desk, "fractions.gltf", |file| {
        for accessor in file["accessors"].as_array_mut().unwrap() {
            accessor["count"] = json!(number(&accessor["count"]));
            accessor["componentType"] = json!(number(&accessor["componentType"]));
        }
    });
    assert!(desk.text(&file).contains("5126.0"));
    let [plain, other] = [CRANE, &file].map(|it| desk.vertices(&format!("convert {it} --frame 5")));
    assert!(plain == other);
}

#[test]
fn the_old_vrm_is_turned_to_face_forward_and_the_new_is_not() {
    let desk = Desk::new();
    for options in ["--clips off --set wave=0.5", "--clips swing --frame 20"] {
        let plain = desk.vertices(&format!("convert {CRANE} {options}"));
        for (extension, turn) in [("VRM", vec3(-1.0, 1.0, -1.0)), ("VRMC_vrm", Vec3::ONE)] {
            let path = edit_crane(&desk, "a.vrm", |file| {
                file["extensions"] = json!({ extension: {} });
                file["meshes"][1]["primitives"][0]["targets"][0]["TANGENT"] = json!(-1);
            });
            let wanted: Vec<_> = plain.iter().map(|&point| point * turn).collect();
            assert!(worst(&desk.vertices(&format!("convert {path} {options}")), &wanted) < 0.01);
        }
    }
}

#[test]
fn a_vrm_table_names_joints_whatever_they_are_called() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --humanoid -o pip.glb"));
    let bytes = desk.get("pip.glb");
    let (mut file, rest) = split(&bytes);
    let (mut old, mut new) = (Vec::new(), json!({}));
    // The table gives each joint the other side's name, which neither its name nor its place would.
    for (index, node) in file["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
        let name = node["name"].as_str().unwrap();
        let name = name.replace("Left", "#").replace("Right", "Left").replace('#', "Right");
        let bone = name[..1].to_lowercase() + &name[1..];
        old.push(json!({ "bone": bone, "node": index }));
        new[bone] = json!({ "node": index });
        node["extras"] = Value::Null;
    }
    let names = |bytes: &[u8]| import(bytes).unwrap().skin.humanoid_names(&[]).unwrap();
    let find = |names: Vec<String>, hand| names.iter().position(|name| name == hand).unwrap();
    let (wanted, hand) = (find(names(&bytes), "RightHand"), |names| find(names, "LeftHand"));
    assert_ne!(hand(names(&join(&file, rest))), wanted);
    // The old one has a node more, above all others.
    file["extensions"] = json!({ "VRM": { "humanoid": { "humanBones": old } } });
    assert_eq!(hand(names(&join(&file, rest))), wanted + 1);
    file["extensions"] = json!({ "VRMC_vrm": { "humanoid": { "humanBones": new } } });
    assert_eq!(hand(names(&join(&file, rest))), wanted);

    // The table outlasts fitting. Its left hand is at -X.
    desk.put("pip.vrm", join(&file, rest));
    desk.json("convert pip.vrm --influences 1 --humanoid -o out.glb");
    let skin = import(&desk.get("out.glb")).unwrap().skin;
    let hand = skin.nodes.iter().position(|node| node.name == "LeftHand").unwrap();
    assert!(skin.world(&skin.rest())[hand].translation.x < 0.0);
}

#[test]
fn meshopt_files_play_as_their_original_and_no_damage_panics() {
    let desk = Desk::new();
    let plain = desk.vertices(&format!("convert {CRANE} --clips swing --frame 20"));
    for path in ["t/meshopt/ext.glb", "t/meshopt/khr.glb"] {
        let found = desk.vertices(&format!("convert {path} --clips swing --frame 20"));
        // Weights have eight bits there, on a figure of two metres.
        let apart = furthest(&found, &plain).max(furthest(&plain, &found));
        assert!(apart < 15.0, "{path}: {apart} mm");
        let bytes = desk.get(path);
        let refused = (bytes.len() - split(&bytes).1.len()..bytes.len()).filter(|&at| {
            let mut damaged = bytes.clone();
            damaged[at] ^= [1, 0xff, 0x80][at % 3];
            import(&damaged).is_err()
        });
        assert!(refused.count() > 20);
    }
}

#[test]
fn what_is_left_out_anyway_gets_a_note() {
    let desk = Desk::new();
    let pointer = |to: &str| json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } });
    let path = edit_crane(&desk, "a.gltf", |file| {
        file["extensionsUsed"] = json!(["KHR_materials_specular", "KHR_animation_pointer"]);
        file["extensionsRequired"] = file["extensionsUsed"].clone();
        file["scenes"] = json!([{}, { "nodes": [0] }]);
        let channels = file["animations"][0]["channels"].as_array_mut().unwrap();
        channels[0]["target"] = pointer("/nodes/2/rotation");
        channels.push(json!({ "sampler": 1, "target": pointer("/materials/0/emissiveFactor") }));
    });
    let said = desk.json(&format!("check --strict {path}")).to_string();
    for part in ["KHR_materials_specular", "emissiveFactor", "scenes"] {
        assert!(said.contains(part), "{part}: {said}");
    }
    let [plain, edited] = [CRANE, &path]
        .map(|path| desk.vertices(&format!("convert {path} --clips swing --frame 20")));
    assert_eq!(plain, edited);
}

#[test]
fn copies_of_a_mesh_are_counted_before_any_is_read() {
    let desk = Desk::new();
    let path = edit_crane(&desk, "a.gltf", |file| {
        // Reading this fan would fail, since its buffer holds four indices.
        file["accessors"][7]["count"] = json!(100_002);
        file["nodes"].as_array_mut().unwrap().extend(vec![json!({ "mesh": 1 }); 399]);
        file["scenes"] = json!([]);
    });
    let run = desk.run(&format!("check {path}"));
    assert!(run.code == 1 && run.stderr.contains("40000004 triangles"), "{}", run.stderr);
}

#[test]
fn a_file_that_could_not_be_read_is_not_written() {
    let desk = Desk::new();
    desk.json(&format!("convert {CRANE} -o a.glb"));
    let mut skin = import(&desk.get("a.glb")).unwrap().skin;
    // Two frames, 600 seconds apart and then 700, are 18,001 frames and 21,001 when they are read.
    let mut write = |seconds: f32| {
        skin.clips = vec![skinning::Clip::new("slow", 1.0 / seconds, vec![skin.rest(); 2])];
        glb::write(&skin, &glb::Options::default())
    };
    assert!(import(&write(600.0).unwrap().bytes).is_ok());
    assert!(matches!(write(700.0), Err(skin_io::Error::Limit(_))));
}
