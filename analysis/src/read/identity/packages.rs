//! Two files under one path: each package of a monorepo has its own `src/index.ts`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::survey::{Identities, Key, Known, Lines, Survey};
use super::{Home, Homes};
use crate::base::paths;
use crate::base::problem::{Problem, ProblemKind, listed};
use crate::lang;
use crate::read::InputFile;
use crate::read::nearby::Nearby;

/// The files that make their folder a package.
const MANIFESTS: [&str; 11] = [
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "pyproject.toml",
    "setup.py",
    "composer.json",
    "pubspec.yaml",
    "Gemfile",
];

/// Whether a folder of this name usually holds packages.
pub(super) fn holds_packages(name: &str) -> bool {
    matches!(name, "packages" | "apps" | "libs" | "crates" | "modules" | "services" | "plugins")
}

pub(super) fn is_among_packages(folder: &str) -> bool {
    holds_packages(paths::file_name(paths::folder(folder)))
}

impl Homes {
    pub(crate) fn of(files: &[InputFile], nearby: &Nearby) -> Self {
        /// Looking for a manifest in the source folder costs a call to the system for each name.
        const MOST_ASKED: usize = 100;
        let coverage = files.iter().filter(|file| file.has_coverage() && file.run.is_none());
        let folders: BTreeSet<&str> =
            coverage.map(|file| paths::folder(file.input.name())).collect();
        if folders.len() < 2 {
            return Self::default();
        }
        let normal: Vec<String> = folders.iter().map(|folder| paths::normalise(folder)).collect();
        let mut above = Vec::from_iter(BTreeSet::from_iter(
            normal.iter().flat_map(|folder| paths::upwards(folder)),
        ));
        above.sort_by_key(|folder| folder.matches('/').count());
        let has_manifest = |folder: &&str| {
            MANIFESTS.iter().any(|name| nearby.at(&paths::join(folder, name)).is_some())
        };
        let mut packages: BTreeSet<&str> =
            above.iter().copied().take(MOST_ASKED).filter(has_manifest).collect();
        packages.extend(above.iter().copied().filter(|folder| is_among_packages(folder)));
        for path in nearby.input_paths() {
            if MANIFESTS.contains(&paths::file_name(path)) {
                packages.insert(paths::folder(path));
            } else if lang::is_source(path) {
                packages.extend(paths::upwards(paths::folder(path)));
            }
        }
        let home =
            |folder: &String| match paths::upwards(folder).find(|above| packages.contains(above)) {
                Some(package) => Home::Folder(Arc::from(package)),
                None => Home::Unknown,
            };
        let homes: BTreeMap<String, Home> =
            folders.into_iter().map(String::from).zip(normal.iter().map(home)).collect();
        if BTreeSet::from_iter(homes.values()).len() > 1 { Self(homes) } else { Self::default() }
    }
}

type Entry<'a> = (&'a Key<'a>, &'a Known<'a>);

/// Puts the package's folder before each path that means a different file in each package.
pub(super) fn split(survey: &Survey<'_>, identities: &mut Identities) {
    let Some(nearby) = survey.readers.first().map(|reader| &*reader.options.nearby) else { return };
    let files: Vec<Entry<'_>> =
        survey.files.iter().filter(|((_, home), _)| **home != Home::Unknown).collect();
    let mut guessed = Vec::new();
    for namesakes in files.chunk_by(|a, b| a.0.0 == b.0.0).filter(|namesakes| namesakes.len() > 1) {
        let path = namesakes[0].0.0;
        let (mut folders, mut modules) = (Vec::new(), Vec::new());
        for &(&(_, home), known) in namesakes {
            match home {
                Home::Folder(folder) => folders.push((&**folder, known)),
                Home::Module(module) => modules.push((&**module, known)),
                Home::Unknown => {}
            }
        }
        // A module's name may be anything, so it counts only if one report lists the path twice.
        if BTreeSet::from_iter(modules.iter().map(|(_, known)| known.site)).len() < modules.len() {
            modules.iter().for_each(|(module, known)| {
                identities.rename(known, &paths::normalise(&paths::join(module, path)))
            });
        }
        if let Some(is_proved) = are_different(path, &folders, survey, nearby) {
            let whole: Vec<String> =
                folders.iter().map(|(folder, _)| format!("{folder}/")).collect();
            let common = paths::common_folder(whole.iter().map(String::as_str));
            let common = if holds_packages(paths::file_name(common)) {
                paths::folder(common)
            } else {
                common
            };
            for (folder, known) in folders {
                let package = folder[common.len()..].trim_start_matches('/');
                identities.rename(known, &paths::normalise(&paths::join(package, path)));
            }
            guessed.extend((!is_proved).then_some(path));
        }
    }
    if !guessed.is_empty() {
        let cause = format!(
            "these paths are taken to be a different file in each package: {}",
            listed(guessed)
        );
        let cure = "Give each package's sources beside its coverage to be sure.";
        identities.warnings.push(Problem::new(cause, cure).of_kind(ProblemKind::Note));
    }
}

/// `None` if the path is one file in all these folders. Otherwise, whether the sources prove it.
fn are_different(
    path: &str,
    folders: &[(&str, &Known<'_>)],
    survey: &Survey<'_>,
    nearby: &Nearby,
) -> Option<bool> {
    let [(_, first), _, ..] = folders else { return None };
    let bytes = |folder: &str, path: &str| {
        nearby.at(&paths::normalise(&paths::join(folder, path)))?.bytes().ok()
    };
    let manifest = |folder: &str| MANIFESTS.iter().find_map(|name| bytes(folder, name));
    let manifests: BTreeSet<_> = folders.iter().map(|(folder, _)| manifest(folder)).collect();
    // Shards may each come with a copy of the whole project.
    let are_packages =
        manifests.len() > 1 || folders.iter().any(|(folder, _)| is_among_packages(folder));
    let sources: Vec<Vec<u8>> =
        folders.iter().filter_map(|(folder, _)| bytes(folder, path)).collect();
    if sources.len() > 1 {
        let differ = sources.iter().any(|source| *source != sources[0]);
        return (are_packages || differ && manifests.contains(&None)).then_some(true);
    }
    // In a workspace, every package's coverage has paths from the workspace's root.
    let is_shared =
        paths::upwards(paths::folder(folders[0].0)).any(|root| bytes(root, path).is_some());
    let is_local = matches!(path.split_once('/'), None | Some(("src" | "lib" | "app", _)));
    let clashes =
        || folders[1..].iter().any(|(_, known)| survey.compare(first, known) == Lines::Clash);
    let all_have_manifests =
        !manifests.contains(&None) || folders.iter().any(|(folder, _)| is_among_packages(folder));
    (are_packages && all_have_manifests && !is_shared && (is_local || clashes())).then_some(false)
}
