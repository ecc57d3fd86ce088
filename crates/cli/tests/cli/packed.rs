//! `.snw` files and ROMs. `cargo xtask console` runs them in C and in an emulator.

use crate::*;

#[test]
fn a_packed_file_is_small_and_plays_as_the_niff_does() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --animate {WALK} --preset n64 -o a.nif"));
    let direct = desk.json(&format!("convert {PIP} --animate {WALK} --strict -o a.snw"));
    let cost = &direct["cost"];
    assert!(number(&cost["clip_bytes"]) <= 4000.0 && number(&cost["model_bytes"]) <= 32_000.0);
    let repacked = desk.json("convert a.nif --cache 32 -o b.snw");
    assert!(repacked["error"].is_null(), "it is within its budgets, so it is not fitted again");
    assert!(number(&repacked["cost"]["batches"]) > number(&cost["batches"]));
    desk.json("convert a.snw -o c.z64");
    for frame in [0, 7, 24] {
        let [niff, others @ ..] = ["a.nif", "a.snw", "b.snw", "c.z64"]
            .map(|name| desk.vertices(&format!("convert {name} --frame {frame}")));
        assert!(others.iter().all(|other| worst(&niff, other) < 2.0));
    }
    for line in
        ["check a.snw c.z64 --strict", "render a.snw --size 32 -o a.png", "view a.snw -o a.html"]
    {
        desk.json(line);
    }
    assert_eq!(desk.json("info a.snw")["cost"]["batches"], cost["batches"]);
    assert_eq!(desk.json("dump a.snw --list clips")["clips"][0]["name"], "Walk");
    assert!(
        number(
            &desk.json(&format!("measure {PIP} --to snw --on {LEAP}"))["envelope"]["rms_percent"]
        ) < 0.5
    );
    desk.put("cut.snw", &desk.get("a.snw")[..5000]);
    assert_eq!(desk.run("check cut.snw").code, 1);
}

#[test]
fn tables_and_nodes_with_no_drives_are_packed_too() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --animate {WALK} --helpers 2 -o tables.nif"));
    for name in ["tables.nif", "t/released/niff-1/body.nif"] {
        desk.json(&format!("convert {name} --triangles 9999 --nodes 99 --influences 4 -o a.snw"));
        let [before, after] =
            [name, "a.snw"].map(|name| desk.vertices(&format!("convert {name} --frame 3")));
        assert!(worst(&before, &after) < 2.0, "{name}");
    }
}

#[test]
fn the_runtime_is_written_out() {
    let desk = Desk::new();
    desk.json("runtime c -o src");
    assert!(
        desk.text("src/sinew.h").contains("snw_open")
            && desk.text("src/example.c").contains("int main")
    );
    assert!(!desk.text("src/sinew.c").contains("#include <"));
}
