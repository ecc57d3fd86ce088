//! No edit loses a file, or does something else than it seems to.

use crate::*;

const LIBRARIES: &str = "t/Runtime/Libraries";

#[test]
fn extract_replaces_only_what_was_named() {
    let desk = Desk::new();
    let extract = |rest: &str| desk.run(&format!("edit extract {PIP} --kind morph {rest}"));
    assert_eq!([extract("-o a.pz2").code, extract("-o a.pz2").code], [0, 0]);
    desk.put("b-remove.pz2", "mine");
    let refused = extract("-o b.pz2");
    assert!(refused.code == 2 && refused.stderr.contains("--removal"), "{}", refused.stderr);
    assert!(desk.text("b-remove.pz2") == "mine" && !desk.path("b.pz2").exists());
    assert_eq!(extract("-o b.pz2 --removal b-remove.pz2").code, 0);
    assert_eq!(desk.get("b-remove.pz2"), desk.get("a-remove.pz2"));
    for other in ["c.pz2", "./c.pz2", "t/../c.pz2"] {
        assert_eq!(extract(&format!("-o c.pz2 --removal {other}")).code, 2, "{other}");
    }
    assert!(!desk.path("c.pz2").exists());
}

#[test]
fn no_output_of_a_batch_replaces_another_input() {
    let desk = Desk::new();
    desk.put("a/sub/y.pz2", desk.get(WALK));
    desk.put("a/sub/sub/y.pz2", desk.get(LEAP));
    assert_eq!(desk.run("edit fmt a -o a/sub").code, 1);
    assert_eq!(desk.get("a/sub/sub/y.pz2"), desk.get(LEAP));
}

#[test]
fn a_rename_takes_a_figure_and_all_that_goes_with_it_or_nothing() {
    let desk = Desk::new();
    let (prop, poses) = (format!("{LIBRARIES}/Pose/Guard.pp2"), format!("{LIBRARIES}/Pose"));
    let link = "valueOpDeltaAdd\nFigure 1\nlShin:1\nxrot\ndeltaAddDelta 1";
    let channels = format!("channels\n{{\nvalueParm Flex\n{{\n{link}\n}}\n}}");
    desk.put(&prop, format!("{{\nprop guard\n{{\nparent lShin:1\n{channels}\n}}\n}}\n"));
    desk.put(format!("{poses}/Other.pz2"), "{\nactor head\n{\n}\n}\n");
    let before = desk.vertices(&format!("pose {PIP} {LEAP}"));
    let actor = format!("edit rename {poses} {PIP} --actor lShin --to lCalf");

    let untouched = [PIP, LEAP].map(|file| desk.get(file));
    for fault in ["{\nactor lShin\n{\n}\nactor lCalf\n{\n}\n}\n", "{\nactor lShin\n{\n"] {
        desk.put(format!("{poses}/Z.pz2"), fault);
        assert_eq!(desk.run(&format!("{actor} --in-place")).code, 1);
        assert_eq!(desk.run(&format!("{actor} -o new")).code, 1);
        assert!([PIP, LEAP].map(|file| desk.get(file)) == untouched && !desk.path("new").exists());
    }
    std::fs::remove_file(desk.path(format!("{poses}/Z.pz2"))).unwrap();

    desk.json(&format!("{actor} -o new"));
    desk.json(&format!("{actor} --in-place"));
    assert_eq!(desk.get("new/Leap.pz2"), desk.get(LEAP));
    desk.json(&format!(
        "edit rename {PIP} {poses} {LEAP} --channel lCalf/xrot --to knee --in-place"
    ));
    assert!(desk.vertices(&format!("pose {PIP} {LEAP}")) == before);
    assert!(desk.text(LEAP).contains("rotateX knee") && !desk.text(LEAP).contains("lShin"));
    assert!(desk.text(&prop).contains("parent lCalf:1"));
    assert!(desk.text(&prop).contains("lCalf:1\nknee\n"));
    assert!(!desk.path(format!("{poses}/Other.pz2.bak")).exists());
    assert_eq!(desk.run(&format!("{actor} --dry-run")).code, 1);
}

#[test]
fn needs_says_what_another_kind_of_file_is() {
    let desk = Desk::new();
    for (name, kind) in [("a.gltf", "glTF"), ("a.nif", "NIFF"), ("a.bvh", "BVH"), ("a.obj", "OBJ")]
    {
        desk.put(name, "{}");
        let run = desk.run(&format!("needs {name}"));
        assert!(run.code == 1 && run.stderr.contains(kind) && run.stderr.contains("`sinew "));
    }
}

fn files_in(desk: &Desk, folder: &str) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(desk.path(folder)).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(desk.path(folder)).unwrap().display().to_string();
    files.map(|entry| name(entry.path()).replace('\\', "/")).collect()
}

#[test]
fn a_package_has_each_file_where_poser_looks_with_its_thumbnail() {
    let desk = Desk::new();
    for name in ["a.pz2", "a.PNG", "b.hr2", "b.rsr", "b.xmp", "c.mc6", "d.pp2", "other.png"] {
        desk.put(format!("loose/{name}"), "{\n}\n");
    }
    desk.put("p/runtime/Libraries/Pose/old.pz2", "{\n}\n");
    desk.json("needs loose --copy p");
    let places = [
        "Pose/a.PNG",
        "Pose/a.pz2",
        "Pose/old.pz2",
        "hair/b.hr2",
        "hair/b.rsr",
        "hair/b.xmp",
        "materials/c.mc6",
        "props/d.pp2",
    ];
    assert_eq!(files_in(&desk, "p"), places.map(|place| format!("runtime/Libraries/{place}")));

    desk.put("second/A.pz2", "{\nversion\n{\n}\n}\n");
    assert_eq!(desk.run("needs loose second --copy q").code, 1);
    assert!(!desk.path("q").exists());
}
