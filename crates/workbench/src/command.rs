//! The command line that does what the page did.

use std::ffi::OsString;
use std::path::Path;

use diagnostics::Setting;
use sinew::packed_format::rom::Boot;
use sinew::poser_figure::Library;
use sinew::{Options, Preset};

/// The command that converts `input` with these `options`, of which it knows those that the page sets.
pub(crate) fn line(input: &Path, options: &Options, output: &str) -> String {
    let Library { runtimes, encoding, .. } = &options.library;
    let mut words = Words(vec!["convert".into(), input.into()]);
    words.flag(Setting::Runtime, runtimes);
    words.flag(
        Setting::Encoding,
        (*encoding != Library::default().encoding).then(|| encoding.name()),
    );
    words.flag(Setting::Preset, (options.preset == Some(Preset::Tiny3d)).then_some("tiny3d"));
    words.flag(Setting::Boot, (options.boot == Some(Boot::Plain)).then_some("plain"));
    words.flag(Setting::Triangles, options.triangles.map(|count| count.to_string()));
    words.flag(Setting::Nodes, options.nodes.map(|count| count.to_string()));
    match options.clips.as_deref() {
        Some([]) => words.flag(Setting::Clips, ["off"]),
        // Alone, this name would mean no clip.
        Some([name]) if name == "off" => words.flag(Setting::Clips, [name, name]),
        clips => words.flag(Setting::Clips, clips.unwrap_or_default()),
    }
    words.flag(Setting::Animate, &options.animate);
    words.flag(Setting::Set, options.set.iter().map(|(dial, value)| format!("{dial}={value}")));
    words.0.extend(options.looped.then(|| "--loop".into()));
    words.0.extend(options.on_the_spot.then(|| "--on-the-spot".into()));
    words.pair("-o", output.into());
    words.line()
}

/// The words of a command, after the program's name.
struct Words(Vec<OsString>);

impl Words {
    fn flag<V: Into<OsString>>(&mut self, setting: Setting, values: impl IntoIterator<Item = V>) {
        let flag = format!("--{}", setting.name());
        values.into_iter().for_each(|value| self.pair(&flag, value.into()));
    }

    fn pair(&mut self, flag: &str, value: OsString) {
        // A name from a file must not be taken for a flag, or for a file of arguments.
        if let Some(b'-' | b'@') = value.as_encoded_bytes().first() {
            self.0.push([format!("{flag}=").into(), value].into_iter().collect());
        } else {
            self.0.extend([flag.into(), value]);
        }
    }

    /// As it is typed in this system's shell, which on Windows is PowerShell.
    fn line(&self) -> String {
        let quoted = |word: &OsString| {
            let word = word.to_string_lossy();
            let is_plain =
                |letter: char| letter.is_ascii_alphanumeric() || "-_./:=".contains(letter);
            match word.chars().all(is_plain) && !word.is_empty() {
                true => format!(" {word}"),
                false => {
                    format!(" '{}'", word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
                }
            }
        };
        format!("sinew{}", String::from_iter(self.0.iter().map(quoted)))
    }
}
