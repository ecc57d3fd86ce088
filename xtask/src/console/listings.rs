//! The C and make listings of the console's page in the manual, as they are written there.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use super::{WARNINGS, folder};
use crate::Result;
use crate::shell::{self, command, root};

pub(super) fn check(out: &Path) -> Result {
    let page = fs::read_to_string(root().join("docs/console.md"))?;
    let listings = |language: &str| -> Vec<_> {
        page.split("```").filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n')).collect()
    };
    compile(&listings("c"), out)?;
    let [game, conversion] = listings("make")[..] else {
        return Err("the manual has not got two listings for make".into());
    };
    plan_game(game)?;
    convert(conversion)
}

/// Compiles them as the body of a game's function.
fn compile(listings: &[&str], out: &Path) -> Result {
    let (tiny3d, libultra): (Vec<&str>, Vec<_>) =
        listings.iter().partition(|it| it.contains("snw_t3d"));
    let game = root().join("xtask/c/game");
    for (name, listings) in [("tiny3d", tiny3d), ("libultra", libultra)] {
        let body = listings.concat().replace("#include \"sinew_t3d.h\"", "");
        if body.is_empty() {
            return Err(format!("the manual has no listing for {name}").into());
        }
        let source = out.join(format!("{name}.c"));
        fs::write(&source, format!("#include \"game.h\"\nvoid game(void) {{\n{body}}}\n"))?;
        let mut compile = command("cc");
        compile.current_dir(folder()).args(["-fsyntax-only", "-Iruntime", "-Iruntime/tiny3d"]);
        shell::run(compile.args(&WARNINGS[..3]).arg("-I").arg(&game).arg(source))?;
    }
    Ok(())
}

/// `make` in this folder, with `sinew` on its path.
fn make(folder: &Path) -> Result<Command> {
    let sinew = Path::new(shell::sinew()?.get_program()).with_file_name("");
    let others = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([sinew].into_iter().chain(std::env::split_paths(&others)))?;
    let mut make = command("make");
    make.current_dir(folder).env("PATH", path);
    Ok(make)
}

/// With no SDK nothing can be built, but make can say that it would build every source.
fn plan_game(listing: &str) -> Result {
    let game = tempfile::tempdir()?;
    let game = game.path();
    shell::output(shell::sinew()?.args(["runtime", "tiny3d", "-o"]).arg(game.join("sinew")))?;
    fs::write(game.join("Makefile"), listing)?;
    let settings = ["--dry-run", "BUILD_DIR=build", "MAKE=echo", "build/game.elf"];
    let plan = shell::output(make(game)?.args(settings))?;
    for entry in fs::read_dir(game.join("sinew"))? {
        let path = entry?.path();
        let source = path.strip_prefix(game)?.display().to_string();
        if (source.ends_with(".c") || source.ends_with(".S")) && !plan.contains(&source) {
            return Err(format!("the manual's Makefile does not build {source}").into());
        }
    }
    Ok(())
}

/// The rule must convert once, and again only when a clip or a picture has changed.
fn convert(listing: &str) -> Result {
    let game = tempfile::tempdir()?;
    let game = game.path();
    fs::write(game.join("Makefile"), listing)?;
    fs::copy(shell::sample_pose("Walk"), game.join("my walk.pz2"))?;
    let arguments = format!("\"{}\" --animate \"my walk.pz2\"", shell::sample().display());
    fs::write(game.join("pip.args"), arguments)?;
    let is_current = || -> Result<bool> {
        match make(game)?.args(["--question", "pip.snw"]).status()?.code() {
            Some(0) => Ok(true),
            Some(1) => Ok(false),
            _ => Err("make cannot read the manual's rule".into()),
        }
    };
    for changed in ["art/pip/Pip-1.png", "my walk.pz2"] {
        shell::output(make(game)?.arg("pip.snw"))?;
        if !is_current()? {
            return Err("the manual's rule converts again though nothing has changed".into());
        }
        File::options().write(true).open(game.join(changed))?.set_modified(SystemTime::now())?;
        if is_current()? {
            return Err(format!("the manual's rule misses a change to {changed}").into());
        }
    }
    Ok(())
}
