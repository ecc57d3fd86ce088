//! Rewrites paths so that they work on every machine.

use super::{Draft, Edited, Editor};
use crate::library::{PoserPath, missing_file};
use crate::source::Name;
use crate::{Code, Diagnostic, Remedy, Setting, Severity};

pub(super) fn leave(name: &Name, code: Code, message: String, hint: Remedy, draft: &mut Draft) {
    if !name.decodes() {
        return draft.report.undecoded_path(name, Severity::Warning);
    }
    draft.report.add_span(Severity::Warning, code, &name.place.source, name.span(), message, hint);
}

/// The Poser path of the file that has these parts below a Runtime, if they can stand in one.
pub(super) fn poser_path(mut parts: Vec<String>, written: &PoserPath) -> Option<String> {
    // Poser finds a gzip twin by itself, so the name keeps its own extension.
    let file = parts.last_mut()?;
    let asked = written.parts.last()?;
    if file.to_lowercase() != asked.to_lowercase()
        && let Some((stem, _)) = file.rsplit_once('.')
        && let Some((_, extension)) = asked.rsplit_once('.')
    {
        *file = format!("{stem}.{extension}");
    }
    let is_plain = |part: &String| {
        part != ".."
            && !part.contains(|letter: char| letter.is_control() || "\":\\".contains(letter))
    };
    parts.iter().all(is_plain).then(|| format!(":Runtime:{}", parts.join(":")))
}

impl Editor {
    /// Makes every path Runtime-relative, with colons and in the disk's letter case. One that is in
    /// no Runtime is left as it is. That gets a warning, and so does a file that is missing.
    ///
    /// # Errors
    /// If the result would not parse.
    pub fn paths(&self) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            for (name, code) in &self.document.paths {
                let (written, finder) = (PoserPath::new(&name.text), &self.document.finder);
                let found = finder.locate(name).ok();
                if found.is_none() && written.inside.is_some() {
                    leave(
                        name,
                        *code,
                        format!("cannot find `{}`", name.text),
                        missing_file(),
                        draft,
                    );
                }
                let as_written = || {
                    Some(
                        written.parts[written.inside?..]
                            .iter()
                            .map(|&part| part.to_owned())
                            .collect(),
                    )
                };
                let parts =
                    found.and_then(|found| finder.within_runtime(&found.path)).or_else(as_written);
                self.rewrite_path(name, parts.and_then(|parts| poser_path(parts, &written)), draft);
            }
            Ok(())
        })
    }

    /// With no `new` path, the old one stays, with a warning.
    pub(super) fn rewrite_path(&self, name: &Name, new: Option<String>, draft: &mut Draft) {
        let (written, encoding) = (&self.text()[name.span()], name.place.source.encoding);
        let stays = "this path is left as it is".to_owned();
        // A name that did not decode is spelled with `%`, and would be written back wrongly.
        if !name.decodes() {
            return draft.report.undecoded_path(name, Severity::Warning);
        }
        let Some(new) = new.filter(|new| !encoding.encode(new).2) else {
            return leave(
                name,
                Code::OutsideRuntime,
                stays,
                Remedy::choose("move the file into a Runtime, and name that", Setting::Runtime),
                draft,
            );
        };
        if new != name.text {
            let needs_quotes = !written.starts_with(b"\"") && new.contains(' ');
            self.rewrite_name(
                name.span(),
                &if needs_quotes { format!("\"{new}\"") } else { new.clone() },
                draft,
            );
            draft.changes.push(format!("{} is now {new}", name.text));
        }
    }
}
