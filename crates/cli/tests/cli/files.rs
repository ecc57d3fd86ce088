//! Batches, backups, and what a failure leaves behind.

use crate::*;

const QUAD: &str = "t/check/healthy.cr2";

fn names(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(desk.path(folder))
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    entries
        .map(|entry| {
            entry
                .path()
                .strip_prefix(desk.path(folder))
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        })
        .collect()
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_overwrites_nothing() {
    let desk = Desk::new();
    for name in ["in/a.cr2", "in/A.pp2", "in/more/a.cr2", "other/a.cr2"] {
        desk.put(name, desk.get(QUAD));
    }
    desk.put("in/bad.cr2", "{");
    let run = desk.run("convert in other/a.cr2 --runtime t/check --to nif -o out");
    assert!(
        run.code == 1
            && run.stdout.contains("4 converted, 1 failed")
            && run.stdout.contains("bad.cr2"),
        "{}",
        run.stdout
    );
    assert_eq!(
        names(&desk, "out"),
        [".sinew-written", "A.nif", "a-2.nif", "a-3.nif", "more/.sinew-written", "more/a.nif"]
    );
}

#[test]
fn an_input_is_never_an_output() {
    let desk = Desk::new();
    let before = desk.get("t/check/quad.obj");
    for line in [
        format!("pose {QUAD} -o t/check/quad.obj"),
        format!("convert {QUAD} -o t/../t/check/quad.obj"),
        format!("edit fmt {QUAD} -o {QUAD}"),
    ] {
        assert_eq!(desk.run(&line).code, 2, "{line}");
    }
    assert_eq!(desk.get("t/check/quad.obj"), before);
}

#[test]
fn editing_in_place_keeps_every_backup() {
    let desk = Desk::new();
    let original = desk.get("t/edit/source.cr2");
    desk.put("here/a.cr2", &original);
    for (channel, option) in [("Fat", "--dry-run"), ("Fat", "--in-place"), ("Other", "--in-place")]
    {
        desk.json(&format!("edit remove here/a.cr2 --channel hip/{channel} {option}"));
    }
    assert_eq!(names(&desk, "here"), ["a.cr2", "a.cr2.2.bak", "a.cr2.bak"]);
    assert!(desk.get("here/a.cr2.bak") == original && !desk.text("here/a.cr2").contains("deltas"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_an_interrupt_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    let convert = format!("\"$0\" convert {PIP} --helpers 0 -o out/pip.nif");
    let shell = |script: String| {
        desk.command("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_sinew")])
            .output()
            .unwrap()
            .status
            .code()
    };
    desk.put("out/pip.nif", "old");
    assert_eq!(shell(format!("ulimit -f 16; exec {convert}")), Some(3));
    assert_eq!(
        (names(&desk, "out"), desk.text("out/pip.nif")),
        (vec!["pip.nif".into()], "old".into())
    );

    // The signal comes as soon as the temporary file is seen, or else after the work is done.
    shell(format!(
        "{convert} & while [ ! -e out/.sinew* ] && [ $(wc -c < out/pip.nif) = 3 ] && kill -0 $!; do :; done; kill $!; wait"
    ));
    assert_eq!(names(&desk, "out"), ["pip.nif"]);
    assert!(desk.get("out/pip.nif") == b"old" || desk.run("check out/pip.nif").code == 0);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk
        .command(env!("CARGO_BIN_EXE_sinew"))
        .args(["dump", PIP])
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn a_rename_in_many_folders_needs_few_open_files() {
    let desk = Desk::empty();
    for number in 0..300 {
        desk.put(format!("poses/{number}/a.pz2"), "{\nactor hip\n{\n}\n}\n");
    }
    let line = "ulimit -n 48; sinew edit rename poses --actor hip --to waist --in-place";
    let output = desk.shell(line).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!((0..300).all(|number| desk.text(&format!("poses/{number}/a.pz2")).contains("waist")));
}

#[cfg(unix)]
#[test]
fn an_edit_waits_for_one_that_holds_a_folder_above() {
    let desk = Desk::empty();
    desk.put("poses/deep/a.pz2", "{\nactor hip\n{\n}\n}\n");
    let held = std::fs::File::open(desk.path("poses")).unwrap();
    held.lock().unwrap();
    let line = "sinew edit rename poses/deep/a.pz2 --actor hip --to waist --in-place >/dev/null";
    let mut edit = desk.shell(line).spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(desk.text("poses/deep/a.pz2").contains("hip"));
    held.unlock().unwrap();
    assert!(edit.wait().unwrap().success() && desk.text("poses/deep/a.pz2").contains("waist"));
}

#[cfg(unix)]
#[test]
fn anothers_file_is_edited_in_place_if_it_is_writable_and_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let desk = Desk::empty();
    if desk.path("").metadata().unwrap().uid() != 0 {
        return eprintln!("skipped: only root can act as two users");
    }
    let pose = "{\nactor abdomen\n{\n}\n}\n";
    for (name, mode) in [("open.pz2", 0o666), ("shut.pz2", 0o644), ("", 0o1777)] {
        if !name.is_empty() {
            desk.put(name, pose);
        }
        std::fs::set_permissions(desk.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    // The build's folder may be closed to that user.
    let copy = desk.command("cp").args([env!("CARGO_BIN_EXE_sinew"), "sinew"]).status();
    assert!(copy.unwrap().success());
    let rename = |files: &str| {
        let line = format!("./sinew edit rename {files} --actor abdomen --to waist --in-place");
        desk.shell(&line).uid(NOBODY).gid(NOBODY).output().unwrap().status.code()
    };

    assert_eq!(rename("open.pz2 shut.pz2"), Some(3));
    assert_eq!(names(&desk, ""), ["open.pz2", "shut.pz2", "sinew"]);
    assert_eq!([desk.text("open.pz2"), desk.text("shut.pz2")], [pose; 2]);

    assert_eq!(rename("open.pz2"), Some(0));
    assert_eq!(desk.text("open.pz2"), pose.replace("abdomen", "waist"));
    assert_eq!(desk.text("open.pz2.bak"), pose);
    let edited = desk.path("open.pz2").metadata().unwrap();
    assert_eq!((edited.uid(), edited.mode() & 0o777), (0, 0o666));
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_signal_stays_ignored() {
    use std::io::BufRead;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    const SIGTERM: i32 = 15;
    let desk = Desk::empty();
    // This command runs until it is stopped.
    let mut shell = desk.shell("trap '' HUP INT; exec sinew open --no-browser");
    let mut child = shell.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    std::io::BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let id = child.id();
    desk.shell(&format!("kill -HUP {id}; kill -INT {id}; sleep 0.2; kill {id}")).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
}
