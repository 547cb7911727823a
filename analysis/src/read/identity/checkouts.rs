//! One file under two paths: each runner of a CI job has a checkout folder of its own.
//!
//! Files that a test lists together are a *site*, and lie in one checkout. So only files of
//! different sites can be one file, and they are if their paths end alike and their lines agree.

use std::collections::{BTreeMap, BTreeSet};

use super::packages::{holds_packages, is_among_packages};
use super::sightings::is_installed;
use super::survey::{Identities, Known, Lines, Survey};
use crate::base::path_index::PathIndex;
use crate::base::paths;
use crate::base::problem::{Problem, ProblemKind, listed, quoted};

type Entry<'a> = (&'a str, &'a Known<'a>);

/// What speaks for and against two folders being checkouts of one project.
#[derive(Default)]
struct Evidence<'a> {
    /// The most components that a pair of their files shares, and that pair.
    tail: usize,
    example: [&'a str; 2],
    equal_lines: usize,
    has_nested: bool,
    has_clash: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Judgement {
    Different,
    Unsure,
    Same,
}

impl Evidence<'_> {
    fn judge(&self, roots: [&str; 2]) -> Judgement {
        /// Two short files may list the same lines by chance.
        const ENOUGH: usize = 3;
        let share_a_folder = self.tail > 1;
        let is_far = are_far_apart(roots);
        let [a, b] = roots.map(|root| root.replace(|c: char| c.is_ascii_digit() || c == '@', ""));
        match self.equal_lines {
            _ if roots.into_iter().all(is_among_packages) => Judgement::Different,
            _ if self.has_clash && is_far && share_a_folder => Judgement::Unsure,
            _ if self.has_clash => Judgement::Different,
            ENOUGH.. if is_far || !self.has_nested => Judgement::Same,
            _ if is_far && share_a_folder => Judgement::Same,
            _ if is_far || share_a_folder && (a == b || self.tail > 2) => Judgement::Unsure,
            _ => Judgement::Different,
        }
    }
}

/// Whether the folders share nothing but what every machine has, so no one project holds both.
fn are_far_apart([a, b]: [&str; 2]) -> bool {
    let is_everywhere = |part: &str| {
        matches!(
            part,
            "" | "home" | "Users" | "tmp" | "var" | "private" | "folders" | "mnt" | "builds"
        ) || part.ends_with(':')
    };
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).all(|(part, _)| is_everywhere(part))
}

/// The ends of a path by which its namesakes are found: its name, and since a thousand packages may
/// each have that name, its path from the folder of packages.
fn keys(path: &str) -> impl Iterator<Item = &str> {
    let is_package =
        |tail: &&str| tail.split_once('/').is_some_and(|(first, _)| holds_packages(first));
    paths::tails(path).filter(is_package).last().into_iter().chain([paths::file_name(path)])
}

/// The path without its last `tail` components.
fn root(path: &str, tail: usize) -> &str {
    paths::upwards(path).nth(tail).unwrap_or_default()
}

/// Gives the files of each checkout the paths that they have in the first.
pub(super) fn join(survey: &Survey<'_>, identities: &mut Identities) {
    /// Of namesakes that are different files, this many are compared with each new one.
    const COMPARED: usize = 16;
    let mut by_site: BTreeMap<usize, Vec<Entry<'_>>> = BTreeMap::new();
    // Windows ignores case, and tools differ in which they write.
    let mut spellings: BTreeMap<String, &str> = BTreeMap::new();
    for (&(path, _), known) in
        survey.files.iter().filter(|((path, _), _)| paths::is_absolute(path) && !is_installed(path))
    {
        let first = if path.starts_with('/') {
            path
        } else {
            *spellings.entry(path.to_lowercase()).or_insert(path)
        };
        if first == path {
            by_site.entry(known.site).or_default().push((path, known));
        } else {
            identities.rename(known, first);
        }
    }
    let mut sites = Vec::from_iter(by_site.into_values());
    sites.sort_by_key(|files| files[0].0);

    let mut settled: BTreeMap<&str, Vec<(String, &Known<'_>)>> = BTreeMap::new();
    let (mut joined, mut unsure) = (BTreeSet::new(), BTreeSet::new());
    for files in &sites {
        let mut found: BTreeMap<[&str; 2], Evidence<'_>> = BTreeMap::new();
        for &(path, known) in files {
            let namesakes = keys(path).flat_map(|key| settled.get(key).into_iter().flatten());
            for (other, theirs) in
                BTreeMap::from_iter(namesakes.map(|(other, theirs)| (other, theirs)))
            {
                let tail = paths::shared_tail(path, other);
                let evidence = found.entry([root(other, tail), root(path, tail)]).or_default();
                if tail > evidence.tail {
                    (evidence.tail, evidence.example) = (tail, [other, path]);
                }
                match survey.compare(known, theirs) {
                    Lines::Equal(lines) => evidence.equal_lines += lines,
                    Lines::Nested => evidence.has_nested = true,
                    Lines::Clash => evidence.has_clash = true,
                    Lines::Unknown => {}
                }
            }
        }
        let best = found.iter().max_by_key(|(roots, evidence)| {
            (evidence.judge(**roots), evidence.tail, evidence.equal_lines)
        });
        let mut moved = None;
        match best.map(|(roots, evidence)| (evidence.judge(*roots), roots, evidence.example)) {
            Some((Judgement::Same, roots, _)) => moved = Some(roots.map(String::from)),
            Some((Judgement::Unsure, _, example)) => drop(unsure.insert(example.map(String::from))),
            _ => {}
        }
        for &(path, known) in files {
            let new = moved.as_ref().and_then(|[to, from]| {
                path.strip_prefix(from)
                    .filter(|rest| rest.starts_with('/'))
                    .map(|rest| format!("{to}{rest}"))
            });
            new.iter().for_each(|new| identities.rename(known, new));
            let new = new.as_deref().unwrap_or(path);
            for key in keys(path) {
                let namesakes = settled.entry(key).or_default();
                if namesakes.len() < COMPARED && namesakes.iter().all(|(other, _)| other != new) {
                    namesakes.push((new.into(), known));
                }
            }
        }
        joined.extend(moved.into_iter().flatten().map(|root| format!("{root}/")));
    }
    if !joined.is_empty() {
        let cause = format!(
            "these folders are taken to be checkouts of one project, and their files to be the same: {}",
            listed(joined)
        );
        identities.warnings.push(Problem::new(cause, "").of_kind(ProblemKind::Note));
    }
    if let Some([a, b]) = unsure.first() {
        let others = if unsure.len() > 1 { ", as may others" } else { "" };
        let cause = format!(
            "{} and {} are ranked as two files, but may be one in two checkouts{others}",
            quoted(a),
            quoted(b)
        );
        let cure = "If they are one, test the same version everywhere, and have the coverage tool write relative paths.";
        identities.warnings.push(Problem::new(cause, cure));
    }
}

/// Gives a relative path the one absolute path that ends with it, where another input has that.
pub(super) fn complete_relative_paths(survey: &Survey<'_>, identities: &mut Identities) {
    let files = survey
        .files
        .iter()
        .map(|(&(path, _), known)| (identities.of(known).unwrap_or(path).to_string(), known));
    let (absolute, relative): (Vec<_>, Vec<_>) =
        files.partition(|(path, _)| paths::is_absolute(path));
    if relative.is_empty() || absolute.is_empty() {
        return;
    }
    let absolute = PathIndex::from_iter(absolute);
    for (path, known) in relative {
        let same = absolute.matching(path.trim_start_matches("../"));
        let Some((whole, theirs)) = same.first() else { continue };
        let may_be_one = known.site != theirs.site && survey.compare(known, theirs) != Lines::Clash;
        if may_be_one && !is_installed(whole) && same.iter().all(|(other, _)| other == whole) {
            identities.rename(known, whole);
        }
    }
}
