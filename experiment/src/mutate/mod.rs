//! Small changes to source text. Nothing here reads a file or starts a process.
//!
//! A language is a row in `language.rs`. `walk.rs` walks a file and offers each node to the
//! operators in `conditions.rs`, `values.rs` and `statements.rs`. They propose changes to the
//! `Finder`, which fits each to the text around it.

mod conditions;
mod expression;
mod finder;
mod language;
mod mutant;
mod statements;
mod switch;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod values;
mod walk;

use std::ops::RangeInclusive;

pub use mutant::{Mutant, Operator};
pub use switch::{SWITCH, Switched, switched};
use tree::Tree;

/// Whether the file's language can be mutated.
pub fn supports(path: &str) -> bool {
    language::of(path).is_some()
}

/// Every mutant of a file: statement by statement in source order, and within a statement those
/// most likely to fix a real bug first.
///
/// Comments, docstrings, types, imports, patterns, Rust's test code and statements that do not
/// parse have none. Each mutant parses, but one of a typed language may not compile.
pub fn mutants(path: &str, source: &str) -> Vec<Mutant> {
    let Some(tree) = Tree::parse(path, source) else { return Vec::new() };
    walk::find(&tree).into_iter().map(|found| found.mutant).collect()
}

/// The mutants that lie in the body of a function, each with the lines of the innermost one.
pub(crate) fn in_functions(path: &str, source: &str) -> Vec<(Mutant, RangeInclusive<u32>)> {
    let Some(tree) = Tree::parse(path, source) else { return Vec::new() };
    let placed = |found: finder::Found<'_>| {
        let bodies = found.node.upwards().filter(|outer| outer.role() == "body");
        let mut owners = bodies.filter_map(tree::Node::parent);
        Some((found.mutant, owners.find(|owner| owner.is(tree.language.functions))?.lines()))
    };
    walk::find(&tree).into_iter().filter_map(placed).collect()
}
