//! Help, messages, exit codes and dumps, as text.

use crate::*;

fn transcript(desk: &Desk, lines: &[&str]) -> String {
    let entry = |line: &&str| {
        let run = desk.run(line);
        format!("$ sinew {line}\n{}{}[exit {}]\n\n", run.stderr, run.stdout, run.code)
    };
    let folder = dunce::canonicalize(desk.path("")).unwrap().display().to_string();
    let text = lines.iter().map(entry).collect::<String>().replace(&folder, "DESK");
    let slashed =
        |line: &str| if line.contains("DESK") { line.replace('\\', "/") } else { line.into() };
    text.split_inclusive('\n').map(slashed).collect()
}

#[test]
fn golden_help() {
    insta::assert_snapshot!(transcript(&Desk::new(), &["--help", "convert -h", "edit -h"]));
}

#[test]
fn golden_messages() {
    let desk = Desk::new();
    desk.put("skyrim.nif", "Gamebryo File Format, Version 20.2.0.7\n");
    let lines = [
        "convert t/check/unbalanced-brace.cr2 -o a.nif",
        "convert t/check/missing-geometry.cr2 -o a.nif",
        "convert t/check/foreign-morph.cr2 --strict --json -o a.nif",
        "convert t/Runtime/Libraries/Pose/Leap.pz2 -o a.nif",
        "convert t/check/healthy.cr2 -o a.fbx",
        "convert t/check/healthy.cr2 --set hip/Tall=1 -o a.nif",
        "convert t/figure/scene.pz3 --figure Third -o a.nif",
        "check t/check/path-case.cr2 skyrim.nif",
        "info t/figure/scene.pz3",
        "edit list t/edit/source.cr2 hip/*",
        "edit remove t/edit/source.cr2 --channel Heavy --dry-run",
    ];
    insta::assert_snapshot!(transcript(&desk, &lines));
    assert_eq!(desk.run("convert absent.cr2 -o a.nif").code, 3);
}

#[test]
fn golden_dumps() {
    let desk = Desk::new();
    let lines = [
        "convert t/check/healthy.cr2 -o quad.nif",
        "dump quad.nif --list envelope",
        "dump quad.nif --list NameList",
        "dump t/figure/parts/curl.pz2",
    ];
    let whole = transcript(&desk, &lines);
    desk.put("cut.nif", &desk.get("quad.nif")[..420]);
    insta::assert_snapshot!(whole + &transcript(&desk, &["dump cut.nif --list obj"]));
}

#[test]
fn colour_obeys_the_environment_and_completions_know_the_flags() {
    let desk = Desk::new();
    for (no_color, coloured) in [("", true), ("1", false)] {
        let mut command = desk.command(env!("CARGO_BIN_EXE_sinew"));
        let output = command
            .args(["check", "t/check/path-case.cr2"])
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", no_color)
            .output()
            .unwrap();
        assert_eq!(output.stderr.contains(&0x1b), coloured);
    }
    assert!(desk.run("completions bash").stdout.contains("--influences"));
}
