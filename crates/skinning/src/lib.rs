#![doc = include_str!("../README.md")]

mod bake;
mod deform;
mod fit;
mod humanoid;
mod lanes;
mod measure;
mod mesh;
mod raster;
mod reduce;
mod retarget;
mod rig;
mod rigged;
mod shading;
mod skin;
mod texture;
mod tree;

pub use deform::Deformer;
pub use fit::{
    Fit, FitError, FitOptions, Motion, Positions, Ranges, Tables, fit, fit_within, trial_poses,
};
pub use glam;
pub use humanoid::NotHumanoid;
pub use measure::{Distances, Errors, measure, surface_distance};
pub use mesh::{Material, Mesh, Texture, Triangle};
pub use raster::rasterise;
pub use reduce::{ReduceError, Shell, ShellOptions, reduce, shell};
pub use retarget::{RetargetError, RetargetOptions, Retargeted, retarget};
pub use rig::*;
pub use rigged::Rigged;
pub use skin::*;
