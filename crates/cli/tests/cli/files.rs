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
    assert_eq!(names(&desk, "out"), ["A.nif", "a-2.nif", "a-3.nif", "more/a.nif"]);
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
