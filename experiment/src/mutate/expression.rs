//! Questions about the operator of an expression, in any language.

use super::tree::Node;

/// The operator of a binary expression or an assignment.
pub(super) fn sign(node: Node<'_>) -> &str {
    node.field("operator").map_or("", Node::kind)
}

pub(super) fn is_junction(node: Node<'_>) -> bool {
    matches!(sign(node), "&&" | "||" | "and" | "or") && node.field("left").is_some()
}

/// The operand, if the node is a "not".
pub(super) fn negated(node: Node<'_>) -> Option<Node<'_>> {
    let is_not = node.is(&["not_operator", "unary_expression"])
        && node.parts().next().is_some_and(|mark| matches!(mark.kind(), "!" | "not"));
    node.first().filter(|_| is_not)
}

/// Whether the condition declares a name, which the code after it cannot do without.
pub(super) fn binds(node: Node<'_>) -> bool {
    node.is(&["let_condition", "let_chain", "declaration"])
        || node
            .downwards()
            .any(|inner| inner.is(&["instanceof_expression.name", "instanceof_expression.pattern"]))
}
