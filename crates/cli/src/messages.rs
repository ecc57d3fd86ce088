//! The messages that diagnostics make: in full, on one line and as JSON, with settings spelt as flags.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use diagnostics::{Action, Code, Cure, Diagnostic, Remedy, Severity, Tool};
use serde_json::Value;

/// Text from a file, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// `text`, with a flag for the name of each setting that the `remedy` takes back.
pub fn with_flags(text: &str, remedy: &Remedy) -> String {
    remedy.cures.iter().fold(text.into(), |text, cure| match cure.action {
        Some(Action::Unset(setting)) => {
            text.replace(&format!("`{}`", setting.name()), &format!("--{}", setting.name()))
        }
        _ => text,
    })
}

/// `text` as one word of a shell's command line.
fn word(text: &str) -> String {
    if text.chars().all(|letter| letter.is_alphanumeric() || "._-/=".contains(letter)) {
        return text.into();
    }
    let special = if cfg!(windows) { "\"" } else { "\\\"$`" };
    let escape = |text: String, letter: char| text.replace(letter, &format!("\\{letter}"));
    format!("\"{}\"", special.chars().fold(text.into(), escape))
}

/// The command that writes the file at `path` anew, beside it.
fn upgrade_command(path: &Path) -> String {
    let [stem, extension] =
        [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().display());
    let upgraded = path.with_file_name(format!("{stem}-upgraded.{extension}"));
    let [old, new] = [path, &upgraded].map(|path| word(&path.to_string_lossy()));
    format!("sinew convert {old} -o {new}")
}

/// A remedy as flags and commands.
pub fn hint(remedy: &Remedy) -> String {
    spell(remedy, None)
}

/// `file` is the one that the `remedy` is for, if there is any.
fn spell(remedy: &Remedy, file: Option<&Path>) -> String {
    remedy.spelt(|Cure { advice, action }| match (action, file) {
        (Some(Action::Set(setting, None)), _) => format!("{advice} with --{}", setting.name()),
        (Some(Action::Set(setting, Some(value))), _) => {
            format!("{advice} with --{} {}", setting.name(), word(value))
        }
        (Some(Action::Unset(_)), _) => with_flags(advice, remedy),
        (Some(Action::Run(Tool::Convert)), Some(file)) => {
            format!("{advice} with `{}`", upgrade_command(file))
        }
        (Some(Action::Run(tool)), _) => format!("{advice} with `sinew {}`", tool.name()),
        (None, _) => advice.clone(),
    })
}

fn help(finding: &Diagnostic) -> String {
    spell(&finding.remedy, Some(&finding.path))
}

fn message(finding: &Diagnostic) -> String {
    with_flags(&finding.message, &finding.remedy)
}

pub fn json(finding: &Diagnostic) -> Value {
    let mut json = finding.json();
    (json["message"], json["hint"]) = (message(finding).into(), help(finding).into());
    json
}

pub fn render(finding: &Diagnostic) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
    };
    let title = level.primary_title(plain(&message(finding))).id(finding.code.name());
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
    let hint: Vec<_> = help(finding).lines().map(plain).collect();
    Renderer::styled().render(&[group.element(Level::HELP.message(hint.join("\n")))])
}

/// One line for each kind of warning, with its count.
pub fn briefly(warnings: &[Diagnostic]) -> Vec<String> {
    // Each feature and each flag is a kind of its own, so that all get named.
    let by_message = [Code::Unsupported, Code::UnusedOption];
    let mut kinds: Vec<(&Diagnostic, usize)> = Vec::new();
    for warning in warnings {
        let is_like = |first: &Diagnostic| {
            first.code == warning.code
                && (!by_message.contains(&first.code) || first.message == warning.message)
        };
        match kinds.iter_mut().find(|(first, _)| is_like(first)) {
            Some((_, count)) => *count += 1 + warning.more,
            None => kinds.push((warning, 1 + warning.more)),
        }
    }
    let line = |(first, count): (&Diagnostic, usize)| {
        let rest = match count {
            1 => help(first).lines().next().unwrap_or_default().to_owned(),
            _ => format!("{count} of this kind; `sinew check` or --json shows each"),
        };
        let (level, code) = (first.severity.name(), first.code.name());
        plain(&format!("{level}[{code}]: {}: {} ({rest})", first.location(), message(first)))
    };
    kinds.into_iter().map(line).collect()
}
