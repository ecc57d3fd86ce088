//! Installs the program as users will, and runs it away from the checkout.

use std::path::Path;

use crate::Result;
use crate::shell::{self, cargo, command, root};

const CRATES: [&str; 6] =
    ["poser-syntax", "envelope-format", "skinning", "poser-figure", "skin-io", "cli"];

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let install = |name: &str, source: &[&str]| {
        let mut install = cargo();
        install
            .current_dir(folder.path())
            .args(["install", "--quiet", "--debug", "--root", name, "--target-dir"])
            .arg(root().join("target/installed"));
        shell::run(install.args(source)).and_then(|()| try_out(&folder.path().join(name)))
    };
    // This installs the last commit, not the working tree.
    install("from-git", &["--locked", "--git", &format!("file://{}", root().display()), "cli"])?;

    shell::run(
        cargo()
            .args([
                "package",
                "--quiet",
                "--workspace",
                "--exclude",
                "xtask",
                "--allow-dirty",
                "--no-verify",
                "--target-dir",
            ])
            .arg(folder.path()),
    )?;
    let unpacked = |name: &str| folder.path().join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
    for name in CRATES {
        let archive = format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
        shell::run(command("tar").current_dir(folder.path()).args(["xzmf", &archive]))?;
    }
    let patches = CRATES[..5]
        .iter()
        .map(|name| format!("--config=patch.crates-io.{name}.path={:?}", unpacked(name)));
    let source: Vec<_> = patches.chain([format!("--path={}", unpacked("cli").display())]).collect();
    install("from-packages", &source.iter().map(String::as_str).collect::<Vec<_>>())?;

    for (name, stranger) in
        [("poser-syntax", "envelope-format"), ("envelope-format", "poser-syntax")]
    {
        let tree = shell::output(cargo().args(["tree", "--edges", "normal", "--package", name]))?;
        if let Some(found) = ["rayon", stranger].into_iter().find(|other| tree.contains(other)) {
            return Err(format!("{name} depends on {found}").into());
        }
    }
    Ok(())
}

fn try_out(home: &Path) -> Result {
    let sinew = || {
        let mut sinew = command(home.join("bin/sinew"));
        sinew.current_dir(home);
        sinew
    };
    shell::run(
        sinew()
            .arg("convert")
            .arg(shell::sample())
            .args(["-o", "pip.nif", "--animate"])
            .arg(shell::sample_pose("Walk")),
    )?;
    shell::run(sinew().args(["view", "pip.nif", "-o", "pip.html"]))?;
    shell::run(sinew().args(["check", "--strict", "pip.nif"]))
}
