//! Tells like names apart, by a number after the later ones.

use std::collections::{HashMap, HashSet};

/// Gives out names, and none twice. The second `a` is `a.2`.
#[derive(Clone, Debug, Default)]
pub struct UniqueNames {
    are_files: bool,
    taken: HashSet<String>,
    /// The last number that was put after each name.
    numbers: HashMap<String, usize>,
}

impl UniqueNames {
    /// For the stems of files. The second `a` is `a-2`, and letter case tells none apart, since on
    /// some file systems it does not.
    pub fn for_files() -> Self {
        Self { are_files: true, ..Self::default() }
    }

    /// `name`, with a number if it is taken.
    pub fn take(&mut self, name: &str) -> String {
        let mut free = name.to_owned();
        while !self.reserve(&free) {
            let number = self.numbers.entry(self.key(name)).or_insert(1);
            *number += 1;
            free = format!("{name}{}{number}", if self.are_files { '-' } else { '.' });
        }
        free
    }

    /// Each of `names`. The first of each spelling keeps it.
    pub(crate) fn all(names: Vec<String>) -> Vec<String> {
        let mut unique = Self::default();
        let are_first: Vec<_> = names.iter().map(|name| unique.reserve(name)).collect();
        let name =
            |(name, is_first): (String, bool)| if is_first { name } else { unique.take(&name) };
        names.into_iter().zip(are_first).map(name).collect()
    }

    /// Takes just this name, and tells whether it was free.
    pub(crate) fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(self.key(name))
    }

    fn key(&self, name: &str) -> String {
        if self.are_files { name.to_lowercase() } else { name.into() }
    }
}

#[test]
fn a_number_takes_no_given_name_and_files_ignore_case() {
    let names = ["a", "a", "a.2", "A", "a"].map(String::from);
    assert_eq!(UniqueNames::all(names.into()), ["a", "a.3", "a.2", "A", "a.4"]);
    let mut files = UniqueNames::for_files();
    assert_eq!(["a-2", "a", "A"].map(|name| files.take(name)), ["a-2", "a", "A-3"]);
}
