//! One module for each subcommand, with its arguments.

pub mod check;
pub mod convert;
pub mod dump;
pub mod edit;
pub mod info;
pub mod measure;
pub mod pose;
pub mod render;
pub mod view;
