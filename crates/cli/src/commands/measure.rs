//! `sinew measure`.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};
use skinning::{Deformer, Errors, FitOptions, Motion};

use crate::args::{Dressing, Fitting, Format, Preset, Shared};
use crate::console::Console;
use crate::files;
use crate::finding::Failure;
use crate::job::{Job, Order};
use crate::subject::Converted;
use crate::summary::{Ruler, rounded};

const TRIAL_POSES: usize = 64;
const WORST_ACTORS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Converts, reads the written bytes back, plays them and compares every vertex with the deformer.

Examples:
  sinew measure Figure.cr2 --fit Walk.pz2 --on Kneel.pz2 Sit.pz2
  sinew measure Figure.cr2 --on Poses --preset n64 --json")]
pub struct Args {
    /// A figure, scene or prop
    #[arg(value_name = "FIGURE")]
    input: PathBuf,
    /// The poses to score, or folders of them [default: 64 random ones]
    #[arg(long, num_args = 1.., value_name = "POSE")]
    on: Vec<PathBuf>,
    /// The format to score [default: nif]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    fitting: Fitting,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let format = args.to.unwrap_or(if args.fitting.preset == Some(Preset::Tiny3d) {
        Format::Glb
    } else {
        Format::Nif
    });
    if files::is_niff(&args.input) || format == Format::Obj {
        return Err(Failure::Usage(
            "`measure` scores a Poser file's conversion to nif or glb".into(),
        ));
    }
    let job = Job::new(
        Order {
            path: &args.input,
            dressing: &args.dressing,
            fitting: &args.fitting,
            format,
            shown: &args.on,
        },
        shared,
        console,
    )?;
    let deformer = job.deformer()?;
    let original = job.original()?;
    let random = || {
        vec![Motion::new(
            "random poses",
            30.0,
            skinning::trial_poses(&deformer, &job.options.examples, TRIAL_POSES),
        )]
    };
    let motions = if job.shown.is_empty() { random() } else { job.shown.clone() };
    // One clip, so that every format has just one frame for each pose.
    let all = [Motion::new(
        "scored",
        30.0,
        motions.iter().flat_map(|motion| motion.poses.clone()).collect(),
    )];
    let converted = Converted::new(&job, &deformer, &all, console)?;
    console.step("measuring");
    let baseline = |options: FitOptions| {
        let fit = job.fit(&deformer, &options, &all)?;
        Ok::<_, Failure>(skinning::measure(
            &deformer,
            &fit.skin,
            &fit.sources,
            &all[0].poses.iter().zip(fit.skin.timeline()).collect::<Vec<_>>(),
        ))
    };
    let ours =
        skinning::measure(&deformer, &converted.skin, &converted.sources, &converted.frames());
    let skins = [
        ("envelope", "envelope", ours),
        ("ordinary_weights", "best ordinary weights", baseline(job.options.ordinary())?),
        ("one_bone", "one bone per part", baseline(FitOptions::one_bone())?),
    ];

    let ruler = Ruler::of(&original);
    let mut report = Report {
        json: json!({
            "format": format.extension(),
            "height_mm": rounded(ruler.mm(ruler.height)),
            "bytes": converted.bytes,
        }),
        text: String::new(),
        ruler,
    };
    report.overall(&skins, &deformer);
    report.poses(&skins, &motions, &job.options.examples);
    if job.reduced.is_some() {
        report.surface(skinning::surface_distance(&original, &converted.skin, &converted.frames()));
    }
    console.result(report.json, &report.text)
}

/// A JSON name, a label, and the errors.
type Scored<'a> = (&'a str, &'a str, Errors);

struct Report {
    json: Value,
    text: String,
    ruler: Ruler,
}

impl Report {
    fn row(&mut self, label: &str, cells: &[String]) {
        let cells: String = cells.iter().map(|cell| format!("{cell:>23}")).collect();
        let _ = writeln!(self.text, "{label:<24}{cells}");
    }

    fn overall(&mut self, skins: &[Scored; 3], deformer: &Deformer) {
        let ruler = self.ruler;
        let _ = writeln!(
            self.text,
            "Distance from the deformer, by area, in percent of the height of {:.0} mm\n",
            ruler.mm(ruler.height)
        );
        self.row("", &skins.each_ref().map(|(_, label, _)| label.to_string()));
        self.row("RMS", &skins.each_ref().map(|(.., errors)| ruler.text(errors.distance.rms)));
        self.row(
            "99th percentile",
            &skins.each_ref().map(|(.., errors)| ruler.text(errors.distance.p99)),
        );
        self.row("worst", &skins.each_ref().map(|(.., errors)| ruler.text(errors.distance.worst)));
        self.row(
            "normals, RMS",
            &skins.each_ref().map(|(.., errors)| format!("{:.1}°", errors.normal_deg.rms)),
        );
        let worst = |errors: &Errors| {
            errors
                .joints
                .iter()
                .take(WORST_ACTORS)
                .map(|&(joint, rms)| (deformer.rig().joints[joint.index()].name.clone(), rms))
                .collect::<Vec<_>>()
        };
        for (name, _, errors) in skins {
            let value = &mut self.json[name];
            let normals = errors.normal_deg;
            *value = ruler.json(errors.distance);
            value["normal_rms_deg"] = rounded(normals.rms).into();
            value["normal_p99_deg"] = rounded(normals.p99).into();
            value["normal_worst_deg"] = rounded(normals.worst).into();
            value["worst_actors"] = worst(errors)
                .into_iter()
                .map(|(name, rms)| {
                    json!({
                        "name": name,
                        "rms_percent": rounded(ruler.percent(rms)),
                        "rms_mm": rounded(ruler.mm(rms)),
                    })
                })
                .collect();
        }
        self.text += "\nRMS in the worst actors\n";
        for &(joint, _) in skins[0].2.joints.iter().take(WORST_ACTORS) {
            let cell = |(.., errors): &Scored| {
                errors
                    .joints
                    .iter()
                    .find(|(own, _)| *own == joint)
                    .map_or_else(String::new, |&(_, rms)| ruler.text(rms))
            };
            self.row(
                &format!("  {}", deformer.rig().joints[joint.index()].name),
                &skins.each_ref().map(cell),
            );
        }
    }

    fn poses(&mut self, skins: &[Scored; 3], motions: &[Motion], examples: &[Motion]) {
        let ruler = self.ruler;
        let mut first = 0;
        let mut poses = Vec::new();
        self.text += "\nRMS in each pose\n";
        for motion in motions {
            let frames = first..first + motion.poses.len();
            first = frames.end;
            let rms = skins.each_ref().map(|(.., errors)| {
                (errors.poses[frames.clone()].iter().map(|rms| rms * rms).sum::<f32>()
                    / frames.len() as f32)
                    .sqrt()
            });
            let seen = examples.iter().any(|example| {
                example.poses == motion.poses
                    || (motion.poses.len() == 1 && example.poses.contains(&motion.poses[0]))
            });
            self.row(
                &format!("  {}{}", motion.name, if seen { " *" } else { "" }),
                &rms.map(|rms| ruler.text(rms)),
            );
            let mut pose =
                json!({ "name": motion.name, "frames": frames.len(), "was_fit_example": seen });
            for ((name, ..), rms) in skins.iter().zip(rms) {
                pose[name] = json!({
                    "rms_percent": rounded(ruler.percent(rms)),
                    "rms_mm": rounded(ruler.mm(rms)),
                });
            }
            poses.push(pose);
        }
        if poses.iter().any(|pose| pose["was_fit_example"] == true) {
            self.text += "* This was also a fit example, so its score flatters the fit.\n";
        }
        self.json["poses"] = poses.into();
    }

    fn surface(&mut self, [to_envelope, to_figure]: [skinning::Distances; 2]) {
        let ruler = self.ruler;
        self.text +=
            "\nRMS distance between the full figure's visible surface and the reduced envelope\n";
        self.row("  from the figure", &[ruler.text(to_envelope.rms)]);
        self.row("  from the envelope", &[ruler.text(to_figure.rms)]);
        self.json["surface"] = json!({
            "from_figure": ruler.json(to_envelope),
            "from_envelope": ruler.json(to_figure),
        });
    }
}
