//! Turns what the operators propose into mutants that fit the text around them.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::language::{Family, Kinds, Language};
use super::mutant::{Mutant, Operator};
use super::tree::{Node, Tree};
use super::types::Types;

/// How likely a mutant is to fix a real bug, which orders those of one statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    Best,
    Good,
    Fair,
    Poor,
    /// It may well not compile, since the types around it are not known.
    Doubtful,
}

pub(super) struct Found<'t> {
    pub(super) mutant: Mutant,
    /// What the mutant replaces.
    pub(super) node: Node<'t>,
    pub(super) promise: Promise,
}

pub(super) struct Finder<'t> {
    source: &'t str,
    pub(super) language: &'static Language,
    pub(super) types: Types<'t>,
    found: Vec<Found<'t>>,
}

/// Expressions that need no parentheses wherever they stand.
const ATOMS: Kinds = &[
    "identifier",
    "this",
    "self",
    "parenthesized_expression",
    "call",
    "call_expression",
    "method_invocation",
    "attribute",
    "member_expression",
    "field_expression",
    "selector_expression",
    "field_access",
    "subscript",
    "subscript_expression",
    "index_expression",
    "array_access",
    "string",
    "string_literal",
    "list",
];

/// Statements and clauses that the rule for their names in [`statement_of`] misses.
const HEADED: Kinds = &[
    "elif_clause",
    "except_clause",
    "declaration",
    "if_expression",
    "while_expression",
    "for_expression",
    "match_expression",
    "expression_case",
    "var_spec",
    "const_spec",
];

/// Two mutants on longer lines than this are compared by their changes, not by their results.
const LONGEST_COMPARED: usize = 2000;

impl<'t> Finder<'t> {
    pub(super) fn new(tree: &'t Tree<'t>) -> Self {
        let (source, language) = (tree.source, tree.language);
        Self { source, language, types: Types::of(tree), found: Vec::new() }
    }

    /// Where the code that must stay as it is ends, if it starts with this node.
    pub(super) fn closed_end(&self, node: Node<'t>) -> Option<usize> {
        if self.language.family == Family::Rust && is_test_attribute(node) {
            let mut following = std::iter::successors(node.next(), |next| next.next());
            let item = match node.kind() {
                "inner_attribute_item" => node.parent(),
                _ => following.find(|next| next.kind() != "attribute_item"),
            };
            return Some(item.unwrap_or(node).range().end);
        }
        let is_require = self.language.family == Family::JavaScript
            && node.is(&["variable_declarator", "expression_statement"])
            && node.children().last().is_some_and(|value| value.text().starts_with("require("));
        (is_require || node.is(self.language.closed)).then(|| node.range().end)
    }

    /// Proposes an expression in place of the expression `node`.
    pub(super) fn replace(
        &mut self,
        operator: Operator,
        promise: Promise,
        node: Node<'t>,
        text: &str,
    ) {
        let gap = self.lost_breaks(node, text);
        let is_enclosed = node.parent_kind() == "parenthesized_expression";
        let is_one_line = !node.text().contains('\n');
        let text = match self.language.family {
            // A line break ends a statement of Python outside brackets, and one of Go after an operand.
            Family::Python if !is_one_line && !is_enclosed => format!("({text}{gap})"),
            Family::Go if !gap.is_empty() => format!("({gap}{text})"),
            Family::JavaScript if would_join_last_line(node, text) => return,
            _ => format!("{text}{gap}"),
        };
        self.add(operator, promise, node, text);
    }

    /// The line breaks that `text` lacks to take the place of `node`.
    pub(super) fn lost_breaks(&self, node: Node<'t>, text: &str) -> String {
        let old = node.text();
        let lost = old.matches('\n').count().saturating_sub(text.matches('\n').count());
        if old.contains("\r\n") { "\r\n" } else { "\n" }.repeat(lost)
    }

    /// What follows a node on its last line.
    pub(super) fn rest_of_line(&self, node: Node<'t>) -> &'t str {
        self.source[node.range().end..].lines().next().unwrap_or_default()
    }

    /// Proposes exactly this text in place of `node`, but for a space that keeps two tokens apart.
    pub(super) fn add(
        &mut self,
        operator: Operator,
        promise: Promise,
        node: Node<'t>,
        mut text: String,
    ) {
        let (old, range) = (node.text(), node.range());
        let statement = statement_of(node, self.language);
        let header = header_of(statement, node);
        let is_sound =
            header.iter().all(|part| !part.has_error()) && statement.parent_kind() != "ERROR";
        if !is_sound || text == old || text.matches('\n').count() != old.matches('\n').count() {
            return;
        }
        if would_fuse(self.source[..range.start].chars().next_back(), text.chars().next()) {
            text.insert(0, ' ');
        }
        if would_fuse(text.chars().next_back(), self.source[range.end..].chars().next()) {
            text.push(' ');
        }
        let (line, statement) = (*node.lines().start(), lines_of(&header, node));
        self.found.push(Found {
            mutant: Mutant { operator, range, replacement: text, line, statement },
            node,
            promise,
        });
    }

    /// Of the mutants that give one text, the one of the first operator stays, with the best promise.
    pub(super) fn without_duplicates(self) -> Vec<Found<'t>> {
        let mut kept: Vec<Found<'t>> = Vec::new();
        let mut seen: HashMap<(Range<usize>, String), usize> = HashMap::new();
        let breaks: Vec<usize> = self.source.match_indices('\n').map(|(at, _)| at).collect();
        for found in self.found {
            let Mutant { range, replacement, .. } = &found.mutant;
            let before = breaks.partition_point(|&at| at < range.start);
            let start = before.checked_sub(1).map_or(0, |index| breaks[index]);
            let end = breaks
                .get(breaks.partition_point(|&at| at < range.end))
                .map_or(self.source.len(), |&at| at);
            let span = if end - start > LONGEST_COMPARED { range.clone() } else { start..end };
            let result = [
                &self.source[span.start..range.start],
                replacement,
                &self.source[range.end..span.end],
            ];
            let index = *seen.entry((span, result.concat())).or_insert(kept.len());
            let Some(twin) = kept.get_mut(index) else {
                kept.push(found);
                continue;
            };
            twin.promise = twin.promise.min(found.promise);
            twin.mutant.operator = twin.mutant.operator.min(found.mutant.operator);
        }
        kept
    }
}

/// The node's text, in parentheses unless it needs none.
pub(super) fn operand(node: Node<'_>) -> String {
    if node.is(ATOMS) { node.text().to_owned() } else { format!("({})", node.text()) }
}

/// The innermost statement, clause or declaration that holds the node.
pub(super) fn statement_of<'t>(node: Node<'t>, language: &Language) -> Node<'t> {
    let is_statement = |node: &Node<'t>| {
        node.is_named() && node.kind().ends_with("_statement")
            || node.is(HEADED)
            || node.kind().ends_with("_declaration")
            || node.parent().is_some_and(|parent| parent.is(language.blocks))
    };
    node.upwards().find(is_statement).unwrap_or(node)
}

/// A simple statement, or the parts of a compound one on the node's side of its body.
fn header_of<'t>(statement: Node<'t>, node: Node<'t>) -> Vec<Node<'t>> {
    let is_body = |part: &Node<'t>| {
        matches!(part.role(), "body" | "consequence") || part.is(&["block", "statement_list"])
    };
    match statement.parts().find(is_body).map(Node::range) {
        Some(body) if node.range().end <= body.start => {
            statement.parts().take_while(|part| !is_body(part)).collect()
        }
        Some(body) if node.range().start >= body.end => {
            statement.parts().filter(|part| part.range().start >= body.end).collect()
        }
        _ => vec![statement],
    }
}

fn lines_of(header: &[Node<'_>], node: Node<'_>) -> RangeInclusive<u32> {
    *header.first().unwrap_or(&node).lines().start()..=*header.last().unwrap_or(&node).lines().end()
}

fn is_test_attribute(node: Node<'_>) -> bool {
    if !node.is(&["attribute_item", "inner_attribute_item"]) {
        return false;
    }
    let text: String = node.first().map_or("", Node::text).split_whitespace().collect();
    let path = text.split('(').next().unwrap_or_default();
    let is_required = |list: &str| list.trim_end_matches(')').split(',').any(|word| word == "test");
    matches!(path.rsplit("::").next(), Some("test" | "bench" | "rstest"))
        || text == "cfg(test)"
        || text.strip_prefix("cfg(all(").is_some_and(is_required)
}

fn would_fuse(left: Option<char>, right: Option<char>) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '"' | '\'');
    let is_mark = |c: char| "+-*/%&|^<>".contains(c);
    left.zip(right)
        .is_some_and(|(a, b)| is_word(a) && is_word(b) || is_mark(a) && (is_mark(b) || b == '='))
}

/// JavaScript without semicolons reads a statement that starts with a bracket as part of the last.
fn would_join_last_line(node: Node<'_>, text: &str) -> bool {
    let mut starting = node.upwards().take_while(|outer| outer.range().start == node.range().start);
    text.starts_with(['(', '[', '`', '-', '+', '/'])
        && starting.any(|outer| outer.kind() == "expression_statement")
}
