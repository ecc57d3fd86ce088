//! Files that go beside an output. Nobody named them, so they replace only what sinew wrote.

use std::path::{Component, Path};

use skin_io::obj::mtl;

use crate::files;

/// The start of the names of the files beside `output`, unless one of those is taken.
pub fn usual_stem(output: &Path) -> String {
    files::stem(output).replace(char::is_control, "_")
}

/// The first stem under which `wanted`, whose names start with the usual one, harm no file.
pub fn free_stem(output: &Path, wanted: &[(String, Vec<u8>)]) -> String {
    let usual = usual_stem(output);
    let is_free = |stem: &String| {
        wanted
            .iter()
            .all(|(name, bytes)| may_write(output, stem, &name.replacen(&usual, stem, 1), bytes))
    };
    // A folder that cannot be read has no names taken, so the search ends.
    let others = (1..).map(|number| format!("{usual}.sinew{number}"));
    [usual.clone()].into_iter().chain(others).find(is_free).unwrap_or_default()
}

fn may_write(output: &Path, stem: &str, name: &str, new: &[u8]) -> bool {
    let path = output.with_file_name(name);
    if path.symlink_metadata().is_err() {
        return true;
    }
    let read = |path: &Path| path.is_file().then(|| std::fs::read(path).ok()).flatten();
    let Some(old) = read(&path) else { return false };
    if old == new {
        return true;
    }
    if let Some(model) = read(output).filter(|model| model.starts_with(b"glTF")) {
        // A model for tiny3d names the images that were written with it.
        return String::from_utf8_lossy(&model).contains(&serde_json::json!(name).to_string());
    }
    let library = read(&output.with_file_name(format!("{stem}.mtl")));
    library.is_some_and(|library| mtl::vouches_for(&library, &old))
}

/// The way from the folder of `output` to `file`; its whole path, if it is on another drive.
pub fn path_from(output: &Path, file: &Path) -> String {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let (folder, file) = (real(&output.with_file_name(".")), real(file));
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.to_string_lossy().into_owned();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps = up.chain(file.components().skip(shared));
    steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
