//! Finding the files in a folder that the user named.

use std::path::{Path, PathBuf};

use sinew::Finding;

use super::{has_extension, is_mac_twin};
use crate::failure::Failure;

/// A file as it is, or the `wanted` files anywhere in a folder, in order of name.
pub fn expand(path: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|error| Failure::io(path, error))?;
        if entry.path().is_file() && wanted(entry.path()) && !is_mac_twin(entry.path()) {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(Finding::error(
            "no-match",
            path,
            "this folder holds no file of a kind that fits here",
            "give the folder that holds the files, or the files themselves",
        )
        .into());
    }
    Ok(found)
}

pub fn expand_poses(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let is_pose = |path: &Path| {
        has_extension(path, &["pz2", "p2z", "hd2", "hdz", "fc2", "fcz", "bvh", "sna"])
    };
    Ok(paths.iter().map(|path| expand(path, is_pose)).collect::<Result<Vec<_>, _>>()?.concat())
}
