//! Walks a file, and offers each node to every operator.

use super::finder::{Finder, Found, statement_of};
use super::tree::Tree;

pub(super) fn find<'t>(tree: &'t Tree<'t>) -> Vec<Found<'t>> {
    let mut finder = Finder::new(tree);
    let mut closed_until = 0;
    for node in tree.root().downwards().filter(|node| node.is_named()) {
        if node.range().start < closed_until {
            continue;
        }
        if let Some(end) = finder.closed_end(node) {
            closed_until = end;
        } else if !node.has_error() {
            finder.change_conditions(node);
            finder.change_statement(node);
            finder.change_value(node);
        }
    }
    let mut found = finder.without_duplicates();
    found.sort_by_cached_key(|found| {
        let statement = statement_of(found.node, tree.language).range().start;
        (*found.mutant.statement.start(), statement, found.promise)
    });
    found
}
