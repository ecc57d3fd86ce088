//! Whatever the input has, the output has it or a message names it.

use crate::*;

const BEND: &str = "{ actor lHand { channels { rotateZ zrot { keys { k 0 9 } } } } }";

#[track_caller]
fn warnings(input: &str, options: Options) -> String {
    messages(&convert(input, options).warnings, Severity::Warning)
}

#[track_caller]
fn notes(input: &str, options: Options) -> String {
    messages(&convert(input, options).warnings, Severity::Note)
}

fn edit_crane(desk: &Desk, edit: impl FnOnce(&mut Value)) -> String {
    let mut file: Value = serde_json::from_slice(&get(CRANE)).unwrap();
    edit(&mut file);
    desk.put("edited.gltf", file.to_string())
}

/// A crane whose only clip takes the target `wave` from 0 to 1 in a second.
fn waving_crane() -> (Desk, String) {
    let desk = Desk::for_crane();
    let wave = edit_crane(&desk, |file| {
        file["animations"] = json!([{
            "name": "waving",
            "channels": [{ "sampler": 0, "target": { "node": 9, "path": "weights" } }],
            "samplers": [{ "input": 11, "output": 11 }],
        }]);
    });
    (desk, wave)
}

fn drives(bytes: &[u8]) -> Value {
    let file = gltf_json(bytes);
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
            assert!((one.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 1e-4, "{one} {other}")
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
    let (_desk, wave) = waving_crane();
    for options in [options!(Nif), options!(Glb, preset = Tiny3d)] {
        assert!(warnings(CRANE, with!(options, animate = all([&wave]))).contains("`wave`"));
        assert!(warnings(&wave, options).contains("`wave`"));
    }
    for format in [Glb, Snw, Z64] {
        convert_strictly(&wave, options!(format));
    }
}

#[test]
fn a_borrowed_clip_turns_the_morph_of_the_same_name() {
    let (desk, wave) = waving_crane();
    // The flag's tip rests at (-1500, 2000, 0), and the whole target moves it 1000 mm along Z.
    for (range, at) in [(None, 15), (Some([10, 30]), 5)] {
        let options = options!(Glb, clips = Vec::new(), animate = all([&wave]), range = range);
        let points = frame(&desk.put("a.glb", convert_strictly(CRANE, options).bytes), at);
        assert!(furthest(&[vec3(-1500.0, 2000.0, 500.0)], &points) < 0.1, "{range:?}");
    }
    let grin = "{ actor head { channels { targetGeom Grin { keys { k 0 0.5 } } } } }";
    let playing = |clip: String| options!(Glb, correctives = 0, animate = all([clip]));
    let first = desk.convert(PIP, playing(desk.put("grin.pz2", grin)), "grin.glb");
    let skin = open(&desk.convert(PIP, playing(first), "a.glb")).skin;
    let grin = skin.targets.iter().position(|target| target.name == "Grin").unwrap();
    assert_eq!(skin.clips[0].frames[0].weights[grin], 0.5);
}

#[test]
fn weights_past_the_sixteenth_are_read() {
    let desk = Desk::for_crane();
    // The second set of weights becomes the fifth, after three sets that weigh nothing.
    let late = edit_crane(&desk, |file| {
        let accessors = file["accessors"].as_array_mut().unwrap();
        accessors.push(json!({ "componentType": 5126, "count": 6, "type": "VEC4" }));
        let zeros = accessors.len() - 1;
        let attributes = &mut file["meshes"][0]["primitives"][0]["attributes"];
        for (set, weights) in [(1, zeros), (2, zeros), (3, zeros), (4, 5)] {
            attributes[format!("JOINTS_{set}")] = 4.into();
            attributes[format!("WEIGHTS_{set}")] = weights.into();
        }
    });
    assert_eq!(open(&late).skin.weights().map(|nodes| nodes.len()).max(), Some(5));
}

#[test]
fn a_folded_joint_is_a_warning_if_a_clip_moves_it_and_else_a_note() {
    let desk = Desk::new();
    let few = options!(Nif, helpers = 0, nodes = 15, keep = all(["head", "lFoot", "rFoot"]));
    let still = convert_strictly(PIP, few.clone());
    assert!(messages(&still.warnings, Severity::Note).contains("`lHand`"));
    let bent = warnings(PIP, with!(few, animate = all([desk.put("bend.pz2", BEND)])));
    assert_eq!(bent, "joints that the clips move are folded away: `lHand`\n");
}

#[test]
fn helpers_never_take_the_room_of_a_joint_that_a_clip_moves() {
    let (desk, keep) = (Desk::new(), all(["head", "lFoot", "rFoot"]));
    let bent = options!(
        Nif,
        tables = Tables::Off,
        keep = keep,
        animate = all([desk.put("bend.pz2", BEND)])
    );
    let folded = |nodes: usize, helpers: Option<usize>| {
        let found = convert(PIP, with!(bent, nodes = nodes, helpers = helpers)).warnings;
        found.into_iter().find(|it| it.message.contains("folded"))
    };
    assert_eq!(folded(17, None), None);
    assert_eq!(folded(17, Some(0)), None);
    let without = folded(15, Some(0)).unwrap();
    assert!(advised(&without, Setting::Nodes).is_some());
    assert!(advised(&without, Setting::Helpers).is_none());
}

#[test]
fn a_setting_that_the_output_does_not_show_is_named() {
    let desk = Desk::new();
    let set = |dial: &str, value: f32| options!(Nif, helpers = 0, set = [(dial.into(), value)]);
    let (grin, nod) = (set("head/Grin", 1.0), set("head/xrot", 20.0));
    assert!(warnings(PIP, with!(grin, hide = all(["head"]))).contains("changes nothing"));
    assert!(warnings(PIP, nod.clone()).contains("moves `head`"));
    let animated = with!(nod, animate = all([desk.put("bend.pz2", BEND)]));
    for options in [grin, set("head/Grin", 0.0), animated] {
        convert_strictly(PIP, options);
    }
}

#[test]
fn drives_outlast_a_conversion_from_glb_to_glb() {
    let desk = Desk::new();
    let walking = options!(Nif, helpers = 4, animate = all([WALK]));
    let nif = desk.convert(PIP, with!(walking, tables = Tables::Exactly(9)), "pip.nif");
    assert!(notes(&nif, options!(Glb)).contains("tables at hinges"));
    let figure = with!(walking, format = Glb, correctives = 6);
    for (input, options) in
        [(PIP, with!(figure, humanoid = true)), (PIP, figure), (&nif, options!(Glb))]
    {
        let first = desk.convert(input, options, "a.glb");
        let files = [get(&first), convert_strictly(&first, options!(Glb)).bytes];
        let [before, after] = files.each_ref().map(|bytes| drives(bytes));
        assert_ne!(before["helpers"], json!([]));
        assert_eq!(before["targets"] == json!([]), input == nif);
        assert_alike(&before, &after);
        // This reader shares no code with the importer, and takes the nodes as they stand.
        let [before, after] = files.map(|bytes| {
            let skin = skin_io::glb::read(&bytes).unwrap();
            let head = skin.nodes.iter().find(|node| node.name.eq_ignore_ascii_case("head"));
            let posed = Player::new(&skin).play(&skin.clips[0].frames[9]).positions;
            (head.unwrap().rest.rotation, posed)
        });
        assert!(before.0.angle_between(after.0) < 0.01, "{input}");
        assert!(furthest(&before.1, &after.1) < 1e-4, "{input}");
    }
}

#[test]
fn drives_that_cannot_be_kept_are_named() {
    let desk = Desk::for_crane();
    let glb = desk.convert(PIP, options!(Glb, correctives = 6), "a.glb");
    assert!(warnings(&glb, options!(Nif)).contains("corrective"));
    let newer =
        edit_crane(&desk, |file| file["nodes"][0]["extras"] = json!({ "sinew": { "format": 9 } }));
    assert!(messages(&open(&newer).warnings, Severity::Warning).contains("extras.sinew"));
}

#[test]
fn what_no_console_could_keep_is_a_note() {
    let desk = Desk::for_crane();
    let crane = edit_crane(&desk, |file| {
        file["materials"][0]["normalTexture"] = json!({ "index": 0 });
        file["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    });
    let found = convert_strictly(&crane, options!(Snw)).warnings;
    assert!(
        found.iter().any(|it| it.code == Code::Unsupported && it.message.contains("normal maps"))
    );
    assert_sound(&crane);
    let [nif, snw, obj, glb] = [Nif, Snw, Obj, Glb].map(|format| notes(&crane, options!(format)));
    assert!(nif.contains("no clip turns are left out: `wave`") && obj.contains("sidedness of"));
    assert!(!snw.contains("no place") && !glb.contains("no place"));
    assert!(notes(&crane, options!(Snw, bake = 1)).contains("unlit shading of `cloth`"));
}

#[test]
fn a_texture_that_is_shrunk_is_a_note() {
    let desk = Desk::for_crane();
    let large = image::RgbaImage::from_raw(128, 128, picture(CRANE, options!(Nif), 0, 128));
    large.unwrap().save(desk.path("crane flag.png")).unwrap();
    let [nif, glb] = [Nif, Glb].map(|format| notes(&edit_crane(&desk, |_| {}), options!(format)));
    assert!(nif.contains("texture memory: `cloth`") && glb.is_empty());
}

#[test]
fn a_borrowed_morph_that_the_character_lacks_is_named_and_one_left_out_on_purpose_is_not() {
    let (desk, wave) = waving_crane();
    let other = desk.put("other.gltf", text(&wave).replace("\"wave\"", "\"flutter\""));
    let said = warnings(CRANE, options!(Glb, animate = all([other])));
    assert!(said.contains("morphs that the output lacks: `flutter`"));
    convert_strictly(&wave, options!(Snw, morphs = Vec::new()));
}
