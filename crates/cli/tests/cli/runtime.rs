//! `sinew runtime`.

use serde_json::json;

use crate::Desk;

#[test]
fn the_tiny3d_runtime_has_every_file_that_it_names() {
    let desk = Desk::empty();
    let written = desk.json("runtime tiny3d -o game/sinew");
    let exists = |name: &str| desk.path("game/sinew").join(name).is_file();
    for path in written["files"].as_array().unwrap() {
        for line in String::from_utf8_lossy(&desk.get(path.as_str().unwrap())).lines() {
            let included = line.strip_prefix("#include \"").or(line.strip_prefix(".include \""));
            let name = included.and_then(|rest| rest.split('"').next());
            assert!(name.is_none_or(exists), "{path}: {line}");
        }
    }
    let rules = desk.text("game/sinew/sinew.mk");
    let list = rules.lines().find(|line| line.starts_with("SINEW_OBJS")).unwrap();
    let stems: Vec<_> = list.split([' ', ',', ')']).filter_map(|w| w.strip_suffix(".o")).collect();
    assert!(stems.contains(&"sinew_t3d"));
    for stem in stems {
        assert!(exists(&format!("{stem}.c")) || exists(&format!("{stem}.S")), "{stem}");
    }
    assert!(exists("example/Makefile") && exists("example/main.c"));
    desk.json(
        "convert game/sinew/example/moves.sna --for game/sinew/example/character.snw -o o.sna",
    );
    assert!(rules.lines().last().unwrap().starts_with("# sinew "));
}

#[test]
fn an_edited_file_is_kept_and_named() {
    let kinds = [
        ("c", "example.c"),
        ("tiny3d", "sinew.mk"),
        ("three", "sinew-three.js"),
        ("blender", "sinew_blender.py"),
    ];
    for (kind, name) in kinds {
        let desk = Desk::empty();
        let line = format!("runtime {kind} -o .");
        desk.json(&line);
        assert_eq!(desk.json(&line)["kept"].as_array().unwrap().len(), 0);
        let own = desk.text(name);
        for edited in [format!(" {own}"), format!("{own}mine\n"), "mine".into()] {
            desk.put(name, &edited);
            let result = desk.json(&line);
            assert_eq!(result["kept"].as_array().unwrap().len(), 1);
            assert!(result["kept"][0].as_str().unwrap().ends_with(name));
            assert_eq!(result["diagnostics"][0]["code"], "edited-file");
            assert_eq!(desk.text(name), edited);
        }
    }
}

#[test]
fn with_strict_an_edited_file_stops_all_writing() {
    let desk = Desk::empty();
    desk.put("sinew.c", "mine");
    assert_eq!(desk.run("runtime c -o . --strict").code, 1);
    assert!(!desk.path("sinew.h").exists());
    desk.json("runtime c -o . --strict --allow edited-file");
    assert!(desk.path("sinew.h").exists() && desk.text("sinew.c") == "mine");
}

#[test]
fn another_versions_file_is_replaced_whatever_its_line_ends() {
    let desk = Desk::empty();
    // FNV-1a of "a\n", worked out apart from the program.
    let old = "a\n/* sinew 2524c6d2: once edited, this file is never replaced. */\n";
    desk.put("sinew.h", old);
    desk.put("sinew.c", old.replace('\n', "\r\n"));
    assert_eq!(desk.json("runtime c -o .")["kept"], json!([]));
    assert!(desk.text("sinew.h").contains("snw_open") && desk.text("sinew.c").contains("snw_open"));
}
