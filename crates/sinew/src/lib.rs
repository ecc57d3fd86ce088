#![doc = include_str!("../README.md")]

mod character;
mod clip_files;
mod conversion;
mod encode;
mod finding;
mod input;
mod job;
mod looks;
mod losses;
mod measure;
mod motions;
mod numbers;
mod options;
mod outline;
mod posable;
mod preview;
mod profile;
mod stage;
mod textures;
mod touch_up;
mod view;

pub use clip_files::ClipFiles;
pub use conversion::{Conversion, PackedCost, Score, convert};
pub use finding::{Error, Finding};
pub use input::{Baked, Kind};
pub use job::Job;
pub use looks::PictureError;
pub use measure::{Measurement, Ruler, ScoredMotion};
pub use motions::{Matched, load_figure, read_bvh, read_bvh_with_warnings};
pub use options::{Format, Options, Preset, Progress, Step};
pub use outline::OutlineError;
pub use posable::Posable;
pub use preview::{FrameError, Original, Preview, Shown, frame};
pub use profile::Profile;
pub use view::View;
pub use {packed_format, poser_figure, skin_io, skinning};
