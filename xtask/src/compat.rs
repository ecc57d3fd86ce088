//! The promise on interfaces. A release's Rust and C programs are built against today's libraries,
//! and today's program must have all its flags and JSON fields.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::shell::{self, cargo, command, root};
use crate::{Result, console};

/// Each release's commit, and the commands that it was the first to have. They are run in turn, in
/// a folder of their own. `@` stands for `testdata`.
const RELEASES: [(&str, &[&str]); 2] = [("86674a8", &FIRST_SCRIPT), ("e8c3cd3", &SECOND_SCRIPT)];

const FIRST_SCRIPT: [&str; 16] = [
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

const SECOND_SCRIPT: [&str; 22] = [
    "convert PIP --animate WALK --triangles 300 -o a.snw",
    "convert a.snw -o a.z64",
    "convert PIP --animate @/bvh/squat.bvh --humanoid --helpers 2 -o b.glb",
    "convert @/gltf/crane.gltf --preset tiny3d -o c.glb",
    "convert @/bvh/squat.bvh --for PIP -o squat.pz2",
    "measure @/gltf/crane.gltf --nodes 3",
    "info a.snw",
    "info b.glb",
    "info @/bvh/squat.bvh",
    "dump a.snw",
    "check a.snw",
    "needs PIP",
    "diff PIP PIP",
    "runtime c -o runtime",
    "edit set PIP --channel head/Grin --value 0.5 --dry-run",
    "edit rename PIP --channel head/Grin --to Smile --dry-run",
    "edit link PIP --master Joy --channel head/Grin --dry-run",
    "edit extract PIP --channel head/Grin -o grin.pz2",
    "edit mirror WALK --for PIP -o mirrored.pz2",
    "edit repair PIP --dry-run",
    "edit relink PIP --dry-run",
    "edit paths PIP --dry-run",
];

/// A release's C programs, which have the runtime's header as their only one of ours.
const C_PROGRAMS: [&str; 2] = ["crates/packed-format/runtime/example.c", "xtask/c/exercise.c"];

pub fn run() -> Result {
    let today = build(root(), "sinew")?;
    let mut script = Vec::new();
    for (release, lines) in RELEASES {
        script.extend(lines);
        let folder = lay_out(release)?;
        let released = build(&folder, "sinew-released")?;
        let [before, now] = [&released, &today].map(|program| interface(program, &script));
        let (before, now) = (before?, now?);
        let lost: Vec<_> = before.difference(&now).collect();
        if !lost.is_empty() {
            return Err(format!("{release} had these, which are gone: {lost:#?}").into());
        }
        println!("{release}: builds, and all {} of its flags and JSON fields remain", before.len());
        if folder.join(C_PROGRAMS[0]).exists() {
            run_c_programs(&folder)?;
            println!("{release}: its C programs build and run with today's runtime");
        }
    }
    Ok(())
}

/// Builds them as the release did, with `sinew.c` alone, and runs them on a file that it wrote.
fn run_c_programs(folder: &Path) -> Result {
    let runtime = console::folder().join("runtime");
    let file = root().join("testdata/released/snw-1/pip.snw");
    let (main, program) = (folder.join("main.c"), folder.join("main"));
    for (source, more) in C_PROGRAMS.into_iter().zip([Some("7"), None]) {
        // Where it lies, it would find the release's own header.
        std::fs::copy(folder.join(source), &main)?;
        let mut compile = command("cc");
        compile.args(["-std=c99", "-O2", "-Wall", "-Wextra", "-Werror", "-I"]).arg(&runtime);
        shell::run(compile.arg(runtime.join("sinew.c")).arg(&main).arg("-o").arg(&program))?;
        shell::output(command(&program).arg(&file).args(more))?;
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
    shell::run(command("git").args(["archive", release, "-o"]).arg(&archive))?;
    shell::run(command("tar").arg("xf").arg(&archive).current_dir(&folder))?;
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let rewrite = |path: &str, change: &dyn Fn(String) -> String| {
        let path = folder.join(path);
        std::fs::write(&path, change(std::fs::read_to_string(&path)?))
    };
    // With today's profiles, what has been built already is used again.
    let today = std::fs::read_to_string(root().join("Cargo.toml"))?;
    let profiles = |text: &str| text.find("[profile.").unwrap_or(text.len());
    rewrite("Cargo.toml", &|text| {
        let text = [&text[..profiles(&text)], &today[profiles(&today)..]].concat();
        text.replace(r#"["crates/*", "xtask"]"#, r#"["crates/cli"]"#)
            .replace(r#"["crates/*"]"#, r#"["crates/cli"]"#)
            .replace(r#"path = "crates/"#, r#"path = "../../../crates/"#)
    })?;
    let mut targets = String::new();
    for entry in WalkDir::new(folder.join("crates")).min_depth(3).max_depth(3).sort_by_file_name() {
        let path = entry?.into_path();
        let names: Vec<_> = path.iter().rev().map(|name| name.to_string_lossy()).collect();
        let (library, kind) = (&names[2], names[1].trim_end_matches('s'));
        if let (Some(stem), "test" | "example") = (names[0].strip_suffix(".rs"), kind) {
            targets += &format!(
                "[[{kind}]]\nname = '{library}-{stem}'\npath = '../{library}/{kind}s/{stem}.rs'\n"
            );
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
fn interface(program: &Path, script: &[&str]) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    add_flags(program, &[], &mut found)?;
    let folder = tempfile::tempdir()?;
    for line in script {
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
