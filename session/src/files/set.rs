//! The files that make one result, gathered over any number of drops.
//!
//! A set only names files. It is generic over their content, which a browser holds as blobs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{SIDES, root, tails, within};

/// What a drop is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Anywhere,
    /// One of the [`SIDES`] of a comparison.
    Side(usize),
    /// The sources of the study's case with this name.
    Case(String),
}

/// A file as the user gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Given<C> {
    /// Its path from what was dropped or picked, that folder's name included.
    pub path: String,
    /// When it was last written, in milliseconds.
    pub modified: u64,
    pub size: u64,
    /// A checksum, or 0 if none was taken.
    pub digest: u32,
    pub content: C,
}

impl<C> Given<C> {
    /// Equal for one file that is given twice.
    fn stamp(&self) -> (u64, &str, u64, u32) {
        (self.modified, &self.path, self.size, self.digest)
    }
}

/// How a [`Session`](crate::Session) knows a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// Folders of our own that come before the path, such as `drop 2/`.
    pub shelf: String,
    pub path: String,
    pub place: Place,
    /// The number of its drop. Only on a side does a later drop count for more.
    pub turn: usize,
}

/// What the user has said about the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// Files, folders and archives, by their names in the session.
    pub left_out: BTreeSet<String>,
    /// Which of 0 and 1 means failure in a table.
    pub fail_value: Option<u8>,
}

/// What a drop changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Added {
    /// How many of its files were not in the set, or were left out.
    pub new: usize,
    /// How many earlier files it replaced, because they had changed on disk.
    pub replaced: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Held<C> {
    given: Given<C>,
    /// What is left out: an empty text for the whole, or a slash and a path inside an archive.
    left_out: BTreeSet<String>,
}

/// Files that were given together, so that they must stay in one folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Batch<C> {
    place: Place,
    turn: usize,
    files: Vec<Held<C>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileSet<C> {
    batches: Vec<Batch<C>>,
    pub fail_value: Option<u8>,
    /// Folders that the front end did not look into.
    pub unopened: BTreeSet<String>,
}

impl<C> Default for FileSet<C> {
    fn default() -> Self {
        Self { batches: Vec::new(), fail_value: None, unopened: BTreeSet::new() }
    }
}

impl<C> FileSet<C> {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// The earlier files that these may be later versions of, to judge by their paths.
    pub fn namesakes(&self, place: &Place, new: &[Given<C>]) -> Vec<&Given<C>> {
        let paths: BTreeSet<&str> = new.iter().map(|file| &*file.path).collect();
        let ends: BTreeSet<&str> = paths.iter().flat_map(|path| tails(path)).collect();
        let [roots, parts] = [&paths, &ends].map(|all| {
            let folders = all.iter().map(|path| root(path)).filter(|root| root.ends_with('/'));
            folders.collect::<BTreeSet<_>>()
        });
        let is_related = |path: &str| {
            ends.contains(path)
                || parts.contains(root(path))
                || tails(path).any(|tail| paths.contains(tail) || roots.contains(root(tail)))
        };
        // A side keeps all its drops, and the session takes the last run.
        let is_open = |batch: &&Batch<C>| batch.place == *place && !matches!(place, Place::Side(_));
        let held = self.batches.iter().filter(is_open).flat_map(|batch| &batch.files);
        held.map(|held| &held.given).filter(|old| is_related(&old.path)).collect()
    }

    /// Adds a drop. It replaces those of its [`namesakes`](Self::namesakes) that have changed on
    /// disk, and a folder with such a file if the drop has that folder again. Other namesakes stay.
    pub fn add(
        &mut self,
        place: Place,
        mut new: Vec<Given<C>>,
        has_changed: impl Fn(&Given<C>) -> bool,
    ) -> Added {
        let mut added = Added::default();
        let turn = self.batches.iter().map(|batch| batch.turn + 1).max().unwrap_or(0);
        let own = |(modified, path, size, digest): (_, &str, _, _)| {
            (modified, path.to_owned(), size, digest)
        };
        let mut stale = self.namesakes(&place, &new);
        stale.retain(|old| has_changed(old));
        let stale: BTreeSet<_> = stale.into_iter().map(|old| own(old.stamp())).collect();
        let roots: BTreeSet<&str> = new.iter().map(|file| root(&file.path)).collect();
        let stamps: BTreeSet<_> = new.iter().map(Given::stamp).collect();
        let mut known = BTreeSet::new();
        for batch in self.batches.iter_mut().filter(|batch| batch.place == place) {
            let is_stale = |held: &Held<C>| stale.contains(&own(held.given.stamp()));
            let again = batch.files.iter().filter(|held| is_stale(held));
            let again =
                again.map(|held| root(&held.given.path)).filter(|root| roots.contains(root));
            let again: BTreeSet<String> = again.map(String::from).collect();
            batch.files.retain_mut(|held| {
                let is_back = stamps.contains(&held.given.stamp());
                if is_back && std::mem::take(&mut held.left_out).is_empty() {
                    known.insert(own(held.given.stamp()));
                }
                let goes = is_stale(held) || again.contains(root(&held.given.path));
                added.replaced += usize::from(goes && !is_back);
                !goes
            });
        }
        added.new = new.len() - known.len().min(new.len());
        self.batches.retain(|batch| !batch.files.is_empty());

        // Loose files of one drop can share a name, when they come from a search's results.
        new.sort_by(|a, b| a.stamp().cmp(&b.stamp()));
        let (first, mut seen) = (self.batches.len(), BTreeMap::new());
        for given in new {
            let nth = *seen.entry(given.path.clone()).and_modify(|nth| *nth += 1).or_insert(0);
            if self.batches.len() == first + nth {
                self.batches.push(Batch { place: place.clone(), turn, files: Vec::new() });
            }
            self.batches[first + nth].files.push(Held { given, left_out: BTreeSet::new() });
        }
        added
    }

    /// Each batch's shelf. A browser hides where a drop came from, so one with a path that another
    /// file has goes into a folder of its own. The files decide which one, and not their order.
    fn shelves(&self) -> Vec<String> {
        let stamps = |at: usize| self.batches[at].files.iter().map(|held| held.given.stamp());
        let mut order: Vec<usize> = (0..self.batches.len()).collect();
        order.sort_by(|&a, &b| stamps(a).cmp(stamps(b)));
        let (mut shelves, mut taken) = (vec![String::new(); order.len()], BTreeMap::new());
        for at in order {
            let base = match &self.batches[at].place {
                Place::Anywhere => String::new(),
                Place::Case(name) => format!("sources of {name}/"),
                Place::Side(side) => format!("{}/", SIDES[*side]),
            };
            let turn =
                matches!(self.batches[at].place, Place::Side(_)).then_some(self.batches[at].turn);
            let numbered = (2..).map(|number| format!("{base}drop {number}/"));
            let has_room = |shelf: &String| {
                let occupant = |path: &str| taken.get(&(turn, format!("{shelf}{path}")));
                stamps(at).all(|stamp| occupant(stamp.1).is_none_or(|other| *other == stamp))
            };
            let shelf =
                [base.clone()].into_iter().chain(numbered).find(has_room).unwrap_or_default();
            taken.extend(stamps(at).map(|stamp| ((turn, format!("{shelf}{}", stamp.1)), stamp)));
            shelves[at] = shelf;
        }
        shelves
    }

    /// The files for a session, each once.
    pub fn labelled(&self) -> Vec<(Label, &Given<C>)> {
        let mut files = BTreeMap::new();
        for (batch, shelf) in self.batches.iter().zip(self.shelves()) {
            for Held { given, .. } in &batch.files {
                let (path, place, turn) = (given.path.clone(), batch.place.clone(), batch.turn);
                let key =
                    (format!("{shelf}{path}"), matches!(place, Place::Side(_)).then_some(turn));
                files.insert(key, (Label { shelf: shelf.clone(), path, place, turn }, given));
            }
        }
        files.into_values().collect()
    }

    pub fn choices(&self) -> Choices {
        let mut choices = Choices { fail_value: self.fail_value, ..Choices::default() };
        for (batch, shelf) in self.batches.iter().zip(self.shelves()) {
            for Held { given, left_out } in &batch.files {
                let path = &given.path;
                choices.left_out.extend(left_out.iter().map(|part| format!("{shelf}{path}{part}")));
            }
        }
        choices
    }

    /// Leaves out the file, folder or archive that the session knows by this name, or puts it back.
    pub fn leave_out(&mut self, name: &str, is_out: bool) {
        let shelves = self.shelves();
        for (batch, shelf) in self.batches.iter_mut().zip(shelves) {
            for Held { given, left_out } in &mut batch.files {
                let own = format!("{shelf}{}", given.path);
                let whole = within(&own, name).map(|_| "");
                let Some(part) = whole.or_else(|| within(name.trim_end_matches('/'), &own)) else {
                    continue;
                };
                if is_out {
                    left_out.insert(part.into());
                } else {
                    left_out.retain(|out| within(out, part).or(within(part, out)).is_none());
                }
            }
        }
    }

    /// The same set with other content, as for storing it.
    pub fn map<D>(&self, mut content: impl FnMut(&C) -> D) -> FileSet<D> {
        let mut held = |Held { given, left_out }: &Held<C>| {
            let Given { modified, size, digest, .. } = *given;
            let (path, content) = (given.path.clone(), content(&given.content));
            Held {
                given: Given { path, modified, size, digest, content },
                left_out: left_out.clone(),
            }
        };
        let batch = |Batch { place, turn, files }: &Batch<C>| Batch {
            place: place.clone(),
            turn: *turn,
            files: files.iter().map(&mut held).collect(),
        };
        let batches = self.batches.iter().map(batch).collect();
        FileSet { batches, fail_value: self.fail_value, unopened: self.unopened.clone() }
    }
}
