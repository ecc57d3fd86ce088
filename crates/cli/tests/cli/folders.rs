//! Folders that hold links, and folders that may not be read. Windows lets few users make either.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use crate::{Desk, LEAP, PIP, Run};

/// The commands that take each file of a folder on its own, and what they say when `mine` is done.
const BATCHES: [(&str, &str); 7] = [
    ("check mine", "1 file checked: 1 error"),
    ("needs mine", "0 missing, 1 failed"),
    ("edit fmt mine --dry-run", "1 unchanged, 1 failed"),
    ("edit repair mine --dry-run", "1 unchanged, 1 failed"),
    ("edit relink mine --dry-run", "1 unchanged, 1 failed"),
    ("edit paths mine --dry-run", "1 unchanged, 1 failed"),
    ("convert mine --to obj -o out", "1 converted, 1 failed"),
];

/// With a figure in `mine`, and a pose in `far`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.put("mine/Pip.cr2", desk.get(PIP));
    desk.put("far/Leap.pz2", desk.get(LEAP));
    desk
}

/// Holds every command to naming `mine/Away`. Those that make one thing of all the files make none.
fn each_names_what_it_missed(desk: &Desk, run: impl Fn(&str) -> Run, code: i32) {
    for (line, done) in BATCHES {
        let Run { code: found, stdout, stderr } = run(&format!("{line} --runtime t"));
        assert!(stdout.contains(done) && stderr.contains("mine/Away"), "{line}: {stdout}{stderr}");
        assert_eq!(found, if line.starts_with("check") { code } else { 1 }, "{line}");
    }
    for line in [
        "edit rename mine --actor lShin --to lCalf -o out/renamed".to_owned(),
        format!("convert {PIP} --animate mine -o out/pip.nif"),
    ] {
        let refused = run(&line);
        assert!(refused.code == code && refused.stderr.contains("mine/Away"), "{}", refused.stderr);
    }
    assert!(!desk.path("out/renamed").exists() && !desk.path("out/pip.nif").exists());
}

#[test]
fn a_link_out_of_the_folders_is_named_until_its_target_is_given() {
    let desk = desk();
    symlink("../far", desk.path("mine/Away")).unwrap();
    each_names_what_it_missed(&desk, |line| desk.run(line), 1);
    let renamed = desk.json("edit rename mine --runtime far --actor lShin --to lCalf --in-place");
    assert_eq!(renamed["changed"], 2);
    assert!(desk.text("far/Leap.pz2").contains("lCalf"));
    assert_eq!(desk.json("check mine far --runtime t")["files"], 2);
}

#[test]
fn a_link_to_a_folder_that_is_gone_is_named() {
    let desk = desk();
    symlink("../unplugged", desk.path("mine/Away")).unwrap();
    symlink("../unplugged.txt", desk.path("mine/notes.txt")).unwrap();
    each_names_what_it_missed(&desk, |line| desk.run(line), 3);
}

#[test]
fn links_within_the_runtime_are_followed_and_each_file_counts_once() {
    let desk = desk();
    desk.put("t/Runtime/Mine/Own/Leap.pz2", desk.get(LEAP));
    desk.put("t/Runtime/Shared/Leap.pz2", desk.get(LEAP));
    for (link, target) in [
        ("Mine/A", "Own"),
        ("Mine/Alias.pz2", "Own/Leap.pz2"),
        ("Mine/B", "../Shared"),
        ("Mine/C", "../Shared"),
        ("Mine/Up", ".."),
        ("Shared/Back", "../Mine"),
    ] {
        symlink(target, desk.path("t/Runtime").join(link)).unwrap();
    }
    let listed = desk.json("needs t/Runtime/Mine");
    let files = listed["files"].as_array().unwrap().iter().map(|entry| &entry["file"]);
    assert_eq!(Vec::from_iter(files), ["t/Runtime/Mine/B/Leap.pz2", "t/Runtime/Mine/Own/Leap.pz2"]);
}

#[test]
fn an_unreadable_folder_is_named_and_the_rest_is_done() {
    const NOBODY: u32 = 65534;
    let desk = desk();
    desk.put("mine/Away/Leap.pz2", desk.get(LEAP));
    // Root reads any folder, so another user runs the program, from where that user can reach it.
    let is_root = desk.path("mine").metadata().unwrap().uid() == 0;
    let mut program = std::path::PathBuf::from(env!("CARGO_BIN_EXE_sinew"));
    if is_root {
        let copied = desk.command("cp").arg(program).arg("sinew").status().unwrap();
        assert!(copied.success());
        assert!(desk.shell("chmod -R a+rwX .").status().unwrap().success());
        program = desk.path("sinew");
    }
    let run = |line: &str| {
        let mut command = desk.command(program.to_str().unwrap());
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.args(line.split_whitespace()).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
        Run {
            code: output.status.code().unwrap(),
            stdout: stdout.unwrap(),
            stderr: stderr.unwrap(),
        }
    };
    set_permissions(desk.path("mine/Away"), Permissions::from_mode(0o000)).unwrap();
    each_names_what_it_missed(&desk, run, 3);
    desk.put("mine/Open/Leap.pz2", desk.get(LEAP));
    let wild = run("check mine/*/*.pz2");
    assert!(wild.code == 3 && wild.stdout.contains("1 file checked"), "{}", wild.stderr);
    set_permissions(desk.path("mine/Away"), Permissions::from_mode(0o700)).unwrap();
}
