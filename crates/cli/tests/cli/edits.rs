//! Each edit, judged by how the figure poses before and after.

use poser_syntax::obj::Obj;

use crate::corpus::{ANTONIA, MANNEQUIN, corpus};
use crate::*;

/// A figure, the options that find its geometry, and a pose that differs from side to side.
type Subject = (&'static str, &'static str, &'static str);

/// Makes two tests of each function: on the sample, and on the real figures.
macro_rules! on_each_figure {
    ($($test:ident),*) => {$(
        mod $test {
            use super::*;

            #[test]
            fn sample() {
                $test(&Desk::new(), (PIP, "--runtime t", LEAP));
            }

            #[test]
            #[ignore = "needs SINEW_CORPUS"]
            fn real() {
                let desk = corpus();
                $test(&desk, (ANTONIA, "--runtime antonia", "poses/Balance.pz2"));
                desk.put("SL_Female.obj", desk.get("mannequin/SL_Female.obj"));
                $test(&desk, (MANNEQUIN, "", "poses/Balance.pz2"));
            }
        }
    )*};
}

on_each_figure!(
    a_morph_gives_its_shape_and_an_injection_brings_it_back,
    an_injection_restores_a_blank_figure,
    a_mirrored_pose_or_morph_gives_the_mirrored_mesh,
    renaming_changes_no_shape_and_leaves_no_old_name,
    settings_and_links_do_what_the_dials_would
);

/// Writes the last OBJ file again, with a swelling on the left side.
fn sculpt(desk: &Desk) -> Vec<Vec3> {
    let mut obj = Obj::parse(&desk.get("out.obj")).unwrap();
    let swell =
        |point: Vec3| point + Vec3::new(0.3, 0.1, 1.0) * 0.2 * (point.x - 0.03).clamp(0.0, 0.05);
    obj.positions.iter_mut().for_each(|point| *point = swell((*point).into()).into());
    let mut bytes = Vec::new();
    obj.write(&mut bytes).unwrap();
    desk.put("shape.obj", bytes);
    obj.positions.into_iter().map(Vec3::from).collect()
}

fn mirrored(points: &[Vec3]) -> Vec<Vec3> {
    points.iter().map(|point| point.with_x(-point.x)).collect()
}

fn a_morph_gives_its_shape_and_an_injection_brings_it_back(
    desk: &Desk,
    (figure, runtime, pose): Subject,
) {
    for (posed, flag) in [("", String::new()), (pose, format!("--pose {pose}"))] {
        let plain = desk.vertices(&format!("pose {figure} {posed}"));
        let wanted = sculpt(desk);
        desk.json(&format!("edit morph {figure} --from shape.obj --name Swell {flag} -o with.cr2"));
        let shape = |input: &str| {
            desk.vertices(&format!("pose {input} {posed} {runtime} --set BODY/Swell=1"))
        };
        let miss = worst(&shape("with.cr2"), &wanted);
        assert!(miss < 2e-5 && worst(&plain, &wanted) > 5e-3, "{figure} {posed}: {miss}");

        let outputs = "-o in.pz2 --removal in-remove.pz2";
        desk.json(&format!("edit extract with.cr2 --channel BODY/Swell {runtime} {outputs}"));
        assert!(worst(&shape(&format!("{figure} in.pz2")), &wanted) < 2e-5);
        assert!(worst(&shape("with.cr2 in-remove.pz2"), &plain) < 1e-6);
        desk.json(&format!(
            "edit copy --from with.cr2 --channel BODY/Swell {figure} --strict -o copied.cr2"
        ));
        assert!(worst(&shape("copied.cr2"), &wanted) < 2e-5);
        assert_eq!(desk.run("diff with.cr2 copied.cr2").code, 0);
    }
    desk.put("few.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let (count, refused) = (
        desk.vertices(&format!("pose {figure}")).len(),
        desk.run(&format!("edit morph {figure} --from few.obj --name A --dry-run")),
    );
    assert!(
        refused.code == 1
            && refused.stderr.contains("3 vertices")
            && refused.stderr.contains(&count.to_string())
    );
}

fn an_injection_restores_a_blank_figure(desk: &Desk, (figure, runtime, pose): Subject) {
    if figure == MANNEQUIN {
        return;
    }
    desk.json(&format!("edit extract {figure} --kind morph,master -o in.pz2"));
    desk.json(&format!("edit remove {figure} --kind morph --kind master -o blank.cr2"));
    assert!(!desk.text("blank.cr2").contains("targetGeom"));
    let [whole, blank, restored] = [figure, "blank.cr2", "blank.cr2 in.pz2"]
        .map(|input| desk.vertices(&format!("pose {input} {pose} {runtime}")));
    assert!(worst(&whole, &restored) < 1e-6 && worst(&whole, &blank) > 1e-3, "{figure}");
}

fn a_mirrored_pose_or_morph_gives_the_mirrored_mesh(desk: &Desk, (figure, runtime, pose): Subject) {
    // Real figures' zones are not quite symmetric, and the mannequin is saved a little askew.
    let near = match figure {
        PIP => 3e-5,
        ANTONIA => 4e-3,
        _ => 1e-2,
    };
    let joint = |pose: &str, name: &str| {
        Vec3::from(
            serde_json::from_value::<[f32; 3]>(
                desk.json(&format!("pose {figure} {pose} -o a.obj"))["joints"][name].clone(),
            )
            .unwrap(),
        )
    };
    desk.json(&format!("edit mirror {pose} --for {figure} -o other.pz2"));
    let [one, other] =
        [pose, "other.pz2"].map(|pose| desk.vertices(&format!("pose {figure} {pose}")));
    let miss = furthest(&mirrored(&one), &other);
    assert!(
        worst(
            &mirrored(&[joint(pose, "lHand"), joint(pose, "rFoot")]),
            &[joint("other.pz2", "rHand"), joint("other.pz2", "lFoot")]
        ) < 1e-3
    );
    assert!(miss < near && furthest(&one, &other) > 0.05, "{figure}: {miss}");
    desk.json(&format!("edit mirror other.pz2 --for {figure} -o again.pz2"));
    assert!(desk.get("again.pz2") == desk.get(pose));

    let plain = desk.vertices(&format!("pose {figure}"));
    sculpt(desk);
    desk.json(&format!("edit morph {figure} --from shape.obj --name SwellLeft -o left.cr2"));
    desk.json(&format!("edit mirror left.cr2 --channel SwellLeft {runtime} -o both.cr2"));
    desk.json(&format!("edit morph {figure} --from shape.obj --name Cleft -o cleft.cr2"));
    let named = desk.json(&format!("edit mirror cleft.cr2 --channel Cleft {runtime} --dry-run"));
    assert!(!named["changes"].to_string().contains("Cright"));
    let [left, right] = ["Left", "Right"]
        .map(|side| desk.vertices(&format!("pose both.cr2 {runtime} --set BODY/Swell{side}=1")));
    // The offsets are compared, since the mannequin is not her own mirror image.
    let offsets =
        |moved: &[Vec3]| moved.iter().zip(&plain).map(|(to, from)| to - from).collect::<Vec<_>>();
    let (one, other) = (mirrored(&offsets(&left)), offsets(&right));
    let [sum, other_sum] = [&one, &other].map(|offsets| offsets.iter().sum::<Vec3>());
    assert!(
        sum.length() > 1.0 && sum.distance(other_sum) < 0.05 * sum.length(),
        "{figure}: {sum}, {other_sum}"
    );
    assert!(figure == MANNEQUIN || furthest(&mirrored(&left), &right) < near, "{figure}");
    assert!(furthest(&left, &right) > 5e-3, "{figure}");
}

fn renaming_changes_no_shape_and_leaves_no_old_name(desk: &Desk, (figure, runtime, pose): Subject) {
    desk.json(&format!("edit rename {figure} --channel rShin/xrot --to bendKnee -o a.cr2"));
    desk.json("edit rename a.cr2 --actor lShin --to leftCalf -o b.cr2");
    desk.json(&format!("edit rename {pose} --actor lShin --to leftCalf -o b.pz2"));
    let before = desk.vertices(&format!("pose {figure} {pose}"));
    assert!(
        desk.vertices(&format!("pose b.cr2 b.pz2 {runtime}")) == before
            && !desk.text("b.cr2").contains("lShin:")
    );
    let warnings = |file: &str| desk.json(&format!("check {file} {runtime}"))["warnings"].clone();
    assert_eq!(warnings("b.cr2"), warnings(figure));
    for name in ["rShin", "a{b"] {
        assert_eq!(
            desk.run(&format!("edit rename {figure} --actor lShin --to {name} --dry-run")).code,
            1
        );
    }
}

fn settings_and_links_do_what_the_dials_would(desk: &Desk, (figure, runtime, _): Subject) {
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
