//! Keeps the text of the files that git ignores out of what is kept or uploaded.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use crosstab_analysis::{Dataset, Snippets};
use crosstab_runner::{is_generated, walk};

use super::Options;
use crate::git;

/// No more ignored files than these are searched, and no more bytes of them.
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 64 << 20;
/// As in git, a file with a zero among so many first bytes is not text.
const HEAD: u64 = 8000;

/// The dataset as it may be kept or uploaded: without the sources that git ignores, and without
/// what the tested code may have read from other ignored files.
pub(crate) fn publishable<'a>(data: &'a Dataset, options: &Options) -> Cow<'a, Dataset> {
    let folder = options.source_folder();
    let ignored = git::ignored(folder, data.texts().map(|(path, _)| path));
    let mut data = Cow::Borrowed(data);
    if !ignored.is_empty() {
        data.to_mut().drop_texts(&ignored);
    }
    let private = private_snippets(&data, folder);
    if !private.is_empty() {
        data.to_mut().withhold(&private);
    }
    data
}

/// The snippets that an ignored file has, and none of the dataset's sources.
fn private_snippets(data: &Dataset, folder: &Path) -> BTreeSet<String> {
    let Snippets { of_values, of_messages, of_names } = data.snippets();
    let all = Vec::from_iter(of_values.iter().chain(&of_messages).chain(&of_names));
    let files = if all.is_empty() { Vec::new() } else { ignored_files(folder) };
    if files.is_empty() {
        return BTreeSet::new();
    }
    // The default kind takes quadratic time to build for a long snippet that repeats itself.
    let kind = Some(AhoCorasickKind::ContiguousNFA);
    let Ok(finder) = AhoCorasick::builder().kind(kind).ascii_case_insensitive(true).build(&all)
    else {
        return of_values;
    };
    let found_in = |text: &[u8]| -> BTreeSet<&String> {
        let mut is_found = vec![false; all.len()];
        finder.find_overlapping_iter(text).for_each(|it| is_found[it.pattern()] = true);
        all.iter().zip(is_found).filter_map(|(&snippet, is)| is.then_some(snippet)).collect()
    };
    let (mut private, mut room) = (BTreeSet::new(), MOST_BYTES);
    for text in files.iter().filter_map(|path| text_of(path, &mut room)) {
        let found = found_in(&text);
        let is_report = found.iter().any(|it| of_names.contains(*it));
        private.extend(found.into_iter().filter(|it| !is_report || of_values.contains(*it)));
    }
    // Any value may come from the files that were not searched.
    if room == 0 || files.len() > MOST_FILES {
        private.extend(&of_values);
    }
    for (_, text) in data.texts() {
        if !private.is_empty() {
            private = &private - &found_in(text.as_bytes());
        }
    }
    private.into_iter().cloned().collect()
}

/// The ignored files outside the folders of installed packages, caches and builds.
fn ignored_files(folder: &Path) -> Vec<PathBuf> {
    let tops = git::ignored_entries(folder).into_iter().filter(|top| !is_generated(top));
    let entries =
        tops.flat_map(|top| walk(&top, &[]).filter_entry(|it| !is_generated(it.path())).build());
    let paths = entries.flatten().map(|entry| entry.into_path());
    paths.filter(|path| path.is_file()).take(MOST_FILES + 1).collect()
}

/// As much of a text file as there is `room` for.
fn text_of(path: &Path, room: &mut u64) -> Option<Vec<u8>> {
    let (file, mut text) = (File::open(path).ok().filter(|_| *room > 0)?, Vec::new());
    (&file).take(HEAD).read_to_end(&mut text).ok()?;
    if text.contains(&0) {
        return None;
    }
    file.take(*room).read_to_end(&mut text).ok()?;
    *room = room.saturating_sub(text.len() as u64);
    Some(text)
}
