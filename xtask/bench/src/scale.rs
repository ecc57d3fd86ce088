//! How time and memory grow, on generated figures. Each job runs in a process of its own, whose
//! peak memory Linux reports.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use skinning::{Deformer, FitOptions};

use crate::{Result, Setting, last_numbers, seconds};

const JOINTS: usize = 20;
const AROUND: usize = 40;

/// An upright tube of 20 joints, with `rings` rings to each, and `morphs` morphs on each.
fn generate(folder: &Path, rings: usize, morphs: usize, value: f32) -> Result<PathBuf> {
    let mut obj = String::new();
    let mut text = String::from("{\nfigureResFile tube.obj\n");
    for vertex in 0..(JOINTS * rings + 1) * AROUND {
        let (sin, cos) = (std::f32::consts::TAU * vertex as f32 / AROUND as f32).sin_cos();
        writeln!(
            obj,
            "v {:.6} {:.6} {:.6}",
            0.02 * sin,
            0.05 * (vertex / AROUND) as f32 / rings as f32,
            0.02 * cos
        )?;
    }
    let count = (rings + 1) * AROUND;
    let deltas: String = (0..count)
        .map(|index| {
            format!("\t\t\t\td {index} 0.000012345 -0.000023456 0.0000{}\n", 10_000 + index)
        })
        .collect();
    for joint in 0..JOINTS {
        writeln!(obj, "g a{joint}")?;
        for here in joint * rings * AROUND..(joint + 1) * rings * AROUND {
            let next = here - here % AROUND + (here + 1) % AROUND;
            writeln!(
                obj,
                "f {} {} {} {}",
                here + 1,
                next + 1,
                next + AROUND + 1,
                here + AROUND + 1
            )?;
        }
        let parent = joint.checked_sub(1).map_or("UNIVERSE".into(), |parent| format!("a{parent}"));
        writeln!(
            text,
            "actor a{joint}\n{{\ngeomHandlerGeom 13 a{joint}\nparent {parent}\norigin 0 {} 0\nchannels\n{{",
            0.05 * joint as f32
        )?;
        for morph in 0..morphs {
            writeln!(
                text,
                "targetGeom m{morph}\n{{\ninitValue {value}\nindexes {count}\nnumbDeltas {count}\ndeltas\n{{\n{deltas}}}\n}}"
            )?;
        }
        let zones = [("", parent), ("child_", format!("a{}", joint + 1))]
            .into_iter()
            .take(if joint + 1 < JOINTS { 2 } else { 1 });
        for (prefix, other) in zones {
            ["X", "Z"].iter().try_for_each(|axis| {
                writeln!(
                    text,
                    "joint{axis} {prefix}{axis}\n{{\notherActor {other}\nangles 225 135 45 -45\n}}"
                )
            })?;
        }
        text += "rotateY yrot { }\nrotateZ zrot { }\nrotateX xrot { }\n}\n}\n";
    }
    std::fs::write(folder.join("tube.obj"), obj)?;
    std::fs::write(folder.join("tube.cr2"), text + "}\n")?;
    Ok(folder.join("tube.cr2"))
}

/// Does one job, and prints its seconds and its peak bytes.
pub fn child(job: &str, path: &Path) -> Result {
    let work = || -> Result {
        if job == "parse" {
            std::hint::black_box(crate::reading::read_numbers(&std::fs::read(path)?));
            return Ok(());
        }
        if job == "console" {
            return Ok(sinew::convert(path, &sinew::Options::new(sinew::Format::Snw)).map(drop)?);
        }
        let rig = poser_figure::Figure::load(path, &Default::default())
            .map_err(|findings| findings[0].to_string())?
            .rig;
        let skin = skinning::fit(&Deformer::new(&rig)?, &FitOptions::default())?.skin;
        Ok(skin_io::niff::write(&skin, &Default::default()).map(drop)?)
    };
    let mut outcome = Ok(());
    let time = seconds(|| outcome = work());
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kib: f64 = status
        .split("VmHWM:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next())
        .ok_or("no peak memory")?
        .parse()?;
    println!("{time} {}", kib * 1024.0);
    outcome
}

pub fn run(_: &Setting) -> Result {
    let folder = tempfile::tempdir()?;
    // Seconds, peak bytes, and the size of the text.
    let measure = |job: &str, rings, morphs, value| -> Result<[f64; 3]> {
        let path = generate(folder.path(), rings, morphs, value)?;
        let runs = (0..3)
            .map(|_| {
                last_numbers(
                    std::process::Command::new(std::env::current_exe()?).arg(job).arg(&path),
                )
            })
            .collect::<Result<Vec<_>>>()?;
        let best = |at: usize| runs.iter().map(|run| run[at]).fold(f64::MAX, f64::min);
        Ok([best(0), best(1), path.metadata()?.len() as f64])
    };
    let compare = |work: &str, base: &str, large: [f64; 3], small: [f64; 3]| {
        let [large_text, small_text] = [large, small]
            .map(|[seconds, bytes, _]| format!("{seconds:.2} s, {:.0} MB", bytes / 1e6));
        println!(
            "| {work} | {large_text} | {base}: {small_text} | {:.1} in time, {:.1} in memory |",
            large[0] / small[0],
            large[1] / small[1]
        );
    };
    let plain = measure("convert", 12, 0, 0.0)?;
    compare("Convert 100,040 vertices", "9,640", measure("convert", 125, 0, 0.0)?, plain);
    compare(
        "Reduce, bake, fit and pack 100,040 vertices as `.snw`",
        "9,640",
        measure("console", 125, 0, 0.0)?,
        measure("console", 12, 0, 0.0)?,
    );
    let idle = measure("convert", 12, 400, 0.0)?;
    compare(
        &format!("Convert with {:.0} MB of morphs at zero", idle[2] / 1e6),
        "a tenth",
        idle,
        measure("convert", 12, 40, 0.0)?,
    );
    compare("The same", "no morphs", idle, plain);
    compare(
        "The same with every morph turned on",
        "a tenth",
        measure("convert", 12, 400, 0.1)?,
        measure("convert", 12, 40, 0.1)?,
    );
    let [seconds, bytes, size] = measure("parse", 12, 400, 0.0)?;
    println!(
        "| Parse that text, every number read | {seconds:.2} s, {:.0} MB | its size: {:.0} MB | {:.1} in memory |",
        bytes / 1e6,
        size / 1e6,
        bytes / size
    );
    Ok(())
}
