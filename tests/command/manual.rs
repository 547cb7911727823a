//! The README and the manual: their links lead somewhere, and their samples print what they show.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use crate::support::{Done, files_below, project};

/// The pages whose `console` blocks need only the command and the project's own files.
const WITH_SAMPLES: [&str; 4] = [
    "README.md",
    "docs/guides/first-steps.md",
    "docs/guides/values.md",
    "docs/reference/locate.md",
];

fn real(path: impl AsRef<Path>) -> Option<PathBuf> {
    path.as_ref().canonicalize().ok()
}

/// Each page's text outside its blocks of code.
fn pages() -> BTreeMap<PathBuf, String> {
    let names = files_below(project("docs")).into_keys().filter(|name| name.ends_with(".md"));
    let page = |name: String| {
        let text = fs::read_to_string(project(&name)).unwrap();
        (real(project(&name)).unwrap(), text.split("```").step_by(2).collect())
    };
    names.map(|name| format!("docs/{name}")).chain(["README.md".into()]).map(page).collect()
}

/// The anchors that GitHub gives to the headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    page.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_resolves_and_every_page_is_linked_to() {
    let (pages, link) = (pages(), Regex::new(r"\]\(([^)#:\s]*)(?:#([^)]*))?\)").unwrap());
    let (mut broken, mut linked) = (Vec::new(), BTreeSet::from_iter(real(project("README.md"))));
    for (path, text) in &pages {
        for found in link.captures_iter(text) {
            let target = match &found[1] {
                "" => Some(path.clone()),
                relative => real(path.with_file_name(relative)),
            };
            let has = |anchor: &str| {
                let page = target.as_ref().and_then(|target| pages.get(target));
                page.is_some_and(|page| anchors(page).iter().any(|own| own == anchor))
            };
            if target.is_none() || found.get(2).is_some_and(|anchor| !has(anchor.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
            linked.extend(target.filter(|target| target != path));
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere: {broken:#?}");
    let unlinked: Vec<_> = pages.keys().filter(|page| !linked.contains(*page)).collect();
    assert!(unlinked.is_empty(), "add these to docs/README.md: {unlinked:#?}");
    assert!(pages.len() > 20);
}

#[test]
fn every_page_that_the_code_names_exists() {
    let is_ours = |entry: &walkdir::DirEntry| {
        let built = ["target", "node_modules", "dist", "pkg", "fixtures", "corpus", ".git"];
        entry.depth() == 0 || !built.iter().any(|name| entry.file_name() == *name)
    };
    let (page, mut named) = (Regex::new(r"\bdocs/[\w/-]+\.md").unwrap(), 0);
    for entry in walkdir::WalkDir::new(project("")).into_iter().filter_entry(is_ours) {
        let path = entry.unwrap().into_path();
        for name in page.find_iter(&fs::read_to_string(&path).unwrap_or_default()) {
            let name = name.as_str();
            assert!(Path::new(&project(name)).is_file(), "{} names {name}", path.display());
            named += 1;
        }
    }
    assert!(named > 20);
}

#[test]
fn the_samples_print_what_is_shown_with_no_other_program() {
    for page in WITH_SAMPLES {
        let text = fs::read_to_string(project(page)).unwrap();
        let blocks: Vec<_> = text.split("```console\n$ ").skip(1).collect();
        assert!(!blocks.is_empty(), "{page}");
        for block in blocks {
            let (line, shown) = block.split("```").next().unwrap().split_once('\n').unwrap();
            let starts = ["crosstab ", "cargo run -q -p crosstab -- "];
            let arguments = starts.iter().find_map(|start| line.strip_prefix(start)).expect(line);
            let mut command = Command::new(env!("CARGO_BIN_EXE_crosstab"));
            command.args(shlex::split(arguments).unwrap()).current_dir(project(""));
            // `why` exits as the sample's tests did.
            let status = i32::from(arguments.starts_with("why "));
            let printed = Done::of(command.env_clear().env("PATH", "")).exits(status).stdout;
            // A line of three dots stands for any lines.
            let parts: Vec<_> = shown.split("...\n").map(regex_lite::escape).collect();
            let pattern = Regex::new(&format!("^{}$", parts.join("(?s:.*)"))).unwrap();
            assert!(pattern.is_match(&printed), "{page}: {line} now prints:\n{printed}");
        }
    }
}
