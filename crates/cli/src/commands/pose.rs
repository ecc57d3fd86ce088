//! `sinew pose`.

use std::path::{Path, PathBuf};

use poser_figure::Figure;
use poser_syntax::obj::Obj;
use serde_json::{Value, json};
use sinew::summary::rounded;
use skin_io::obj::mtl;

use crate::args::{Dressing, Retargeting, Shared};
use crate::console::Console;
use crate::failure::Failure;
use crate::files::{self, Naming, Output, Writer, beside};
use crate::obj_maps::Images;

#[derive(clap::Args)]
#[command(after_help = "\
The output is in Poser units and keeps the geometry's vertex order, so it can serve as a morph target.
Its materials go in an .mtl file beside it.

Examples:
  sinew pose Figure.cr2 Sit.pz2 Smile.fc2 -o sitting.obj
  sinew pose Figure.cr2 Walk.pz2 --frame 12 --set head/Smile=1 -o step.obj")]
pub struct Args {
    /// A figure, scene or prop
    #[arg(value_name = "FIGURE")]
    input: PathBuf,
    /// Poses or BVH files to apply, in order
    #[arg(value_name = "POSE")]
    poses: Vec<PathBuf>,
    /// The .obj file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The frame to take from animated files
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    retargeting: Retargeting,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    if !files::has_extension(&args.output, &["obj"]) || files::is_baked(&args.input) {
        let message = "`pose` turns a Poser file into an .obj file; \
                       `convert` takes a .nif and writes other formats";
        return Err(Failure::Usage(message.into()));
    }
    let mut options = shared.load_options(&args.dressing);
    options.apply.extend(args.poses.iter().cloned());
    options.frame = args.frame;
    console.step("reading");
    if options.set.iter().any(|(dial, _)| !dial.contains('/')) {
        return Err(Failure::Usage("--set takes ACTOR/DIAL=VALUE, such as head/Smile=1".into()));
    }
    let mut retargeting = sinew::Options::default();
    args.retargeting.add_to(&mut retargeting);
    let (figure, matches) = sinew::load_figure(&args.input, &options, &retargeting)?;
    if matches.is_empty() {
        console.unused(args.retargeting.given(), "without a BVH file");
    }
    console.matched(&matches);
    console.warn(figure.warnings.clone())?;
    let rig = &figure.rig;
    let pose = figure.rig.dials.saved();
    let positions = sinew::deformer(rig, &args.input)?.pose(&pose);
    if !positions.iter().all(|position| position.is_finite()) {
        return Err(sinew::Error::of_skin_io(&args.input, skin_io::Error::NotFinite).into());
    }
    let mut obj = figure.to_obj(&positions);
    let library = write(&mut obj, &figure, &args.output, shared, console)?;
    let joints = rig.joints.iter().zip(rig.joint_matrices(&pose)).map(|(joint, matrix)| {
        (&joint.name, matrix.transform_point3(joint.origin).to_array().map(rounded))
    });
    console.result(
        json!({
            "output": args.output.to_string_lossy(),
            "material_library": library.to_string_lossy(),
            "vertices": obj.positions.len(),
            "faces": obj.faces.len(),
            "joints": joints.collect::<Value>(),
        }),
        "",
    )
}

/// Writes `obj` with the figure's materials, and returns the path of their file.
fn write(
    obj: &mut Obj,
    figure: &Figure,
    output: &Path,
    shared: &Shared,
    console: &Console,
) -> Result<PathBuf, Failure> {
    let mut writer = Writer::new(shared, console);
    writer.guard(&figure.inputs);
    writer.refuse_input(output)?;
    let materials = &figure.rig.mesh.materials;
    let names = mtl::names(materials);
    for (run, &material) in obj.runs.iter_mut().zip(&figure.run_materials) {
        run.material = names[material as usize].as_bytes().into();
    }
    let mut images = Images::new(figure, output);
    console.warn(std::mem::take(&mut images.warnings))?;
    let usual = images.files(&sinew::Options::usual_name(output));
    let companions = images.files(&beside::free_stem(output, &usual, &mut writer, console)?);
    let library = output.with_file_name(&companions[0].0);
    let mut bytes = mtl::reference(&companions[0].0).into_bytes();
    obj.write(&mut bytes).map_err(|error| Failure::io(output, error))?;
    let mut outputs = vec![Output::new(output, bytes, Naming::ByUser)];
    for (name, bytes) in companions {
        outputs.push(Output::new(output.with_file_name(name), bytes, Naming::Companion));
    }
    writer.write(&outputs)?;
    Ok(library)
}
