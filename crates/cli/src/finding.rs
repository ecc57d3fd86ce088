//! A finding as JSON, in full, and on one line.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use poser_figure::{Code, Severity};
use serde_json::{Value, json};
use sinew::Finding;

/// Text from a file, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn json(finding: &Finding) -> Value {
    json!({
        "severity": if finding.severity == Severity::Error { "error" } else { "warning" },
        "note": finding.is_note,
        "code": finding.code,
        "path": finding.path.to_string_lossy(),
        "line": finding.excerpt.as_ref().map(|excerpt| excerpt.line),
        "column": finding.excerpt.as_ref().map(|excerpt| excerpt.column),
        "record": finding.record.as_ref().map(|record| &record.0),
        "byte_offset": finding.record.as_ref().map(|record| record.1),
        "message": finding.message,
        "hint": finding.hint,
    })
}

pub fn render(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning if finding.is_note => Level::NOTE,
        Severity::Warning => Level::WARNING,
    };
    let title = level.primary_title(plain(&finding.message)).id(finding.code);
    let path = plain(&finding.path.to_string_lossy());
    let group = match &finding.excerpt {
        Some(excerpt) => title.element(
            Snippet::source(&excerpt.text)
                .line_start(excerpt.line)
                .path(path)
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
        ),
        None => title.element(Origin::path(path)),
    };
    let hint: Vec<_> = finding.hint.lines().map(plain).collect();
    Renderer::styled().render(&[group.element(Level::HELP.message(hint.join("\n")))])
}

/// One line for each kind of warning, with its count.
pub fn briefly(warnings: &[Finding]) -> Vec<String> {
    // Each feature and each flag is a kind of its own, so that all get named.
    let by_message = [Code::Unsupported.name(), Finding::UNUSED_OPTION];
    let mut kinds: Vec<(&Finding, usize)> = Vec::new();
    for warning in warnings {
        let is_like = |first: &Finding| {
            first.code == warning.code
                && (!by_message.contains(&first.code) || first.message == warning.message)
        };
        match kinds.iter_mut().find(|(first, _)| is_like(first)) {
            Some((_, count)) => *count += 1 + warning.more,
            None => kinds.push((warning, 1 + warning.more)),
        }
    }
    let line = |(first, count): (&Finding, usize)| {
        let rest = match count {
            1 => first.hint.lines().next().unwrap_or_default().to_owned(),
            _ => format!("{count} of this kind; `sinew check` or --json shows each"),
        };
        let level = if first.is_note { "note" } else { "warning" };
        plain(&format!("{level}[{}]: {first} ({rest})", first.code))
    };
    kinds.into_iter().map(line).collect()
}

/// The code of the warning that a file in an output's place is kept or backed up.
pub const EDITED_FILE: &str = "edited-file";

/// Whether `--allow` takes this code. Every warning's must be among them.
pub fn is_code(code: &str) -> bool {
    let ours =
        ["budget", "niff-external", "outdated", "poor-result", EDITED_FILE, Finding::UNUSED_OPTION];
    ours.contains(&code) || Code::ALL.iter().any(|known| known.name() == code)
}
