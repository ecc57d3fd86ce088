//! Every command on the sample character.

use crate::*;

#[test]
fn the_summary_counts_parts_and_frames() {
    let desk = Desk::new();
    let summary = desk.json(&format!("convert {PIP} --animate {WALK} {LEAP} --strict -o pip.nif"));
    assert!(
        ["full_weighted", "weighted", "morph"].iter().all(|it| number(&summary["parts"][it]) > 0.0)
    );
    assert_eq!([&summary["clips"][0]["last_frame"], &summary["clips"][1]["first_frame"]], [24, 25]);
    desk.json("check --strict pip.nif t/Runtime");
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
