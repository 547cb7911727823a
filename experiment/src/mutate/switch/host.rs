//! Finds the code around a mutant that can be chosen at run time, with no change to the original.
//!
//! These mutants need a build of their own:
//!
//! - Those that may not compile, that lie outside a function, or where a constant is required.
//! - Those in an expression or statement of over 2,000 bytes, or with a multi-line string or
//!   directive.
//! - In Go, those in a declaration whose value calls a function or can panic.
//! - In Java, those that could hide from the compiler that a variable is assigned.
//! - In Rust, those in a file with `#![no_main]`, a panic handler or an allocator.

use crate::mutate::conditions::condition;
use crate::mutate::expression::{binds, is_junction, negated, sign};
use crate::mutate::finder::{Found, statement_of};
use crate::mutate::language::{Family, Kinds, Language};
use crate::mutate::mutant::{Mutant, Operator};
use crate::mutate::statements::{COMPOUND, stands_alone};
use crate::mutate::tree::{Node, Tree};
use crate::mutate::types::{CALLS, is_comparison, is_length};
use crate::mutate::values::BINARY;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// A statement that declares nothing. Its copies need not agree in type.
    Statement,
    /// A declaration of Go, which has no conditional expression. The mutant assigns again after it.
    Declaration,
    /// An expression that is only true or false.
    Truth,
    /// Any other expression.
    Value,
}

#[derive(Clone, Copy)]
pub(super) struct Host<'t> {
    pub(super) node: Node<'t>,
    pub(super) form: Form,
}

/// Each mutant copies its host, so a table of many numbers would grow by its square.
const LONGEST: usize = 2000;
/// Each has a type of its own, so two copies cannot be the two sides of one choice.
const UNNAMEABLE: Kinds = &["closure_expression", "async_block", "lambda_expression"];

/// A program with no operating system has no environment. One that is only `no_std` has while it is
/// tested, and the reader links `std` for itself.
pub(super) fn can_switch(tree: &Tree<'_>) -> bool {
    let is_bare = ["#![no_main]", "#[panic_handler]", "#[global_allocator]"]
        .iter()
        .any(|mark| tree.source.contains(mark));
    tree.language.is_typed() && !(tree.language.family == Family::Rust && is_bare)
}

pub(super) fn around<'t>(found: &Found<'t>, language: &Language) -> Option<Host<'t>> {
    let node = found.node;
    if !runs_in_a_function(node, language) {
        return None;
    }
    let statement = statement_of(node, language);
    let within = || node.upwards().take_while(|outer| Some(*outer) != statement.parent());
    let host = |form| move |node| Host { node, form };
    let is_condition = |it: &Node<'t>| {
        condition(*it, language).is_some() && it.bare().range().start <= node.range().start
    };
    let is_truth = |it: &Node<'t>| {
        is_junction(*it)
            || negated(*it).is_some() && language.family != Family::Rust
            || is_comparison(sign(*it))
    };
    let whole_condition = within().find(is_condition).map(Node::bare).filter(|it| !binds(*it));
    let chosen = whole_condition
        .map(host(Form::Truth))
        .or_else(|| is_simple(statement, language).then(|| host(Form::Statement)(statement)))
        .or_else(|| {
            within()
                .find(is_truth)
                .map(chain)
                .filter(|it| is_truth(it) && !binds(*it))
                .map(host(Form::Truth))
        })
        .or_else(|| match language.family {
            Family::Rust => rust_value(node).map(host(Form::Value)),
            Family::Go => is_harmless(statement).then(|| host(Form::Declaration)(statement)),
            _ => within().find(|it| is_whole_value(*it, language)).map(host(Form::Value)),
        })?;
    let is_unnameable = chosen.node.downwards().any(|inner| inner.is(UNNAMEABLE));
    let is_unsound = match (language.family, chosen.form) {
        (Family::Java, _) => may_skip_assignment(found, chosen),
        (Family::Rust | Family::Cpp, Form::Value) => {
            is_unnameable || found.mutant.replacement.starts_with("{}")
        }
        _ => false,
    };
    (!is_unsound).then_some(chosen)
}

/// Java must be able to prove that a variable was assigned, and says that it cannot at the
/// variable's use, where nothing points to the mutant.
fn may_skip_assignment(found: &Found<'_>, host: Host<'_>) -> bool {
    let assigns = |node: Node<'_>| {
        node.downwards().any(|it| {
            it.kind() == "assignment_expression" && it.parent_kind() != "expression_statement"
        })
    };
    let keeps_flow =
        matches!(found.mutant.operator, Operator::ReplaceConstant | Operator::ReplaceOperator)
            && !found.node.parent().is_some_and(is_junction);
    !keeps_flow && assigns(host.node)
}

/// Whether the node is worked out each time a function runs, and never by the compiler.
fn runs_in_a_function(node: Node<'_>, language: &Language) -> bool {
    let has_word = |outer: Node<'_>, words: &[&str]| {
        outer.parts().any(|part| {
            part.role().is_empty()
                && part.text().split_whitespace().any(|word| words.contains(&word))
        })
    };
    let mut is_inside = false;
    for outer in node.upwards() {
        let is_fixed = match outer.kind() {
            "const_item" | "static_item" | "const_block" | "const_declaration" | "ERROR" => true,
            "function_item" => has_word(outer, &["const"]),
            "if_statement" => {
                outer.parts().any(|part| part.kind() == "constexpr")
                    && outer
                        .field("condition")
                        .is_some_and(|it| node.range().start < it.range().end)
            }
            "declaration" => has_word(
                outer,
                &["static", "constexpr", "constinit", "thread_local", "_Thread_local"],
            ),
            // C lets an inline function that others can link to call no static one.
            "function_definition" if language.family == Family::C => {
                has_word(outer, &["inline"]) && !has_word(outer, &["static"])
            }
            "function_definition" => has_word(outer, &["constexpr", "consteval"]),
            _ => false,
        };
        if is_fixed {
            return false;
        }
        is_inside |=
            outer.role() == "body" && outer.parent().is_some_and(|it| it.is(language.functions));
    }
    is_inside
}

fn is_simple(statement: Node<'_>, language: &Language) -> bool {
    let is_listed = statement.is(language.deletable) || statement.kind() == "yield_statement";
    let is_compound =
        language.family == Family::Rust && statement.first().is_some_and(|it| it.is(COMPOUND));
    is_listed && stands_alone(statement) && !is_compound
}

/// The whole run of binary operators that the node is in, since another operator may bind otherwise.
fn chain(node: Node<'_>) -> Node<'_> {
    node.upwards()
        .take_while(|outer| *outer == node || outer.is(BINARY) && node.is(BINARY))
        .last()
        .unwrap_or(node)
}

/// In Rust any expression can be a choice, so the smallest will do.
fn rust_value(node: Node<'_>) -> Option<Node<'_>> {
    let is_expression = node.is_named() && node.kind() != "arguments";
    let value = chain(if is_expression { node } else { node.parent()? });
    // A reference to a constant lives for ever, and one to a choice does not.
    let is_promoted =
        value.upwards().any(|outer| outer.kind() == "reference_expression" && is_constant(outer));
    (!is_promoted && value.kind() != "range_expression").then_some(value)
}

/// Whether it names no variable, going by the custom that constants start with a capital.
fn is_constant(node: Node<'_>) -> bool {
    !node
        .downwards()
        .any(|it| it.kind() == "identifier" && !it.text().starts_with(char::is_uppercase))
}

/// Whether the node is the whole value of a declaration, or of a part of a header, in C, C++ or Java.
fn is_whole_value(node: Node<'_>, language: &Language) -> bool {
    if language.is_c() && node.is(&["for_statement.update", "for_statement.initializer"]) {
        return node.kind() != "declaration";
    }
    let declaration = node
        .upwards()
        .nth(2)
        .filter(|_| node.is(&["init_declarator.value", "variable_declarator.value"]));
    declaration.is_some_and(|declaration| {
        let is_fixed = declaration.parts().any(|part| matches!(part.text(), "const" | "final"));
        // Java narrows a constant without a cast, but not a choice of two.
        let is_narrow = !language.is_c()
            && declaration.field("type").is_some_and(|it| {
                matches!(it.text().to_lowercase().as_str(), "byte" | "short" | "char" | "character")
            });
        let is_list = node.is(&["initializer_list", "argument_list", "array_initializer"]);
        !(is_list || is_narrow || is_fixed && is_constant(node))
    })
}

/// The one name and the one value of a declaration of Go.
pub(super) fn declared(statement: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let only = |field| statement.field(field).filter(|list| list.children().count() == 1)?.first();
    Some((only("left")?, only("right")?))
}

/// Whether a declaration of Go can be run before its mutant, having no effect and no way to panic.
fn is_harmless(statement: Node<'_>) -> bool {
    let Some((name, value)) = declared(statement) else { return false };
    let is_inert = |it: Node<'_>| {
        let acts = it.is(CALLS) && !(is_length(it) && it.text().starts_with("len("))
            || matches!(sign(it), "/" | "%" | "<-" | "<<" | ">>");
        !acts
            && it.text() != name.text()
            && !it.is(&[
                "index_expression",
                "slice_expression",
                "type_assertion_expression",
                "func_literal",
            ])
    };
    statement.kind() == "short_var_declaration"
        && statement.parent_kind() == "statement_list"
        && value.downwards().all(is_inert)
}

impl Host<'_> {
    /// The host's text with the mutant in it, on one line, if it can be put on one.
    pub(super) fn changed(&self, mutant: &Mutant) -> Option<String> {
        let (text, start) = (self.node.text(), self.node.range().start);
        let needs_its_lines = |it: Node<'_>| {
            let is_text = it.kind().ends_with("string_literal");
            it.kind().starts_with("preproc")
                || (is_text || it.kind() == "func_literal") && it.text().contains('\n')
        };
        if text.len() > LONGEST
            || text.contains("\\\n")
            || text.contains("\\\r")
            || self.node.downwards().any(needs_its_lines)
        {
            return None;
        }
        let before = text.get(..mutant.range.start.checked_sub(start)?)?;
        let mut changed =
            [before, &mutant.replacement, text.get(mutant.range.end - start..)?].concat();
        // The replacement may repeat a comment, so comments go by their text.
        let comments: Vec<&str> = self
            .node
            .downwards()
            .filter(|it| it.is_comment())
            .map(|it| it.text().trim_end())
            .collect();
        for comment in &comments {
            if text.matches(comment).count()
                != comments.iter().filter(|other| *other == comment).count()
            {
                return None;
            }
            changed = changed.replace(comment, " ");
        }
        Some(changed.replace(['\r', '\n'], " "))
    }
}
