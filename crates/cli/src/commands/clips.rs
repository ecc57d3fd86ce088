//! `sinew convert --for`, which writes clips alone.

use std::path::Path;

use serde_json::json;
use sinew::Format;
use sinew::summary::Summary;

use super::convert::Args;
use crate::args::Shared;
use crate::console::Console;
use crate::depfile::Rule;
use crate::failure::Failure;
use crate::files::{self, Naming, Output, Writer};

pub fn poser(
    args: &Args,
    figure: &Path,
    shared: &Shared,
    console: &Console,
    writer: &mut Writer,
    rule: &mut Rule,
) -> Result<(), Failure> {
    let usage = || {
        Failure::Usage(
            "--for takes a .snw file; or a Poser figure, one input with one clip, \
             and an output that ends in .pz2 or .p2z"
                .into(),
        )
    };
    if !files::has_extension(&args.output, &["pz2", "p2z"]) {
        return Err(usage());
    }
    let mut options = args.fitting.options(None, &args.dressing, shared, console)?;
    options.animate.extend(args.inputs.iter().cloned());
    let job = super::open(figure, &options, shared, console)?;
    let Some(Ok([text])) = job.poser_clips().map(<[String; 1]>::try_from) else {
        return Err(usage());
    };
    let bytes = files::packed_for(&args.output, text.into())?;
    writer.guard(job.inputs());
    writer.write(&[Output::new(&args.output, bytes, Naming::ByUser)])?;
    rule.outputs.push(args.output.clone());
    rule.inputs.extend_from_slice(job.inputs());
    console.result(
        json!({ "output": args.output.to_string_lossy(), "format": "pz2" }),
        &args.output.display().to_string(),
    )
}

pub fn packed(
    args: &Args,
    model: &Path,
    shared: &Shared,
    console: &Console,
    writer: &mut Writer,
    rule: &mut Rule,
) -> Result<(), Failure> {
    let output = &args.output;
    let is_folder = !files::has_extension(output, &["sna"]);
    if is_folder && output.extension().is_some() && !output.is_dir() {
        return Err(Failure::Usage(
            "for a .snw file, the output ends in .sna or is a folder".into(),
        ));
    }
    console.unused(args.fitting.model_settings(), "on clips alone");
    let mut options = args.fitting.options(Some(Format::Snw), &args.dressing, shared, console)?;
    options.animate.splice(..0, files::expand_poses(&args.inputs, &shared.runtime)?);
    // The inputs' clips are the only ones, so both flags choose among those.
    if let Some(own) = options.clips.replace(Vec::new()) {
        options.animate_clips.get_or_insert_default().splice(..0, own);
    }
    let job = super::open(model, &options, shared, console)?;
    let done = job.clip_files(is_folder)?;
    console.warn(done.warnings)?;
    let place = |(name, bytes): (String, Vec<u8>)| {
        if is_folder {
            Output::new(output.join(name), bytes, Naming::InFolder)
        } else {
            Output::new(output, bytes, Naming::ByUser)
        }
    };
    let outputs: Vec<_> = done.files.into_iter().map(place).collect();
    if is_folder {
        files::make_folder_for(&outputs[0].path)?;
    }
    writer.guard(job.inputs());
    writer.write(&outputs)?;
    rule.outputs.extend(outputs.iter().map(|file| file.path.clone()));
    rule.inputs.extend_from_slice(job.inputs());

    let mut summary = Summary::empty();
    summary.json["output"] = output.to_string_lossy().into();
    summary.json["format"] = "sna".into();
    summary.json["files"] = outputs.iter().map(|file| file.path.to_string_lossy()).collect();
    summary.add_clips(&done.skin.clips);
    summary.count("bytes", outputs.iter().map(|file| file.bytes.len()).sum());
    console.summary(summary, output)
}
