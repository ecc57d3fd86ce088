//! Every command on the sample character.

use crate::*;

const MM_PER_UNIT: f32 = 2621.28;

#[test]
fn the_written_file_plays_the_rest_shape_and_the_animation() {
    let desk = Desk::new();
    let summary = desk.json(&format!("convert {PIP} --animate {WALK} {LEAP} --strict -o pip.nif"));
    assert!(
        ["full_weighted", "weighted", "morph"]
            .iter()
            .all(|kind| number(&summary["parts"][kind]) > 0.0)
    );
    assert_eq!(
        (number(&summary["clips"][0]["last_frame"]), number(&summary["clips"][1]["first_frame"])),
        (24.0, 25.0)
    );
    desk.json(&format!("convert {PIP} -o rest.nif"));
    desk.json("check --strict pip.nif rest.nif t/Runtime");
    let in_mm = |line: String| {
        desk.vertices(&line).iter().map(|&point| point * MM_PER_UNIT).collect::<Vec<_>>()
    };
    assert!(furthest(&desk.vertices("convert rest.nif"), &in_mm(format!("pose {PIP}"))) < 0.01);
    assert!(
        furthest(
            &desk.vertices("convert pip.nif --frame 7"),
            &in_mm(format!("pose {PIP} {WALK} --frame 7"))
        ) < 15.0
    );
    assert!(
        furthest(
            &desk.vertices("convert pip.nif --frame 25"),
            &in_mm(format!("pose {PIP} {LEAP}"))
        ) < 20.0
    );
    assert_eq!(desk.run("info pip.nif --frame 26").code, 2);
}

#[test]
fn measure_scores_both_formats_and_marks_examples() {
    let desk = Desk::new();
    for format in ["nif", "glb"] {
        let result =
            desk.json(&format!("measure {PIP} --to {format} --fit {WALK} --on {LEAP} {WALK}"));
        let [ours, ordinary, one_bone] = ["envelope", "ordinary_weights", "one_bone"]
            .map(|skin| number(&result[skin]["rms_percent"]));
        assert!(
            0.0 < ours && 3.0 * ours < ordinary && ordinary < one_bone,
            "{format}: {ours} {ordinary} {one_bone}"
        );
        assert_eq!(
            [&result["poses"][0]["was_fit_example"], &result["poses"][1]["was_fit_example"]],
            [false, true]
        );
    }
}

#[test]
fn one_thread_and_many_give_the_same_bytes() {
    let desk = Desk::new();
    for (options, format) in [("", "nif"), ("", "glb"), ("--preset n64", "nif")] {
        let [one, many] = [1, 5].map(|threads| {
            desk.json(&format!(
                "convert {PIP} --animate {WALK} {options} --threads {threads} -o {threads}.{format}"
            ));
            desk.get(&format!("{threads}.{format}"))
        });
        assert!(one == many, "{format} {options}");
    }
}

#[test]
fn a_figure_as_people_save_it_gives_the_same_envelope() {
    let desk = Desk::new();
    let names = [PIP, "t/Runtime/Geometries/Pip/Pip.obj"];
    let convert = format!("convert {PIP} --helpers 4 --strict -o pip.nif");
    let texts = names.map(|name| desk.text(name));
    desk.json(&convert);
    let clean = desk.get("pip.nif");
    let variants: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', " \r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\t', "   ").into(),
        |text| poser_syntax::gzip::compress(text.as_bytes()),
    ];
    for (index, variant) in variants.iter().enumerate() {
        for (name, text) in names.iter().zip(&texts) {
            desk.put(name, variant(text));
        }
        desk.json(&convert);
        assert!(desk.get("pip.nif") == clean, "variant {index}");
    }
}

#[test]
fn budgets_are_kept_or_say_what_can_be() {
    let desk = Desk::new();
    let summary = desk.json(&format!("convert {PIP} --preset n64 --animate {WALK} -o pip.nif"));
    let bytes = desk.get("pip.nif");
    let cost = &summary["cost"];
    let file = envelope_format::Niff::parse(&bytes).unwrap();
    assert!(
        file.envelopes[0].envelope_tris.len() <= 1500
            && file.objs.len() <= 32
            && number(&cost["texture_bytes"]) <= 4.0 * 4096.0
    );
    assert!(file.envelopes[0].weighted_parts.iter().all(|part| part.nodes().count() <= 2));
    assert_eq!(
        desk.json(&format!("convert {PIP} --preset n64 --triangles 600 --nodes 9 -o pip.nif"))["nodes"],
        9
    );
    for flag in ["--triangles", "--nodes", "--scale"] {
        let refused = desk.run(&format!(
            "convert {PIP} --preset n64 {flag} {} -o pip.nif",
            if flag == "--scale" { 100_000 } else { 1 }
        ));
        let offer =
            refused.stderr.split(flag).nth(1).unwrap().split([' ', ',', '\n']).nth(1).unwrap();
        assert_eq!(
            (
                refused.code,
                desk.run(&format!("convert {PIP} --preset n64 {flag} {offer} -o pip.nif")).code
            ),
            (1, 0),
            "{flag}"
        );
    }
}

#[test]
fn a_garment_on_a_shared_skeleton_plays_as_with_its_own() {
    let desk = Desk::new();
    // Pip's trousers and boots: Pip with all else hidden.
    let hidden = ["chest", "head", "lShldr", "lForeArm", "lHand", "rShldr", "rForeArm", "rHand"]
        .map(|actor| format!("actor {actor}:1 {{ off }}\n"))
        .concat();
    desk.put(
        "t/Runtime/Trousers.cr2",
        format!("{{\nreadScript :Runtime:Libraries:Character:Pip.cr2\n{hidden}}}"),
    );
    desk.json(&format!("convert {PIP} --animate {WALK} -o body.nif"));
    desk.json(&format!("convert t/Runtime/Trousers.cr2 --animate {WALK} -o own.nif"));
    desk.json(&format!(
        "convert t/Runtime/Trousers.cr2 --fit {WALK} --skeleton body.nif -o worn.nif"
    ));
    assert_eq!(desk.json("dump worn.nif --list obj")["obj_list"]["obj_num"], 1);
    for frame in [0, 9] {
        let [own, worn] = ["own", "worn"]
            .map(|name| desk.vertices(&format!("convert {name}.nif --frame {frame}")));
        assert!(furthest(&own, &worn) < 15.0 && own.len() == worn.len());
    }
    // A prop alone knows only the name of the actor that it hangs from.
    desk.put(
        "t/figure/parts/hat.pp2",
        desk.text("t/figure/parts/hat.hr2").replace("lower", "head"),
    );
    desk.json("convert t/figure/parts/hat.pp2 --skeleton body.nif -o hat.nif");
    let dressed =
        desk.vertices(&format!("pose {PIP} {WALK} --frame 9 --wear t/figure/parts/hat.pp2"));
    assert!(
        furthest(
            &desk.vertices("convert hat.nif --frame 9"),
            &dressed.iter().map(|&point| point * MM_PER_UNIT).collect::<Vec<_>>()
        ) < 0.05
    );

    std::fs::remove_file(desk.path("body.nif")).unwrap();
    let orphan = desk.run("check worn.nif");
    assert!(orphan.code == 1 && orphan.stderr.contains("body.nif"));
}

#[test]
fn gltf_has_named_targets_and_tiny3d_what_its_importer_needs() {
    let desk = Desk::new();
    let targets = desk.json(&format!("convert {PIP} -o pip.glb"))["targets"].to_string();
    assert!(targets.contains("\"Grin\"") && targets.contains("lShin~1"), "{targets}");
    let few =
        desk.json(&format!("convert {PIP} --morphs off --correctives 3 --humanoid -o pip.glb"));
    assert!(
        few["targets"].as_array().unwrap().len() == 3
            && !few["targets"].to_string().contains("Grin")
    );
    let renamed = skin_io::glb::read(&desk.get("pip.glb")).unwrap();
    let knee = renamed.nodes.iter().find(|node| node.name == "LeftLowerLeg").unwrap();
    // Its parent's +Y points at it.
    assert!(
        knee.rest.translation.normalize().y > 0.9999
            && renamed.nodes[knee.parent.unwrap() as usize].name == "LeftUpperLeg"
    );

    desk.json(&format!("convert {PIP} --preset tiny3d --animate {WALK} -o pip.glb"));
    let bytes = desk.get("pip.glb");
    assert!(skin_io::glb::read(&bytes).unwrap().weights().all(|nodes| nodes[0].1 == 1.0));
    let root = serde_json::Deserializer::from_slice(&bytes[20..])
        .into_iter::<Value>()
        .next()
        .unwrap()
        .unwrap();
    let materials: Vec<_> = root["materials"]
        .as_array()
        .unwrap()
        .iter()
        .map(|material| &material["extras"]["f3d_mat"])
        .collect();
    assert!(materials.iter().all(|material| material["combiner1"]["C"] == 4
        && material["rdp_settings"]["g_mdsft_cycletype"] == 0));
    let image =
        materials.iter().find_map(|material| material["tex0"]["tex"]["name"].as_str()).unwrap();
    assert!(image.ends_with(".ci4.png"));
    let image = skin_io::texture::decode(&desk.get(image)).unwrap();
    let colours: std::collections::BTreeSet<_> = image.rgba.chunks(4).collect();
    // A palette takes the upper half of texture memory.
    assert!(image.width * image.height / 2 <= 2048 && colours.len() <= 16);
}

#[test]
fn a_clip_that_the_format_cannot_hold_gets_a_warning() {
    let desk = Desk::new();
    desk.put("grin.pz2", "{ actor head { channels { targetGeom Grin { keys { k 0 1 } } } } }");
    desk.put("long.pz2", "{ actor upper { channels { scaleX xScale { keys { k 0 2 } } } } }");
    let warnings = |input: String| {
        ["nif", "glb"].map(|format| {
            let summary = desk.json(&format!("convert {input} --helpers 0 -o out.{format}"));
            summary["diagnostics"].to_string().matches("nodes cannot follow").count()
        })
    };
    assert_eq!(warnings(format!("{PIP} --animate grin.pz2")), [1, 0]);
    assert_eq!(warnings("t/figure/scale.cr2 --animate long.pz2".into()), [1, 1]);
}

#[test]
fn pictures_differ_by_coloring_and_pages_keep_names_as_text() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --helpers 2 --animate {WALK} -o pip.nif"));
    let figure = format!("{PIP} --helpers 2 --pose {LEAP}");
    let lines = [
        "pip.nif",
        "pip.nif --frame 5",
        "pip.nif --view left",
        "pip.nif --sheet 6",
        "pip.nif --color parts",
        "pip.nif --color weights:lShin",
        &format!("{figure} --compare"),
        &format!("{figure} --color error"),
    ];
    let pictures = lines.map(|line| {
        desk.json(&format!("render {line} --size 240x160 -o out.png"));
        let picture = skin_io::texture::decode(&desk.get("out.png")).unwrap();
        assert!(
            (picture.width, picture.height) == (240, 160)
                && picture.rgba.iter().filter(|&&part| part < 200).count() > 2000,
            "{line}"
        );
        picture.rgba
    });
    assert_eq!(pictures.iter().collect::<std::collections::BTreeSet<_>>().len(), lines.len());

    desk.put(PIP, desk.text(PIP).replace("head:1", "</script><b>:1"));
    desk.json(&format!("view {PIP} --helpers 0 -o pip.html"));
    let page = desk.text("pip.html");
    assert!(
        !page.contains("<b>") && page.matches("</script>").count() == 2 && page.len() < 200_000
    );
}

#[test]
fn a_jpeg_is_kept_as_it_is() {
    let desk = Desk::new();
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(600, 400, |x, y| image::Rgb([x as u8, y as u8, 9]))
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    desk.put("t/Runtime/Textures/Pip/Face.png", jpeg.get_ref());
    desk.json(&format!("convert {PIP} --correctives 0 -o a.glb"));
    desk.json("convert a.glb -o b.glb");
    for name in ["a.glb", "b.glb"] {
        assert!(desk.get(name).windows(jpeg.get_ref().len()).any(|part| part == jpeg.get_ref()));
    }
}
