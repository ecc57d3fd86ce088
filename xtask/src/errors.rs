//! The tables of errors in `docs/fitting.md`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Result;
use crate::shell::{self, ANTONIA, ANTONIA_POSES, MANNEQUIN};

const SCORED: [&str; 8] =
    ["Attention", "Balance", "Coy", "Crawl", "Standard", "Kneel", "Sit1", "ArmsUp"];

fn measure(figure: &Path, on: &[&PathBuf], fit: &[&PathBuf], options: &[&str]) -> Result<Value> {
    let mut command = shell::sinew()?;
    command.args(["measure", "--json"]).arg(figure).args(options);
    for (flag, poses) in
        [("--on", on), ("--fit", fit)].into_iter().filter(|(_, poses)| !poses.is_empty())
    {
        command.arg(flag).args(poses);
    }
    Ok(serde_json::from_str(&shell::output(&mut command)?)?)
}

fn row(label: &str, results: &[Value]) {
    let figures = |skin: &'static str, name: &'static str| {
        results.iter().map(move |result| result[skin][name].as_f64().unwrap_or(f64::NAN))
    };
    let rms = |skin, name| {
        (figures(skin, name).map(|figure| figure * figure).sum::<f64>() / results.len() as f64)
            .sqrt()
    };
    let [ours, ordinary, one_bone] =
        ["envelope", "ordinary_weights", "one_bone"].map(|skin| rms(skin, "rms_percent"));
    let worst = figures("envelope", "worst_percent").fold(0.0, f64::max);
    println!(
        "| {label} | {ours:.3} | {worst:.1} | {:.1}° | {ordinary:.2} | {one_bone:.2} |",
        rms("envelope", "normal_rms_deg")
    );
}

pub fn run() -> Result {
    let corpus = shell::corpus().ok_or("set SINEW_CORPUS to the folder of real files")?;
    let entries = walkdir::WalkDir::new(corpus.join(ANTONIA_POSES))
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let poses: Vec<_> = entries
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "pz2")
                && !path.ends_with("Bulky.pz2")
        })
        .collect();
    let scored: Vec<_> = poses
        .iter()
        .filter(|path| SCORED.iter().any(|name| path.file_stem().is_some_and(|stem| stem == *name)))
        .collect();
    let antonia = corpus.join(ANTONIA);
    let left_out = |options: &[&str]| {
        let one = |&pose: &&PathBuf| {
            measure(
                &antonia,
                &[pose],
                &poses.iter().filter(|&other| other != pose).collect::<Vec<_>>(),
                options,
            )
        };
        scored.iter().map(one).collect::<Result<Vec<_>>>()
    };
    println!(
        "| Conversion | RMS | Worst | Normals | Ordinary weights | One bone |\n| --- | --- | --- | --- | --- | --- |"
    );
    row("Antonia, the other poses as examples", &left_out(&[])?);
    row("Antonia, no examples", &[measure(&antonia, &scored, &[], &[])?]);
    row(
        "Mannequin, 64 random poses within her limits",
        &[measure(&corpus.join(MANNEQUIN), &[], &[], &[])?],
    );
    for options in [
        ["--helpers", "0"],
        ["--tables", "off"],
        ["--influences", "2"],
        ["--influences", "6"],
        ["--helpers", "96"],
        ["--to", "glb"],
        ["--preset", "tiny3d"],
        ["--preset", "n64"],
    ] {
        let mut results = left_out(&options)?;
        row(&format!("First row with `{}`", options.join(" ")), &results);
        if options == ["--to", "glb"] {
            results
                .iter_mut()
                .for_each(|result| result["envelope"] = result["joints_only"].clone());
            row("The same, with only the joints turned", &results);
        }
    }
    let surface = &measure(&antonia, &poses.iter().collect::<Vec<_>>(), &[], &["--preset", "n64"])?
        ["surface"];
    let [there, back] = ["from_figure", "from_envelope"]
        .map(|way| surface[way]["rms_percent"].as_f64().unwrap_or(f64::NAN));
    println!(
        "\n`--preset n64` in all her poses: {there:.2} from the figure's surface to the envelope's, {back:.2} back"
    );
    pictures(&corpus)
}

fn pictures(corpus: &Path) -> Result {
    let hers = ["Coy", "Balance", "PartialPoses/Kneel"]
        .map(|name| corpus.join(ANTONIA_POSES).join(format!("{name}.pz2")));
    let his = ["Leap", "Crouch"].map(shell::sample_pose);
    println!(
        "\n| Picture error, and the head's alone | 1,500 triangles | 800 | 400 |\n| --- | --- | --- | --- |"
    );
    let figures = [
        ("Antonia", corpus.join(ANTONIA), &hers[..]),
        ("Mannequin", corpus.join(MANNEQUIN), &hers),
        ("Pip", shell::sample(), &his),
        ("Nell", shell::sample().with_file_name("Nell.cr2"), &his),
    ];
    for (name, figure, poses) in figures {
        print!("| {name} |");
        for triangles in ["1500", "800", "400"] {
            let result = measure(
                &figure,
                &Vec::from_iter(poses),
                &[],
                &["--preset", "n64", "--triangles", triangles],
            )?;
            let [both, head] = ["error", "head"]
                .map(|which| result["picture"][which].as_f64().unwrap_or(f64::NAN));
            print!(" {both:.3}, {head:.3} |");
        }
        println!();
    }
    Ok(())
}
