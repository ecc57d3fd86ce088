//! The subcommands. Each one's own arguments are beside its code.

use clap::{Parser, Subcommand};

use crate::args::Shared;
use crate::commands;

/// Turns Poser and glTF characters into Nintendo 64 envelopes and glTF, and checks and edits Poser files.
#[derive(Parser)]
#[command(
    name = "sinew",
    bin_name = "sinew",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  sinew convert Figure.cr2 --animate Walk.pz2 -o figure.nif
  sinew view figure.nif -o figure.html
  sinew check Runtime

Exit codes: 0 done, 1 the input is faulty, 2 wrong usage, 3 a file could not be read or written."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Command {
    /// Convert characters to NIFF, .snw, a ROM, glTF or OBJ
    Convert(commands::convert::Args),
    /// Write a figure as Poser bends it, as OBJ
    Pose(commands::pose::Args),
    /// Report how far a conversion is from the figure
    Measure(commands::measure::Args),
    /// Draw a picture
    Render(commands::render::Args),
    /// Write a web page that plays the envelope
    View(commands::view::Args),
    /// Find faults in files
    Check(commands::check::Args),
    /// Summarise a file
    Info(commands::info::Args),
    /// Show everything in a file
    Dump(commands::dump::Args),
    /// Change a Poser file safely
    #[command(subcommand)]
    Edit(commands::edit::Args),
    /// Show what differs in meaning between two Poser files
    Diff(commands::diff::Args),
    /// List the files that Poser files need, or copy them into a Runtime
    Needs(commands::needs::Args),
    /// Write the code that plays our files in your own program
    Runtime(commands::runtime::Args),
    /// Print a completion script for a shell
    #[command(after_help = "\
Example:
  sinew completions bash > ~/.local/share/bash-completion/completions/sinew")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// The shared options that it does not use, and the words for where.
    pub fn unused_flags(&self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Check(_) => (&["--set", "--figure"], "on `check`"),
            Self::Diff(_) | Self::Needs(_) => (&["--set", "--figure"], "here"),
            Self::Edit(_) => {
                (&["--set", "--figure"], "on `edit`; `sinew edit set` changes a dial in a file")
            }
            Self::Dump(_) => (&["--runtime", "--set", "--figure"], "on `dump`"),
            Self::Completions { .. } | Self::Runtime(_) => {
                (&["--runtime", "--set", "--figure", "--encoding"], "here")
            }
            _ => (&[], ""),
        }
    }
}
