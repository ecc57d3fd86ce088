//! Where an edit's result goes, for one file or for many.

use std::path::{Path, PathBuf};

use poser_figure::edit::Edited;
use serde_json::{Value, json};

use super::args::{Destination, Targets};
use crate::args::Shared;
use crate::console::Console;
use crate::failure::Failure;
use crate::files;

/// A file's old text, and what an edit makes of it.
pub type Change = (Vec<u8>, Edited);

pub struct Saver<'a> {
    pub to: &'a Destination,
    pub shared: &'a Shared,
    pub console: &'a Console,
}

/// Some inputs, and every file that the Poser files among them need. None may be overwritten.
pub fn with_needs(inputs: &[PathBuf], shared: &Shared) -> Vec<PathBuf> {
    // A file that cannot be read, as one with a lost brace, names nothing.
    let needs =
        inputs.iter().flat_map(|input| poser_figure::needs(input, &shared.library())).flatten();
    needs.filter_map(|need| need.found).chain(inputs.iter().cloned()).collect()
}

impl Saver<'_> {
    /// Returns the result for scripts and for people. A diff is printed at once, since it need not be
    /// UTF-8.
    fn save(
        &self,
        inputs: &[PathBuf],
        output: Option<PathBuf>,
        (old, edited): Change,
    ) -> Result<(Value, String), Failure> {
        self.console.warn_of_each(edited.warnings.clone())?;
        let (mut result, mut text) =
            (json!({ "changes": edited.changes }), edited.changes.join("\n"));
        if self.to.dry_run {
            let bytes = edited.diff(&inputs[0].to_string_lossy(), &old);
            result["diff"] = String::from_utf8_lossy(&bytes).into();
            if !self.console.json {
                self.console.print(|out| out.write_all(&bytes))?;
            }
            text.clear();
        } else if let Some(output) = output {
            let guarded =
                if output.exists() { with_needs(inputs, self.shared) } else { Vec::new() };
            files::write(&[(output, edited.into_bytes())], &guarded)?;
        } else if edited.text != old {
            let backup = files::replace(&inputs[0], &old, edited.into_bytes())?;
            text += &format!("\nthe old file is {}", backup.display());
            result["backup"] = backup.to_string_lossy().into();
        }
        Ok((result, text))
    }

    /// The first of the `inputs` is the file that was edited.
    pub fn one(&self, inputs: &[PathBuf], change: Change) -> Result<(), Failure> {
        let (result, text) = self.save(inputs, self.to.output.clone(), change)?;
        self.console.result(
            result,
            if text.is_empty() && !self.to.dry_run { "nothing to change" } else { &text },
        )
    }

    /// Each file with its output, if there is a folder for those. Subfolders are kept.
    fn plan(&self, targets: &Targets) -> Result<Vec<(PathBuf, Option<PathBuf>)>, Failure> {
        let (mut plan, mut taken) = (Vec::new(), std::collections::HashSet::new());
        for given in &targets.files {
            for file in files::expand(given, poser_figure::is_poser_file)? {
                let base = if given.is_dir() { given } else { given.parent().unwrap_or(given) };
                let output = self
                    .to
                    .output
                    .as_ref()
                    .map(|folder| folder.join(file.strip_prefix(base).unwrap_or(&file)));
                if let Some(output) =
                    output.as_ref().filter(|&output| !taken.insert(output.clone()))
                {
                    return Err(Failure::Usage(format!(
                        "two files would be written to {}; give the folder that holds both",
                        output.display()
                    )));
                }
                plan.push((file, output));
            }
        }
        Ok(plan)
    }

    /// One bad file does not stop the rest.
    pub fn many(
        &self,
        targets: &Targets,
        edit: impl Fn(&Path) -> Result<Change, Failure>,
    ) -> Result<(), Failure> {
        if let [file] = &targets.files[..]
            && !file.is_dir()
        {
            return self.one(&targets.files, edit(file)?);
        }
        let (plan, console) = (self.plan(targets)?, self.console);
        let (mut results, mut text, mut failed, mut changed) = (Vec::new(), String::new(), 0, 0);
        for (index, (file, output)) in plan.iter().enumerate() {
            console.at_file(index, plan.len(), file);
            console.step("editing");
            let folder = output.as_ref().and_then(|output| output.parent());
            let made = folder.map_or(Ok(()), |folder| {
                std::fs::create_dir_all(folder).map_err(|error| Failure::io(folder, error))
            });
            let mut result = match made
                .and_then(|()| self.save(std::slice::from_ref(file), output.clone(), edit(file)?))
            {
                Ok((result, lines)) => {
                    changed += usize::from(result["changes"] != json!([]));
                    text.extend(lines.lines().map(|line| format!("{}: {line}\n", file.display())));
                    result
                }
                Err(failure) => {
                    console.show(&failure.findings(file));
                    failed += 1;
                    text += &format!("failed: {}\n", file.display());
                    json!({ "failed": true })
                }
            };
            (result["file"], result["diagnostics"]) =
                (file.to_string_lossy().into(), console.take_diagnostics());
            results.push(result);
        }
        let unchanged = plan.len() - changed - failed;
        text += &format!(
            "{changed} {}, {unchanged} unchanged, {failed} failed",
            if self.to.dry_run { "would change" } else { "changed" }
        );
        console.result(json!({ "files": results, "changed": changed, "unchanged": unchanged, "failed": failed }), &text)?;
        if failed == 0 { Ok(()) } else { Err(Failure::Said(1)) }
    }
}
