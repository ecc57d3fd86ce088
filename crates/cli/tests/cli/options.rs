//! Every option does what it says on every input, or is named as having no effect.

use crate::*;

#[test]
fn budgets_hold_on_a_niff_file() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --animate {WALK} --helpers 4 -o body.nif"));
    for line in ["--preset tiny3d -o a.glb", "--preset n64 -o a.nif"] {
        let summary = desk.json(&format!("convert body.nif --strict {line}"));
        assert!(number(&summary["triangles"]) <= 1500.0 && summary["clips"][0]["last_frame"] == 24);
        assert!(number(&summary["error"]["rms_percent"]) < 1.0);
    }
    let posed = desk.vertices(&format!("convert body.nif --animate {LEAP} --frame 25"));
    let fitted = desk.vertices(&format!("convert {PIP} --animate {LEAP} --helpers 4"));
    assert!(furthest(&posed, &fitted) < 40.0);
}

#[test]
fn a_garment_is_scored_as_it_is_written_and_in_its_skeletons_scale() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --helpers 4 --fit {WALK} --scale 20000 -o body.nif"));
    let worn = format!("{PIP} --fit {WALK} --skeleton body.nif");
    let written = desk.json(&format!("convert {worn} --strict -o worn.nif"));
    let scored = desk.json(&format!("measure {worn} --on {WALK}"));
    assert_eq!(written["bytes"], scored["bytes"]);
    assert!(number(&written["cost"]["largest_coordinate"]) <= 32767.0);
    assert!(
        number(&scored["envelope"]["rms_percent"])
            < 0.5 * number(&scored["ordinary_weights"]["rms_percent"])
    );
}

#[test]
fn a_flag_with_no_effect_is_named_but_fails_nothing() {
    let desk = Desk::new();
    let quad = "t/check/healthy.cr2";
    for (line, flag) in [
        (format!("edit list {quad} --set hip/a=1"), "--set"),
        (format!("check {quad} --figure 1"), "--figure"),
        (format!("dump {quad} --runtime t"), "--runtime"),
        (format!("convert {quad} --tables 9 -o a.glb"), "--tables"),
        (format!("render {quad} --error-scale 3 --size 16 -o a.png"), "--error-scale"),
    ] {
        let run = desk.run(&format!("{line} --strict"));
        assert!(run.code == 0 && run.stderr.contains(&format!("{flag} has no effect")), "{line}");
    }
}

#[test]
fn warnings_take_a_line_for_each_kind_and_can_be_allowed() {
    let desk = Desk::new();
    let convert = "convert t/check/foreign-morph.cr2 -o a.nif";
    assert_eq!(desk.run(convert).stderr.lines().count(), 1);
    let allowed = desk.run(&format!("{convert} --strict --allow foreign-morph --json"));
    assert!(
        allowed.code == 0 && allowed.stderr.is_empty() && allowed.stdout.contains("foreign-morph")
    );
    assert_eq!(desk.run("check t/check/foreign-morph.cr2 --strict --allow foreign-morph").code, 0);
    assert_eq!(desk.run(&format!("{convert} --allow foreign")).code, 2);
}

#[test]
fn the_manual_lists_every_code_once_and_each_can_be_allowed() {
    let manual = page("docs/check.md");
    let rows = manual.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    let mut listed = Vec::from_iter(rows);
    let mut codes = Vec::from_iter(diagnostics::Code::ALL.iter().map(|code| code.name()));
    listed.sort_unstable();
    codes.sort_unstable();
    assert_eq!(listed, codes);
    let flags: Vec<_> = codes.iter().map(|code| format!("--allow {code}")).collect();
    let run = Desk::new().run(&format!("check {PIP} {}", flags.join(" ")));
    assert_eq!(run.code, 0, "{}", run.stderr);
}
