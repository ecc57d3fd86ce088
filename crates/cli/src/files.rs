//! Finding inputs, and writing outputs so that a failure leaves what was there.

use std::fs::Metadata;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use poser_figure::{Code, Library};
use signal_hook::{consts, flag};
use tempfile::NamedTempFile;

use crate::failure::Failure;
use sinew::Finding;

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

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn is_baked(path: &Path) -> bool {
    sinew::Kind::of(path).is_baked()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    Library::read(path).map_err(|error| Finding::from(*error).into())
}

/// A file as it is, or the `wanted` files anywhere in a folder, in order of name.
pub fn expand(path: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|error| Failure::io(path, error))?;
        // A Mac leaves a `._` twin of each file in archives.
        if entry.path().is_file()
            && wanted(entry.path())
            && !entry.file_name().as_encoded_bytes().starts_with(b"._")
        {
            found.push(entry.into_path());
        }
    }
    if found.is_empty() {
        return Err(Finding::error(
            "no-match",
            path,
            "this folder holds no file of a kind that fits here",
            "give the folder that holds the files, or the files themselves",
        )
        .into());
    }
    Ok(found)
}

pub fn expand_poses(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let is_pose =
        |path: &Path| has_extension(path, &["pz2", "p2z", "hd2", "hdz", "fc2", "fcz", "bvh"]);
    Ok(paths.iter().map(|path| expand(path, is_pose)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// Refuses an output that is one of the `inputs`, under any name.
pub fn refuse_overwrite(output: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        return Err(Failure::Usage(format!(
            "{} is an input, and would be overwritten; give another output",
            output.display()
        )));
    }
    Ok(())
}

/// Writes every file beside its place, then renames them all into place.
pub fn write(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<(), Failure> {
    files.iter().try_for_each(|(path, _)| refuse_overwrite(path, inputs))?;
    write_like(files, None)
}

/// Replaces a Poser file whose text was `old`, and returns the backup that now holds that.
pub fn replace(path: &Path, old: &[u8], new: Vec<u8>) -> Result<PathBuf, Failure> {
    // The lock is held to the end. An edit that had to wait for it finds the text changed.
    let held = std::fs::File::open(path).and_then(|file| file.lock().map(|()| file));
    let model = held
        .as_ref()
        .map_err(ToString::to_string)
        .and_then(|file| file.metadata().map_err(|error| error.to_string()));
    let model = model.map_err(|error| Failure::io(path, error))?;
    let bytes = read(path)?;
    if poser_syntax::gzip::decompress(bytes.clone()).ok().as_deref() != Some(old) {
        let message = "this file was changed while it was being edited, so the edit is not saved";
        return Err(Finding::error(Code::Io.name(), path, message, "run the edit again").into());
    }
    // An earlier backup is never replaced.
    let names = ["bak".into()].into_iter().chain((2..).map(|number| format!("{number}.bak")));
    let backup = names
        .map(|name| path.with_added_extension(name))
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default();
    write_like(&[(backup.clone(), bytes), (path.into(), new)], Some(&model))?;
    Ok(backup)
}

/// Each file gets the mode and owner of `model`, or else the mode of the file that it replaces.
fn write_like(files: &[(PathBuf, Vec<u8>)], model: Option<&Metadata>) -> Result<(), Failure> {
    IDLE.store(false, Ordering::SeqCst);
    let staged = files.iter().map(|(path, bytes)| {
        stage(path, bytes, model).map_err(|error| {
            Failure::io(path, format!("cannot write this file: {}", cause(&error)))
        })
    });
    let outcome = staged.collect::<Result<Vec<_>, _>>().and_then(|staged| {
        if SIGNAL.load(Ordering::SeqCst) != 0 {
            return Ok(());
        }
        staged.into_iter().try_for_each(|(file, path)| {
            file.persist(&path).map(drop).map_err(|error| Failure::io(&path, error.error))
        })
    });
    IDLE.store(true, Ordering::SeqCst);
    match SIGNAL.load(Ordering::SeqCst) {
        0 => outcome,
        signal => std::process::exit(128 + signal as i32),
    }
}

/// An error without the temporary file's name.
fn cause(error: &io::Error) -> String {
    error.to_string().split(" at path ").next().unwrap_or_default().into()
}

fn stage(
    path: &Path,
    bytes: &[u8],
    model: Option<&Metadata>,
) -> io::Result<(NamedTempFile, PathBuf)> {
    // A link is followed, so that the file behind it changes and the link stays.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let old = std::fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("a folder or device is in its place"));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let create = |path: &Path| std::fs::File::create_new(path);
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
    Ok((file, path))
}
