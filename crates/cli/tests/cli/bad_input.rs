//! Damaged and absurd files: no panic, no hang, and nothing written that fails `check`.

use rayon::prelude::*;

use crate::*;

/// A small figure with one of everything that has numbers.
const FIGURE: &str = "{\nfigureResFile a.obj\nactor upper { geomHandlerGeom 13 upper }\nactor lower { geomHandlerGeom 13 lower
parent upper\norigin 1 0 0\nchannels { targetGeom m { valueOpPlus\nF\nlower\nz\ndeltas { d 4 0 0 0.01 } }
jointZ j { angles 90 0 -45 -135\nsphereMatsRaw\n1 0 0 0\n0 1 0 0\n0 0 1 0\n3 0 0 1\n2 0 0 0\n0 2 0 0\n0 0 2 0\n3 0 0 1 }
propagatingScale s { initValue 1 } rotateZ z { min -20\nmax 90\nkeys { k 0 5\nk 2 30 } } } }\n}";

const POSER_COMMANDS: [&str; 11] = [
    "pose @ @ -o @.obj",
    "measure @ --helpers 1 --triangles 4",
    "render @ --helpers 0 --compare --size 32 -o @.png",
    "view @ --helpers 0 --animate @ -o @.html",
    "convert @ --animate @ --preset n64 -o out/@.nif",
    "info @",
    "dump @",
    "edit copy --from @ --channel lower/m --into upper @ --dry-run",
    "edit remove @ --channel z --empty-morphs --dry-run",
    "edit paths @ --dry-run",
    "edit fmt @ --dry-run",
];
const NIFF_COMMANDS: [&str; 4] =
    ["info @", "dump @", "render @ --size 32 -o @.png", "view @ -o @.html"];

#[track_caller]
fn survives(desk: &Desk, line: &str) {
    let run = desk.run(line);
    let explained = run.code == 0 || run.stderr.contains("error");
    assert!(
        (0..=2).contains(&run.code) && explained,
        "{line}: exit {}\n{}",
        run.code,
        run.stderr.chars().rev().take(900).collect::<String>().chars().rev().collect::<String>()
    );
}

/// Every file goes through `check` and `convert`, and every `stride`-th through `share` of the
/// other commands, which take turns.
fn put_through(files: Vec<Vec<u8>>, extension: &str, stride: usize, share: usize) {
    let desk = Desk::new();
    desk.put("in/a.obj", desk.get("t/figure/parts/arm.obj"));
    desk.put("out/in/none", "");
    for (index, bytes) in files.iter().enumerate() {
        desk.put(format!("in/{index}.{extension}"), bytes);
    }
    let (formats, commands) = if extension == "nif" {
        (["obj", "glb"], &NIFF_COMMANDS[..])
    } else {
        (["nif", "glb"], &POSER_COMMANDS[..])
    };
    let mut lines = vec!["check in".to_owned()];
    lines.extend(formats.map(|format| {
        format!(
            "convert in --to {format} -o out {}",
            if extension == "nif" { "" } else { "--helpers 1" }
        )
    }));
    for (turn, index) in (0..files.len()).step_by(stride).enumerate() {
        lines.extend((0..share).map(|step| {
            commands[(turn + step) % commands.len()]
                .replace('@', &format!("in/{index}.{extension}"))
        }));
    }
    lines.par_iter().for_each(|line| survives(&desk, &format!("{line} --threads 1")));
    if extension != "nif" {
        assert!(number(&desk.json("check out")["files"]) > 0.0);
    }
}

/// Cut at every byte, and with every byte changed to one of `bytes`.
fn damaged(whole: &[u8], bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(7);
    let changed =
        |at: usize| [&whole[..at], &[*rng.choice(bytes).unwrap()], &whole[at + 1..]].concat();
    (0..whole.len()).map(changed).chain((0..whole.len()).map(|at| whole[..at].to_vec())).collect()
}

#[test]
fn a_figure_cut_or_corrupted_at_any_byte() {
    put_through(damaged(FIGURE.as_bytes(), b"{} \n\r\"-09e:\0\xff"), "cr2", 1, 1);
}

#[test]
fn a_nif_cut_or_corrupted_at_any_byte() {
    let desk = Desk::new();
    desk.json("convert t/figure/prop.pp2 -o a.nif");
    put_through(damaged(&desk.get("a.nif"), &[0, 1, 2, 0x7f, 0x80, 0xff]), "nif", 7, 1);
}

#[test]
fn absurd_numbers_anywhere_in_a_figure() {
    let words: Vec<_> = FIGURE.split_inclusive([' ', '\n']).collect();
    let numbers = (0..words.len()).filter(|&at| words[at].trim().parse::<f32>().is_ok());
    let with = |at: usize, number: &str| {
        [
            &words[..at].concat(),
            number,
            &words[at][words[at].len() - 1..],
            &words[at + 1..].concat(),
        ]
        .concat()
        .into_bytes()
    };
    put_through(
        numbers
            .flat_map(|at| ["nan", "0", "3e38", "-1e15", "1e-40"].map(|number| with(at, number)))
            .collect(),
        "cr2",
        1,
        2,
    );
}

#[test]
fn degenerate_geometry_empty_figures_and_past_findings() {
    let prop = |obj: &str| format!("{{ prop p {{ geomCustom {{\n{obj}\n}} }} }}").into_bytes();
    let mut files = vec![
        prop("v 0 0 0\nf 1 1 1"),
        prop("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3"),
        prop("v 0 0 0\nv 3e38 0 0\nv 0 -3e38 0\nf 1 2 3"),
        prop("v 0 0 0\nv 1e-30 0 0\nv 0 1e-30 0\nf 1 2 3"),
        prop("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 3e38 -3e38\nf 1/1 2/1 3/1 1/1 2/1 3/1\nf 3 2 1"),
        prop(""),
        "{ }".into(),
        "{ actor BODY { } figure { root BODY } }".into(),
    ];
    let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/found");
    files.extend(
        found.read_dir().unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()),
    );
    put_through(files, "cr2", 1, POSER_COMMANDS.len());
}

#[test]
fn each_limit_is_named() {
    let desk = Desk::new();
    desk.put("deep.cr2", "{\n".repeat(100_000));
    desk.put(
        "crowd.cr2",
        format!(
            "{{\n{}}}",
            (0..5000).map(|index| format!("actor a{index} {{ }}\n")).collect::<String>()
        ),
    );
    desk.put(
        "long.pz2",
        "{ actor hip { channels { rotateX xrot { keys { k 0 0\nk 2000000000 1 } } } } }",
    );
    // Each change of material repeats the group's long name.
    let faces =
        format!("v 0 0 0\ng {}\n{}", "a".repeat(1 << 20), "usemtl m\nf 1 1 1\n".repeat(1 << 16));
    desk.put("faces.pp2", format!("{{ prop p {{ geomCustom {{\n{faces}}} }} }}"));
    desk.put("bomb.crz", poser_syntax::gzip::compress(&vec![b' '; 1 << 20]).repeat(600));
    std::fs::File::create(desk.path("huge.cr2")).unwrap().set_len(1 << 30).unwrap();
    for input in [
        "deep.cr2",
        "crowd.cr2",
        "bomb.crz",
        "huge.cr2",
        "faces.pp2",
        &format!("{PIP} --animate long.pz2"),
    ] {
        let run = desk.run(&format!("convert {input} -o a.nif"));
        assert!(
            run.code == 1
                && run.stderr.starts_with("error[limit]")
                && run.stderr.matches("limit of").count() == 1,
            "{input}: {}",
            run.stderr
        );
    }
}
