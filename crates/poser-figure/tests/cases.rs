//! The cases in `testdata/figure` and `testdata/check`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use glam::Vec3;
use poser_figure::{Diagnostic, Figure, Library, LoadOptions, Severity, check, is_poser_file};
use skinning::Deformer;

fn cases(stage: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../testdata")
        .join(stage)
        .canonicalize()
        .unwrap();
    let mut paths: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| is_poser_file(path))
        .collect();
    paths.sort();
    paths
}

/// Runs one case: its options, then what it expects. Other lines are explanation.
fn run(path: &Path, case: &str) -> Result<(), String> {
    let lines: Vec<Vec<&str>> =
        case.lines().map(|line| line.split_whitespace().skip(1).collect()).collect();
    let mut options = LoadOptions::default();
    let mut codes = Vec::new();
    for line in &lines {
        match line[..] {
            ["set", dial, value] => options.set.push((dial.into(), value.parse().unwrap())),
            ["apply", file] => options.apply.push(path.with_file_name(file)),
            ["wear", file] => options.wear.push(path.with_file_name(file)),
            ["frame", frame] => options.frame = frame.parse().unwrap(),
            ["figure", name] => options.figure = Some(name.into()),
            ["encoding", label] => {
                options.library.encoding =
                    encoding_rs::Encoding::for_label(label.as_bytes()).unwrap()
            }
            ["expect", severity @ ("warning" | "error"), code] => {
                codes.push((severity == "error", code))
            }
            _ => {}
        }
    }
    let loaded = Figure::load(path, &options);
    let findings = loaded.as_ref().map_or_else(Vec::clone, |figure| figure.warnings.clone());
    let mut found: Vec<_> = findings
        .iter()
        .map(|finding| (finding.severity == Severity::Error, finding.code.name()))
        .collect();
    found.sort_unstable();
    if loaded.is_err() {
        found.dedup();
    }
    let require = |holds: bool, what: String| if holds { Ok(()) } else { Err(what) };
    require(found == codes, format!("{findings:#?}"))?;
    let Ok(figure) = loaded else { return Ok(()) };
    let posed = figure
        .to_obj(&Deformer::new(&figure.rig).unwrap().pose(&figure.rig.dials.saved()))
        .positions;
    let numbers =
        |words: &[&str]| words.iter().map(|word| word.parse().unwrap()).collect::<Vec<f32>>();
    lines.iter().try_for_each(|line| match &line[..] {
        ["expect", vertex, "at", place @ ..] => {
            let found = Vec3::from(posed[vertex.parse::<usize>().unwrap() - 1]);
            require(
                found.distance(Vec3::from_slice(&numbers(place))) < 1e-4,
                format!("vertex {vertex} is at {found}"),
            )
        }
        ["expect", "triangles", count] => require(
            figure.rig.mesh.triangles.len().to_string() == *count,
            format!("{} triangles", figure.rig.mesh.triangles.len()),
        ),
        ["expect", "material", name, rgba @ ..] => {
            let material =
                figure.rig.mesh.materials.iter().find(|material| material.name == *name).unwrap();
            require(
                [&material.color[..], &[material.opacity]].concat() == numbers(rgba),
                format!("{material:?}"),
            )
        }
        ["expect", kind, ..] => {
            require(matches!(*kind, "warning" | "error"), format!("cannot read {line:?}"))
        }
        _ => Ok(()),
    })
}

#[test]
fn figures_have_their_hand_worked_shapes() {
    let mut failures = String::new();
    for path in cases("figure") {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        for (index, case) in text.split("\n{").next().unwrap().split("// next").enumerate() {
            assert!(case.contains("// expect"), "{path:?} expects nothing");
            let _ = run(&path, case).map_err(|failure| {
                writeln!(failures, "{}, case {index}: {failure}", path.display())
            });
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn golden_check_finds_each_code_and_nothing_else() {
    let mut all = String::new();
    for path in cases("check") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let findings = check(&path, &Library::default());
        let own = |finding: &Diagnostic| finding.code.name() == name;
        assert!(
            if name == "healthy" { findings.is_empty() } else { findings.iter().any(own) },
            "{name}: {findings:#?}"
        );
        for finding in findings {
            let text =
                finding.to_string().replace(&format!("{}/", path.parent().unwrap().display()), "");
            writeln!(all, "{:?} {} {text}", finding.severity, finding.code.name()).unwrap();
        }
    }
    insta::assert_snapshot!(all);
}
