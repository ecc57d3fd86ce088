//! A repair gives the original file back, or leaves the damaged one as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use diagnostics::{Action, Tool};
use poser_figure::edit::{Editor, Repair};
use poser_figure::{Code, Diagnostic, Library, check};
use poser_syntax::{Statement, Statements, Tree};
use tempfile::TempDir;

const PIP: &str = "Runtime/Libraries/Character/Pip.cr2";
const WALK: &str = "Runtime/Libraries/Pose/Walk.pz2";
const ANTONIA: &str = "antonia/Runtime/libraries/Character/Antonia/Antonia-lo-1.2.cr2";
const MANNEQUIN: &str = "sl/SL Avatar/SL_Female.cr2";
const KNEEL: &str = "antonia/Runtime/libraries/Pose/Antonia/PartialPoses/Kneel.pz2";
const BALANCE: &str = "antonia/Runtime/libraries/Pose/Antonia/Balance.pz2";
const SKIRT: &str = "sl/SL Clothing/SL_skirt.pp2";

fn sample(path: &str) -> String {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata");
    std::fs::read_to_string(data.join(path)).unwrap()
}

fn real(path: &str) -> String {
    let corpus = std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS names a folder");
    std::fs::read_to_string(Path::new(&corpus).join(path)).unwrap()
}

fn flat(text: &str) -> String {
    text.lines().flat_map(|line| [line.trim(), "\r\n"]).collect()
}

struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn put(&self, text: &str) -> PathBuf {
        let path = self.0.path().join("damaged.cr2");
        std::fs::write(&path, text).unwrap();
        path
    }

    /// The text after a repair, and what was said of it.
    fn repair(&self, text: &str, kinds: &[Repair]) -> (String, Vec<Diagnostic>) {
        match Editor::repair(&self.put(text), &Library::default(), kinds) {
            Ok((_, edited)) => (String::from_utf8(edited.text).unwrap(), edited.warnings),
            Err(errors) => (text.into(), errors),
        }
    }

    /// Holds that a repair changes nothing, and that `check` names this fault and offers no repair.
    #[track_caller]
    fn assert_left(&self, text: &str, code: Code, hint: &str) {
        assert!(self.repair(text, Repair::ALL).0 == text, "it was changed");
        let found = check(&self.put(text), &Library::default());
        let is_it = |it: &Diagnostic| it.code == code && it.remedy.to_string().contains(hint);
        assert!(found.iter().any(is_it), "{found:#?}");
        let mut cures = found.iter().flat_map(|it| &it.remedy.cures);
        assert!(!cures.any(|it| it.action == Some(Action::Run(Tool::EditRepair))), "{found:#?}");
    }
}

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
const SEVERAL_FAULTS: [&str; 2] = ["lost { and another }", "cut and pasted wrongly"];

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

fn same_words(one: &str, other: &str) -> bool {
    one == other || one.split_ascii_whitespace().eq(other.split_ascii_whitespace())
}

fn names_the_blocks(said: &[Diagnostic]) -> bool {
    said.iter().any(|it| matches!(it.code, Code::Misplaced | Code::UnbalancedBrace))
}

/// Damages a figure so many times in each way. Returns the share of single faults that is restored.
fn share_restored(name: &str, text: &str, rounds: usize) -> f64 {
    let (disk, lines, mut random) = (Disk::new(), Lines::new(text), fastrand::Rng::with_seed(21));
    let mut restored = BTreeMap::new();
    for fault in SINGLE_FAULTS.iter().chain(&SEVERAL_FAULTS) {
        for round in 0..rounds {
            let damaged = lines.damaged(fault, &mut random);
            let (result, said) = disk.repair(&damaged, Repair::ALL);
            if result == damaged {
                assert!(names_the_blocks(&said), "{name}: {fault}, round {round}");
            } else {
                assert!(same_words(&result, text), "{name}: {fault}, round {round}: a third thing");
                *restored.entry(*fault).or_insert(0) += 1;
            }
        }
    }
    println!("{name}, of {rounds} each: {restored:?}");
    let single = SINGLE_FAULTS.iter().filter_map(|fault| restored.get(fault)).sum::<usize>();
    single as f64 / (rounds * SINGLE_FAULTS.len()) as f64
}

#[test]
fn a_damaged_sample_is_restored_or_left_alone() {
    let text = sample(PIP);
    for (name, text) in [("Pip", &text), ("Pip with no indentation", &flat(&text))] {
        let share = share_restored(name, text, 25);
        assert!(share >= 0.9, "{name}: {share}");
    }
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_damaged_real_figure_is_restored_or_left_alone() {
    for (figure, rounds) in [(MANNEQUIN, 40), (ANTONIA, 10)] {
        let text = real(figure);
        let share = share_restored(figure, &text, rounds);
        assert!(share >= 0.9, "{figure}: {share}");
    }
    // The `}` after SmileLeft's deltas, a delta, and the line that names the next morph.
    let text = real(ANTONIA);
    for line in [45877, 45876, 45880] {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        lines.insert(line, lines[line - 1]);
        assert!(Disk::new().repair(&lines.concat(), Repair::ALL).0 == text, "line {line}");
    }
}

/// Each statement, after those whose blocks hold it.
fn homes(text: &str) -> Vec<String> {
    fn list(statements: Statements, home: &str, all: &mut Vec<String>) {
        for statement in statements {
            let path = format!("{home}\n{}", statement.text().escape_ascii());
            all.extend((!statement.text().is_empty()).then(|| path.clone()));
            list(statement.children(), &path, all);
        }
    }
    let mut all = Vec::new();
    list(Tree::parse(text.as_bytes()).top(), "", &mut all);
    all
}

/// Whether lines reach from within one block into a later one. Where they end at the same place as
/// they start, what is left is, byte for byte, a sound file with a slip of one brace.
fn spans_blocks(lines: &[&str], run: Range<usize>) -> bool {
    let is_header = |at: usize| lines.get(at + 1).is_some_and(|next| next.trim() == "{");
    run.skip_while(|&at| lines[at].trim() != "}").any(is_header)
}

/// How many blocks within actors have a name that another in the same block has.
fn repeated_blocks(text: &str) -> usize {
    let tree = Tree::parse(text.as_bytes());
    let repeats = |holder: Statement| {
        let names: Vec<_> =
            holder.children().filter(Statement::has_block).map(|it| it.text()).collect();
        names.len() - BTreeSet::from_iter(&names).len()
    };
    tree.all().filter(|holder| !holder.text().is_empty()).map(repeats).sum()
}

/// Some lost runs leave no trace but their brace. In these trials that is a tenth at most.
const MOST_MENDED: f64 = 0.11;

/// Loses a run of lines with a brace in it, so many times. Returns the share that is mended.
fn share_of_losses_mended(name: &str, text: &str, rounds: usize) -> f64 {
    let (disk, mut random) = (Disk::new(), fastrand::Rng::with_seed(32));
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let is_brace = |line: &&str| matches!(line.trim(), "{" | "}");
    let braces: Vec<_> = (0..lines.len()).filter(|&at| is_brace(&lines[at])).collect();
    let statements = |lines: &[&str]| {
        lines.iter().filter(|line| !is_brace(line) && !line.trim().is_empty()).count()
    };
    let (old_homes, mut mended) = (homes(text), 0);
    for round in 0..rounds {
        let length = random.usize(2..=if round % 2 == 0 { 5 } else { 60 });
        let start = random.choice(&braces).unwrap().saturating_sub(random.usize(..length));
        let run = start..lines.len().min(start + length);
        let damaged = [&lines[..run.start], &lines[run.end..]].concat().concat();
        let (result, _) = disk.repair(&damaged, Repair::ALL);
        if result == damaged || same_words(&result, text) {
            continue;
        }
        mended += 1;
        let what = format!("{name} without lines {} to {}", run.start + 1, run.end);
        let mut kept = old_homes.clone();
        kept.drain(statements(&lines[..run.start])..statements(&lines[..run.end]));
        let new_homes = homes(&result);
        if spans_blocks(&lines, run) {
            let at_depth = |home: &String| {
                (home.matches('\n').count(), home.rsplit('\n').next().map(str::to_owned))
            };
            let [new, old] =
                [&new_homes, &kept].map(|homes| BTreeSet::from_iter(homes.iter().map(at_depth)));
            assert!(new == old, "{what}: a line is gone, or at another depth");
            assert!(repeated_blocks(&result) <= repeated_blocks(text), "{what}: blocks are merged");
        } else {
            assert!(new_homes == kept, "{what}: a line is gone, or in another block");
        }
    }
    println!("{name}: {mended} of {rounds} lost runs are mended");
    f64::from(mended) / rounds as f64
}

/// Cuts a file short so many times: after a line, after a `}`, and at any byte.
fn assert_cuts_stay(name: &str, text: &str, rounds: usize) {
    let (disk, mut random) = (Disk::new(), fastrand::Rng::with_seed(32));
    // From the end of its `figure` on, a file is whole but for a brace.
    let last = text.find("\nfigure\n").or(text.find("\nfigure\r"));
    let last = last.unwrap_or(text.trim_end().len() - 4);
    for round in 0..rounds {
        let at = random.usize(40..last);
        let after = |part| text[..at].rfind(part).map_or(at, |found: usize| found + 1);
        let end = [after("\n"), after("}"), after("\n\t}") + 3, at][round % 4].min(last);
        let (result, said) = disk.repair(&text[..end], Repair::ALL);
        assert!(result == text[..end] && names_the_blocks(&said), "{name}, cut at byte {end}");
    }
}

#[test]
fn a_sample_that_lost_lines_keeps_showing_it() {
    let (pip, walk) = (sample(PIP), sample(WALK));
    for (name, text) in
        [("Pip", &pip), ("Walk", &walk), ("flat Pip", &flat(&pip)), ("flat Walk", &flat(&walk))]
    {
        let share = share_of_losses_mended(name, text, 300);
        assert!(share <= MOST_MENDED, "{name}: {share}");
        assert_cuts_stay(name, text, 100);
    }
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_real_file_that_lost_lines_keeps_showing_it() {
    for (name, rounds) in
        [(KNEEL, 400), (BALANCE, 200), (SKIRT, 100), (MANNEQUIN, 200), (ANTONIA, 20)]
    {
        let text = real(name);
        let share = share_of_losses_mended(name, &text, rounds);
        assert!(share <= MOST_MENDED, "{name}: {share}");
        assert_cuts_stay(name, &text, rounds / 2);
    }
}

#[test]
fn a_lost_header_does_not_merge_two_blocks() {
    let disk = Disk::new();
    disk.assert_left(&sample("repair/lost-header.pz2"), Code::UnbalancedBrace, "older copy");
    let declared = sample(PIP).replacen("actor hip:1\n\t{\n", "", 1);
    disk.assert_left(&declared, Code::UnbalancedBrace, "older copy");
    let first = sample(WALK).replacen("actor chest:1\n\t{\n", "thighLength 0.2\n", 1);
    disk.assert_left(&first, Code::UnbalancedBrace, "older copy");
    let group = |name| format!("groupNode {name}\n\t{{\n\tparmNode {name}\n\t}}\n");
    let groups: String =
        (group("a") + &group("b")).lines().map(|line| format!("\t\t\t{line}\n")).collect();
    let text = format!(
        "{{\nactor a\n\t{{\n\tchannels\n\t\t{{\n\t\tgroups\n\t\t\t{{\n{groups}\t\t\t}}\n\t\t}}\n\t}}\n}}\n"
    );
    let without = |lines: &str| text.replace(lines, "");
    disk.assert_left(&without("\t\t\tgroupNode b\n"), Code::Misplaced, "the line that names it");
    let both = without("\t\t\tgroupNode b\n\t\t\t\t{\n");
    disk.assert_left(&both, Code::UnbalancedBrace, "older copy");
}

#[test]
fn a_cut_file_is_named_as_such() {
    let (disk, text) = (Disk::new(), sample(WALK));
    for end in [text.rfind("\nactor").unwrap(), text.rfind("k ").unwrap()] {
        disk.assert_left(&text[..end], Code::UnbalancedBrace, "cut short");
    }
}

#[test]
fn a_count_of_deltas_is_never_made_to_agree() {
    let (disk, text) = (Disk::new(), sample(PIP));
    let delta = text.split_inclusive('\n').find(|line| line.trim().starts_with("d ")).unwrap();
    for deltas in [String::new(), format!("{delta}d 99999 0 0 1\n")] {
        disk.assert_left(&text.replacen(delta, &deltas, 1), Code::DeltaCount, "older copy");
    }
    assert!(disk.repair(&text.replacen(delta, &delta.repeat(2), 1), Repair::ALL).0 == text);
}

#[test]
fn clothes_keep_their_links_to_the_wearer() {
    let (disk, text) = (Disk::new(), sample("repair/sleeve.cr2"));
    let faults_the_links = |it: &Diagnostic| {
        matches!(it.code, Code::MixedSuffix | Code::UnknownChannel | Code::LinkLoop)
    };
    assert!(!check(&disk.put(&text), &Library::default()).iter().any(faults_the_links));
    // Clothes are often saved before they are conformed, or while they hang from their wearer.
    let loose = text.replace("conforming 1", "conforming 0");
    for text in [&text, &loose, &text.replace("parent UNIVERSE", "parent upper:1")] {
        let slipped = text.replace("parent upper:2", "parent upper:7");
        assert!(slipped != *text && disk.repair(&slipped, Repair::ALL).0 == *text);
    }
    let own = loose.replace("Figure 1", "Figure 2");
    assert_eq!(disk.repair(&own, Repair::ALL).0, own.replace(":1\n", ":2\n"));
}

#[test]
fn braces_in_comments_are_no_braces() {
    let disk = Disk::new();
    for comment in ["#\ttargetGeom Old\n#\t{\n#\t}\n", "\t# it began with {\n", "#}\n# }\n"] {
        let text = sample(WALK).replacen("\t\trotate", &format!("{comment}\t\trotate"), 1);
        let (result, said) = disk.repair(&text, Repair::ALL);
        assert!(text.contains('#') && result == text && said.is_empty(), "{comment}: {said:?}");
        assert!(disk.repair(&text.replacen("\t\t\t\t}\n", "", 1), Repair::ALL).0 == text);
    }
}

#[test]
fn mending_only_braces_gives_every_byte_back() {
    let disk = Disk::new();
    let slipped = sample(PIP).replacen("otherActor chest:1", "otherActor chest:7", 1);
    for text in [slipped.replace('\n', "\r\n"), slipped] {
        let (lines, mut random) = (Lines::new(&text), fastrand::Rng::with_seed(5));
        for fault in ["lost {", "lost }", "doubled {", "doubled }"].repeat(5) {
            let damaged = lines.damaged(fault, &mut random);
            assert!(disk.repair(&damaged, &[Repair::Braces]).0 == text, "{fault}");
            assert!(disk.repair(&damaged, &[Repair::Suffixes]).0 == damaged, "{fault}");
        }
        let pasted = lines.damaged("pasted twice", &mut random);
        assert!(disk.repair(&pasted, &[Repair::Braces]).0 == pasted);
        assert!(disk.repair(&pasted, &[Repair::Copies]).0 == text);
    }
}

#[test]
fn an_angle_does_not_land_on_another_axis() {
    let dial = |axis: char| {
        format!(
            "\t\trotate{axis} {axis}rot\n\t\t\t{{\n\t\t\tkeys\n\t\t\t\t{{\n\t\t\t\tk 0 1\n\t\t\t\t}}\n\t\t\t}}\n"
        )
    };
    let actor = |order: &str| {
        let dials: String = order.chars().map(dial).collect();
        format!("actor {order}\n\t{{\n\tchannels\n\t\t{{\n{dials}\t\t}}\n\t}}\n")
    };
    let actors = ["YZX", "YXZ", "ZYX"].map(actor).concat();
    let pose = format!("{{\nversion\n\t{{\n\tnumber 6\n\t}}\n{actors}figure\n\t{{\n\t}}\n}}\n");
    // From one channel's key to the next one's `keys`, which leaves two `{` in a row.
    let mut lines: Vec<_> = pose.split_inclusive('\n').collect();
    let key = lines.iter().position(|line| line.contains("k 0")).unwrap();
    lines.drain(key..key + 6);
    Disk::new().assert_left(&lines.concat(), Code::UnbalancedBrace, "three `rotate` axes");
}
