//! The operators that change which way a program goes.

use super::expression::{binds, is_junction, negated, sign};
use super::finder::{Finder, Promise, operand};
use super::language::{Family, Language};
use super::mutant::Operator::{DropNot, DropOperand, ForceFalse, ForceTrue, NegateDecision};
use super::tree::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    Decision,
    Loop,
    Choice,
}

/// The kind of condition that the node is, with its parentheses.
pub(super) fn condition(node: Node<'_>, language: &Language) -> Option<Condition> {
    let parent = node.parent()?;
    let is_ternary = language.family == Family::Python
        && parent.kind() == "conditional_expression"
        && parent.children().nth(1) == Some(node);
    let switch = node.upwards().nth(3).filter(|_| parent.is(&["expression_case.value"]));
    if node.is(&["for_clause", "range_clause", "empty_statement", "expression_statement"]) {
        None
    } else if node.is(language.decisions) || switch.is_some_and(|it| it.field("value").is_none()) {
        Some(Condition::Decision)
    } else if node.is(language.loops) {
        Some(Condition::Loop)
    } else {
        (is_ternary || node.is(language.choices)).then_some(Condition::Choice)
    }
}

impl<'t> Finder<'t> {
    pub(super) fn change_conditions(&mut self, node: Node<'t>) {
        if let Some(kind) = condition(node, self.language) {
            self.change_condition(node.bare(), kind);
        }
        if let Some(inner) = negated(node).filter(|_| !binds(node)) {
            self.replace(DropNot, Promise::Good, node, inner.text());
        }
        if is_junction(node) || sign(node) == "??" {
            self.change_junction(node);
        }
    }

    fn change_condition(&mut self, node: Node<'t>, kind: Condition) {
        // A loop on a literal is left by a jump, and compilers count on that.
        if binds(node) || self.is_literal(node) {
            return;
        }
        let [no, yes] = self.language.booleans;
        if kind != Condition::Loop {
            self.replace(ForceTrue, Promise::Best, node, yes);
        }
        // Java refuses the body of a loop on the constant as unreachable.
        let is_refused = kind == Condition::Loop && self.language.family == Family::Java;
        self.replace(
            ForceFalse,
            Promise::Best,
            node,
            if is_refused { "Boolean.FALSE" } else { no },
        );
        if kind != Condition::Choice {
            let text = match negated(node) {
                Some(inner) => inner.text().to_owned(),
                None => format!("{}{}", self.language.not, operand(node)),
            };
            self.replace(NegateDecision, Promise::Fair, node, &text);
        }
    }

    fn change_junction(&mut self, node: Node<'t>) {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return };
        if binds(node) {
            return;
        }
        for kept in [left, right] {
            self.replace(DropOperand, Promise::Good, node, kept.text());
        }
        let is_part = |outer: &Node<'t>| {
            is_junction(*outer) || negated(*outer).is_some() || outer.bare() != *outer
        };
        let mut whole = node.upwards().take_while(is_part);
        let is_in_loop =
            whole.any(|outer| condition(outer, self.language) == Some(Condition::Loop));
        let [no, yes] = self.language.booleans;
        // Forcing an operand mostly repeats dropping it or forcing the whole, so these come late.
        for side in [left, right].map(Node::bare) {
            if is_junction(node) && !is_junction(side) && !self.is_literal(side) {
                if !is_in_loop {
                    self.replace(ForceTrue, Promise::Poor, side, yes);
                }
                self.replace(ForceFalse, Promise::Poor, side, no);
            }
        }
    }

    fn is_literal(&self, node: Node<'t>) -> bool {
        node.is(self.language.numbers) || node.is(&["true", "false", "boolean_literal"])
    }
}
