//! No edit loses a file, or does something else than it seems to.

use poser_syntax::obj::Obj;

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

/// Writes points as a sculpting program would, with six decimals.
fn export(desk: &Desk, points: &[Vec3], change: impl Fn(Vec3) -> Vec3) {
    let line = |&point: &Vec3| {
        let Vec3 { x, y, z } = change(point);
        format!("v {x:.6} {y:.6} {z:.6}\n")
    };
    desk.put("shape.obj", points.iter().map(line).collect::<String>());
}

#[test]
fn a_shape_in_another_unit_gives_the_same_morph() {
    let desk = Desk::new();
    let plain = desk.vertices(&format!("pose {PIP}"));
    let top = plain.iter().map(|point| point.y).fold(0.0, f32::max);
    let raise = |point: &Vec3| if point.y > 0.95 * top { point + Vec3::Y * 0.01 } else { *point };
    let wanted: Vec<_> = plain.iter().map(raise).collect();
    let morph = format!("edit morph {PIP} --from shape.obj --name Up -o up.cr2");
    let check = |flags: &str, near: f32| {
        let changes = desk.json(&format!("{morph} {flags}"))["changes"].clone();
        let shape = desk.vertices("pose up.cr2 --runtime t --set head/Up=1");
        assert!(worst(&shape, &wanted) < near, "{changes}");
        changes.as_array().unwrap().clone()
    };
    export(&desk, &wanted, |point| point);
    let same = check("", 1e-5);
    for (factor, said) in [
        (100.0, "divided the shape by 100 "),
        (103.2, "in inches"),
        (262.128, "in centimetres"),
        (243.84, "DAZ"),
        (2.62128, "in metres"),
        (0.01, "multiplied the shape by 100 "),
    ] {
        export(&desk, &wanted, |point| point * factor);
        let changes = check("", 1e-5_f32.max(1e-6 / factor));
        assert!(changes[0].as_str().unwrap().contains(said), "{changes:?}");
        // Rounding adds no delta.
        assert_eq!(changes[1..], same, "{factor}");
    }
    export(&desk, &wanted, |point| point * 50.0);
    let refused = desk.run(&morph);
    assert!(refused.code == 1 && refused.stderr.contains("--scale 0.0"), "{}", refused.stderr);
    assert_eq!(check("--scale 0.02", 1e-5), same);
}

#[test]
fn a_turned_moved_or_reordered_shape_is_named() {
    let desk = Desk::new();
    desk.json(&format!("pose {PIP} -o out.obj"));
    let positions = Obj::parse(&desk.get("out.obj")).unwrap().positions;
    let mut plain: Vec<_> = positions.into_iter().map(Vec3::from).collect();
    let said = || desk.run(&format!("edit morph {PIP} --from shape.obj --name A --dry-run")).stderr;
    export(&desk, &plain, |point| point * 1.05);
    assert_eq!(said(), "");
    export(&desk, &plain, |point| point * 1.2);
    assert!(said().contains("1.20 times") && !said().contains("turned"));
    export(&desk, &plain, |point| Vec3::new(point.x, -point.z, point.y));
    assert!(said().contains("turned"));
    export(&desk, &plain, |point| point + Vec3::X * 0.1);
    assert!(said().contains("moved"));
    fastrand::Rng::with_seed(1).shuffle(&mut plain);
    export(&desk, &plain, |point| point);
    assert!(said().contains("order"));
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
