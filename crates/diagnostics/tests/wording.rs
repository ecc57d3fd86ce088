//! A library gives a remedy as data, since only a front end knows how its user would follow it.

use std::path::{Path, PathBuf};

use diagnostics::Tool;

const FRONT_ENDS: [&str; 2] = ["cli", "workbench"];
/// A flag of tiny3d's importer, which is the same in every front end.
const FOREIGN: &str = "base-scale";

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(&path).flat_map(sources).collect();
    }
    Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path))
}

fn spells_the_command_line(line: &str) -> bool {
    let is_ours = |flag: &str| flag.starts_with(char::is_lowercase) && !flag.starts_with(FOREIGN);
    let has_flag = line.split("--").skip(1).any(is_ours);
    let has_command = Tool::ALL.iter().any(|tool| line.contains(&format!("sinew {}", tool.name())));
    !line.trim_start().starts_with("//") && (has_flag || has_command)
}

#[test]
fn no_library_spells_a_flag_or_a_command() {
    assert!(["with --scale", "see `sinew edit list`"].into_iter().all(spells_the_command_line));
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let libraries = entries(crates).filter(|it| !FRONT_ENDS.iter().any(|name| it.ends_with(name)));
    let files: Vec<_> = libraries.flat_map(|folder| sources(folder.join("src"))).collect();
    assert!(files.iter().any(|file| file.ends_with("remedy.rs")));
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let found = text.lines().find(|line| spells_the_command_line(line));
        assert_eq!(found, None, "give a `Remedy` instead, in {}", file.display());
    }
}
