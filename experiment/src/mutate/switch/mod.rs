//! Builds many mutants of a compiled language into one text, behind a switch.
//!
//! `host.rs` finds a statement or an expression around each mutant that can be chosen at run time.
//! Its changed copies go on its first line, before the original. `syntax.rs` writes the choice and
//! the function that reads the switch.

mod host;
mod syntax;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::finder::Promise;
use super::mutant::Mutant;
use super::tree::Tree;
use super::walk;
use host::Host;
pub use syntax::SWITCH;

/// A file with mutants built in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switched {
    /// The new text, with as many lines as the old.
    pub text: String,
    /// The ids of the mutants that it holds, in the order given.
    pub included: Vec<u32>,
}

/// Builds mutants of `source` into one text. A process whose [`SWITCH`] holds an id behaves as that
/// mutant, and any other as the original.
///
/// Left out are mutants of a language that is not compiled, those where a constant is needed, and
/// those that may well not compile. A mutant's code is on the lines of its `statement`, so that is
/// where a compiler names one that does not.
pub fn switched(path: &str, source: &str, mutants: &[(u32, &Mutant)]) -> Switched {
    let Some(tree) = Tree::parse(path, source).filter(host::can_switch) else {
        return Switched { text: source.to_owned(), included: Vec::new() };
    };
    let all = walk::find(&tree);
    let sure = all.iter().filter(|found| found.promise != Promise::Doubtful);
    let known: HashMap<&Mutant, _> = sure.map(|found| (&found.mutant, found)).collect();
    let mut hosts: BTreeMap<_, (Host<'_>, Vec<(u32, String)>)> = BTreeMap::new();
    let mut included = Vec::new();
    for &(id, mutant) in mutants {
        let Some(host) = known.get(mutant).and_then(|found| host::around(found, tree.language))
        else {
            continue;
        };
        let Some(copy) = host.changed(mutant) else { continue };
        let range = host.node.range();
        let outer_first = (range.start, Reverse(range.end), host.form);
        hosts.entry(outer_first).or_insert((host, Vec::new())).1.push((id, copy));
        included.push(id);
    }

    // Files may share a namespace, so each names its reader after its path.
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    let file = hasher.finish() as u32;
    let mut readers = BTreeMap::new();
    let mut insertions = Vec::new();
    for (order, (host, copies)) in (1_isize..).zip(hosts.values()) {
        let scope = syntax::scope(host.node, tree.language);
        let reader = readers.entry(scope.range().start).or_insert_with(|| {
            let name = format!("{file:08x}n{}", scope.range().start);
            let (reader, texts) = syntax::reader(scope, tree.language, &name);
            insertions.extend(texts.into_iter().map(|(at, text)| (at, 0, text)));
            reader
        });
        let (before, after) = syntax::choice(host, tree.language, reader, copies);
        // At one place, choices close from the inside, then readers come, then choices open.
        insertions.push((host.node.range().start, order, before));
        insertions.push((host.node.range().end, -order, after));
    }
    insertions.sort_by_key(|&(at, order, _)| (at, order));
    let mut text = String::new();
    let mut done = 0;
    for (at, _, inserted) in insertions {
        text.extend([&source[done..at], &inserted]);
        done = at;
    }
    Switched { text: text + &source[done..], included }
}
