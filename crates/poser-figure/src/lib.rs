#![doc = include_str!("../README.md")]

mod build;
mod cast;
mod check;
mod diagnostic;
mod document;
pub mod edit;
mod figure;
mod library;
mod motion;
mod source;

pub use check::check;
pub use diagnostic::{Code, Diagnostic, Excerpt, Severity};
pub use figure::{Figure, LoadOptions, Maps};
pub use library::{Library, is_poser_file};
pub use motion::motion_for;
