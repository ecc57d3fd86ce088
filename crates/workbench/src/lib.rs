#![doc = include_str!("../README.md")]

mod answer;
mod command;
mod conversion;
mod figure;
mod files;
mod repair;
mod routes;
mod server;
mod viewer;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sinew::poser_figure::Library;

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

/// A request that panicked leaves each of these whole, and must not stop the next.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
