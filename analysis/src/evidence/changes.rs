//! What a diff says: which lines were edited, and which lie beside a deletion.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::change::{Changed, Deletion};
use crate::model::{Dataset, Element, Id, Kind};

pub(crate) struct Changes {
    /// For each of a dataset's files, the lines that the change touched.
    touched: Vec<BTreeSet<u32>>,
    /// The deletions, by the file and the lines that they alone touched.
    deletions: HashMap<(Id, u32), Deletion>,
}

impl Changes {
    /// If `changed` is empty, the dataset's own change counts.
    pub(super) fn new(data: &Dataset, changed: &Changed) -> Self {
        let (is_own, files) = (changed.is_empty(), OnceCell::new());
        let named = |path: &str| files.get_or_init(|| data.file_index()).named(path);
        let mut touched = vec![BTreeSet::new(); data.files.len()];
        for (path, lines) in if is_own { &data.changed } else { changed } {
            named(path).into_iter().for_each(|file| touched[file as usize].extend(lines));
        }
        let mut deletions = HashMap::default();
        for (path, deletion) in data.deletions.iter().filter(|_| is_own) {
            for file in named(path) {
                deletions.extend(deletion.beside().map(|line| ((file, line), deletion.clone())));
            }
        }
        Self { touched, deletions }
    }

    /// Whether the change touched the element.
    pub(crate) fn touch(&self, element: &Element) -> bool {
        self.touched.get(element.file as usize).is_some_and(|lines| match element.kind {
            Kind::File => !lines.is_empty(),
            _ => lines.range(element.line..=element.last_line()).next().is_some(),
        })
    }

    /// The deletion beside a line that has not changed itself.
    pub(crate) fn deletion(&self, element: &Element) -> Option<&Deletion> {
        self.deletions.get(&(element.file, element.line)).filter(|_| !element.kind.is_group())
    }
}
