//! Poses, injections and clothes, each with a vertex that was worked out by hand.

use crate::*;

/// The first of these files in a folder of `testdata/cases`, with the others applied.
fn load(case: &str, files: &[&str], worn: Option<&str>, set: &[(&str, f32)]) -> Figure {
    let path = |name: &&str| sample("cases").join(case).join(name);
    let mut options = LoadOptions::default();
    options.apply = files[1..].iter().map(path).collect();
    options.wear = worn.iter().map(path).collect();
    options.set = set.iter().map(|&(dial, value)| (dial.into(), value)).collect();
    Figure::load(&path(&files[0]), &options).unwrap()
}

#[test]
fn each_case_has_its_vertex() {
    let plain = |case: &str, files: &[&str]| load(case, files, None, &[]);
    let heavy = [("BODY/Heavy", 1.0)];
    for (figure, wanted) in [
        (plain("shared-group", &["cart.cr2"]), [2.0, 1.0, 0.0]),
        (plain("shared-group", &["cart.cr2"]), [-2.0, 1.0, 0.0]),
        (plain("pmd-injection", &["arm.cr2", "inj.pz2"]), [2.0, 0.0, 1.0]),
        (load("magnet-prop", &["arm.cr2"], Some("mag.pp2"), &[]), [2.0, 0.0, 1.0]),
        (plain("magnet-prop", &["arm.cr2", "mag.pp2"]), [2.0, 0.0, 1.0]),
        (load("superconform", &["arm.cr2"], Some("coat.cr2"), &heavy), [1.0, 2.0, 1.0]),
        (plain("geometry-injection", &["arm.cr2", "p.pz2"]), [6.0, 1.0, 0.0]),
        (plain("locked", &["arm.cr2", "lock.pz2", "bend.pz2"]), [2.0, 0.0, 0.0]),
        (plain("locked", &["arm.cr2", "bend.pz2", "lock.pz2"]), [1.0, 1.0, 0.0]),
    ] {
        assert!(furthest(&[wanted.into()], &vertices(&figure)) < 1e-5, "{:?}", figure.inputs);
        assert!(figure.warnings.iter().all(|it| it.severity == Severity::Note));
    }
    assert_eq!(plain("display-off", &["s.pz3"]).rig.mesh.triangles.len(), 1);
    let found = poser_figure::check(&sample("cases/builtin-meshes/s.pz3"), &Default::default());
    assert!(found.iter().all(|it| it.severity == Severity::Note));
}

#[test]
fn nothing_worn_stays_behind_in_silence() {
    // The head turns a quarter about (1, 0, 0).
    for (worn, wanted, words) in [
        ("ring.pp2", [1.0, 1.0, 0.01], "hung from `head`"),
        ("wig.hr2", [1.0, 4.0, 0.0], "hung from `head`"),
        ("ball.pp2", [5.0, 0.0, 0.0], "stays behind"),
    ] {
        let figure = load("wear-loose", &["arm.cr2", "bend.pz2"], Some(worn), &[]);
        assert!(vertices(&figure)[6].distance(wanted.into()) < 1e-5, "{worn}");
        assert!(said(&figure.warnings).contains(words), "{worn}");
    }
    let loose = load("wear-no-match", &["arm.cr2", "bend.pz2"], Some("coat.cr2"), &[]);
    assert!(said(&loose.warnings).contains("share no joint"));
}
