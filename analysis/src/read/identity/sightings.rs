//! What a reader notes of each file as it goes: its package, and the files listed with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::paths;
use crate::base::sets::Sets;
use crate::model::Id;
use crate::read::FormatTag;

/// What a relative path is relative to.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Home {
    /// Nothing says.
    #[default]
    Unknown,
    /// A folder above the input, which looks like a package's.
    Folder(Arc<str>),
    /// A module that the input names.
    Module(Arc<str>),
}

pub(super) struct Sighting {
    pub home: Home,
    /// The format that first listed the file.
    pub format: FormatTag,
}

#[derive(Default)]
pub(crate) struct Sightings {
    /// By the files' ids. A file that no input listed has none.
    seen: Vec<Option<Sighting>>,
    sites: Sets,
    /// A file of the project that the current test lists.
    previous: Option<usize>,
}

impl Sightings {
    pub(crate) fn note(&mut self, file: Id, home: &Home, format: FormatTag) {
        if self.seen.len() <= file as usize {
            self.seen.resize_with(file as usize + 1, || None);
        }
        self.seen[file as usize].get_or_insert_with(|| Sighting { home: home.clone(), format });
    }

    /// Notes that the current test lists this file, with the others since [`end_test`](Self::end_test).
    pub(crate) fn link(&mut self, file: Id, path: &str) {
        let file = file as usize;
        // Every test lists much the same files, so most are linked already.
        let is_linked = self.previous.is_some_and(|other| self.site(other) == self.site(file));
        if !is_linked && !is_installed(path) {
            let first = *self.previous.get_or_insert(file);
            self.sites.join(first, file);
        }
    }

    pub(crate) fn end_test(&mut self) {
        self.previous = None;
    }

    pub(crate) fn has_homes(&self) -> bool {
        self.all().any(|(_, seen)| seen.home != Home::Unknown)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (usize, &Sighting)> {
        self.seen.iter().enumerate().filter_map(|(id, seen)| Some((id, seen.as_ref()?)))
    }

    pub(super) fn site(&self, file: usize) -> usize {
        self.sites.find(file)
    }
}

/// Whether it belongs to a toolchain or a library, whose path is the same beside every checkout.
pub(super) fn is_installed(path: &str) -> bool {
    const ROOTS: [&str; 9] = [
        "/usr/include/",
        "/usr/lib",
        "/usr/local/include/",
        "/usr/local/lib",
        "/opt/hostedtoolcache/",
        "/rustc/",
        "/nix/",
        "/Library/",
        "/Applications/",
    ];
    const FOLDERS: [&str; 6] =
        ["/.cargo/", "/.rustup/", "/site-packages/", "/include/c++/", "/.conan", ":/Program Files"];
    ROOTS.iter().any(|root| path.starts_with(root))
        || FOLDERS.iter().any(|folder| path.contains(folder))
}

/// The package of each folder that holds coverage. It is empty unless there are several packages.
#[derive(Debug, Default)]
pub(crate) struct Homes(pub(super) BTreeMap<String, Home>);

impl Homes {
    pub(crate) fn of_input(&self, name: &str) -> Home {
        self.0.get(paths::folder(name)).cloned().unwrap_or_default()
    }
}
