//! Knows the files that are as sinew wrote them, by their checksums.
//!
//! A file with room for a comment carries its own: its [seal]. The others' are in a list in their
//! folder. A list that is lost or damaged costs a backup, and never a file.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::seal;

/// The name of a folder's list.
pub const LIST: &str = ".sinew-written";
const HEADING: &str = "# sinew wrote these files, and replaces them while their checksums hold.\n";

/// Checksums by the file's name.
type Checksums = BTreeMap<String, String>;

#[derive(Default)]
pub struct Written {
    /// By the list's path. A run reads each once.
    lists: HashMap<PathBuf, List>,
}

struct List {
    checksums: Checksums,
    /// Whether this run has dropped the lines that later ones overrule.
    is_tidy: bool,
}

impl Written {
    /// Whether sinew wrote `bytes` at `path`.
    pub fn has(&mut self, path: &Path, bytes: &[u8]) -> bool {
        seal::holds(path, bytes)
            || is_bare_layout(bytes)
            || self.list_for(path).checksums.get(&name_of(path)) == Some(&checksum(bytes))
    }

    /// Notes that `bytes` are now at `path`.
    pub fn add(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.has(path, bytes) {
            return Ok(());
        }
        let (name, checksum) = (name_of(path), checksum(bytes));
        let list = self.list_for(path);
        let mut file = open_locked(&path.with_file_name(LIST), true)?;
        if !list.is_tidy {
            list.checksums = parse(&mut file)?;
            let lines: String = list.checksums.iter().map(line).collect();
            file.rewind()?;
            file.write_all(format!("{HEADING}{lines}").as_bytes())?;
            file.set_len((HEADING.len() + lines.len()) as u64)?;
            list.is_tidy = true;
        }
        file.seek(io::SeekFrom::End(0))?;
        file.write_all(line((&name, &checksum)).as_bytes())?;
        list.checksums.insert(name, checksum);
        Ok(())
    }

    fn list_for(&mut self, file: &Path) -> &mut List {
        self.lists.entry(file.with_file_name(LIST)).or_insert_with_key(|path| {
            let checksums = open_locked(path, false).and_then(|mut file| parse(&mut file));
            List { checksums: checksums.unwrap_or_default(), is_tidy: false }
        })
    }
}

/// A `.layout` file of format 1 is in no list, and has nothing but its own mark and a checksum.
fn is_bare_layout(bytes: &[u8]) -> bool {
    let sum = bytes.trim_ascii_end().strip_prefix(b"sinew textures 1 ");
    sum.is_some_and(|sum| sum.len() == 16 && sum.iter().all(u8::is_ascii_hexdigit))
}

/// The jobs of `make -j` share a folder's list.
fn open_locked(path: &Path, to_write: bool) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(not_a_list());
    }
    let file = File::options().read(true).write(to_write).create(to_write).open(path)?;
    if to_write { file.lock() } else { file.lock_shared() }?;
    Ok(file)
}

fn not_a_list() -> io::Error {
    io::Error::other(format!("the {LIST} beside it is not sinew's list"))
}

/// The last line for a name holds.
fn parse(file: &mut File) -> io::Result<Checksums> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines();
    if lines.next().is_some_and(|first| first != HEADING.trim_end()) {
        return Err(not_a_list());
    }
    let entries = lines.filter_map(|line| line.split_once(' '));
    Ok(entries.map(|(checksum, name)| (name.into(), checksum.into())).collect())
}

fn line((name, checksum): (&String, &String)) -> String {
    format!("{checksum} {name}\n")
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "?")
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", const_fnv1a_hash::fnv1a_hash_64(bytes, None))
}
