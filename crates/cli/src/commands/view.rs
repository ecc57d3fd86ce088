//! `sinew view`.

use std::path::PathBuf;

use serde_json::json;
use skin_io::page::Page;

use crate::args::{Dressing, Fitting, Format, Shared};
use crate::console::Console;
use crate::files;
use crate::finding::Failure;
use crate::job::{Job, Order};
use crate::subject::{self, Converted};
use crate::summary::{Ruler, Summary};

#[derive(clap::Args)]
#[command(after_help = "\
The page is one file, and works offline.

Examples:
  sinew view Figure.cr2 --animate Walk.pz2 Poses -o figure.html
  sinew view figure.nif -o figure.html")]
pub struct Args {
    /// A Poser file or a .nif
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
    let order = Order {
        path: &args.input,
        dressing: &args.dressing,
        fitting: &args.fitting,
        format: Format::Nif,
        shown: &[],
    };
    let title = files::stem(&args.input);
    let mut inputs = Vec::new();
    let facts =
        |summary: Summary| summary.rows.into_iter().filter(|(label, _)| label != "clip").collect();
    let html = if files::is_niff(&args.input) {
        let skin = subject::open_niff(order, false, &mut inputs, shared, console)?;
        let mut page = Page::new(&skin, &title);
        page.facts = facts(Summary::of_file(&skin, &args.input));
        page.write()
    } else {
        let job = Job::new(order, shared, console)?;
        inputs.clone_from(&job.figure.inputs);
        let deformer = job.deformer()?;
        let converted = Converted::new(&job, &deformer, &subject::motions_to_show(&job), console)?;
        console.step("writing");
        let error =
            skinning::measure(&deformer, &converted.skin, &converted.sources, &converted.frames())
                .distance;
        let ruler = Ruler::of(&deformer);
        let mut summary = Summary::of_skin(&converted.skin, 0, converted.bytes);
        summary.add("error", (), format!("{}, in these clips", ruler.rms_and_worst(error)));
        let original = |frame: usize| converted.original(&deformer, frame);
        let mut page = Page::new(&converted.skin, &title);
        page.facts = facts(summary);
        page.original = Some(&original);
        page.write()
    };
    let result = json!({ "output": args.output.to_string_lossy(), "bytes": html.len() });
    files::write(&[(args.output.clone(), html.into())], &inputs)?;
    console.result(result, "")
}
