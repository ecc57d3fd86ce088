#![doc = include_str!("../README.md")]

mod deform;
mod fit;
mod lanes;
mod measure;
mod mesh;
mod reduce;
mod rig;
mod shading;
mod skin;

pub use deform::Deformer;
pub use fit::{Fit, FitError, FitOptions, Motion, Positions, Tables, fit, trial_poses};
pub use glam;
pub use measure::{Distances, Errors, measure, surface_distance};
pub use mesh::{Material, Mesh, Texture, Triangle};
pub use reduce::{ReduceError, reduce};
pub use rig::*;
pub use skin::*;
