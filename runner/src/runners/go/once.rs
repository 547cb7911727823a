//! Finds the work that `sync.Once` does for one test and spares the others.
//!
//! A hook in `sync` would have every dependency compiled again. So the work is found in the source:
//! it is the function that is given to a `Once`, and those that this names, as far as they all ran
//! in just one stretch of the process.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use super::blocks::{Function, Package};
use super::journal::{Block, Counts, Journal};
use super::tokens::Tokens;

pub(super) struct SharedWork {
    /// The blocks that ask for it. Where those are not measured there are none, and every test has it.
    users: Vec<Block>,
    counts: Counts,
}

/// A call that takes a function to run once.
struct Site {
    /// Whether it is `Do`, which runs whenever the work is needed. `OnceValue` and its like run before.
    is_do: bool,
    lines: RangeInclusive<u32>,
    /// The names in its argument.
    names: BTreeSet<String>,
}

fn sites(source: &str) -> Vec<Site> {
    if !source.contains(".Do(") && !source.contains("sync.Once") {
        return Vec::new();
    }
    let tokens = Tokens::of(source);
    let site = |at: usize| {
        let is_once = tokens.text(at).to_lowercase().contains("once");
        let is_do =
            tokens.spell(at + 1, ". Do (") && (is_once || tokens.spell(at + 4, "func ( ) {"));
        let is_wrapper = tokens.spell(at, "sync .")
            && ["OnceFunc", "OnceValue", "OnceValues"].contains(&tokens.text(at + 2));
        let open = tokens.0.get(at + 3).filter(|it| it.text == "(" && (is_do || is_wrapper))?;
        let names = tokens.0[at + 3..open.closed_by].iter().filter(|it| it.is_name);
        let names = names.map(|it| it.text.to_owned()).collect();
        Some(Site { is_do, lines: open.line..=tokens.0[open.closed_by].line, names })
    };
    (0..tokens.0.len()).filter_map(site).collect()
}

/// The functions that ran in one process.
struct Ran<'a> {
    journal: &'a Journal,
    functions: Vec<([u32; 2], &'a Function)>,
    sources: HashMap<&'a str, String>,
    only_stretches: HashMap<Block, Option<usize>>,
}

impl<'a> Ran<'a> {
    /// Each of a function's blocks that ran, with its lines and its only stretch.
    fn blocks(
        &self,
        &([package, number], function): &([u32; 2], &'a Function),
    ) -> impl Iterator<Item = (Block, (u32, u32), Option<usize>)> + use<'_, 'a> {
        (0..).zip(&function.blocks).filter_map(move |(block, &lines)| {
            let block = [package, number, block];
            Some((block, lines, *self.only_stretches.get(&block)?))
        })
    }

    /// The work of a site in this measured file, or in a test file.
    fn work(&self, file: Option<&str>, site: Site) -> Option<SharedWork> {
        let Site { is_do, lines, mut names } = site;
        let (mut users, mut work, mut stretch) = (Vec::new(), BTreeSet::new(), None);
        let beside = self.functions.iter().filter(|(_, it)| Some(&*it.source) == file);
        for (block, (first, last), only) in beside.flat_map(|it| self.blocks(it)) {
            if lines.contains(&first) && lines.contains(&last) && only.is_some() {
                stretch = stretch.or(only);
                work.insert(block);
            }
            users.extend((is_do && (first..=last).contains(lines.start())).then_some(block));
        }
        if is_do && file.is_some() && users.is_empty() {
            return None;
        }
        let mut others = Vec::from_iter(&self.functions);
        while let Some(at) = others.iter().position(|(_, it)| names.contains(&it.name)) {
            let named = others.remove(at);
            let blocks = Vec::from_iter(self.blocks(named));
            let only = stretch.or(blocks.first().and_then(|(.., only)| *only));
            if only.is_none() || blocks.iter().any(|(.., own)| *own != only) {
                continue;
            }
            stretch = only;
            let source = Vec::from_iter(self.sources[&*named.1.source].lines());
            for (block, (first, last), _) in blocks {
                work.insert(block);
                let text = source.get(first.saturating_sub(1) as usize..last as usize);
                let words = text.into_iter().flatten();
                let words =
                    words.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
                names.extend(words.map(String::from));
            }
        }
        let mut counts = self.journal.sum(&[stretch?]);
        counts.retain(|block, _| work.contains(block));
        Some(SharedWork { users, counts })
    }
}

impl SharedWork {
    /// Sources are named from `root`, and the test files are in `folder`.
    pub(super) fn find(
        journal: &Journal,
        packages: &[Package],
        root: &Path,
        folder: &Path,
    ) -> Vec<Self> {
        let only_stretches = journal.only_stretches();
        let ran = BTreeSet::from_iter(
            only_stretches.keys().map(|&[package, number, _]| [package, number]),
        );
        let function = |[package, number]: [u32; 2]| {
            Some(([package, number], packages.get(package as usize)?.get(number as usize)?))
        };
        let functions = Vec::from_iter(ran.into_iter().filter_map(function));
        let files = BTreeSet::from_iter(functions.iter().map(|(_, it)| &*it.source));
        let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
        let sources = files.iter().map(|&file| (file, read(&root.join(file)))).collect();
        let ran = Ran { journal, functions, sources, only_stretches };

        let tests = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let tests = tests.filter(|path| path.to_string_lossy().ends_with("_test.go"));
        let measured = files.iter().map(|&file| (Some(file), sites(&ran.sources[file])));
        let all = measured.chain(tests.map(|path| (None, sites(&read(&path)))));
        let all = all.flat_map(|(file, sites)| sites.into_iter().map(move |site| (file, site)));
        all.filter_map(|(file, site)| ran.work(file, site)).collect()
    }

    /// Adds to what a test or a case ran the work that it asked for, and that this asked for.
    pub(super) fn credit(all: &[Self], counts: &mut Counts) {
        let mut left = Vec::from_iter(all);
        while let Some(at) = left.iter().position(|it| it.is_used_by(counts)) {
            for (&block, &count) in &left.swap_remove(at).counts {
                counts.entry(block).or_insert(count);
            }
        }
    }

    fn is_used_by(&self, counts: &Counts) -> bool {
        self.users.is_empty() || self.users.iter().any(|block| counts.contains_key(block))
    }
}
