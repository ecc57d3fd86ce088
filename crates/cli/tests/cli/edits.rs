//! The flags of the edits, judged by how the figure poses before and after.

use crate::corpus::{ANTONIA, MANNEQUIN, corpus};
use crate::*;

#[test]
fn the_samples_settings_and_links_do_what_the_dials_would() {
    set_and_link(&Desk::new(), PIP, "--runtime t");
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn real_settings_and_links_do_what_the_dials_would() {
    let desk = corpus();
    set_and_link(&desk, ANTONIA, "--runtime antonia");
    desk.put("SL_Female.obj", desk.get("mannequin/SL_Female.obj"));
    set_and_link(&desk, MANNEQUIN, "");
}

#[test]
fn a_shape_is_taken_at_its_scale_and_in_its_pose() {
    let desk = Desk::new();
    let wanted = desk.vertices(&format!("pose {PIP} {LEAP} --set head/Grin=1"));
    let lines =
        wanted.iter().map(|it| it * 50.0).map(|it| format!("v {} {} {}\n", it.x, it.y, it.z));
    desk.put("shape.obj", lines.collect::<String>());
    let line = format!("edit morph {PIP} --from shape.obj --name Up --pose {LEAP} -o up.cr2");
    let refused = desk.run(&line);
    assert!(refused.code == 1 && refused.stderr.contains("--scale 0.0"), "{}", refused.stderr);
    desk.json(&format!("{line} --scale 0.02"));
    let found = desk.vertices(&format!("pose up.cr2 {LEAP} --runtime t --set head/Up=1"));
    assert!(worst(&found, &wanted) < 2e-5);
}

fn set_and_link(desk: &Desk, figure: &str, runtime: &str) {
    let edited = |edit: &str, set: &str| {
        desk.json(&format!("edit {edit} {figure} -o a.cr2"));
        desk.vertices(&format!("pose a.cr2 {runtime} {set}"))
    };
    let saved = number(
        &desk.json(&format!("edit list {figure} head/xrot"))["actors"][0]["channels"][0]["value"],
    );
    let nodding = desk.vertices(&format!("pose {figure} --set head/xrot=20"));
    assert!(
        edited("set --channel head/xrot --value 20 --label Nodding --hidden on", "") == nodding
    );
    let differences = desk.run(&format!("diff {figure} a.cr2"));
    assert!(
        differences.code == 1 && differences.stdout.lines().count() == 3,
        "{}",
        differences.stdout
    );
    assert!(
        edited("set --channel head/xrot --max 20 --force-limits on", "--set head/xrot=80")
            == nodding
    );
    let gain = 20.0 - saved;
    assert!(
        worst(
            &edited(
                &format!("link --master Nod --channel head/xrot --ratio {}", gain / 2.0),
                "--set BODY/Nod=2"
            ),
            &nodding
        ) < 1e-6
    );
    assert!(
        worst(
            &edited(
                &format!("link --master chest/Nod --channel head/xrot --keys 0:0,3:{gain}"),
                "--set chest/Nod=3"
            ),
            &nodding
        ) < 1e-6
    );
    assert!(
        desk.run("edit link a.cr2 --master head/xrot --channel chest/Nod --dry-run")
            .stderr
            .contains("link-loop")
    );

    desk.json(&format!("edit set {figure} --channel head/xrot --value 20 -o a.cr2"));
    desk.json(&format!("edit extract a.cr2 --pose {runtime} -o a.pz2"));
    assert!(worst(&desk.vertices(&format!("pose {figure} a.pz2")), &nodding) < 1e-5, "{figure}");

    let triangles = |file: &str| number(&desk.json(&format!("info {file} {runtime}"))["triangles"]);
    edited("set --actor ?Foot --visible off --bend off", "");
    assert!(triangles("a.cr2") < triangles(figure));
    desk.json(&format!("edit set {figure} --actor head --parent lHand -o a.cr2"));
    let head = |set: &str| {
        desk.json(&format!("pose a.cr2 {runtime} {set} -o a.obj"))["joints"]["head"].clone()
    };
    assert!(head("--set lShldr/zrot=30") != head(""));
    assert_eq!(
        desk.run(&format!("edit set {figure} --actor chest --parent head --dry-run")).code,
        1
    );
}

#[test]
fn materials_are_set_and_extracted() {
    let desk = Desk::new();
    let tree = "material shirt\n{\nKdColor 1 1 1 1\ntextureMap NO_MAP\nshaderTree\n{\nnode \"poser\" \"S\"\n{\nnodeInput \"Diffuse_Color\"\n{\nvalue 1 1 1\nnode NO_NODE\n}\n}\n}\n}\nmaterial old";
    desk.put(PIP, desk.text(PIP).replace("material shirt", tree).replace('\n', "\r"));
    desk.json(&format!("edit set {PIP} --material shirt --material boots --color 0.5,0,1 --map :Runtime:Textures:Nell:shirt.png -o a.cr2"));
    desk.json("edit set a.cr2 --material face --map none --in-place");
    desk.json("edit extract a.cr2 --materials -o mat.pz2");
    assert!(!desk.text("a.cr2").contains('\n') && !desk.text("mat.pz2").contains('\n'));
    for input in ["a.cr2".into(), format!("{PIP} --apply mat.pz2")] {
        desk.json(&format!("convert {input} --runtime t --correctives 0 --strict -o a.glb"));
        let materials = sinew::Baked::open(&desk.path("a.glb")).unwrap().skin.mesh.materials;
        let painted = materials.iter().filter(|material| material.texture.is_some());
        let painted: Vec<_> = painted
            .map(|material| {
                (material.name.as_str(), material.color.map(|part| (part * 10.0).round()))
            })
            .collect();
        assert!(
            painted.len() == 2
                && ["shirt", "boots"]
                    .iter()
                    .all(|&name| painted.contains(&(name, [5.0, 0.0, 10.0]))),
            "{painted:?}"
        );
    }
}

#[test]
fn moved_files_are_found_listed_and_packed() {
    let desk = Desk::new();
    let before = desk.vertices(&format!("pose {PIP}"));
    desk.put("scene.pz3", "{\nreadScript :Runtime:Libraries:Character:Pip.cr2\n}");
    assert_eq!(desk.json("needs scene.pz3 --runtime t --copy fresh")["needed"], 3);
    assert!(desk.vertices("pose fresh/Runtime/Libraries/scene/scene.pz3 --strict") == before);

    std::fs::rename(desk.path("t/Runtime/Geometries/Pip"), desk.path("t/Runtime/Geometries/Moved"))
        .unwrap();
    std::fs::rename(desk.path("t/Runtime/Textures/Pip"), desk.path("t/Runtime/Textures/Other"))
        .unwrap();
    let missing = desk.run(&format!("needs {PIP}"));
    assert!(missing.code == 1 && missing.stdout.contains("2 missing"));
    assert!(desk.run(&format!("edit paths {PIP} --dry-run")).stderr.contains("cannot find"));
    let run = desk.run("edit relink t/Runtime --in-place");
    assert!(
        run.stderr.contains("ambiguous")
            && run.stderr.replace('\\', "/").contains("Nell/face.png")
            && run.stdout.contains("1 changed")
    );
    assert!(desk.vertices(&format!("pose {PIP}")) == before);
}

#[test]
fn diff_sees_meaning_and_not_layout() {
    let desk = Desk::new();
    let text = desk.text(PIP);
    desk.put(
        "same.cr2",
        text.replace('\t', " ")
            .replace(":1\n", ":3 // three\r\n")
            .replace("min 0\n", "min 0.000\n"),
    );
    assert_eq!(desk.json(&format!("diff {PIP} same.cr2"))["alike"], true);
    let delta = text.lines().find(|line| line.trim_start().starts_with("d ")).unwrap();
    let (front, last) = delta.rsplit_once(' ').unwrap();
    let moved = format!("{front} {}", last.parse::<f32>().unwrap() + 0.001);
    for (from, to, kind) in [
        (delta, &moved[..], "morph"),
        ("deltaAddDelta 0.008", "deltaAddDelta 1", "link"),
        ("angles ", "angles 1", "zone"),
        ("KdColor 1 0.808", "KdColor 0 0", "material"),
        ("bend 1", "bend 0", "actor"),
    ] {
        desk.put("other.cr2", text.replacen(from, to, 1));
        let run = desk.run(&format!("diff {PIP} other.cr2 --json"));
        let found = serde_json::from_str::<Value>(&run.stdout).unwrap()["differences"].clone();
        assert!(
            run.code == 1 && found.as_array().unwrap().len() == 1 && found[0]["kind"] == kind,
            "{found}"
        );
        // A thousandth of a Poser unit is 2.62 mm.
        assert!(kind != "morph" || (number(&found[0]["worst_mm"]) - 2.621).abs() < 0.01);
    }
}
