//! Finding inputs, and writing outputs so that a failure leaves what was there.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use poser_figure::{Code, Library};
use signal_hook::{consts, flag};
use tempfile::TempPath;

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

/// A Mac leaves a `._` twin of each file in archives.
pub fn is_mac_twin(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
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
        if entry.path().is_file() && wanted(entry.path()) && !is_mac_twin(entry.path()) {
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
    let is_pose = |path: &Path| {
        has_extension(path, &["pz2", "p2z", "hd2", "hdz", "fc2", "fcz", "bvh", "sna"])
    };
    Ok(paths.iter().map(|path| expand(path, is_pose)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// Refuses an output that is one of the `inputs`, under any name.
pub fn refuse_overwrite(output: &Path, inputs: &[PathBuf]) -> Result<(), Failure> {
    let Ok(real) = dunce::canonicalize(output) else { return Ok(()) };
    if inputs.iter().any(|input| dunce::canonicalize(input).is_ok_and(|input| input == real)) {
        return Err(overwrites_input(output));
    }
    Ok(())
}

pub fn overwrites_input(output: &Path) -> Failure {
    let output = output.display();
    Failure::Usage(format!("{output} is an input, and would be overwritten; give another output"))
}

/// A value that is equal for all spellings of one file's path, whether or not the file exists yet.
pub fn identity(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = |known: &Path| {
        let mut real = dunce::canonicalize(known).ok()?;
        real.extend(whole.strip_prefix(known).ok()?);
        Some(real)
    };
    let real = whole.ancestors().find_map(resolved).unwrap_or_else(|| whole.clone());
    if cfg!(any(windows, target_os = "macos")) {
        real.to_string_lossy().to_lowercase().into()
    } else {
        real
    }
}

pub fn make_folder_for(file: &Path) -> Result<(), Failure> {
    let Some(folder) = file.parent() else { return Ok(()) };
    std::fs::create_dir_all(folder).map_err(|error| Failure::io(folder, error))
}

/// Writes all of the files or none.
pub fn write(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<(), Failure> {
    let mut places = BTreeSet::new();
    if let Some((path, _)) = files.iter().find(|(path, _)| !places.insert(identity(path))) {
        return Err(Failure::Usage(format!(
            "two outputs would both be written to {}; give each a file of its own",
            path.display()
        )));
    }
    files.iter().try_for_each(|(path, _)| refuse_overwrite(path, inputs))?;
    let outputs = files.iter().map(|(path, bytes)| Output { path, bytes, model: None });
    write_all(&outputs.collect::<Vec<_>>())
}

/// An edit of a Poser file in its place.
pub struct Replacement {
    pub path: PathBuf,
    /// The text that was edited, unpacked.
    pub old: Vec<u8>,
    /// The bytes to write.
    pub new: Vec<u8>,
}

/// Replaces a Poser file whose text was `old`, and returns the backup that now holds that.
pub fn replace(path: &Path, old: &[u8], new: Vec<u8>) -> Result<PathBuf, Failure> {
    Ok(replace_all(&[Replacement { path: path.into(), old: old.into(), new }])?.remove(0))
}

/// Replaces all of the files or none, and returns their backups in the same order.
pub fn replace_all(replacements: &[Replacement]) -> Result<Vec<PathBuf>, Failure> {
    let mut real_paths = BTreeSet::new();
    for Replacement { path, .. } in replacements {
        if !real_paths.insert(dunce::canonicalize(path).map_err(|error| Failure::io(path, error))?)
        {
            return Err(Failure::Usage(format!("{} is given twice; give it once", path.display())));
        }
    }
    // An edit that had to wait for these finds the text changed.
    let _locks = lock(&real_paths)?;
    let backups = replacements.iter().map(Backup::of).collect::<Result<Vec<_>, _>>()?;
    let old = backups.iter().map(|Backup { path, bytes, model }| Output {
        path,
        bytes,
        model: Some(model),
    });
    let new = replacements.iter().zip(&backups).map(|(replacement, backup)| Output {
        path: &replacement.path,
        bytes: &replacement.new,
        model: Some(&backup.model),
    });
    write_all(&old.chain(new).collect::<Vec<_>>())?;
    Ok(backups.into_iter().map(|backup| backup.path).collect())
}

/// Makes other edits of these files wait. The files themselves stay closed, since Windows neither
/// reads a locked file nor replaces an open one.
fn lock(files: &BTreeSet<PathBuf>) -> Result<Vec<File>, Failure> {
    let hold = |path: &Path, file: io::Result<File>| {
        file.and_then(|file| file.lock().map(|()| file)).map_err(|error| Failure::io(path, error))
    };
    if cfg!(windows) {
        // Windows locks no folder, but its temporary folder is the user's own.
        let path = std::env::temp_dir().join("sinew-edit.lock");
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        return Ok(vec![hold(&path, file)?]);
    }
    // Every edit takes them in the same order, so that no two wait for each other.
    let folders: BTreeSet<_> = files.iter().filter_map(|file| file.parent()).collect();
    folders.into_iter().map(|folder| hold(folder, File::open(folder))).collect()
}

/// A file as it is before an edit, and the place for that.
struct Backup {
    path: PathBuf,
    bytes: Vec<u8>,
    model: Metadata,
}

impl Backup {
    fn of(Replacement { path, old, .. }: &Replacement) -> Result<Self, Failure> {
        let model = path.metadata().map_err(|error| Failure::io(path, error))?;
        if model.permissions().readonly() {
            return Err(cannot_write(path, &io::Error::other(READ_ONLY)));
        }
        let bytes = read(path)?;
        if poser_syntax::gzip::decompress(bytes.clone()).ok().as_ref() != Some(old) {
            let message =
                "this file was changed while it was being edited, so the edit is not saved";
            return Err(Finding::error(Code::Io.name(), path, message, "run the edit again").into());
        }
        // An earlier backup is never replaced.
        let names = ["bak".into()].into_iter().chain((2..).map(|number| format!("{number}.bak")));
        let path = names
            .map(|name| path.with_added_extension(name))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default();
        Ok(Self { path, bytes, model })
    }
}

#[derive(Clone, Copy)]
struct Output<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    /// The file gets this mode and owner, or else the mode of the file that it replaces.
    model: Option<&'a Metadata>,
}

/// Writes every file beside its place, then renames them all into place.
fn write_all(outputs: &[Output]) -> Result<(), Failure> {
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
        let is_last = done.len() + 1 == outputs.len();
        let before = (!is_last && place.exists()).then(|| std::fs::read(&place)).transpose();
        match before.and_then(|before| Ok(temporary.persist(&place).map(|()| before)?)) {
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

fn put_back(path: &Path, before: Option<&[u8]>, model: Option<&Metadata>) -> io::Result<()> {
    let Some(bytes) = before else { return std::fs::remove_file(path) };
    let (temporary, place) = stage(Output { path, bytes, model })?;
    Ok(temporary.persist(place)?)
}

const READ_ONLY: &str = "it is read-only";

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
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
