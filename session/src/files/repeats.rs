//! Finds files that were given twice: alone and in their folder, or in an archive and unpacked.
//!
//! Equal content is not enough, since two tests may run the same lines. One path must also be the
//! end of the other. Only where a name cannot be a test's is `a (1)` taken for a copy of `a`.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::names::{without_archive_ending, without_copy_marks};

use super::{Place, Plain, root, tails};

/// The path from what was given, with each archive as the folder that it would unpack to.
fn path(file: &Plain) -> String {
    let path = Vec::from_iter(file.path().split('/').map(without_archive_ending)).join("/");
    let may_name_a_test = file.found.has_coverage() && !file.found.holds_a_run();
    if may_name_a_test { path } else { without_copy_marks(&path) }
}

/// Two files of one dropped folder are two files on disk.
fn origin(file: &Plain) -> (&str, &str) {
    (&file.label.shelf, root(&file.label.path))
}

fn folder(file: &Plain) -> &str {
    file.name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// For each file, the name of the one that it repeats. The one with the longer path counts.
pub(super) fn find(files: &[Plain]) -> Vec<Option<String>> {
    let paths: Vec<String> = files.iter().map(path).collect();
    let mut by_path: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for at in (0..files.len()).filter(|&at| files[at].label.place == Place::Anywhere) {
        by_path.entry(&paths[at]).or_default().push(at);
    }
    let precedence =
        |at: usize| (usize::MAX - paths[at].len(), files[at].name.len(), origin(&files[at]));
    let mut repeats = vec![None; files.len()];
    for &kept in by_path.values().flatten() {
        for &other in tails(&paths[kept]).filter_map(|tail| by_path.get(tail)).flatten() {
            if repeats[other].is_none()
                && origin(&files[kept]) != origin(&files[other])
                && precedence(kept) < precedence(other)
                && files[kept].found.input().has_same_content(files[other].found.input())
            {
                repeats[other] = Some(files[kept].name.clone());
            }
        }
    }
    // Coverage that stays may need the files beside it, as each shard's matrix does its columns.
    let counts = |&at: &usize| repeats[at].is_none() && files[at].found.has_coverage();
    let in_use: BTreeSet<&str> =
        (0..files.len()).filter(counts).map(|at| folder(&files[at])).collect();
    for (file, repeat) in files.iter().zip(&mut repeats) {
        repeat.take_if(|_| !file.found.has_coverage() && in_use.contains(folder(file)));
    }
    repeats
}
