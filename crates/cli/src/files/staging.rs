//! Writes several files, all or none, whatever error or signal comes between.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use poser_figure::Code;
use signal_hook::{consts, flag};
use sinew::Finding;
use tempfile::TempPath;

use crate::failure::Failure;

/// While this is false, a signal is only noted in [`SIGNAL`].
static IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// An interrupt ends the program at once, except while a temporary file exists.
pub fn hold_signals_while_writing() {
    #[cfg(unix)]
    let signals = [consts::SIGINT, consts::SIGTERM, consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [consts::SIGINT, consts::SIGTERM];
    // If a handler cannot be set, the signal keeps its usual effect.
    for signal in signals {
        let _ = flag::register_conditional_default(signal, Arc::clone(&IDLE))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize));
    }
    // A limit on file size then fails the write, as a full disk does.
    #[cfg(unix)]
    let _ = flag::register(consts::SIGXFSZ, Arc::default());
}

#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    /// The file gets this mode and owner, or else the mode of the file that it replaces.
    pub model: Option<&'a Metadata>,
}

/// Writes every file beside its place, then renames them all into place.
pub fn write_all(outputs: &[Output]) -> Result<(), Failure> {
    IDLE.store(false, Ordering::SeqCst);
    let staged = outputs
        .iter()
        .map(|&output| stage(output).map_err(|error| cannot_write(output.path, &error)));
    let outcome = staged.collect::<Result<Vec<_>, _>>().and_then(|staged| {
        if SIGNAL.load(Ordering::SeqCst) == 0 { rename_all(staged, outputs) } else { Ok(()) }
    });
    IDLE.store(true, Ordering::SeqCst);
    match SIGNAL.load(Ordering::SeqCst) {
        0 => outcome,
        signal => std::process::exit(128 + signal as i32),
    }
}

/// If one cannot be renamed, as on Windows while a program has it open, the others are put back.
fn rename_all(staged: Vec<(TempPath, PathBuf)>, outputs: &[Output]) -> Result<(), Failure> {
    let mut done = Vec::new();
    for ((temporary, place), output) in staged.into_iter().zip(outputs) {
        // Nothing can fail after the last, so its old bytes are not needed.
        let is_last = done.len() + 1 == outputs.len();
        match rename(temporary, &place, !is_last) {
            Ok(before) => done.push((place, before, output.model)),
            Err(error) => {
                // Backups are first in the list, so they stay unless all else is back.
                for (path, before, model) in done.iter().rev() {
                    put_back(path, before.as_deref(), *model).map_err(|second| {
                        let failed = output.path.display();
                        let message = format!(
                            "cannot write {failed} ({error}), nor undo the writing of this \
                             file and those before it: {}",
                            cause(&second)
                        );
                        Failure::io(path, message)
                    })?;
                }
                let message = format!("cannot replace this file: {error}");
                let hint = "close any program that has it open, and check its permissions; \
                            the file is as it was";
                return Err(Finding::error(Code::Io.name(), output.path, message, hint).into());
            }
        }
    }
    Ok(())
}

/// Returns the bytes that were in the place, if there were any and they are wanted.
fn rename(temporary: TempPath, place: &Path, keeps_old: bool) -> io::Result<Option<Vec<u8>>> {
    let old = if keeps_old && place.exists() { Some(std::fs::read(place)?) } else { None };
    temporary.persist(place)?;
    Ok(old)
}

fn put_back(path: &Path, before: Option<&[u8]>, model: Option<&Metadata>) -> io::Result<()> {
    let Some(bytes) = before else { return std::fs::remove_file(path) };
    let (temporary, place) = stage(Output { path, bytes, model })?;
    Ok(temporary.persist(place)?)
}

pub const READ_ONLY: &str = "it is read-only";

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::io(path, format!("cannot write this file: {}", cause(error)))
}

/// An error without the temporary file's name.
fn cause(error: &io::Error) -> String {
    error.to_string().split(" at path ").next().unwrap_or_default().into()
}

/// Windows takes such a name for a device, or for a hidden stream of another file, or refuses it.
fn is_reserved_on_windows(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_uppercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_port = matches!(
        stem.as_bytes(),
        [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    is_port
        || ["CON", "PRN", "AUX", "NUL"].contains(&stem)
        || name.contains(['<', '>', ':', '"', '|', '?', '*'])
}

/// Returns a closed temporary file that holds the output, and the place to rename it to.
fn stage(Output { path, bytes, model }: Output) -> io::Result<(TempPath, PathBuf)> {
    if cfg!(windows) && is_reserved_on_windows(path) {
        return Err(io::Error::other("Windows allows no file of this name"));
    }
    // A link is followed, so that the file behind it changes and the link stays.
    let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = std::fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("a folder or device is in its place"));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other(READ_ONLY));
    }
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new()
        .prefix(".sinew")
        .make_in(path.parent().unwrap_or(&path), create)?;
    #[cfg(unix)]
    if let Some(model) = model {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file.as_file(), Some(model.uid()), Some(model.gid()))?;
    }
    if let Some(model) = model.or(old.as_ref()) {
        file.as_file().set_permissions(model.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok((file.into_temp_path(), path))
}
