//! `sinew view`.

use std::path::PathBuf;

use serde_json::json;
use skin_io::page::Page;

use crate::args::{Dressing, Fitting, Shared};
use crate::console::Console;
use crate::failure::Failure;
use crate::files;
use crate::summary::{Summary, rms_and_worst};

#[derive(clap::Args)]
#[command(after_help = "\
The page is one file, and works offline.

Examples:
  sinew view Figure.cr2 --animate Walk.pz2 Poses -o figure.html
  sinew view figure.nif -o figure.html")]
pub struct Args {
    /// A Poser, glTF, NIFF or .snw file
    input: PathBuf,
    /// The .html file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    fitting: Fitting,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    if !files::has_extension(&args.output, &["html", "htm"]) {
        return Err(Failure::Usage("the output must end in .html".into()));
    }
    let options = args.fitting.options(None, &args.dressing, shared, console)?;
    let job = super::open(&args.input, &options, shared, console)?;
    let preview = job.preview()?;
    console.warn(job.take_warnings())?;
    let (title, skin) = (files::stem(&args.input), &preview.shown.skin);
    let mut summary = Summary::of_skin(skin, 0, preview.bytes);
    let mut page = Page::new(skin, &title);
    let wanted = |frame: usize| {
        let points =
            preview.original.iter().flat_map(|original| original.wanted(&preview.shown, frame));
        points.map(|point| point / skin.metres_per_unit).collect()
    };
    if let Some(original) = &preview.original {
        summary.add(
            "error",
            (),
            format!(
                "{}, in these clips",
                rms_and_worst(original.ruler(), original.error(&preview.shown))
            ),
        );
        page.original = Some(&wanted);
    }
    page.facts = summary.rows.into_iter().filter(|(label, _)| label != "clip").collect();
    let html = page.write();
    let result = json!({ "output": args.output.to_string_lossy(), "bytes": html.len() });
    files::write(&[(args.output.clone(), html.into())], job.inputs())?;
    console.result(result, "")
}
