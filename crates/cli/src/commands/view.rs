//! `sinew view`.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::json;
use sinew::{Format, FrameError, Ruler};
use skin_io::page::{Page, Unreduced};

use crate::args::{Dressing, Fitting, Shared, formats};
use crate::console::Console;
use crate::failure::Failure;
use crate::files;
use crate::summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "\
The page is one file, and works offline.

Examples:
  sinew view Figure.cr2 --animate Walk.pz2 Poses -o figure.html
  sinew view figure.nif -o figure.html")]
pub struct Args {
    /// A Poser, glTF, VRM, NIFF or .snw file
    input: PathBuf,
    /// The .html file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format to show [default: nif]
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    to: Option<Format>,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    fitting: Fitting,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    if !files::has_extension(&args.output, &["html", "htm"]) {
        return Err(Failure::Usage("the output must end in .html".into()));
    }
    let options = args.fitting.options_to_play(args.to, &args.dressing, shared, console)?;
    let job = super::open(&args.input, &options, shared, console)?;
    let mut preview = job.preview()?;
    tell_clips_apart(&mut preview.shown.skin.clips, &options.animate);
    console.warn(job.take_warnings())?;
    let (title, skin) = (files::stem(&args.input), &preview.shown.skin);
    let mut summary = Summary::of_skin(skin, 0, preview.bytes);
    let mut page = Page::new(skin, &title);
    let wanted = |frame: usize| {
        let points =
            preview.original.iter().flat_map(|original| original.wanted(&preview.shown, frame));
        points.map(|point| point / skin.metres_per_unit).collect()
    };
    let whole = |frame: usize| {
        preview.original.iter().flat_map(|original| original.positions(frame)).collect()
    };
    if let Some(original) = &preview.original {
        let (errors, reduction) =
            (original.errors(&preview.shown), original.reduction(&preview.shown));
        summary.add(
            "error",
            (),
            describe(&errors, skin.timeline().count(), original.ruler(), reduction.is_some()),
        );
        page.worst = errors.iter().map(|error| (error.frame, error.worst)).collect();
        page.original = Some(&wanted);
        page.unreduced = reduction.map(|reduction| Unreduced {
            mesh: original.mesh(),
            rest: original.rest(),
            positions: &whole,
            reduction,
        });
    }
    page.facts = summary.rows.into_iter().filter(|(label, _)| label != "clip").collect();
    let html = page.write();
    let result = json!({ "output": args.output.to_string_lossy(), "bytes": html.len() });
    files::write(&[(args.output.clone(), html.into())], job.inputs())?;
    console.result(result, "")
}

fn describe(errors: &[FrameError], frames: usize, ruler: Ruler, is_reduced: bool) -> String {
    let rms = (errors.iter().map(|error| error.rms * error.rms).sum::<f32>() / errors.len() as f32)
        .sqrt();
    let worst = errors.iter().map(|error| error.worst).fold(0.0, f32::max);
    let [rms, worst] = [rms, worst]
        .map(|metres| format!("{:.3}% ({:.1} mm)", 1e5 * metres / ruler.height_mm(), 1e3 * metres));
    let counted = if is_reduced { ", with the reduction" } else { "" };
    let scope = if errors.len() < frames {
        format!("{} frames sampled from {frames}", errors.len())
    } else {
        "these clips".into()
    };
    format!("{rms} RMS, worst {worst}{counted}, in {scope}")
}

/// Clips of one name get their files' folders in front, or else a number.
fn tell_clips_apart(clips: &mut [skinning::Clip], paths: &[PathBuf]) {
    let mut named: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::new();
    for clip in clips {
        named.entry(clip.name.clone()).or_default().0.push(clip);
    }
    for path in paths {
        let folder = path.parent().and_then(|folder| folder.file_name()).unwrap_or(".".as_ref());
        named.entry(files::stem(path)).or_default().1.push(folder.to_string_lossy());
    }
    for (name, (clips, folders)) in named.into_iter().filter(|(_, (clips, _))| clips.len() > 1) {
        let distinct =
            folders.iter().collect::<std::collections::HashSet<_>>().len() == clips.len();
        for (at, clip) in clips.into_iter().enumerate() {
            clip.name = if distinct {
                format!("{}/{name}", folders[at])
            } else {
                format!("{name} ({})", at + 1)
            };
        }
    }
}
