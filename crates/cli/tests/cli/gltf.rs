//! glTF as input. `cargo xtask clients` compares every frame with three.js.

use glam::vec3;

use crate::corpus::corpus;
use crate::*;

const CRANE: &str = "t/gltf/crane.gltf";

#[track_caller]
fn has(points: &[Vec3], wanted: Vec3) {
    assert!(furthest(&[wanted], points) < 0.01, "no vertex is at {wanted}");
}

/// The crane's root mirrors X and halves all, so a unit of its own is 500 mm.
#[test]
fn the_crane_plays_as_worked_out_by_hand() {
    let desk = Desk::new();
    let frame = |options: &str| desk.vertices(&format!("convert {CRANE} {options}"));
    // The mast's top corner is at (1, 4, 0), and the flag's tip at (3, 4, 0).
    has(&frame("--clips off"), vec3(-500.0, 2000.0, 0.0));
    // After a second the boom, at (0, 2, 0), has turned a quarter about Z and is twice as large.
    has(&frame("--clips swing --frame 30"), vec3(2000.0, 2000.0, 0.0));
    has(&frame("--clips swing --frame 30"), vec3(2000.0, 4000.0, 0.0));
    // Halfway along a cubic from 0 to 2 that leaves at a slope of 8 and arrives flat: 1 + 8 / 8.
    has(&frame("--clips lift --frame 15"), vec3(-500.0, 3000.0, 0.0));
    // The sparse target moves the flag's tip by (0, 0, 2).
    has(&frame("--clips off --set wave=0.5"), vec3(-1500.0, 2000.0, 500.0));
    // The file's triangles face +Z, and the mirror must not turn them over.
    let skin = sinew::Baked::open(&desk.path(CRANE)).unwrap().skin;
    let rest = skinning::Player::new(&skin).play(&skin.rest());
    assert!(
        skin.mesh.triangles.iter().all(|triangle| triangle.area_vector(&rest.positions).z > 0.0)
    );
    assert!(rest.normals.iter().all(|normal| normal.z > 0.999) && skin.mesh.triangles.len() == 6);
    assert_eq!(skin.weights().map(|nodes| nodes.len()).max(), Some(5));
    // Linear 128 of 255 is 188 in sRGB. The UV (1, 0) is halved and moved by a quarter, and V turns over.
    assert!(skin.mesh.triangles.iter().any(|triangle| triangle.colors.contains(&[255, 188, 0])));
    assert!(skin.mesh.uvs.contains(&glam::vec2(0.75, 0.75)));
}

#[test]
fn clips_are_chosen_and_borrowed_and_every_command_takes_the_file() {
    let desk = Desk::new();
    let names = |line: &str| {
        desk.json(line)["clips"]
            .as_array()
            .unwrap()
            .iter()
            .map(|clip| clip["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&format!("convert {CRANE} --clips l* swing -o a.glb")), ["lift", "swing"]);
    assert_eq!(
        names(&format!("convert {CRANE} --clips off --animate a.glb -o a.nif")),
        ["lift", "swing"]
    );
    has(&desk.vertices("convert a.nif --frame 15"), vec3(-500.0, 3000.0, 0.0));
    assert_eq!(desk.run(&format!("convert {CRANE} --clips run -o a.nif")).code, 1);
    for line in [
        "check --strict",
        "info",
        "measure --influences 2",
        "render --size 32 -o a.png",
        "view -o a.html",
        "convert --keep hook -o a.z64",
    ] {
        desk.json(&format!("{line} {CRANE}"));
    }
    let joints = |options: &str| {
        desk.json(&format!("convert {CRANE} --preset n64 {options} -o a.nif"))["skeleton"]
            .to_string()
    };
    assert!(!joints("").contains("hook") && joints("--keep hook").contains("hook"));
    desk.json(&format!("convert {PIP} --animate {WALK} -o pip.glb"));
    let [fitted, read] = [format!("{PIP} --animate {WALK}"), "pip.glb".into()]
        .map(|input| desk.vertices(&format!("convert {input} --frame 9")));
    assert!(furthest(&read, &fitted) < 15.0);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let desk = Desk::new();
    let text = desk.text(CRANE);
    desk.put("t/secret.bin", desk.get("t/gltf/crane.bin"));
    for (from, to, said) in [
        ("KHR_mesh_quantization", "KHR_draco_mesh_compression", "Draco"),
        ("KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "EXT_mesh_gpu_instancing"),
        ("KHR_mesh_quantization", "KHR_texture_basisu", "KTX2"),
        ("crane.bin", "../secret.bin", "not a file in that folder"),
        ("crane.bin", "https://example.invalid/crane.bin", "own folder"),
        ("\"count\": 6", "\"count\": 4000000000", "limit"),
        ("\"count\": 6", "\"count\": 6000", "past the end"),
        ("\"mesh\": 0", "\"mesh\": 9", "no mesh 9"),
    ] {
        desk.put(CRANE, text.replace(from, to));
        let run = desk.run(&format!("check {CRANE}"));
        assert!(run.code == 1 && run.stderr.contains(said), "{to}: {}", run.stderr);
    }
}

#[test]
fn no_damage_to_a_binary_file_panics() {
    let desk = Desk::new();
    desk.json(&format!("convert {CRANE} -o a.glb"));
    let bytes = desk.get("a.glb");
    let opens =
        |bytes: &[u8]| skin_io::glb::import(bytes, 30.0, &mut |_| Err(String::new())).is_ok();
    assert!(opens(&bytes) && (0..bytes.len()).step_by(7).all(|length| !opens(&bytes[..length])));
    let flip = |at: usize| {
        let mut damaged = bytes.clone();
        damaged[at] ^= [1, 8, 0x80][at % 3];
        opens(&damaged)
    };
    assert!((0..bytes.len()).filter(|&at| !flip(at)).count() > 1000);
}

#[test]
fn real_models_fit_twice_as_well_as_their_two_largest_weights() {
    let Some(desk) = corpus() else { return };
    desk.json("check --strict gltf/");
    for input in [
        "gltf/Knight.glb --preset n64",
        "gltf/Knight.glb --influences 2",
        "gltf/Fox.glb --height 0.6 --preset n64",
    ] {
        let result = desk.json(&format!("measure {input}"));
        let [ours, two, one] = ["envelope", "two_largest_weights", "one_bone"]
            .map(|skin| number(&result[skin]["rms_percent"]));
        assert!(2.0 * ours <= two && two < one, "{input}: {ours} {two} {one}");
    }
}

#[test]
fn a_poser_pose_on_a_gltf_model_is_warned_of() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} -o pip.glb"));
    let warns = |input: &str| {
        desk.json(&format!("convert {input} --animate {WALK} -o a.nif"))["diagnostics"]
            .to_string()
            .contains("order of axes")
    };
    assert!(warns("pip.glb") && !warns(PIP));
}
