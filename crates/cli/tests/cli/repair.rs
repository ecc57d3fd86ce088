//! `edit repair` gives the original file back, or leaves the damaged one as it is.

use poser_figure::edit::Editor;

use crate::*;

#[test]
fn the_outer_braces_are_restored() {
    let desk = Desk::new();
    let text = desk.text(PIP);
    let inner = &text[2..text.len() - 2];
    for [before, after] in
        [["", "}\n"], ["{\n", ""], ["", ""], ["{\n{\n", "}\n"], ["{\n", "}\n}\n"]]
    {
        desk.put("a.cr2", [before, inner, after].concat());
        desk.json("edit repair a.cr2 -o b.cr2");
        assert!(desk.text("b.cr2") == text, "{before:?} {after:?}");
    }
}

#[test]
fn only_the_kinds_that_are_asked_for_are_repaired() {
    let desk = Desk::new();
    let text = desk.text(PIP);
    let slipped = text.replacen("otherActor chest:1", "otherActor chest:7", 1);
    desk.put(PIP, slipped.replacen("\t\t\t\t}\n", "", 1));
    let run = desk.run(&format!("edit repair {PIP} --only braces -o a.cr2"));
    assert!(
        desk.text("a.cr2") == slipped && run.stderr.contains("not asked for"),
        "{}",
        run.stderr
    );
    desk.json(&format!("edit repair {PIP} --only braces,suffixes -o b.cr2"));
    assert!(desk.text("b.cr2") == text);
    assert_eq!(desk.run(&format!("edit repair {PIP} --only case --dry-run")).code, 1);
}

#[test]
fn a_doubtful_cure_is_listed_and_not_made() {
    let desk = Desk::new();
    let groups = "groups\n{\ngroupNode A\n{\nparmNode a\ngroupNode B\n{\nparmNode b\n}\n}";
    desk.put(
        "a.pz2",
        format!("{{\nactor a\n{{\nchannels\n{{\n{groups}\nvalueParm a\n{{\n}}\n}}\n}}\n}}\n"),
    );
    let run = desk.run("edit repair a.pz2 --in-place");
    assert!(run.code == 1 && !desk.path("a.pz2.bak").exists());
    for candidate in ["add a `}` after line 10", "add a `}` after line 9"] {
        assert!(run.stderr.contains(candidate), "{}", run.stderr);
    }
}

#[test]
fn a_count_is_not_made_to_agree_with_lost_deltas() {
    let desk = Desk::new();
    let text = desk.text(PIP);
    let is_kept = |line: &&str| !line.trim_start().starts_with("d ");
    let emptied: String = text.split_inclusive('\n').filter(is_kept).collect();
    desk.put(PIP, &emptied);
    let run = desk.run(&format!("edit repair {PIP} --in-place"));
    assert!(
        desk.text(PIP) == emptied && run.stderr.contains("may have been lost"),
        "{}",
        run.stderr
    );
}

#[test]
fn other_kinds_of_file_are_not_blamed_for_their_braces() {
    let desk = Desk::new();
    desk.json(&format!("convert {PIP} --correctives 0 -o a.glb"));
    desk.put("a.json", "{\n\"name\": {\n\"version\": 1\n},\n\"a\": 1\n}\n");
    for file in ["t/gltf/crane.gltf", "a.glb", "a.json", "t/bvh/squat.bvh"] {
        for line in ["edit list @", "edit repair @ --dry-run", "diff @ @"] {
            let run = desk.run(&line.replace('@', file));
            assert!(
                run.code == 1 && run.stderr.contains("not a Poser file"),
                "{file}: {}",
                run.stderr
            );
        }
    }
}

#[test]
fn repair_fixes_the_sure_and_says_why_it_leaves_the_rest() {
    let desk = Desk::new();
    let text = desk.text(PIP).replace('\n', "\r\n");
    let faults = [
        ("\t\t\t\t}\r\n", ""),
        ("otherActor chest:1", "otherActor chest:7"),
        ("Pip:Face.png", "pip:FACE.png"),
    ];
    let damaged = faults.iter().fold(text.clone(), |text, (from, to)| text.replacen(from, to, 1));
    desk.put(PIP, poser_syntax::gzip::compress(damaged.as_bytes()));
    assert_eq!(
        desk.run(&format!("edit repair {PIP} --dry-run"))
            .stdout
            .lines()
            .filter(|line| line.starts_with('+'))
            .count(),
        4
    );
    desk.put("t/Runtime/Bad.cr2", "{\nversion\n{\nactor a\n{\nchannels\n{\n");
    let run = desk.run("edit repair t/Runtime --in-place");
    assert!(
        run.code == 1 && run.stdout.contains("1 changed, 7 unchanged, 1 failed"),
        "{}",
        run.stdout
    );
    assert!(poser_syntax::gzip::decompress(desk.get(PIP)).unwrap() == text.as_bytes());
    let (old, left) = Editor::repair(
        &desk.path("t/check/foreign-morph.cr2"),
        &Default::default(),
        poser_figure::edit::Repair::ALL,
    )
    .unwrap();
    assert!(left.text == old && left.warnings[0].message.contains("wrong vertices"));
}

#[test]
fn an_unknown_block_keeps_its_braces() {
    let desk = Desk::new();
    let inside = "{\nname x\nchannels\n{\nvalueParm a\n{\n}\n}\n}";
    desk.put("a.hr2", format!("{{\nprop a\n{{\nhairGrowthGroup g\n{inside}\n}}\n}}\n"));
    let repaired = desk.json("edit repair a.hr2 --dry-run");
    assert!(repaired["diff"] == "" && !repaired.to_string().contains("misplaced"), "{repaired}");
}
