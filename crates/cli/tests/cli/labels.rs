//! Dials named by their labels.

use crate::corpus::{ANTONIA, MANNEQUIN, corpus};
use crate::*;

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\ng hip\nf 1 2 3 4\n";

/// A morph that lifts the quad's last corner by `height`.
fn morph(name: &str, label: &str, height: u8) -> String {
    format!(
        "targetGeom {name}\n{{\nname {label}\nindexes 1\nnumbDeltas 4\n\
         deltas\n{{\nd 3 0 0 {height}\n}}\n}}\n"
    )
}

/// With `a.cr2`, where `Tall` is one morph's name and another's label, two morphs are `Twin`, and
/// two actors are `Wing`.
fn desk() -> Desk {
    let morphs = [
        morph("m1", "Big Belly", 1),
        morph("m2", "Tall", 2),
        morph("Tall", "Lofty", 3),
        morph("m4", "Twin", 4),
        morph("m5", "Twin", 5),
        morph("m6", "Lofty\nhidden 1", 6),
    ];
    let morphs = morphs.concat();
    let figure = format!(
        "{{\nfigureResFile quad.obj\nactor BODY:1\n{{\n}}\n\
         actor hip:1\n{{\ngeomHandlerGeom 13 hip\n}}\nactor w1:1\n{{\n}}\nactor w2:1\n{{\n}}\n\
         actor BODY:1\n{{\nname Whole\nchannels\n{{\n}}\n}}\n\
         actor hip:1\n{{\nname Pelvis\nparent BODY:1\nchannels\n{{\n{morphs}\
         rotateX xrot\n{{\nname GetStringRes(1028,4)\n}}\n}}\n}}\n\
         actor w1:1\n{{\nname Wing\nparent hip:1\n}}\nactor w2:1\n{{\nname Wing\nparent hip:1\n}}\n\
         figure\n{{\nroot BODY:1\n}}\n}}\n"
    );
    let desk = Desk::new();
    desk.put("quad.obj", QUAD);
    desk.put("a.cr2", figure);
    desk
}

#[test]
fn set_takes_names_first_then_shown_labels_then_those_of_injections() {
    let desk = desk();
    let injected = morph("m5", "Fresh", 7);
    desk.put("in.pz2", format!("{{\nactor hip:1\n{{\nchannels\n{{\n{injected}}}\n}}\n}}\n"));
    let height = |line: &str| desk.vertices(&format!("pose a.cr2 {line}=1"))[3].z;
    let unit = height("--set hip/m1");
    for (line, wanted) in [
        ("--set hip/Tall", 3.0),
        ("--set pelvis/lofty", 3.0),
        ("in.pz2 --set hip/Fresh", 7.0),
        ("in.pz2 --set hip/Twin", 4.0),
    ] {
        assert!((height(line) / unit - wanted).abs() < 1e-4, "{line}");
    }
}

#[test]
fn an_edit_by_label_is_the_edit_by_name() {
    let desk = desk();
    desk.vertices("pose a.cr2 --set hip/m1=1");
    desk.put("shape.obj", desk.get("out.obj"));
    for (line, label, name) in [
        ("edit remove a.cr2 --channel @", "Pelvis/Big?Belly", "hip/m1"),
        ("edit remove a.cr2 --kind morph --except @", "Lofty", "Tall"),
        ("edit link a.cr2 --channel m1 --master @", "Pelvis/Bend", "hip/xrot"),
        ("edit set a.cr2 --bend off --actor @", "Pelvis", "hip"),
        ("edit set a.cr2 --bend off --actor @", "Win*", "w?"),
        ("edit set a.cr2 --actor w1 --parent @", "Whole", "BODY"),
        ("edit rename a.cr2 --to root --actor @", "Pelvis", "hip"),
        ("edit copy --from a.cr2 a.cr2 --channel xrot --into @", "Whole", "BODY"),
        ("edit morph a.cr2 --from shape.obj --name New --actor @", "Pelvis", "hip"),
    ] {
        let [by_label, by_name] = [label, name].map(|word| {
            desk.json(&format!("{} -o b.cr2", line.replace('@', word)));
            desk.text("b.cr2")
        });
        assert_eq!(by_label, by_name, "{line}");
        assert_ne!(by_label, desk.text("a.cr2"), "{line}");
    }
}

#[test]
fn morph_targets_are_chosen_by_label() {
    let desk = desk();
    let [by_label, by_name, other] = ["Pelvis/Lofty", "Tall", "m2"].map(|word| {
        desk.json(&format!("convert a.cr2 --morphs {word} -o a.glb"));
        desk.get("a.glb")
    });
    assert!(by_label == by_name && by_label != other);
}

#[test]
fn an_ambiguous_label_is_refused_with_the_choices() {
    let desk = desk();
    for (line, choices) in [
        ("pose a.cr2 --set hip/Twin=1 -o b.obj", "hip/m4, hip/m5"),
        ("pose a.cr2 --set Wing/Bend=1 -o b.obj", "w1, w2"),
        ("convert a.cr2 --morphs Twin -o b.glb", "hip/m4, hip/m5"),
        ("edit remove a.cr2 --channel Twin -o b.cr2", "hip/m4, hip/m5"),
        ("edit remove a.cr2 --kind morph --except Twin -o b.cr2", "hip/m4, hip/m5"),
        ("edit link a.cr2 --channel m1 --master hip/Twin -o b.cr2", "hip/m4, hip/m5"),
        ("edit set a.cr2 --actor Wing --bend off -o b.cr2", "w1, w2"),
        ("edit set a.cr2 --actor w1 --parent Wing -o b.cr2", "w1, w2"),
        ("edit copy --from a.cr2 a.cr2 --channel xrot --into Wing -o b.cr2", "w1, w2"),
    ] {
        let run = desk.run(line);
        assert_eq!(run.code, 1, "{line}: {}", run.stderr);
        assert!(run.stderr.contains("ambiguous") && run.stderr.contains(choices), "{}", run.stderr);
        assert!(!desk.path(line.rsplit(' ').next().unwrap()).exists(), "{line}");
    }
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

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_real_figure_bends_by_label_only_if_it_has_that_label() {
    let desk = corpus();
    let [by_label, by_name, rest] = ["Bend=60", "xrot=60", "xrot=0"]
        .map(|dial| desk.vertices(&format!("pose {ANTONIA} --set lShin/{dial}")));
    assert!(by_label == by_name && by_label != rest);

    // The mannequin's shin dials are labelled with their internal names.
    let run = desk.run(&format!("pose {MANNEQUIN} --set lShin/Bend=60 -o b.obj"));
    assert!(run.code == 1 && run.stderr.contains("has no dial `Bend`"), "{}", run.stderr);
}

#[test]
fn a_master_is_not_made_where_a_label_or_a_like_name_was_meant() {
    let desk = Desk::new();
    desk.json(&format!("edit set {PIP} --channel ?Shin/xrot --label Knee -o a.cr2"));
    let link = |master: &str| {
        desk.run(&format!("edit link a.cr2 --master {master} --channel head/xrot -o b.cr2"))
    };
    let bare = link("Knee");
    assert!(
        bare.code == 1 && bare.stderr.contains("lShin/xrot") && bare.stderr.contains("rShin/xrot")
    );
    assert!(link("lShin/Kne").stderr.contains("much like"));
    assert_eq!(link("BODY/Knee").code, 0);
}
