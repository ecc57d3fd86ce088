//! Runs sinew beside each peer on the same input, and prints ratios. Start it with
//! `cargo xtask bench`.

#![allow(clippy::disallowed_methods, reason = "no output depends on a benchmark's rounding")]

mod fitting;
mod looks;
mod reading;
mod reducing;
mod scale;

use std::path::{Path, PathBuf};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Benchmark = fn(&Setting) -> Result;

struct Setting {
    corpus: PathBuf,
    figure: PathBuf,
    poses: PathBuf,
    python: PathBuf,
    sinew: PathBuf,
}

fn main() -> Result {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [corpus, figure, poses, python, sinew, names @ ..] = &args[..] else {
        return if let [job, path] = &args[..] {
            scale::child(job, Path::new(path))
        } else {
            Err("run `cargo xtask bench`".into())
        };
    };
    let setting = Setting {
        corpus: corpus.into(),
        figure: figure.into(),
        poses: poses.into(),
        python: python.into(),
        sinew: sinew.into(),
    };
    let all: [(&str, Benchmark); 11] = [
        ("parse", reading::parse),
        ("check", reading::check),
        ("obj", reading::obj),
        ("open", reading::open),
        ("fit", fitting::dem_bones),
        ("play", fitting::play),
        ("threads", fitting::threads),
        ("convert", fitting::convert),
        ("reduce", reducing::run),
        ("look", looks::run),
        ("scale", scale::run),
    ];
    println!("| Work | Ours | Peer | Ratio |\n| --- | --- | --- | --- |");
    all.iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| name.contains(wanted)))
        .try_for_each(|(_, run)| run(&setting))
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// The times of a typical round: the one whose ratio is the median. Both sides run in each round, so
/// that a machine whose speed drifts treats them alike.
fn typical(rounds: usize, round: impl FnMut() -> Result<[f64; 2]>) -> Result<[f64; 2]> {
    let mut all: Vec<_> = std::iter::repeat_with(round).take(rounds).collect::<Result<_>>()?;
    all.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    Ok(all[rounds / 2])
}

fn race<A, B>(
    rounds: usize,
    mut ours: impl FnMut() -> A,
    mut peer: impl FnMut() -> B,
) -> Result<[f64; 2]> {
    typical(rounds, || Ok([seconds(&mut ours), seconds(&mut peer)]))
}

/// The mean time of `count` runs.
fn mean<T>(count: u32, mut work: impl FnMut() -> T) -> f64 {
    (0..count).map(|_| seconds(&mut work)).sum::<f64>() / f64::from(count)
}

fn row(work: &str, peer: &str, [ours, theirs]: [f64; 2]) {
    println!(
        "| {work} | {:.3} ms | {peer}: {:.3} ms | {:.2} |",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );
}

/// The numbers on the last line that a program prints.
fn last_numbers(command: &mut std::process::Command) -> Result<Vec<f64>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(
            format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?
        .lines()
        .last()
        .unwrap_or_default()
        .split(' ')
        .map(str::parse)
        .collect::<std::result::Result<_, _>>()?)
}

impl Setting {
    fn python(&self, job: &str, path: &Path) -> Result<f64> {
        Ok(last_numbers(
            std::process::Command::new(&self.python).args(["xtask/bench/peers.py", job]).arg(path),
        )?[0])
    }

    fn load(&self, poses: &[&str]) -> Result<poser_figure::Figure> {
        let mut options = poser_figure::LoadOptions::default();
        options.motions = poses.iter().map(|name| self.poses.join(format!("{name}.pz2"))).collect();
        Ok(poser_figure::Figure::load(&self.figure, &options)
            .map_err(|findings| findings[0].to_string())?)
    }
}
