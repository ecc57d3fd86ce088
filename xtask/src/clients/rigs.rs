//! Our glTF rigs as three.js and Blender pose them, against the Poser figure.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::Value;
use sinew::poser_figure::{Figure, LoadOptions};
use sinew::skinning::Deformer;

use crate::Result;
use crate::shell::{self, ANTONIA, ANTONIA_POSES};

/// In percent of height: with the file's own clips, and posed by hand with a runtime.
const MOST: [f32; 2] = [0.17, 0.2];
/// With only the joints turned, as a multiple of the error of the best ordinary weights.
const UNDRIVEN: f32 = 1.1;

/// One `.glb` file with still poses.
pub struct Rig {
    pub name: String,
    figure: PathBuf,
    poses: Vec<PathBuf>,
    /// That error, unless the file has helpers and so is not meant to be posed undriven.
    ordinary: Option<f32>,
}

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|number| number.as_f64().unwrap_or(f64::INFINITY) as f32)
        .collect()
}

pub fn points(list: &Value) -> Vec<Vec3> {
    numbers(list).chunks_exact(3).map(Vec3::from_slice).collect()
}

pub fn write(folder: &Path) -> Result<Vec<Rig>> {
    for runtime in ["three", "blender"] {
        shell::output(shell::sinew()?.args(["runtime", runtime, "-o"]).arg(folder))?;
    }
    let mut figures =
        vec![("pip", shell::sample(), ["Crouch", "Leap"].map(shell::sample_pose).to_vec())];
    if let Some(corpus) = shell::corpus() {
        let names = [
            "Attention",
            "Balance",
            "Coy",
            "Crawl",
            "Standard",
            "PartialPoses/Kneel",
            "PartialPoses/Sit1",
            "PartialPoses/ArmsUp",
        ];
        figures.push((
            "antonia",
            corpus.join(ANTONIA),
            names.map(|name| corpus.join(ANTONIA_POSES).join(format!("{name}.pz2"))).into(),
        ));
    }
    let mut rigs = Vec::new();
    for (name, figure, poses) in figures {
        let measured = shell::output(
            shell::sinew()?
                .args(["measure", "--json", "--to", "glb"])
                .arg(&figure)
                .arg("--fit")
                .args(&poses)
                .arg("--on")
                .args(&poses),
        )?;
        let ordinary = serde_json::from_str::<Value>(&measured)?["ordinary_weights"]["rms_percent"]
            .as_f64()
            .ok_or("`measure` gave no error")? as f32;
        for (ending, options) in
            [("rig", &[][..]), ("humanoid", &["--humanoid", "--helpers", "16"])]
        {
            let name = format!("{name}-{ending}");
            shell::output(
                shell::sinew()?
                    .arg("convert")
                    .arg(&figure)
                    .args(options)
                    .arg("-o")
                    .arg(folder.join(format!("{name}.glb")))
                    .arg("--animate")
                    .args(&poses),
            )?;
            rigs.push(Rig {
                name,
                figure: figure.clone(),
                poses: poses.clone(),
                ordinary: options.is_empty().then_some(ordinary),
            });
        }
    }
    Ok(rigs)
}

impl Rig {
    /// Each program has left its vertices at rest and in each pose, and its triangles.
    pub fn compare(&self, folder: &Path) -> Result {
        let mut options = LoadOptions::default();
        options.motions = self.poses.clone();
        let figure = Figure::load(&self.figure, &options).map_err(sinew::Error::from)?;
        let deformer = Deformer::new(&figure.rig)?;
        let truth: Vec<_> =
            figure.motions.iter().map(|motion| deformer.pose(&motion.poses[0])).collect();
        for program in ["three", "blender"] {
            let found: Value = serde_json::from_slice(&std::fs::read(
                folder.join(format!("{}.{program}.json", self.name)),
            )?)?;
            let own = |list: &Value| {
                points(list)
                    .into_iter()
                    .map(|point| point / Figure::METRES_PER_UNIT)
                    .collect::<Vec<_>>()
            };
            let rest = own(&found["rest"]);
            let nearest = |point: &Vec3| {
                deformer
                    .rest()
                    .iter()
                    .map(|other| other.distance_squared(*point))
                    .enumerate()
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .map_or(0, |(index, _)| index)
            };
            let (sources, mut areas): (Vec<_>, _) =
                (rest.iter().map(nearest).collect(), vec![0.0; rest.len()]);
            for corners in numbers(&found["triangles"]).as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|corner| rest[corner as usize]);
                corners
                    .iter()
                    .for_each(|&corner| areas[corner as usize] += (b - a).cross(c - a).length());
            }
            let error = |mode: &str| {
                let squares = |(pose, truth): (usize, &Vec<Vec3>)| {
                    let posed = own(&found[mode][pose]);
                    (0..rest.len())
                        .map(|at| posed[at].distance_squared(truth[sources[at]]) * areas[at])
                        .sum::<f32>()
                        / areas.iter().sum::<f32>()
                };
                100.0
                    * (truth.iter().enumerate().map(squares).sum::<f32>() / truth.len() as f32)
                        .sqrt()
                    / deformer.height()
            };
            let [clips, driven, joints] = ["clips", "driven", "joints"].map(error);
            println!(
                "{} in {program}: {clips:.3}% with its clips, {driven:.3}% driven by the runtime, {joints:.3}% with only joints",
                self.name
            );
            // Both drive the same things, so they must agree as well.
            let is_close = clips <= MOST[0] && driven <= MOST[1] && (driven - clips).abs() < 0.005;
            if !(is_close && self.ordinary.is_none_or(|ordinary| joints <= UNDRIVEN * ordinary)) {
                return Err(
                    format!("{} bends too far from the figure in {program}", self.name).into()
                );
            }
        }
        Ok(())
    }
}
