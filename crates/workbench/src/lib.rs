#![doc = include_str!("../README.md")]

mod answer;
mod conversion;
mod figure;
mod files;
mod repair;
mod routes;
mod server;
mod viewer;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sinew::poser_figure::Library;
use sinew::{Conversion, Error, Options};

pub use server::Server;
pub use viewer::viewer_page;

/// What to open.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// A character or a folder. With none, the page says where to start.
    pub opened: Option<PathBuf>,
    /// More Runtimes, and the code page.
    pub library: Library,
}

/// What the page does just as the command line would.
pub trait Host: Send + Sync + 'static {
    /// What `sinew convert` makes of these words, which follow the program's name.
    ///
    /// # Errors
    /// If it would refuse them.
    fn options(&self, words: &[OsString]) -> Result<Options, Error>;

    /// The labels and values that it would print of the result.
    fn summary(&self, done: &Conversion, options: &Options) -> Vec<(String, String)>;

    /// Replaces a file whose text was `old`, as `--in-place` does, and returns the backup.
    ///
    /// # Errors
    /// If the file has changed, or cannot be written.
    fn replace(&self, path: &Path, old: &[u8], new: Vec<u8>) -> Result<PathBuf, Error>;
}

/// A request that panicked leaves each of these whole, and must not stop the next.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
