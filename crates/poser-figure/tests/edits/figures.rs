//! Edits that must hold for the sample and for the real figures alike.

use crate::*;

/// Makes two tests of each function.
macro_rules! on_each_figure {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn sample() {
                super::$test(&crate::Desk::pip());
            }

            #[test]
            #[ignore = "needs SINEW_CORPUS"]
            fn real() {
                [crate::Desk::antonia(), crate::Desk::mannequin()].iter().for_each(super::$test);
            }
        }
    )*};
}

on_each_figure!(
    a_morph_gives_its_shape_and_an_injection_brings_it_back,
    an_injection_restores_a_blank_figure,
    a_mirrored_pose_or_morph_gives_the_mirrored_mesh,
    renaming_changes_no_shape_and_leaves_no_old_name
);

/// The same with a swelling on the left side.
fn swollen(points: &[Vec3]) -> Vec<Vec3> {
    let swell = |point: &Vec3| Vec3::new(0.3, 0.1, 1.0) * 0.2 * (point.x - 0.03).clamp(0.0, 0.05);
    points.iter().map(|point| point + swell(point)).collect()
}

fn mirrored(points: &[Vec3]) -> Vec<Vec3> {
    points.iter().map(|point| point.with_x(-point.x)).collect()
}

fn is_mannequin(desk: &Desk) -> bool {
    desk.figure.ends_with("SL_Female.cr2")
}

fn text(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn a_morph_gives_its_shape_and_an_injection_brings_it_back(desk: &Desk) {
    let (figure, editor, swell) = (&*desk.figure, desk.editor(), only("BODY/Swell"));
    for poses in [&[][..], &[&*desk.pose]] {
        let plain = desk.posed(figure, poses, &[]);
        let wanted = swollen(&plain);
        let mut shape = desk.sculpt(&wanted);
        shape.poses = poses.iter().map(PathBuf::from).collect();
        let with = desk.save("with.cr2", editor.add_morph("Swell", &shape));
        let turned = |figure: &Path, first: &[&Path]| {
            desk.posed(figure, &[first, poses].concat(), &[("BODY/Swell", 1.0)])
        };
        let miss = worst(&turned(&with, &[]), &wanted);
        assert!(miss < 2e-5 && worst(&plain, &wanted) > 5e-3, "{figure:?} {poses:?}: {miss}");

        let files = desk.open(&with).extract_injection(&swell).unwrap();
        assert!(worst(&turned(figure, &[&desk.put("in.pz2", files.inject)]), &wanted) < 2e-5);
        assert!(worst(&turned(&with, &[&desk.put("out.pz2", files.remove)]), &plain) < 1e-6);
        let copied = editor.copy_from(&desk.open(&with), &swell, None).unwrap();
        assert_eq!(said(&copied.warnings), "");
        let copied = desk.put("copied.cr2", copied.text);
        assert!(worst(&turned(&copied, &[]), &wanted) < 2e-5);
        assert!(poser_figure::diff(&with, &copied, &desk.options.library).unwrap().is_empty());
    }
    let few = Shape::new(desk.put("few.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    let refused = refusal(editor.add_morph("A", &few)).to_string();
    let count = desk.posed(figure, &[], &[]).len().to_string();
    assert!(refused.contains("3 vertices") && refused.contains(&count), "{refused}");
}

fn an_injection_restores_a_blank_figure(desk: &Desk) {
    if is_mannequin(desk) {
        return;
    }
    let morphs = [Pattern::new("*").of_kinds(&["morph".into(), "master".into()])];
    let injection = desk.put("in.pz2", desk.editor().extract_injection(&morphs).unwrap().inject);
    let blank = desk.save("blank.cr2", desk.editor().remove(&morphs, false));
    assert!(!text(&blank).contains("targetGeom"));
    let whole = desk.posed(&desk.figure, &[&desk.pose], &[]);
    assert!(worst(&whole, &desk.posed(&blank, &[&injection, &desk.pose], &[])) < 1e-6);
    assert!(worst(&whole, &desk.posed(&blank, &[&desk.pose], &[])) > 1e-3);
}

fn a_mirrored_pose_or_morph_gives_the_mirrored_mesh(desk: &Desk) {
    let (figure, pose, editor) = (&*desk.figure, &*desk.pose, desk.editor());
    // Real figures' zones are not quite symmetric, and the mannequin is saved a little askew.
    let near = match figure.file_stem().unwrap().to_str() {
        Some("Pip") => 3e-5,
        Some("Antonia-lo-1.2") => 4e-3,
        _ => 1e-2,
    };
    let joints = |pose: &Path, names: [&str; 2]| {
        let rig = desk.load(figure, &[pose], &[]).unwrap().rig;
        let matrices = rig.joint_matrices(&rig.dials.saved());
        let found = names.map(|name| rig.joints.iter().position(|it| it.name == name).unwrap());
        found.map(|at| matrices[at].transform_point3(rig.joints[at].origin))
    };
    let twin = desk.save("twin.pz2", desk.open(pose).mirror_pose(&editor));
    let wanted = mirrored(&joints(pose, ["lHand", "rFoot"]));
    assert!(worst(&wanted, &joints(&twin, ["rHand", "lFoot"])) < 1e-3);
    let [one, other] = [pose, &twin].map(|pose| desk.posed(figure, &[pose], &[]));
    let miss = furthest(&mirrored(&one), &other);
    assert!(miss < near && furthest(&one, &other) > 0.05, "{figure:?}: {miss}");
    assert!(desk.open(&twin).mirror_pose(&editor).unwrap().text == std::fs::read(pose).unwrap());

    let plain = desk.posed(figure, &[], &[]);
    let shape = desk.sculpt(&swollen(&plain));
    let mirror = |name: &str| {
        let one_sided = desk.save("one.cr2", editor.add_morph(name, &shape));
        desk.open(&one_sided).mirror_morphs(&only(name), None)
    };
    assert!(!mirror("Cleft").unwrap().changes.concat().contains("Cright"));
    let both = desk.save("both.cr2", mirror("SwellLeft"));
    let [left, right] =
        ["BODY/SwellLeft", "BODY/SwellRight"].map(|dial| desk.posed(&both, &[], &[(dial, 1.0)]));
    // The offsets are compared, since the mannequin is not her own mirror image.
    let offsets =
        |moved: &[Vec3]| moved.iter().zip(&plain).map(|(to, from)| to - from).collect::<Vec<_>>();
    let (one, other) = (mirrored(&offsets(&left)), offsets(&right));
    let [sum, other_sum] = [&one, &other].map(|offsets| offsets.iter().sum::<Vec3>());
    assert!(
        sum.length() > 1.0 && sum.distance(other_sum) < 0.05 * sum.length(),
        "{figure:?}: {sum}, {other_sum}"
    );
    assert!(is_mannequin(desk) || furthest(&mirrored(&left), &right) < near, "{figure:?}");
    assert!(furthest(&left, &right) > 5e-3, "{figure:?}");
}

fn renaming_changes_no_shape_and_leaves_no_old_name(desk: &Desk) {
    let rename = |path: &Path, new: &str| {
        Editor::rename_actor(&[desk.open(path)], "lShin", new).map(|mut all| all.remove(0))
    };
    let knee = Editor::rename_channels(&[desk.editor()], &only("rShin/xrot"), "bendKnee");
    let figure = desk.save("b.cr2", rename(&desk.put("a.cr2", &knee.unwrap()[0].text), "leftCalf"));
    let pose = desk.save("b.pz2", rename(&desk.pose, "leftCalf"));
    assert!(desk.posed(&figure, &[&pose], &[]) == desk.posed(&desk.figure, &[&desk.pose], &[]));
    assert!(!text(&figure).contains("lShin:"));
    let findings = |path: &Path| poser_figure::check(path, &desk.options.library).len();
    assert_eq!(findings(&figure), findings(&desk.figure));
    assert!(["rShin", "a{b"].iter().all(|name| rename(&desk.figure, name).is_err()));
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_morph_removed_and_copied_back_gives_the_same_mesh() {
    let desk = Desk::antonia();
    let kneel = desk.pose.with_file_name("PartialPoses/Kneel.pz2");
    let kneeling = |figure: &Path| desk.posed(figure, &[&kneel], &[]);
    let (editor, original) = (desk.editor(), kneeling(&desk.figure));
    for name in ["rShin/JCM-rKneeBend", "*/JCM-rKneeBend*", "BODY/JCM-rKneeBend"] {
        let without = desk.save("without.cr2", editor.remove(&only(name), false));
        let with = desk.save("with.cr2", desk.open(&without).copy_from(&editor, &only(name), None));
        assert!(kneeling(&without) != original && kneeling(&with) == original, "{name}");
    }
    let lean = desk.save("lean.cr2", editor.remove(&[], true));
    assert!(kneeling(&lean) == original && lean.metadata().unwrap().len() < 1_300_000);
    let found = poser_figure::check(&lean, &desk.options.library);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.severity)), [Severity::Warning; 5]);
}
