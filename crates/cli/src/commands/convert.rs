//! `sinew convert`, of one file or many.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::json;
use skinning::{Player, Skin};

use crate::args::{Dressing, Fitting, Format, Preset, Shared};
use crate::console::Console;
use crate::encode::{Encoded, Encoding, encode};
use crate::finding::Failure;
use crate::job::{Job, Order};
use crate::summary::{Ruler, Summary, rounded};
use crate::{files, subject};

/// How many unseen poses a conversion is scored on.
const TRIAL_POSES: usize = 16;
/// How many morph targets may stand in for a NIFF file's tables and copies in glTF.
const CORRECTIONS: usize = 48;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sinew convert Figure.cr2 --animate Walk.pz2 Jump.pz2 -o figure.nif
  sinew convert Figure.cr2 --fit Poses --preset n64 -o figure.nif
  sinew convert Coat.cr2 --skeleton figure.nif -o coat.nif
  sinew convert figure.nif --frame 12 -o frame.obj
  sinew convert Runtime/Libraries/Character --to glb -o models")]
pub struct Args {
    /// Figures, scenes, props, hair or NIFF files, or folders of figures
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A .nif, .glb or .obj file; with several inputs, a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format to write [default: by the extension of OUT]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
    /// The frame of the animation to write as OBJ
    #[arg(long, value_name = "N")]
    frame: Option<usize>,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    fitting: Fitting,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let many = args.inputs.len() > 1 || args.inputs[0].is_dir();
    let by_extension = Format::value_variants()
        .iter()
        .copied()
        .find(|format| files::has_extension(&args.output, &[format.extension()]));
    let format = match (args.to, by_extension) {
        (Some(to), Some(named)) if to != named && !many => {
            Err("--to disagrees with the output's extension")
        }
        (None, _) if many => {
            Err("with several inputs or a folder, OUT is a folder: give the format with --to")
        }
        (to, named) => {
            to.or(named).ok_or("the output must end in .nif, .glb or .obj, or else give --to")
        }
    };
    let format = format.map_err(|message| Failure::Usage(message.into()))?;
    args.fitting.check(format)?;
    if args.frame.is_some() && format != Format::Obj {
        return Err(Failure::Usage(
            "--frame picks the frame of an .obj file; other formats hold them all".into(),
        ));
    }
    let converter = Converter { args, format, shared, console };
    if many
        || (args.to.is_some()
            && (args.output.is_dir() || args.output.extension().is_none() && !args.output.exists()))
    {
        return converter.batch();
    }
    let summary = converter.convert(&args.inputs[0], &args.output, &args.inputs)?;
    console.result(summary.json.clone(), &summary.text(&args.output))
}

struct Converter<'a> {
    args: &'a Args,
    format: Format,
    shared: &'a Shared,
    console: &'a Console,
}

impl Converter<'_> {
    /// Each input with its output. A folder's own subfolders are kept, and like names are told apart.
    fn plan(&self) -> Result<Vec<(PathBuf, PathBuf)>, Failure> {
        let is_model = |path: &Path| {
            files::has_extension(path, &["cr2", "crz", "pz3", "pzz", "pp2", "ppz", "hr2", "hrz"])
                || (files::is_niff(path) && self.format != Format::Nif)
        };
        let mut plan = Vec::new();
        let mut taken = HashSet::new();
        for given in &self.args.inputs {
            for input in files::expand(given, is_model)? {
                let folder = self.args.output.join(
                    input.strip_prefix(given).ok().and_then(Path::parent).unwrap_or(Path::new("")),
                );
                let stem = files::stem(&input);
                let extension = self.format.extension();
                let names = std::iter::once(stem.clone())
                    .chain((2..).map(|number| format!("{stem}-{number}")));
                let output = names
                    .map(|name| folder.join(format!("{name}.{extension}")))
                    .find(|path| taken.insert(path.to_string_lossy().to_lowercase()));
                plan.extend(output.map(|output| (input, output)));
            }
        }
        Ok(plan)
    }

    fn batch(&self) -> Result<(), Failure> {
        let (plan, console) = (self.plan()?, self.console);
        let inputs: Vec<_> = plan.iter().map(|(input, _)| input.clone()).collect();
        std::fs::create_dir_all(&self.args.output)
            .map_err(|error| Failure::io(&self.args.output, error))?;
        let mut converted = Vec::new();
        let mut failed = Vec::new();
        let mut text = String::new();
        for (index, (input, output)) in plan.iter().enumerate() {
            console.at_file(index, plan.len(), input);
            let folder = output
                .parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .map_err(|error| Failure::io(output, error));
            let findings = match folder.and_then(|()| self.convert(input, output, &inputs)) {
                Ok(mut summary) => {
                    summary.json["diagnostics"] = console.take_diagnostics();
                    converted.push(summary.json);
                    text += &format!("{} -> {}\n", input.display(), output.display());
                    continue;
                }
                Err(Failure::Findings(findings)) => findings,
                Err(Failure::Usage(message)) => vec![crate::finding::Finding::error(
                    "usage",
                    input,
                    message,
                    "convert this file on its own",
                )],
                Err(Failure::Said(_)) => Vec::new(),
            };
            console.show(&findings);
            failed.push(json!({
                "input": input.to_string_lossy(),
                "diagnostics": console.take_diagnostics(),
            }));
        }
        text += &format!("{} converted, {} failed\n", converted.len(), failed.len());
        text.extend(
            failed.iter().map(|failure| {
                format!("failed: {}\n", failure["input"].as_str().unwrap_or_default())
            }),
        );
        console.result(json!({ "converted": converted, "failed": failed }), &text)?;
        if failed.is_empty() { Ok(()) } else { Err(Failure::Said(1)) }
    }

    fn convert(&self, path: &Path, output: &Path, others: &[PathBuf]) -> Result<Summary, Failure> {
        files::refuse_overwrite(output, others)?;
        let order = Order {
            path,
            dressing: &self.args.dressing,
            fitting: &self.args.fitting,
            format: self.format,
            shown: &[],
        };
        // tiny3d's images are named after the output. Other bytes do not depend on where they go.
        let name = files::stem(if self.args.fitting.preset == Some(Preset::Tiny3d) {
            output
        } else {
            path
        });
        let mut inputs = others.to_vec();
        let (encoded, mut summary) = if files::is_niff(path) {
            self.recode(order, &name, &mut inputs)?
        } else {
            self.fit(order, &name, &mut inputs)?
        };
        self.console.step("writing");
        summary.json["input"] = path.to_string_lossy().into();
        summary.json["output"] = output.to_string_lossy().into();
        summary.json["format"] = self.format.extension().into();
        if let Some(largest) = encoded.largest_coordinate {
            summary.json["cost"]["largest_coordinate"] = rounded(largest).into();
        }
        if let Some(bytes) = encoded.texture_bytes {
            summary.json["cost"]["texture_bytes"] = bytes.into();
        }
        summary.rows.extend(encoded.beside.iter().map(|(name, _)| ("image".into(), name.clone())));
        let beside =
            encoded.beside.into_iter().map(|(name, bytes)| (output.with_file_name(name), bytes));
        files::write(&beside.chain([(output.into(), encoded.bytes)]).collect::<Vec<_>>(), &inputs)?;
        Ok(summary)
    }

    fn fit(
        &self,
        order: Order,
        name: &str,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<(Encoded, Summary), Failure> {
        let job = Job::new(order, self.shared, self.console)?;
        inputs.extend(job.figure.inputs.iter().cloned());
        self.console.step("fitting");
        let deformer = job.deformer()?;
        let fit = job.fit(&deformer, &job.options, &job.animation)?;
        let (encoded, poses) = rayon::join(
            || {
                if self.format == Format::Obj {
                    self.obj(&fit.skin, order.path)
                } else {
                    job.encode(&fit.skin, name, self.console)
                }
            },
            || skinning::trial_poses(&deformer, &job.options.examples, TRIAL_POSES),
        );
        let encoded = encoded?;
        let frames = poses.iter().map(|pose| fit.keyframe(&deformer, pose)).collect::<Vec<_>>();
        let error = skinning::measure(
            &deformer,
            &fit.skin,
            &fit.sources,
            &poses.iter().zip(&frames).collect::<Vec<_>>(),
        )
        .distance;
        let mut summary = Summary::of_skin(&fit.skin, job.shape_nodes(), encoded.bytes.len());
        let ruler = Ruler::of(&deformer);
        summary.add(
            "error",
            ruler.json(error),
            format!("{}, in {TRIAL_POSES} unseen poses", ruler.rms_and_worst(error)),
        );
        if let Some(skeleton) = &order.fitting.skeleton {
            summary.rows.retain(|(label, _)| label != "nodes");
            summary.add("nodes", job.shape_nodes(), format!("those of {}", skeleton.display()));
        }
        summary.json["training_error_percent"] = rounded(fit.training_error_percent).into();
        Ok((encoded, summary))
    }

    fn recode(
        &self,
        order: Order,
        name: &str,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<(Encoded, Summary), Failure> {
        let Order { path, fitting, format, .. } = order;
        let mut skin =
            subject::open_niff(order, format == Format::Glb, inputs, self.shared, self.console)?;
        if format == Format::Glb {
            skin = skin.flatten(
                fitting.influences(),
                if fitting.preset.is_some() { 0 } else { CORRECTIONS },
            );
        }
        let encoded = match format {
            Format::Obj => self.obj(&skin, path)?,
            Format::Glb => encode(
                &skin,
                Encoding { path, name, fitting, format, skeleton: None },
                self.console,
            )?,
            Format::Nif => {
                let bytes = skin_io::niff::upgrade(&files::read(path)?, &mut |name| {
                    subject::beside(path, name, inputs)
                })
                .map_err(|error| Failure::of_skin_io(path, error))?;
                Encoded {
                    bytes,
                    beside: Vec::new(),
                    vertices: None,
                    largest_coordinate: None,
                    texture_bytes: None,
                }
            }
        };
        let summary = Summary::of_skin(&skin, 0, encoded.bytes.len());
        Ok((encoded, summary))
    }

    /// A NIFF file keeps its own units unless others are asked for.
    fn obj(&self, skin: &Skin, path: &Path) -> Result<Encoded, Failure> {
        let posed = Player::new(skin).play(&subject::frame(skin, self.args.frame.unwrap_or(0))?);
        let units = self
            .args
            .fitting
            .scale
            .or((!files::is_niff(path)).then_some(skin_io::niff::UNITS_PER_METRE));
        let scale = units.map_or(1.0, |units| units * skin.metres_per_unit);
        let mut bytes = Vec::new();
        if !posed.positions.iter().all(|&position| (position * scale).is_finite()) {
            return Err(Failure::of_skin_io(path, skin_io::Error::NotFinite));
        }
        skin_io::obj::write(skin, &posed, scale, &mut bytes)
            .map_err(|error| Failure::io(path, error))?;
        Ok(Encoded {
            bytes,
            beside: Vec::new(),
            vertices: None,
            largest_coordinate: None,
            texture_bytes: None,
        })
    }
}
