//! The command line. Each subcommand's own arguments are beside its code.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use encoding_rs::Encoding;
use poser_figure::{Library, LoadOptions};
use skin_io::{glb, niff};
use skinning::Tables;

use crate::commands;
use crate::finding::Failure;

/// Turns Poser figures into NIFF 2.0 envelopes and glTF, and checks and edits both kinds of file.
#[derive(Parser)]
#[command(
    name = "sinew",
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
    /// Convert figures to NIFF, glTF or OBJ
    Convert(commands::convert::Args),
    /// Write a figure as Poser bends it, as OBJ
    Pose(commands::pose::Args),
    /// Report how far a conversion is from the figure
    Measure(commands::measure::Args),
    /// Draw a picture
    Render(commands::render::Args),
    /// Write a web page that plays the envelope
    View(commands::view::Args),
    /// Find faults in Poser and NIFF files
    Check(commands::check::Args),
    /// Summarise a file
    Info(commands::info::Args),
    /// Show everything in a file
    Dump(commands::dump::Args),
    /// Change a Poser file safely
    #[command(subcommand)]
    Edit(commands::edit::Args),
    /// Print a completion script for a shell
    #[command(after_help = "\
Example:
  sinew completions bash > ~/.local/share/bash-completion/completions/sinew")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// A Runtime folder, or the folder that holds one; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub runtime: Vec<PathBuf>,
    /// Set a dial by its internal name; may be repeated
    #[arg(long, global = true, value_name = "ACTOR/DIAL=VALUE", value_parser = setting)]
    pub set: Vec<(String, f32)>,
    /// One figure or prop of a scene, by name or number [default: all]
    #[arg(long, global = true, value_name = "NAME")]
    pub figure: Option<String>,
    /// The code page of names and paths, such as shift_jis, windows-1252 or macintosh
    #[arg(long, global = true, value_name = "LABEL", default_value = "utf-8")]
    #[arg(value_parser = encoding)]
    pub encoding: &'static Encoding,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Fail on warnings too
    #[arg(long, global = true)]
    pub strict: bool,
    /// Worker threads; the output does not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Figure")]
pub struct Dressing {
    /// Pose, face, hand, material or injection files that shape the figure first
    #[arg(long, num_args = 1.., value_name = "FILE")]
    pub apply: Vec<PathBuf>,
    /// Conforming clothes, hair or props to put on it
    #[arg(long, num_args = 1.., value_name = "FILE")]
    pub wear: Vec<PathBuf>,
}

/// The options of every command that converts.
#[derive(Args, PartialEq, Default)]
#[command(next_help_heading = "Fitting")]
pub struct Fitting {
    /// Poses or clips to write as animation, or folders of them
    #[arg(long, num_args = 1.., value_name = "POSE")]
    pub animate: Vec<PathBuf>,
    /// Examples of how the figure will move, besides the animation
    #[arg(long, num_args = 1.., value_name = "POSE")]
    pub fit: Vec<PathBuf>,
    /// The error that a vertex may keep, in percent of height [default: 0.05]
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| number(text, 0.0..=100.0))]
    pub tolerance: Option<f32>,
    /// The most nodes that move one vertex [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=8))]
    pub influences: Option<u8>,
    /// The most helper nodes [default: 32]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=1024))]
    pub helpers: Option<u16>,
    /// Tables at each hinge [default: the fewest that meet the tolerance]
    #[arg(long, value_name = "9|17|33|65|off", value_parser = tables)]
    pub tables: Option<Tables>,
    /// Reduce the mesh to at most this many triangles
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub triangles: Option<u32>,
    /// Fold away joints until there are at most this many nodes of all kinds
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub nodes: Option<u32>,
    /// Settings for a target; other flags override them
    #[arg(long, help_heading = "Budgets")]
    pub preset: Option<Preset>,
    /// Units to a metre in the output [default: 1000, or 1 in glTF]
    #[arg(long, value_name = "UNITS", help_heading = "Output")]
    #[arg(value_parser = |text: &str| number(text, 1e-4..=1e6))]
    pub scale: Option<f32>,
    /// Use this NIFF file's nodes, by external reference, in place of a skeleton
    #[arg(long, value_name = "BODY.nif", help_heading = "Output")]
    pub skeleton: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Preset {
    /// 1,500 triangles, 32 nodes, two nodes a vertex, coordinates within 16 bits
    N64,
    /// A .glb for tiny3d: 1,500 triangles, 64 nodes, one a vertex, Fast64 materials
    Tiny3d,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// NIFF 2.0
    Nif,
    /// Binary glTF 2.0
    Glb,
    /// One frame of the envelope
    Obj,
}

impl Format {
    pub fn extension(self) -> &'static str {
        ["nif", "glb", "obj"][self as usize]
    }
}

impl Fitting {
    pub fn units_per_metre(&self, format: Format) -> f32 {
        self.scale.unwrap_or(if format == Format::Glb { 1.0 } else { niff::UNITS_PER_METRE })
    }

    pub fn influences(&self) -> usize {
        self.influences.map_or(
            self.preset.map_or(4, |preset| if preset == Preset::N64 { 2 } else { 1 }),
            usize::from,
        )
    }

    pub fn check(&self, format: Format) -> Result<(), Failure> {
        let message = match format {
            Format::Glb if self.influences() > glb::INFLUENCES => {
                "glTF takes at most --influences 4"
            }
            Format::Glb if self.preset == Some(Preset::Tiny3d) && self.influences() > 1 => {
                "tiny3d takes only --influences 1"
            }
            Format::Nif | Format::Obj if self.preset == Some(Preset::Tiny3d) => {
                "--preset tiny3d writes a .glb file"
            }
            Format::Glb | Format::Obj if self.skeleton.is_some() => "--skeleton writes a .nif file",
            _ if self.skeleton.is_some() && !self.animate.is_empty() => {
                "with --skeleton the animation is the skeleton's; give examples with --fit"
            }
            _ if self.skeleton.is_some() && self.scale.is_some() => {
                "with --skeleton the scale is the skeleton's"
            }
            _ => return Ok(()),
        };
        Err(Failure::Usage(message.into()))
    }
}

impl Shared {
    pub fn library(&self) -> Library {
        let mut library = Library::default();
        library.runtimes = self.runtime.clone();
        library.encoding = self.encoding;
        library
    }

    pub fn load_options(&self, dressing: &Dressing) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.library = self.library();
        options.figure = self.figure.clone();
        options.set = self.set.clone();
        options.apply = dressing.apply.clone();
        options.wear = dressing.wear.clone();
        options
    }
}

pub fn number(text: &str, range: std::ops::RangeInclusive<f32>) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
}

fn setting(text: &str) -> Result<(String, f32), String> {
    let (dial, value) = text
        .rsplit_once('=')
        .filter(|(dial, _)| dial.contains('/'))
        .ok_or("expected ACTOR/DIAL=VALUE, such as head/Smile=1")?;
    Ok((dial.into(), number(value, -1e6..=1e6)?))
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let known = Encoding::for_label_no_replacement(label.as_bytes())
        .filter(|encoding| encoding.is_ascii_compatible());
    known.ok_or("expected a code page, such as utf-8, shift_jis, windows-1252 or macintosh")
}

fn tables(text: &str) -> Result<Tables, &'static str> {
    match text.parse() {
        Ok(count @ (9 | 17 | 33 | 65)) => Ok(Tables::Exactly(count)),
        _ if text == "off" => Ok(Tables::Off),
        _ => Err("expected 9, 17, 33, 65 or off"),
    }
}
