//! Poser files: nothing ignored in silence, and nothing lost.

use crate::*;

/// Runs a line of `testdata/cases`, in which `@` stands for the case's folder.
fn in_case(case: &str, line: &str) -> String {
    line.replace('@', &format!("t/cases/{case}/"))
}

#[test]
fn each_case_has_its_vertex() {
    let desk = Desk::new();
    for (case, line, wanted) in [
        ("shared-group", "@cart.cr2", [2.0, 1.0, 0.0]),
        ("shared-group", "@cart.cr2", [-2.0, 1.0, 0.0]),
        ("pmd-injection", "@arm.cr2 @inj.pz2", [2.0, 0.0, 1.0]),
        ("magnet-prop", "@arm.cr2 --wear @mag.pp2", [2.0, 0.0, 1.0]),
        ("magnet-prop", "@arm.cr2 @mag.pp2", [2.0, 0.0, 1.0]),
        ("superconform", "@arm.cr2 --wear @coat.cr2 --set BODY/Heavy=1", [1.0, 2.0, 1.0]),
        ("geometry-injection", "@arm.cr2 @p.pz2", [6.0, 1.0, 0.0]),
        ("locked", "@arm.cr2 @lock.pz2 @bend.pz2", [2.0, 0.0, 0.0]),
        ("locked", "@arm.cr2 @bend.pz2 @lock.pz2", [1.0, 1.0, 0.0]),
    ] {
        let found = desk.vertices(&in_case(case, &format!("pose {line} --strict")));
        assert!(furthest(&[wanted.into()], &found) < 1e-5, "{case}: {found:?}");
    }
    assert_eq!(desk.json(&in_case("display-off", "convert @s.pz3 -o o.glb"))["triangles"], 1);
    desk.json(&in_case("builtin-meshes", "check @s.pz3 --strict"));
    let loose =
        desk.run(&in_case("wear-no-match", "pose @arm.cr2 @bend.pz2 --wear @coat.cr2 -o a.obj"));
    assert!(loose.code == 0 && loose.stderr.contains("share no joint"));
}

#[test]
fn other_text_is_no_poser_file() {
    let desk = Desk::new();
    for text in ["HIERARCHY\nROOT hip\n{\nOFFSET 0 0 0\n}\n", "{\n\"a\": 1\n}\n"] {
        desk.put("other.pz2", text);
        for line in
            ["check other.pz2".into(), format!("convert {PIP} --animate other.pz2 -o a.nif")]
        {
            let run = desk.run(&line);
            assert!(run.code == 1 && run.stderr.contains("not a Poser file"), "{line}");
        }
    }
}

#[test]
fn paths_are_found_as_poser_finds_them() {
    let desk = Desk::new();
    desk.put("Runtime/textures/Mine/face.png", desk.get("t/Runtime/Textures/Pip/Face.png"));
    desk.put("Runtime/te\u{302}te.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let prop = "{ prop a { objFileGeom 0 0 :Runtime:t\u{ea}te.obj\nmaterial Preview { textureMap :Mine:face.png } } }";
    desk.put("Runtime/a.pp2", prop);
    desk.json("check --strict Runtime/a.pp2");
    desk.put("Runtime/b.pp2", "{ readScript :Runtime:a.pp2 }");
    assert_eq!(desk.json("info Runtime/b.pp2")["actors"], 1);
    desk.put(
        "old.cr2",
        "{ figureResFile GetStringRes(1036,2)\nactor hip { geomHandlerGeom 13 hip\non } }",
    );
    desk.json("check old.cr2");
    assert!(desk.run("convert old.cr2 -o a.nif").stderr.contains("built into Poser"));
    desk.put("Runtime/textures/Mine/face.png", &desk.get("t/Runtime/Textures/Pip/Face.png")[..200]);
    assert!(desk.run("check Runtime/a.pp2").stderr.contains("this image cannot be read"));
}

#[test]
fn edits_lose_nothing() {
    let desk = Desk::new();
    assert_eq!(desk.run("edit paths t/check/healthy.cr2 -o t/check/quad.obj").code, 2);
    let original = desk.text("t/edit/source.cr2");
    let edit = |channel: &str| format!("edit remove a.cr2 --channel hip/{channel} --in-place");
    let set = |permissions| std::fs::set_permissions(desk.path("a.cr2"), permissions).unwrap();
    desk.put("a.cr2", &original);
    let writable = desk.path("a.cr2").metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    set(read_only);
    let refused = desk.run(&edit("Fat"));
    assert!(
        refused.code == 3
            && refused.stderr.contains("read-only")
            && !desk.path("a.cr2.bak").exists()
    );
    set(writable);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        set(PermissionsExt::from_mode(0o600));
        desk.json(&edit("Fat"));
        assert_eq!(desk.path("a.cr2.bak").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    for _ in 0..20 {
        desk.put("a.cr2", &original);
        let runs = std::thread::scope(|scope| {
            ["Fat", "Other"]
                .map(|name| {
                    (name, {
                        let (desk, line) = (&desk, edit(name));
                        scope.spawn(move || desk.run(&line))
                    })
                })
                .map(|(name, run)| (name, run.join().unwrap()))
        });
        let left = desk.run("edit list a.cr2 hip/*").stdout;
        for (name, run) in runs {
            assert_eq!(left.contains(&format!("  {name} ")), run.code != 0, "{name}: {left}");
        }
    }
}
