//! `edit repair` gives the original file back, or leaves the damaged one as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use poser_figure::edit::Editor;

use crate::corpus::{ANTONIA, MANNEQUIN, corpus};
use crate::*;

/// A figure as lines. Every brace has a line of its own.
struct Lines<'a> {
    lines: Vec<&'a str>,
    /// Each block from its keyword's line to its `}`, with its depth.
    blocks: Vec<(Range<usize>, usize)>,
}

const SINGLE_FAULTS: [&str; 9] = [
    "lost {",
    "lost }",
    "doubled {",
    "doubled }",
    "stray {",
    "stray }",
    "lost pair",
    "pasted twice",
    "pasted into the wrong parent",
];
const SEVERAL_FAULTS: [&str; 3] = ["lost { and another }", "cut and pasted wrongly", "lost border"];

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let (mut open, mut blocks) = (Vec::new(), Vec::new());
        for (at, line) in lines.iter().enumerate() {
            match line.trim() {
                "{" => open.push(at),
                "}" => blocks.push((open.pop().unwrap().saturating_sub(1)..at + 1, open.len())),
                _ => {}
            }
        }
        blocks.retain(|(_, depth)| *depth > 0);
        Self { lines, blocks }
    }

    fn damaged(&self, fault: &str, random: &mut fastrand::Rng) -> String {
        let mut lines = self.lines.clone();
        let (block, _) = random.choice(&self.blocks).unwrap().clone();
        let (open, close) = (block.start + 1, block.end - 1);
        let anywhere = random.usize(1..lines.len());
        match fault {
            "lost {" => lines[open] = "",
            "lost }" => lines[close] = "",
            "doubled {" => lines.insert(open, lines[open]),
            "doubled }" => lines.insert(close, lines[close]),
            "stray {" => lines.insert(anywhere, lines[open]),
            "stray }" => lines.insert(anywhere, lines[close]),
            "lost pair" => (lines[open], lines[close]) = ("", ""),
            "pasted twice" => drop(lines.splice(block.end..block.end, self.lines[block].to_vec())),
            "lost { and another }" => {
                (lines[open], lines[random.choice(&self.blocks).unwrap().0.end - 1]) = ("", "")
            }
            "lost border" => lines[close - 1..(close + 3).min(self.lines.len())].fill(""),
            _ => {
                // A channel goes one line too early into another, or after the end of the list.
                let channels: Vec<_> =
                    self.blocks.iter().filter(|(_, depth)| *depth == 3).collect();
                let is_channel = |lines: &Range<usize>| {
                    self.lines[lines.clone()].iter().any(|line| line.trim() == "keys")
                };
                let channels: Vec<_> =
                    channels.into_iter().filter(|it| is_channel(&it.0)).collect();
                let channel = random.choice(&channels).unwrap().0.clone();
                let holds = |(list, depth): &&(Range<usize>, _)| {
                    *depth == 2 && list.contains(&channel.start)
                };
                let list = self.blocks.iter().find(holds).unwrap().0.clone();
                let siblings =
                    channels.iter().filter(|it| list.contains(&it.0.start) && it.0 != channel);
                let places: Vec<_> = siblings.map(|it| it.0.end - 1).chain([list.end]).collect();
                let place = *random.choice(&places).unwrap();
                if fault == "cut and pasted wrongly" {
                    lines[channel.clone()].fill("");
                }
                lines.splice(place..place, self.lines[channel].to_vec());
            }
        }
        lines.concat()
    }
}

fn same_words(one: &[u8], other: &str) -> bool {
    if one == other.as_bytes() {
        return true;
    }
    let words = one.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.eq(other.split_ascii_whitespace().map(str::as_bytes))
}

/// Damages a figure so many times in each way. Returns the share of single faults that is restored.
fn share_restored(desk: &Desk, name: &str, text: &str, rounds: usize) -> f64 {
    let (lines, mut random) = (Lines::new(text), fastrand::Rng::with_seed(21));
    let mut restored = BTreeMap::new();
    for fault in SINGLE_FAULTS.iter().chain(&SEVERAL_FAULTS) {
        for round in 0..rounds {
            let damaged = lines.damaged(fault, &mut random);
            desk.put("damaged.cr2", &damaged);
            let (result, said) =
                match Editor::repair(&desk.path("damaged.cr2"), &Default::default()) {
                    Ok((_, edited)) => (edited.text, edited.warnings),
                    Err(errors) => (damaged.clone().into(), errors),
                };
            if result != damaged.as_bytes() && same_words(&result, text) {
                *restored.entry(*fault).or_insert(0) += 1;
            } else if *fault == "lost border" && result != damaged.as_bytes() {
                // Lines are gone for good, but no more may go, and no count may be made to agree.
                let statements = |text: &str| text.replace(['{', '}'], "");
                let result = statements(&String::from_utf8(result).unwrap());
                assert!(
                    same_words(result.as_bytes(), &statements(&damaged)),
                    "{name}: round {round}"
                );
            } else {
                assert!(
                    result == damaged.as_bytes(),
                    "{name}: {fault}, round {round}: a third thing"
                );
                let codes = ["misplaced", "unbalanced-brace"];
                let is_named = said.iter().any(|it| codes.contains(&it.code.name()));
                assert!(is_named || *fault == "lost border", "{name}: {fault}, round {round}");
            }
        }
    }
    println!("{name}, of {rounds} each: {restored:?}");
    let single = SINGLE_FAULTS.iter().filter_map(|fault| restored.get(fault)).sum::<usize>();
    single as f64 / (rounds * SINGLE_FAULTS.len()) as f64
}

#[test]
fn a_damaged_sample_is_restored_or_left_alone() {
    let desk = Desk::new();
    let text = desk.text(PIP);
    let flat: String = text.lines().flat_map(|line| [line.trim(), "\r\n"]).collect();
    for (name, text) in [("Pip", &text), ("Pip with no indentation", &flat)] {
        let share = share_restored(&desk, name, text, 25);
        assert!(share >= 0.9, "{name}: {share}");
    }
}

#[test]
fn a_damaged_real_figure_is_restored_or_left_alone() {
    let Some(desk) = corpus() else { return };
    for (figure, rounds) in [(ANTONIA, 10), (MANNEQUIN, 40)] {
        let share = share_restored(&desk, figure, &desk.text(figure), rounds);
        assert!(share >= 0.9, "{figure}: {share}");
    }
    // The `}` after SmileLeft's deltas, a delta, and the line that names the next morph.
    let text = desk.text(ANTONIA);
    for line in [45877, 45876, 45880] {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        lines.insert(line, lines[line - 1]);
        desk.put("doubled.cr2", lines.concat());
        desk.json("edit repair doubled.cr2 -o repaired.cr2");
        assert!(desk.text("repaired.cr2") == text, "line {line}");
    }
}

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
        ("indexes ", "indexes 9"),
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
        5
    );
    desk.put("t/Runtime/Bad.cr2", "{\nversion\n{\nactor a\n{\nchannels\n{\n");
    let run = desk.run("edit repair t/Runtime --in-place");
    assert!(
        run.code == 1 && run.stdout.contains("1 changed, 7 unchanged, 1 failed"),
        "{}",
        run.stdout
    );
    assert!(poser_syntax::gzip::decompress(desk.get(PIP)).unwrap() == text.as_bytes());
    let (old, left) =
        Editor::repair(&desk.path("t/check/foreign-morph.cr2"), &Default::default()).unwrap();
    assert!(left.text == old && left.warnings[0].hint.contains("wrong vertices"));
}

#[test]
fn a_count_that_falls_is_named_and_an_unknown_block_keeps_its_braces() {
    let desk = Desk::new();
    desk.put("fewer.cr2", desk.text(PIP).replacen("indexes ", "indexes 9", 1));
    assert!(desk.run("edit repair fewer.cr2 --dry-run").stderr.contains("fewer than it counted"));
    let inside = "{\nname x\nchannels\n{\nvalueParm a\n{\n}\n}\n}";
    desk.put("a.hr2", format!("{{\nprop a\n{{\nhairGrowthGroup g\n{inside}\n}}\n}}\n"));
    let repaired = desk.json("edit repair a.hr2 --dry-run");
    assert!(repaired["diff"] == "" && !repaired.to_string().contains("misplaced"), "{repaired}");
}
