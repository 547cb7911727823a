//! The operators that change a whole statement, and what "null" is in each language.

use super::expression::{binds, sign};
use super::finder::Promise::{Best, Doubtful, Fair, Good, Poor};
use super::finder::{Finder, Promise};
use super::language::{Family, Kinds, Language};
use super::mutant::Operator::{self, AssignNull, DeleteStatement, ReturnNull, SwapJump};
use super::tree::Node;
use super::types::{CALLS, Type};

const LOOPS: Kinds = &[
    "for_statement",
    "for_in_statement",
    "enhanced_for_statement",
    "for_range_loop",
    "while_statement",
    "do_statement",
    "for_expression",
    "while_expression",
];
const SWITCHES: Kinds = &[
    "switch_statement",
    "switch_expression",
    "expression_switch_statement",
    "type_switch_statement",
    "select_statement",
];
const EXITS: Kinds = &[
    "return_statement",
    "throw_statement",
    "return_expression",
    "break_expression",
    "continue_expression",
];
/// Rust's expressions that hold statements.
pub(super) const COMPOUND: Kinds = &[
    "block",
    "unsafe_block",
    "if_expression",
    "match_expression",
    "for_expression",
    "while_expression",
    "loop_expression",
];
const NULLS: &[&str] =
    &["None", "null", "undefined", "nil", "NULL", "nullptr", "Default::default()", "Ok(())", "()"];

/// The innermost function or closure that holds the node.
pub(super) fn function_of<'t>(node: Node<'t>, language: &Language) -> Option<Node<'t>> {
    node.upwards().skip(1).find(|outer| outer.is(language.functions))
}

/// Whether another statement could stand in its place: not so in the header of a loop, nor where
/// its value is used.
pub(super) fn stands_alone(statement: Node<'_>) -> bool {
    let is_last_of_value = statement.next().is_none()
        && statement.upwards().nth(2).is_some_and(|it| it.kind() == "parenthesized_expression");
    let is_in_header =
        matches!(statement.role(), "initializer" | "condition" | "update" | "communication");
    !is_in_header
        && !is_last_of_value
        && !matches!(statement.parent_kind(), "init_statement" | "switch_rule")
}

impl<'t> Finder<'t> {
    pub(super) fn change_statement(&mut self, node: Node<'t>) {
        if node.is(self.language.deletable) && stands_alone(node) {
            self.delete(node);
        }
        if node.is(&[
            "break_statement",
            "continue_statement",
            "break_expression",
            "continue_expression",
        ]) {
            self.swap_jump(node);
        }
        if node.is(self.language.assigned) {
            self.assign_null(node);
        }
        let is_returned = matches!(node.parent_kind(), "return_statement" | "return_expression")
            || node.is(&["arrow_function.body", "lambda.body"]) && node.kind() != "statement_block"
            || self.language.family == Family::Rust && is_result(node);
        if is_returned {
            self.return_null(node);
        }
    }

    fn delete(&mut self, node: Node<'t>) {
        let family = self.language.family;
        let inner = if node.kind() == "expression_statement" { node.first() } else { Some(node) };
        let Some(inner) = inner else { return };
        let is_annotation = inner.kind() == "assignment" && inner.field("right").is_none();
        let is_inert = inner.is(&["string", "concatenated_string", "ellipsis", "internal_module"]);
        if is_annotation || is_inert || inner.is(COMPOUND) || inner.text().contains("tatic_assert(")
        {
            return;
        }
        let is_plain = matches!(sign(inner), "" | "=") && !inner.kind().starts_with("augmented");
        let target = inner.field("left").filter(|_| is_plain);
        let never_returns =
            ["panic", "unreachable!", "todo!", "unimplemented!", "bail!", "abort(", "exit("]
                .iter()
                .any(|name| inner.text().starts_with(name));
        let promise = if self.language.is_typed() && (inner.is(EXITS) || never_returns) {
            // Without its last exit a function has no result to give.
            match is_early_exit(node, self.language) {
                true => Good,
                false if inner.text() == "return;" => Poor,
                false => return,
            }
        } else if target.is_some_and(|target| self.types.starts_unset(target)) {
            Doubtful
        } else if target.is_some_and(|target| target.kind() == "identifier") || inner.is(EXITS) {
            Good
        } else {
            Best
        };
        let gap = self.lost_breaks(node, "");
        let text = match family {
            Family::Python
                if !gap.is_empty() && self.rest_of_line(node).trim_start().starts_with(';') =>
            {
                format!("({gap})")
            }
            Family::Python => format!("pass{gap}"),
            _ => format!("{{{gap}}}"),
        };
        self.add(DeleteStatement, promise, node, text);
    }

    fn swap_jump(&mut self, node: Node<'t>) {
        let mut outer = node.upwards().take_while(|outer| !outer.is(self.language.functions));
        let target =
            outer.find(|it| it.is(LOOPS) || it.is(SWITCHES) || it.kind() == "loop_expression");
        // A loop that only a `break` ends would never end, and a labelled one may be no loop.
        let (Some(word), None) = (node.parts().next(), node.first()) else { return };
        let is_endless = target.is_some_and(|it| {
            let is_constant = |test: Node<'t>| matches!(test.bare().text(), "true" | "1");
            let has_no_end =
                it.children().count() == 1 || it.field("condition").is_some_and(is_constant);
            self.language.is_typed() && has_no_end
        });
        if target.is_some_and(|it| it.is(LOOPS)) && !is_endless {
            let other = if word.kind() == "break" { "continue" } else { "break" };
            self.add(SwapJump, Best, word, other.to_owned());
        }
    }

    fn assign_null(&mut self, value: Node<'t>) {
        let Some(holder) = value.parent().filter(|holder| matches!(sign(*holder), "" | "=")) else {
            return;
        };
        let Some(target) = holder.any_field(&["left", "name", "pattern", "declarator"]) else {
            return;
        };
        if self.language.family == Family::Go {
            return self.assign_zero(holder, target, value);
        }
        let name = match holder.kind() {
            "init_declarator" => {
                target.downwards().find(|it| it.kind() == "identifier").unwrap_or(target)
            }
            _ => target,
        };
        let is_chained = value.is(&["assignment", "augmented_assignment"]);
        if is_chained
            || value.is(&["initializer_list", "argument_list", "array_initializer"])
            || target.is(&[
                "reference_declarator",
                "array_declarator",
                "structured_binding_declarator",
            ])
        {
            return;
        }
        let declaration = match holder.kind() {
            "let_declaration" => Some(holder),
            "init_declarator" | "variable_declarator" if self.language.is_typed() => {
                holder.parent()
            }
            _ => None,
        };
        let written = declaration.map(|it| it.field("type").map_or("", Node::text));
        // A declaration that takes its type from its value has none without it.
        if written.is_some_and(|written| Type::named(written) == Type::Unknown) {
            return;
        }
        let kind = match self.types.guess(name) {
            Type::Unknown => self.types.guess(value),
            kind => kind,
        };
        self.put_null(
            AssignNull,
            value,
            &kind,
            written.or(self.types.written(name)).unwrap_or_default(),
        );
    }

    /// Go assigns lists, and `:=` needs a value that shows its type.
    fn assign_zero(&mut self, holder: Node<'t>, targets: Node<'t>, values: Node<'t>) {
        let targets: Vec<Node<'t>> =
            if holder.kind() == "var_spec" { vec![targets] } else { targets.children().collect() };
        if targets.len() != values.children().count() {
            return;
        }
        for (target, value) in
            targets.into_iter().zip(values.children()).filter(|(target, _)| target.text() != "_")
        {
            let (kind, written) = (self.types.guess(target), self.types.written(target));
            let is_shown =
                matches!(kind, Type::Text | Type::Boolean) || value.kind() == "int_literal";
            if holder.kind() == "assignment_statement" || written.is_some() || is_shown {
                self.put_null(AssignNull, value, &kind, written.unwrap_or_default());
            }
        }
    }

    fn return_null(&mut self, value: Node<'t>) {
        let Some(function) = function_of(value, self.language) else { return };
        if !self.language.is_typed() {
            return self.put_null(ReturnNull, value, &Type::Unknown, "");
        }
        let Some(result) = function.any_field(&["return_type", "result", "type"]) else { return };
        if self.language.family == Family::Go {
            let repeated = |it: Node<'t>| {
                let names = it.children().filter(|name| name.role() == "name").count();
                std::iter::repeat_n(it.field("type").unwrap_or(it), names.max(1))
            };
            let results: Vec<Node<'t>> = if result.kind() == "parameter_list" {
                result.children().flat_map(repeated).collect()
            } else {
                vec![result]
            };
            if results.len() == value.children().count() {
                for (result, value) in results.into_iter().zip(value.children()) {
                    self.put_null(ReturnNull, value, &Type::named(result.text()), result.text());
                }
            }
            return;
        }
        let kind = match function.field("declarator").map(Node::kind) {
            Some("pointer_declarator") => Type::Pointer,
            Some("reference_declarator") => return,
            _ if matches!(result.text(), "void" | "auto" | "!")
                || result.text().contains("impl ") =>
            {
                return;
            }
            _ => Type::named(result.text()),
        };
        self.put_null(ReturnNull, value, &kind, result.text());
    }

    fn put_null(&mut self, operator: Operator, value: Node<'t>, kind: &Type, written: &str) {
        let is_zero = self.language.is_typed()
            && matches!(value.text(), "0" | "0.0" | "false" | "\"\"" | "{}")
            && self.language.family != Family::Java;
        if is_zero || NULLS.contains(&value.bare().text()) {
            return;
        }
        if let Some((null, promise)) = null(self.language.family, kind, written) {
            // What is built for nothing but its effects is seldom the fault.
            self.replace(
                operator,
                if value.is(CALLS) { promise.max(Poor) } else { promise },
                value,
                &null,
            );
        }
    }
}

/// Null for a type, or the type's zero value where the language has no null for everything.
fn null(family: Family, kind: &Type, written: &str) -> Option<(String, Promise)> {
    let is_plain = kind.is_number() || *kind == Type::Boolean;
    let (text, is_sure) = match (family, kind) {
        (Family::Python, _) => ("None", true),
        (Family::JavaScript, _) => ("null", true),
        (Family::Java, _) if is_plain => return None,
        (Family::Java, _) => ("null", *kind != Type::Unknown),
        (Family::C, Type::Named(name))
            if name.starts_with("struct ") || name.starts_with("union ") =>
        {
            return None;
        }
        (Family::C, _) => ("0", is_plain || *kind == Type::Pointer),
        (Family::Cpp, Type::Pointer) => ("nullptr", true),
        (Family::Cpp, Type::Boolean) => ("false", true),
        (Family::Cpp, _) if is_plain => ("0", true),
        (Family::Cpp, _) => ("{}", *kind == Type::Text),
        (Family::Go, Type::Whole | Type::Real) => ("0", true),
        (Family::Go, Type::Boolean) => ("false", true),
        (Family::Go, Type::Text) => ("\"\"", true),
        (Family::Go, Type::Unknown) => ("nil", false),
        (Family::Go, _)
            if ["*", "[]", "map[", "chan ", "func(", "interface{"]
                .iter()
                .any(|start| written.starts_with(start))
                || matches!(written, "" | "error" | "any") =>
        {
            ("nil", true)
        }
        (Family::Go, _) if written.contains('\n') => return None,
        (Family::Go, _) => return Some((format!("*new({written})"), Fair)),
        (Family::Rust, _) if written.starts_with("Option<") => ("None", true),
        (Family::Rust, _)
            if written.split('<').next().is_some_and(|name| name.ends_with("Result")) =>
        {
            if written.contains("Result<()") || !written.contains('<') {
                ("Ok(())", written.contains('<') || written.ends_with("fmt::Result"))
            } else {
                ("Ok(Default::default())", false)
            }
        }
        (Family::Rust, _)
            if written.starts_with('&') && written != "&str" && !written.starts_with("&[") =>
        {
            return None;
        }
        (Family::Rust, _) => {
            ("Default::default()", is_plain || *kind == Type::Text || written.starts_with("Vec<"))
        }
    };
    Some((text.to_owned(), if is_sure { Fair } else { Doubtful }))
}

/// Whether the statement is in an `if` with no `else`, and more follows that. In Java, what follows
/// may need the exit in order to see a name that the condition declares.
fn is_early_exit(statement: Node<'_>, language: &Language) -> bool {
    let is_wrapper =
        |it: &Node<'_>| it.is(language.blocks) || it.is(&["block", "expression_statement"]);
    let guard = statement.upwards().skip(1).find(|outer| !is_wrapper(outer));
    guard.is_some_and(|guard| {
        let whole =
            guard.parent().filter(|it| it.kind() == "expression_statement").unwrap_or(guard);
        guard.is(&["if_statement", "if_expression"])
            && guard.field("alternative").is_none()
            && whole.next().is_some()
            && !(language.family == Family::Java && guard.field("condition").is_some_and(binds))
    })
}

/// Whether a simple expression of Rust is the last of a function, or of a branch that is.
fn is_result(node: Node<'_>) -> bool {
    let is_tail = |it: Node<'_>| match it.parent_kind() {
        "block" => it.next().is_none(),
        "expression_statement" => {
            it.parent().is_some_and(|statement| !statement.text().ends_with(';'))
        }
        "if_expression" => it.role() != "condition",
        "match_expression" => it.role() == "body",
        "match_arm" => it.role() == "value",
        "match_block" | "else_clause" | "unsafe_block" => true,
        _ => false,
    };
    let is_expression = matches!(node.parent_kind(), "block" | "match_arm")
        && !node.is(COMPOUND)
        && !node.is(EXITS)
        && !["_statement", "_declaration", "_item"].iter().any(|end| node.kind().ends_with(end));
    is_expression
        && node
            .upwards()
            .find(|&outer| !is_tail(outer))
            .is_some_and(|body| body.is(&["function_item.body"]))
}
