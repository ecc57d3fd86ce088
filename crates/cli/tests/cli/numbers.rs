//! The console's limits on numbers: 16 bits, and no denormals.

use packed_format::Packed;
use serde_json::json;

use crate::*;

/// `in.gltf`: a right triangle with sides of `side` metres, on a node that rests at a height of `lift`.
/// Its first clip stays there, and its second goes `travel` metres along -Z in a second.
fn desk(side: f32, lift: f32, travel: f32) -> Desk {
    let floats = [
        &[0., 0., 0., side, 0., 0., 0., side, 0.][..],
        &[0., 1.],
        &[0., lift, 0., 0., lift, 0.],
        &[0., lift, 0., 0., lift, -travel],
    ];
    let bytes: Vec<_> = floats.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let accessor = |first: u32, count: u32, kind: &str| {
        json!({
            "bufferView": 0, "byteOffset": 4 * first, "count": count,
            "type": kind, "componentType": 5126,
        })
    };
    let clip = |name: &str, output: u32| {
        json!({
            "name": name,
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            "samplers": [{ "input": 1, "output": output }],
        })
    };
    let file = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "root", "mesh": 0, "translation": [0, lift, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "animations": [clip("stay", 2), clip("go", 3)],
        "accessors": [
            accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"),
            accessor(11, 2, "VEC3"), accessor(17, 2, "VEC3"),
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "in.bin", "byteLength": bytes.len() }],
    });
    let desk = Desk::empty();
    desk.put("in.gltf", file.to_string());
    desk.put("in.bin", bytes);
    desk
}

#[test]
fn the_scale_fits_every_frame_of_every_clip() {
    for (side, travel, scale) in [(1.0, 32.0, 1000.0), (1.0, 100.0, 200.0), (150.0, 0.0, 100.0)] {
        let desk = desk(side, 0.0, travel);
        let run = desk.run("convert in.gltf --strict -o a.snw");
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(run.stderr.contains(&format!("the scale is {scale} units")), scale != 1000.0);
        let bytes = desk.get("a.snw");
        let file = Packed::parse(&bytes).unwrap();
        assert_eq!((file.units_per_metre, file.bounds.len()), (scale, 3));
        for (found, far) in file.bounds.iter().zip([0.0, 0.0, -travel]) {
            let found = [found.low, found.high].map(|corner| Vec3::from(corner.map(f32::from)));
            let wanted = [Vec3::Z * far, Vec3::new(side, side, 0.0)].map(|corner| corner * scale);
            assert!(worst(&found, &wanted) < 0.5, "{found:?}");
        }
    }
}

#[test]
fn a_scale_that_does_not_fit_is_refused_with_one_that_does() {
    let desk = desk(1.0, 0.0, 100.0);
    for output in ["a.snw", "a.z64"] {
        let refused = desk.run(&format!("convert in.gltf --scale 328 -o {output}"));
        assert!(refused.code == 1 && refused.stderr.contains("--scale 327,"));
        assert!(!desk.path(output).exists());
        desk.json(&format!("convert in.gltf --scale 327 -o {output}"));
    }
}

#[test]
fn the_base_scale_allows_for_travel_in_any_clip() {
    let line = "convert in.gltf --preset tiny3d -o a.glb";
    // 16 bits hold the diagonal of 1.41 m 23,170 times, and 100 m 327 times.
    assert_eq!(desk(1.0, 0.0, 0.0).json(line)["base_scale"], 16384);
    assert_eq!(desk(1.0, 0.0, 100.0).json(line)["base_scale"], 256);
    assert_eq!(desk(1.0, 0.0, 40_000.0).run(line).code, 1);
}

#[test]
fn a_denormal_is_written_as_zero() {
    let [tiny, zero] = [1e-42, 0.0].map(|lift| desk(1.0, lift, 1.0));
    for (output, flags) in [("a.snw", ""), ("a.nif", ""), ("a.glb", "--preset tiny3d")] {
        for desk in [&tiny, &zero] {
            desk.json(&format!("convert in.gltf {flags} -o {output}"));
        }
        assert!(tiny.get(output) == zero.get(output), "{output}");
    }
}
