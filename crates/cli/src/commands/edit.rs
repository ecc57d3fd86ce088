//! `sinew edit`.

use std::path::{Path, PathBuf};

use poser_figure::edit::{Edited, Editor, Pattern};
use serde_json::json;

use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;
use crate::files;
use crate::summary::rounded;

#[derive(clap::Subcommand)]
#[command(after_help = "\
A pattern is ACTOR/NAME with internal names. * and ? are wild, and NAME alone means any actor.

Examples:
  sinew edit list Figure.cr2 'head/*'
  sinew edit copy --from Morphs.cr2 --channel '*/Muscles' Figure.cr2 --dry-run
  sinew edit remove Figure.cr2 --empty-morphs --in-place
  sinew edit paths Figure.cr2 -o Portable.cr2")]
pub enum Args {
    /// List actors and channels
    List {
        /// A Poser file
        file: PathBuf,
        /// Only the channels that match
        pattern: Option<String>,
        /// The same, as an option
        #[arg(long, value_name = "ACTOR/NAME", conflicts_with = "pattern")]
        channel: Option<String>,
    },
    /// Paste channels from another file, with the master dials that they need
    Copy {
        /// The file to copy from
        #[arg(long, value_name = "SRC")]
        from: PathBuf,
        /// The channels to copy; may be repeated
        #[arg(long, required = true, value_name = "ACTOR/NAME")]
        channel: Vec<String>,
        /// The actor to paste into [default: the one of the same name]
        #[arg(long, value_name = "ACTOR")]
        into: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Remove channels, and the links to them
    Remove {
        /// The channels to remove; may be repeated
        #[arg(long, required_unless_present = "empty_morphs", value_name = "ACTOR/NAME")]
        channel: Vec<String>,
        /// Remove every morph that has no deltas and drives nothing
        #[arg(long)]
        empty_morphs: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Make every path Runtime-relative, with colons
    Paths(Target),
    /// Indent as Poser does
    Fmt(Target),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true))]
pub struct Target {
    /// The Poser file to change
    file: PathBuf,
    /// Write the result here
    #[arg(short, long, value_name = "OUT", group = "where")]
    output: Option<PathBuf>,
    /// Show the changes as a diff, and write nothing
    #[arg(long, group = "where")]
    dry_run: bool,
    /// Replace the file, and keep the old one with .bak added to its name
    #[arg(long, group = "where")]
    in_place: bool,
}

pub fn run(args: &Args, shared: &Shared, console: &Console) -> Result<(), Failure> {
    let open = |path: &Path| Editor::open(path, &shared.library());
    let patterns =
        |texts: &[String]| texts.iter().map(|text| Pattern::new(text)).collect::<Vec<_>>();
    let target = match args {
        Args::List { file, pattern, channel } => {
            return list(&open(file)?, pattern.as_deref().or(channel.as_deref()), console);
        }
        Args::Copy { target, .. }
        | Args::Remove { target, .. }
        | Args::Paths(target)
        | Args::Fmt(target) => target,
    };
    let editor = open(&target.file)?;
    let mut inputs = vec![target.file.clone()];
    let edited = match args {
        Args::Copy { from, channel, into, .. } => {
            inputs.push(from.clone());
            editor.copy_from(&open(from)?, &patterns(channel), into.as_deref())?
        }
        Args::Remove { channel, empty_morphs, .. } => {
            editor.remove(&patterns(channel), *empty_morphs)?
        }
        Args::Paths(_) => editor.paths()?,
        Args::Fmt(_) | Args::List { .. } => editor.format(),
    };
    console.warn(edited.warnings.clone())?;
    if target.output.is_some() {
        for input in inputs.clone() {
            inputs.extend(
                poser_figure::needs(&input, &shared.library())?
                    .into_iter()
                    .filter_map(|need| need.found),
            );
        }
    }
    save(target, editor.text(), edited, &inputs, console)
}

fn list(editor: &Editor, pattern: Option<&str>, console: &Console) -> Result<(), Failure> {
    let channels = editor.list(&Pattern::new(pattern.unwrap_or("*")));
    let mut text = String::new();
    let mut actors = Vec::new();
    for actor in editor.actors() {
        let own: Vec<_> = channels.iter().filter(|channel| channel.actor == actor).collect();
        if own.is_empty() && pattern.is_some() {
            continue;
        }
        text += &format!("{actor}\n");
        for channel in &own {
            let deltas = if channel.deltas > 0 {
                format!(", deltas: {}", channel.deltas)
            } else {
                String::new()
            };
            let masters = if channel.masters.is_empty() {
                String::new()
            } else {
                format!(", driven by {}", channel.masters.join(" and "))
            };
            text += &format!(
                "  {:<28} {:<18} {}{deltas}{masters}\n",
                channel.name, channel.kind, channel.value
            );
        }
        let each = own.iter().map(|channel| {
            json!({
                "name": channel.name,
                "kind": channel.kind,
                "value": rounded(channel.value),
                "deltas": channel.deltas,
                "masters": channel.masters,
            })
        });
        actors.push(json!({ "name": actor, "channels": each.collect::<Vec<_>>() }));
    }
    console.result(json!({ "actors": actors }), &text)
}

fn save(
    target: &Target,
    old: &[u8],
    edited: Edited,
    inputs: &[PathBuf],
    console: &Console,
) -> Result<(), Failure> {
    let mut result = json!({ "changes": edited.changes });
    let mut text = edited.changes.join("\n");
    if target.dry_run {
        let bytes = edited.diff(&target.file.to_string_lossy(), old);
        result["diff"] = String::from_utf8_lossy(&bytes).into();
        return if console.json {
            console.result(result, "")
        } else {
            console.print(|out| out.write_all(&bytes))
        };
    } else if let Some(output) = &target.output {
        files::write(&[(output.clone(), edited.into_bytes())], inputs)?;
    } else if edited.text != old {
        let backup = files::replace(&target.file, old, edited.into_bytes())?;
        text += &format!("\nthe old file is {}", backup.display());
        result["backup"] = backup.to_string_lossy().into();
    }
    console.result(result, if text.is_empty() { "nothing to change" } else { &text })
}
