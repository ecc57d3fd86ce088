//! The names in folders, so that a path in another letter case costs no more than an exact one.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

use crate::source::decode;

/// A folder's names, by their [`folded`] form: each as the disk has it, and composed.
struct Listing {
    changed: SystemTime,
    encoding: &'static Encoding,
    names: HashMap<String, Vec<(OsString, String)>>,
}

#[derive(Clone, Default)]
pub(crate) struct Listings {
    folders: Arc<Mutex<HashMap<PathBuf, Listing>>>,
    /// For each Runtime that was searched, all its files by their folded names.
    trees: Arc<Mutex<HashMap<PathBuf, Named>>>,
}

type Named = HashMap<String, Vec<PathBuf>>;

impl std::fmt::Debug for Listings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Listings")
    }
}

/// In lower case, and with accents composed, which Macs store apart from their letters.
pub(crate) fn folded(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase()
}

impl Listings {
    /// The files of this name anywhere in a Runtime, as it was when it was first searched.
    pub fn search(&self, runtime: &Path, name: &str) -> Vec<PathBuf> {
        let list = || {
            let mut all = Named::new();
            for entry in walkdir::WalkDir::new(runtime)
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file())
            {
                all.entry(folded(&entry.file_name().to_string_lossy()))
                    .or_default()
                    .push(entry.into_path());
            }
            all
        };
        let mut trees = self.trees.lock().expect("nothing panics with the lock held");
        trees
            .entry(runtime.into())
            .or_insert_with(list)
            .get(&folded(name))
            .cloned()
            .unwrap_or_default()
    }

    /// The entry of `folder` that `name` stands for, and whether their letter case differs.
    pub fn find(
        &self,
        folder: &Path,
        name: &str,
        encoding: &'static Encoding,
    ) -> Option<(OsString, bool)> {
        let changed = folder.metadata().ok()?.modified().ok()?;
        let mut all = self.folders.lock().expect("nothing panics with the lock held");
        if !all
            .get(folder)
            .is_some_and(|known| known.changed == changed && known.encoding == encoding)
        {
            let mut entries: Vec<_> =
                folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()).collect();
            entries.sort();
            let mut names: HashMap<_, Vec<_>> = HashMap::new();
            for name in entries {
                let spelt = name
                    .to_str()
                    .map_or_else(|| decode(name.as_encoded_bytes(), encoding).0, str::to_owned);
                names.entry(folded(&spelt)).or_default().push((name, spelt.nfc().collect()));
            }
            all.insert(folder.into(), Listing { changed, encoding, names });
        }
        // Of names that fold alike, it is the exact one, or else the first in order.
        let alike = all[folder].names.get(&folded(name))?;
        let (found, spelt) = alike.iter().find(|(own, _)| own == name).or(alike.first())?;
        Some((found.clone(), !spelt.chars().eq(name.nfc())))
    }
}
