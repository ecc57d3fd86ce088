//! The files that are derived from code: the sample Runtime, the example game's character and the
//! insta snapshots.

use std::collections::BTreeSet;
use std::path::Path;

use crate::shell::{cargo, root, run as run_command};
use crate::{Result, example, sample};

const FIX: &str = "run `cargo xtask goldens`, and read what changed";

fn keep(path: &Path, bytes: Vec<u8>, check: bool) -> Result {
    if std::fs::read(path).is_ok_and(|kept| kept == bytes) {
        return Ok(());
    }
    if check {
        return Err(format!("{} is stale; {FIX}", path.display()).into());
    }
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    Ok(std::fs::write(path, bytes)?)
}

pub fn run(check: bool) -> Result {
    for (path, bytes) in sample::files() {
        keep(&root().join("testdata").join(path), bytes, check)?;
    }
    for (path, bytes) in example::make()? {
        keep(&path, bytes, check)?;
    }
    // insta lists each snapshot that a test asks for, which shows up those that none does.
    let list = tempfile::NamedTempFile::new()?;
    let mut tests = cargo();
    tests
        .args(["test", "--workspace", "--quiet", "golden"])
        .env("INSTA_UPDATE", if check { "no" } else { "always" });
    run_command(tests.env("INSTA_SNAPSHOT_REFERENCES_FILE", list.path()))
        .map_err(|_| format!("a golden test fails; if the change is meant, {FIX}"))?;
    let used: BTreeSet<_> = std::fs::read_to_string(list.path())?
        .lines()
        .filter_map(|line| std::fs::canonicalize(line).ok())
        .collect();
    for entry in walkdir::WalkDir::new(root().join("crates")) {
        let path = entry?.into_path();
        match path.extension().is_some_and(|extension| extension == "snap")
            && !used.contains(&path.canonicalize()?)
        {
            true if check => return Err(format!("no test uses {}; {FIX}", path.display()).into()),
            true => std::fs::remove_file(path)?,
            false => {}
        }
    }
    Ok(())
}
