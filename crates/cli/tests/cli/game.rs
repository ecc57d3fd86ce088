//! What a game needs of a character: clip files, events, pieces, morphs, and a place in a build.

use packed_format::{NONE, Packed};
use serde_json::json;
use skinning::{Player, Skin};

use crate::corpus::{ANTONIA, corpus};
use crate::*;

const POSES: &str = "t/Runtime/Libraries/Pose";
const NELL: &str = "t/Runtime/Libraries/Character/Nell.cr2";

fn codes(result: &Value) -> Vec<&str> {
    let all = result["diagnostics"].as_array().unwrap();
    all.iter().map(|found| found["code"].as_str().unwrap()).collect()
}

/// In millimetres, the furthest that a vertex of `model` is from its own, if it plays `clips`.
fn miss_of_clip_file(model: &[u8], clips: &[u8]) -> f32 {
    let own = skin_io::packed::read(model).unwrap();
    let apart = skin_io::packed::read_clips(clips, &[model]).unwrap();
    assert_eq!(own.timeline().count(), apart.timeline().count());
    let player = Player::new(&own);
    let frames = own.timeline().zip(apart.timeline());
    let misses = frames.map(|(a, b)| worst(&player.play(a).positions, &player.play(b).positions));
    misses.fold(0.0, f32::max) * own.metres_per_unit * 1000.0
}

#[test]
fn clips_are_written_together_or_apart_and_play_as_the_models_own() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --animate {WALK} {LEAP} --triangles 300 -o pip.snw"));
    desk.json("convert pip.snw --for pip.snw -o all.sna");
    assert!(miss_of_clip_file(&desk.get("pip.snw"), &desk.get("all.sna")) < 1.0);
    let each = desk.json("convert pip.snw --for pip.snw -o each");
    assert_eq!(each["files"].as_array().unwrap().len(), 2);
    assert_eq!(desk.json("info each/Walk.sna")["frames"], 25);
    let leap = desk.vertices("convert pip.snw --clips off --animate each/Leap.sna --frame 0");
    assert!(worst(&leap, &desk.vertices("convert pip.snw --frame 25")) < 1.0);
    desk.json("check --strict all.sna each");
    desk.put("cut.sna", &desk.get("all.sna")[..200]);
    assert_eq!(desk.run("check cut.sna").code, 1);
}

#[test]
fn only_models_with_one_skeleton_share_clips() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --fit {WALK} --triangles 300 -o pip.snw"));
    desk.json(&format!("convert {WALK} --for pip.snw -o each"));
    desk.json(&format!("convert {NELL} --triangles 300 --skeleton pip.snw -o nell.snw"));
    desk.json(&format!("convert {NELL} --triangles 300 --nodes 12 -o other.snw"));
    desk.json("render nell.snw --animate each/Walk.sna --frame 5 --size 32 -o o.png");
    let run = desk.run("render other.snw --animate each/Walk.sna --size 32 -o o.png");
    assert!(run.code == 1 && run.stderr.contains("--skeleton"), "{}", run.stderr);
}

#[test]
fn events_are_read_as_people_write_them() {
    let desk = Desk::new();
    let line = format!("convert {PIP} --animate {WALK} --triangles 300 --events e.txt -o o.snw");
    desk.put("e.txt", "\u{feff}# steps\r\nw*\t0.5s  right\r\n\r\nWalk 3 left\r\n");
    let events = json!([{ "name": "left", "seconds": 0.1 }, { "name": "right", "seconds": 0.5 }]);
    assert_eq!(desk.json(&line)["clips"][0]["events"], events);
    desk.json("convert o.snw --for o.snw -o o.sna");
    assert_eq!(desk.json("info o.sna")["clips"][0]["events"], events);
    for (text, cause) in [("\nWalk left", "expected a clip"), ("\nWalk 99 x", "ends at frame 24")] {
        desk.put("e.txt", text);
        let run = desk.run(&line);
        assert!(run.code == 1 && run.stderr.contains("e.txt:2") && run.stderr.contains(cause));
    }
}

/// The heights of the corners of a piece's triangles, at rest.
fn heights_of(bytes: &[u8], piece: u16) -> Vec<f32> {
    let (file, skin) = (Packed::parse(bytes).unwrap(), skin_io::packed::read(bytes).unwrap());
    let rest = Player::new(&skin).play(&skin.rest()).positions;
    let batches = file.batches.iter().zip(file.batch_pieces.iter());
    let corners = batches.filter(|(_, owner)| owner.piece == piece).flat_map(|(batch, _)| {
        let triangles = &file.triangles[batch.first_triangle.get() as usize..];
        let own = triangles[..batch.triangles.into()].iter().flat_map(|it| it.corners);
        own.map(|corner| batch.first_corner.get() as usize + usize::from(corner))
    });
    corners.map(|corner| rest[usize::from(file.corners[corner].vertex.get())].y).collect()
}

#[test]
fn a_piece_has_batches_of_its_own() {
    let desk = Desk::new();
    let done = desk.json(&format!("convert {PIP} --piece head --triangles 400 -o o.snw"));
    assert_eq!(done["pieces"], json!(["head"]));
    let [head, rest] = [0, NONE].map(|piece| heights_of(&desk.get("o.snw"), piece));
    // The hat is in the head's group.
    let top = head.iter().copied().fold(0.0, f32::max);
    let within = |heights: &[f32], low: f32, high: f32| {
        heights.iter().filter(|&&height| (low * top..high * top).contains(&height)).count()
    };
    assert!(!head.is_empty() && within(&head, 0.55, 1.01) == head.len());
    assert!(within(&head, 0.65, 0.73) > 0 && within(&rest, 0.65, 0.73) == 0);
}

/// The furthest that a morph moves a vertex, in millimetres.
fn reach_of(skin: &Skin, name: &str) -> f32 {
    let (player, mut frame) = (Player::new(skin), skin.rest());
    let before = player.play(&frame).positions;
    frame.weights = skin.targets.iter().map(|it| f32::from(it.name == name)).collect();
    worst(&before, &player.play(&frame).positions) * skin.metres_per_unit * 1000.0
}

#[test]
fn a_morph_that_a_clip_turns_is_kept_and_moves_as_far_as_in_the_figure() {
    let desk = Desk::new();
    let [plain, grinning] =
        ["", "--set head/Grin=1"].map(|dial| desk.vertices(&format!("pose {PIP} {dial}")));
    let wanted = worst(&plain, &grinning) * 2621.28;
    for flags in [format!("--animate {POSES}/Attack.pz2"), "--morphs Grin".into()] {
        desk.json(&format!("convert {PIP} {flags} -o o.snw"));
        let found = reach_of(&skin_io::packed::read(&desk.get("o.snw")).unwrap(), "Grin");
        assert!((found / wanted - 1.0).abs() < 0.25, "{flags}: {found} for {wanted}");
    }
    desk.json(&format!("convert {PIP} --animate {WALK} --triangles 300 -o o.snw"));
    assert!(Packed::parse(&desk.get("o.snw")).unwrap().morphs().is_empty());
}

#[test]
fn arguments_come_from_a_file_and_make_learns_what_was_read() {
    let desk = Desk::new();
    desk.put("my walk.pz2", desk.get(WALK));
    let text = format!("\u{feff}# Pip\r\n{PIP} --animate \"my walk.pz2\"\r\n--triangles 300\r\n");
    desk.put("pip.args", text);
    let done = desk.json("convert @pip.args --depfile o.d -o o.snw");
    assert_eq!(done["clips"][0]["name"], "my walk");
    let rule = desk.text("o.d");
    let first = rule.split("\n\n").next().unwrap();
    assert!(first.starts_with("o.snw: "));
    for input in ["pip.args", "my\\ walk.pz2", "Pip.cr2", "Pip.obj", "Face.png"] {
        assert!(first.contains(input), "{input} in {rule}");
    }
    desk.put("self.args", "@self.args");
    assert_eq!(desk.run("convert @self.args").code, 2);
}

#[test]
fn a_touched_up_texture_outlasts_new_clips_but_not_a_new_mesh() {
    let desk = Desk::new();
    let line = |flags: &str| format!("convert {NELL} --textures art {flags} -o o.snw");
    desk.json(&line(&format!("--triangles 400 --animate {WALK}")));
    let mut picture = skin_io::texture::decode(&desk.get("art/Nell-1.png")).unwrap();
    picture.rgba = [0, 255, 0, 255].repeat(picture.rgba.len() / 4);
    let green = skin_io::texture::png(&picture);
    desk.put("art/Nell-1.png", &green);

    let again = desk.json(&line(&format!("--triangles 400 --animate {LEAP} {POSES}/Run.pz2")));
    assert!(!codes(&again).contains(&"no-match"));
    let written = desk.get("o.snw");
    let skin = skin_io::packed::read(&written).unwrap();
    let mut textures = skin.mesh.materials.iter().filter_map(|it| it.texture.as_ref());
    assert!(textures.any(|texture| texture.rgba == picture.rgba));

    let run = desk.run(&line("--triangles 300"));
    assert!(run.code == 1 && run.stderr.contains("the mesh has changed"), "{}", run.stderr);
    assert_eq!([desk.get("art/Nell-1.png"), desk.get("o.snw")], [green, written]);
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn the_knights_clips_fit_200_kb_and_the_rogue_plays_them() {
    let desk = corpus();
    desk.json("convert gltf/Knight.glb -o knight.snw");
    let done = desk.json("convert gltf/Knight.glb --for knight.snw -o all.sna");
    assert!(done["clips"].as_array().unwrap().len() == 76 && number(&done["bytes"]) <= 200_000.0);
    let miss = miss_of_clip_file(&desk.get("knight.snw"), &desk.get("all.sna"));
    assert!(miss <= 1.0, "{miss}");
    desk.json("convert gltf/Rogue.glb --clips off --skeleton knight.snw -o rogue.snw");
    let (rogue, clips) = (desk.get("rogue.snw"), desk.get("all.sna"));
    assert!(packed_format::ClipFile::parse(&clips).unwrap().fits(&Packed::parse(&rogue).unwrap()));
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn real_faces_move_and_a_blink_is_a_texture() {
    let desk = corpus();
    desk.json("convert gltf/RobotExpressive.glb --clips Idle --morphs * -o robot.snw");
    let robot = skin_io::packed::read(&desk.get("robot.snw")).unwrap();
    for name in ["Angry", "Surprised", "Sad"] {
        assert!(reach_of(&robot, name) > 10.0, "{name}");
    }
    let done = desk.json(&format!("convert {ANTONIA} --morphs Smile EyesOpenClose -o a.snw"));
    assert!(done["expressions"].to_string().contains("EyesOpenClose"), "{done}");
    assert!(reach_of(&skin_io::packed::read(&desk.get("a.snw")).unwrap(), "Smile") > 2.0);
}

#[test]
fn events_that_retargeting_drops_are_named() {
    let desk = Desk::new();
    desk.put("a.events", "Walk 3 footfall");
    desk.json(&format!(
        "convert {PIP} --triangles 200 --animate {WALK} --events a.events -o a.snw"
    ));
    let run = desk.run(&format!("convert {PIP} --triangles 200 --animate a.snw --fps 20 -o b.snw"));
    assert!(run.stderr.contains("the events of these clips are left out"), "{}", run.stderr);
}

#[test]
fn a_poor_result_fails_strict_unless_it_is_allowed() {
    let (desk, line) = (Desk::new(), format!("convert {PIP} --triangles 20 --strict -o a.snw"));
    assert!(desk.run(&line).stderr.contains("poor-result"));
    let allowed = desk.run(&format!("{line} --allow poor-result"));
    assert!(allowed.code != 2 && !allowed.stderr.contains("poor-result"), "{}", allowed.stderr);
}

#[test]
fn packed_records_that_share_a_huge_name_are_refused_by_every_command() {
    use packed_format::{ClipFile, Event};
    let desk = Desk::new();
    // The writer would refuse one long name, so many short ones are joined afterwards.
    let short = b"a\0".repeat(1 << 19);
    let with_events = |names: &[u8], count: usize| {
        let name = (names.len() as u32).into();
        let event = Event { name, clip: 0.into(), seconds: 0.0.into() };
        ([names, &short].concat().into(), vec![event; count].into())
    };
    let joined = |mut bytes: Vec<u8>| {
        let start = bytes.windows(64).position(|own| own == &short[..64]).unwrap();
        bytes[start..][..short.len() - 4].fill(b'a');
        bytes
    };
    let [model, clips] =
        ["snw-2/pip.snw", "sna-1/walk.sna"].map(|name| desk.get(&format!("t/released/{name}")));
    for (count, is_refused) in [(1, false), (300, true)] {
        let mut model = Packed::parse(&model).unwrap();
        (model.names, model.events) = with_events(&model.names, count);
        desk.put("a.snw", joined(model.to_bytes().unwrap()));
        let mut clips = ClipFile::parse(&clips).unwrap();
        (clips.names, clips.events) = with_events(&clips.names, count);
        desk.put("a.sna", joined(clips.to_bytes().unwrap()));
        for line in ["info a.snw", "dump a.snw", "info a.sna", "dump a.sna", "check a.sna"] {
            let run = desk.run(line);
            let is_named = (run.stdout + &run.stderr).contains("names are too long");
            assert_eq!((run.code != 0, is_named), (is_refused, is_refused), "{line}");
        }
    }
}
