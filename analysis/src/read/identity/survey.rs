//! What all the readers together know of each path, and what is decided of it.

use std::collections::{BTreeMap, BTreeSet};

use super::Home;
use crate::base::problem::Problem;
use crate::base::sets::Sets;
use crate::model::Kind;
use crate::read::{Reader, Role};

/// A path as an input has it, with the package that it is relative to.
pub(super) type Key<'a> = (&'a str, &'a Home);

/// What all the readers together know of a path.
#[derive(Default)]
pub(super) struct Known<'a> {
    pub formats: BTreeSet<&'a str>,
    /// Files that some test lists together have the same number here.
    pub site: usize,
    /// Where it is in each reader that has it.
    pub places: Vec<(usize, usize)>,
    /// Whether an input lists all its lines, and not only those that ran.
    pub is_complete: bool,
}

/// How two files' lists of lines compare.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    /// They cannot be compared.
    Unknown,
    /// They are the same, and there are this many.
    Equal(usize),
    /// One holds the other, as when a test binary links less code.
    Nested,
    Clash,
}

/// Every path that an input lists.
pub(super) struct Survey<'a> {
    pub readers: &'a [Reader],
    pub files: BTreeMap<Key<'a>, Known<'a>>,
    /// For each reader and file, its lines. They are gathered only if two files must be compared.
    lines: std::cell::OnceCell<Vec<Vec<Vec<u32>>>>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(readers: &'a [Reader]) -> Self {
        let mut files: BTreeMap<Key<'a>, Known<'a>> = BTreeMap::new();
        let mut sites = Sets::default();
        let mut first = 0;
        for (at, reader) in readers.iter().enumerate() {
            for (id, seen) in reader.sightings.all() {
                let key = (&*reader.catalogue.files[id].path, &seen.home);
                let known = files
                    .entry(key)
                    .or_insert_with(|| Known { site: first + id, ..Known::default() });
                sites.join(known.site, first + reader.sightings.site(id));
                known.formats.insert(seen.format.name);
                known.places.push((at, id));
                known.is_complete |= seen.format.role != Role::PartialCoverage;
            }
            first += reader.catalogue.files.len();
        }
        files.values_mut().for_each(|known| known.site = sites.find(known.site));
        Self { readers, files, lines: Default::default() }
    }

    pub(super) fn lines(&self, known: &Known<'_>) -> BTreeSet<u32> {
        let of_reader = |reader: &Reader| {
            let mut lines = vec![Vec::new(); reader.catalogue.files.len()];
            for element in
                reader.catalogue.elements.iter().filter(|element| element.kind == Kind::Line)
            {
                lines
                    .get_mut(element.file as usize)
                    .into_iter()
                    .for_each(|all| all.push(element.line));
            }
            lines
        };
        let lines = self.lines.get_or_init(|| self.readers.iter().map(of_reader).collect());
        known.places.iter().flat_map(|&(reader, file)| &lines[reader][file]).copied().collect()
    }

    pub(super) fn compare(&self, a: &Known<'_>, b: &Known<'_>) -> Lines {
        // Tools differ on which lines are executable.
        if !a.is_complete || !b.is_complete || a.formats != b.formats {
            return Lines::Unknown;
        }
        match [a, b].map(|known| self.lines(known)) {
            [a, b] if a == b => Lines::Equal(a.len()),
            [a, b] if a.is_subset(&b) || b.is_subset(&a) => Lines::Nested,
            _ => Lines::Clash,
        }
    }
}

/// The path that each file ends up with, and what the user should know of that.
#[derive(Default)]
pub(crate) struct Identities {
    /// The new paths, by the index of a reader and of a file in it.
    renamed: BTreeMap<(usize, usize), String>,
    pub warnings: Vec<Problem>,
}

impl Identities {
    pub(super) fn rename(&mut self, known: &Known<'_>, path: &str) {
        self.renamed.extend(known.places.iter().map(|&place| (place, path.into())));
    }

    pub(super) fn of(&self, known: &Known<'_>) -> Option<&str> {
        self.path(known.places[0].0, known.places[0].1)
    }

    /// The new path of a reader's file, if it has one.
    pub(crate) fn path(&self, reader: usize, file: usize) -> Option<&str> {
        self.renamed.get(&(reader, file)).map(String::as_str)
    }

    pub(crate) fn renames_any(&self) -> bool {
        !self.renamed.is_empty()
    }
}
