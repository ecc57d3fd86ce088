//! Rewrites paths so that they work on every machine.

use super::{Edited, Editor};
use crate::library::PoserPath;
use crate::source::{Name, decode};
use crate::{Code, Diagnostic, Severity};

impl Editor {
    /// Makes every path Runtime-relative, with colons and in the disk's letter case. One that is in
    /// no Runtime is left as it is, with a warning.
    ///
    /// # Errors
    /// If the result would not parse.
    pub fn paths(&self) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            for (name, _) in &self.document.paths {
                let written = &self.text()[name.span()];
                let new = self.portable(name);
                let encoded = new
                    .as_ref()
                    .map(|new| name.place.source.encoding.encode(new))
                    .filter(|(.., lossy)| !lossy);
                // A name that did not decode is spelled with `%`, and would be written back
                // wrongly.
                let decoded = decode(written, name.place.source.encoding).1;
                let (Some(new), Some((bytes, ..)), true) = (&new, encoded, decoded) else {
                    let (code, hint) = if decoded {
                        (
                            Code::OutsideRuntime,
                            "move the file into a Runtime, and name that with --runtime",
                        )
                    } else {
                        (Code::Encoding, "give its code page with --encoding")
                    };
                    draft.report.add_span(
                        Severity::Warning,
                        code,
                        &name.place.source,
                        name.span(),
                        "this path is left as it is",
                        hint,
                    );
                    continue;
                };
                if *new != name.text {
                    let quoted = written.strip_prefix(b"\"");
                    let quote: &[u8] =
                        if quoted.is_some() || new.contains(' ') { b"\"" } else { b"" };
                    let closing =
                        quoted.and_then(|rest| rest.iter().position(|&byte| byte == b'"'));
                    let length = closing.map_or(written.len(), |at| at + 2);
                    let start = name.span().start;
                    draft.edits.replace(start..start + length, [quote, &bytes, quote].concat());
                    draft.changes.push(format!("{} is now {new}", name.text));
                }
            }
            Ok(())
        })
    }

    fn portable(&self, name: &Name) -> Option<String> {
        let written = PoserPath::new(&name.text);
        let finder = &self.document.finder;
        let as_written =
            || Some(written.parts[written.inside?..].iter().map(|&part| part.to_owned()).collect());
        let mut parts: Vec<String> = finder
            .locate(name)
            .ok()
            .and_then(|found| finder.within_runtime(&found.path))
            .or_else(as_written)?;
        // Poser finds a gzip twin by itself, so the name keeps its own extension.
        let file = parts.last_mut()?;
        let asked = written.parts.last()?;
        if let (Some((stem, _)), Some((_, extension)), false) = (
            file.rsplit_once('.'),
            asked.rsplit_once('.'),
            file.to_lowercase() == asked.to_lowercase(),
        ) {
            *file = format!("{stem}.{extension}");
        }
        let is_plain = |part: &String| {
            part != ".."
                && !part.contains(|letter: char| letter.is_control() || "\":\\".contains(letter))
        };
        parts.iter().all(is_plain).then(|| format!(":Runtime:{}", parts.join(":")))
    }
}
