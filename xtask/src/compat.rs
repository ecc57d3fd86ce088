//! The promise on interfaces. A release's program is built against today's libraries, and today's
//! program must have all its flags and JSON fields.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Result;
use crate::shell::{self, cargo, command, root};

const RELEASES: [&str; 1] = ["86674a8"];
const LIBRARIES: [&str; 5] =
    ["envelope-format", "poser-figure", "poser-syntax", "skin-io", "skinning"];

/// Run in turn, in a folder of their own. `@` stands for `testdata`.
const SCRIPT: [&str; 16] = [
    "convert PIP --animate WALK --preset n64 -o a.nif",
    "convert PIP --helpers 4 -o a.glb",
    "convert PIP --helpers 4 --skeleton a.nif -o worn.nif",
    "convert a.nif --frame 3 -o a.obj",
    "convert @/check/healthy.cr2 @/figure/prop.pp2 --to nif -o many",
    "pose PIP WALK -o posed.obj",
    "measure PIP --on WALK --triangles 600 --helpers 2",
    "render a.nif --size 32 -o a.png",
    "view a.nif -o a.html",
    "check @/check/path-case.cr2 a.nif",
    "info a.nif",
    "info PIP",
    "dump a.nif",
    "dump WALK",
    "edit list PIP",
    "edit remove PIP --channel Grin --dry-run",
];

pub fn run() -> Result {
    let today = build(root(), "sinew")?;
    for release in RELEASES {
        let released = build(&lay_out(release)?, "sinew-released")?;
        let [before, now] = [&released, &today].map(|program| interface(program));
        let (before, now) = (before?, now?);
        let lost: Vec<_> = before.difference(&now).collect();
        if !lost.is_empty() {
            return Err(format!("{release} had these, which are gone: {lost:#?}").into());
        }
        println!("{release}: builds, and all {} of its flags and JSON fields remain", before.len());
    }
    Ok(())
}

/// Builds a workspace's program, and checks that all else in it compiles.
fn build(workspace: &Path, name: &str) -> Result<PathBuf> {
    let target = root().join("target");
    for verb in [["build", "--bin", name], ["check", "--tests", "--examples"]] {
        shell::run(
            cargo()
                .current_dir(workspace)
                .args(verb)
                .arg("--quiet")
                .arg("--target-dir")
                .arg(&target),
        )?;
    }
    Ok(target.join("debug").join(name))
}

/// Makes a workspace of the release's program, with its libraries' tests and examples as further
/// programs written against them.
fn lay_out(release: &str) -> Result<PathBuf> {
    let folder = root().join("target/compat").join(release);
    std::fs::create_dir_all(&folder)?;
    let archive = folder.with_extension("tar");
    shell::run(
        command("git").args(["archive", release, "Cargo.toml", "crates", "-o"]).arg(&archive),
    )?;
    shell::run(command("tar").arg("xf").arg(&archive).current_dir(&folder))?;
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let rewrite = |path: &str, change: &dyn Fn(String) -> String| {
        let path = folder.join(path);
        std::fs::write(&path, change(std::fs::read_to_string(&path)?))
    };
    rewrite("Cargo.toml", &|text| {
        text.replace(r#"["crates/*", "xtask"]"#, r#"["crates/cli"]"#)
            .replace(r#"["crates/*"]"#, r#"["crates/cli"]"#)
            .replace(r#"path = "crates/"#, r#"path = "../../../crates/"#)
    })?;
    let mut targets = String::new();
    for (library, kind) in
        LIBRARIES.iter().flat_map(|library| [(library, "test"), (library, "example")])
    {
        for entry in folder.join(format!("crates/{library}/{kind}s")).read_dir()? {
            if let Some(stem) = entry?.file_name().to_string_lossy().strip_suffix(".rs") {
                targets += &format!(
                    "[[{kind}]]\nname = '{library}-{stem}'\npath = '../{library}/{kind}s/{stem}.rs'\n"
                );
            }
        }
    }
    rewrite("crates/cli/Cargo.toml", &|text| {
        let tools = "[dev-dependencies]\nproptest.workspace = true\nzerocopy.workspace = true";
        text.replace(r#"name = "sinew""#, r#"name = "sinew-released""#)
            .replace(r#"name = "cli""#, "name = 'cli-released'\nautotests = false")
            .replace("[dev-dependencies]", tools)
            + &targets
    })?;
    Ok(folder)
}

/// Every flag of every command, and every field that the script's commands print.
fn interface(program: &Path) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    add_flags(program, &[], &mut found)?;
    let folder = tempfile::tempdir()?;
    for line in SCRIPT {
        let word = |word: &str| match word {
            "PIP" => shell::sample(),
            "WALK" => shell::sample_pose("Walk"),
            _ => word
                .strip_prefix("@/")
                .map_or(word.into(), |rest| root().join("testdata").join(rest)),
        };
        let mut run = command(program);
        run.current_dir(folder.path()).args(line.split(' ').map(word)).arg("--json");
        let printed = serde_json::from_str(&shell::output(&mut run)?)?;
        add_fields(&printed, &format!("{line}: "), &mut found);
    }
    Ok(found)
}

fn add_flags(program: &Path, verbs: &[&str], found: &mut BTreeSet<String>) -> Result {
    let help = shell::output(command(program).args(verbs).arg("-h"))?;
    for line in help.lines().map(str::trim) {
        let flags = line.split([' ', ',']).filter(|word| !word.is_empty());
        found.extend(
            flags.take_while(|word| word.starts_with('-')).map(|flag| format!("{verbs:?} {flag}")),
        );
    }
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    for verb in
        listed.filter_map(|line| line.split_whitespace().next()).filter(|verb| *verb != "help")
    {
        add_flags(program, &[verbs, &[verb]].concat(), found)?;
    }
    Ok(())
}

/// Each field by its path and the kind of its value.
fn add_fields(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields
                .iter()
                .for_each(|(name, value)| add_fields(value, &format!("{path}.{name}"), found));
        }
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(item, &format!("{path}[]"), found));
            "array"
        }
        Value::Null => return,
        Value::Bool(_) => "truth",
        Value::Number(_) => "number",
        Value::String(_) => "text",
    };
    found.insert(format!("{path} ({kind})"));
}
