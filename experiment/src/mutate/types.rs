//! A guess at the type of an expression, from the declarations of its own file.
//!
//! It spares builds: a mutant that cannot compile is not made, and one that may not is marked.
//! A name has the type of its nearest declaration, whatever the scope.

use std::collections::HashMap;

use super::expression::{is_junction, negated, sign};
use super::language::{Family, Kinds, Language};
use super::tree::{Node, Tree};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Type {
    Whole,
    Real,
    Boolean,
    Text,
    /// A pointer or a reference, or null itself.
    Pointer,
    /// Any other declared type, as it is written.
    Named(String),
    Unknown,
}

impl Type {
    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Whole | Self::Real)
    }

    pub(super) fn named(name: &str) -> Self {
        let last = name.rsplit([' ', ':']).next().unwrap_or_default();
        let stem = last.trim_end_matches("_t").trim_end_matches(|c: char| c.is_ascii_digit());
        match stem {
            _ if name.starts_with(['*', '&', '[']) && name != "&str" => Self::Pointer,
            _ if name.ends_with(['*', ']']) || name.starts_with("map[") => Self::Pointer,
            "i" | "u" | "int" | "uint" | "isize" | "usize" | "size" | "ssize" | "ptrdiff"
            | "long" | "short" | "char" | "byte" | "rune" | "unsigned" | "signed" => Self::Whole,
            "f" | "float" | "double" => Self::Real,
            "bool" | "boolean" | "_Bool" => Self::Boolean,
            "string" | "String" | "&str" => Self::Text,
            "" | "auto" | "var" | "_" => Self::Unknown,
            _ => Self::Named(name.to_owned()),
        }
    }
}

const DECLARATIONS: Kinds = &[
    "parameter",
    "let_declaration",
    "const_item",
    "field_declaration",
    "parameter_declaration",
    "optional_parameter_declaration",
    "var_spec",
    "const_spec",
    "declaration",
    "for_range_loop",
    "formal_parameter",
    "local_variable_declaration",
    "enhanced_for_statement",
    "short_var_declaration",
];
const TEXTS: Kinds = &[
    "string",
    "concatenated_string",
    "template_string",
    "string_literal",
    "raw_string_literal",
    "interpreted_string_literal",
];
pub(super) const CALLS: Kinds = &["call", "call_expression", "method_invocation"];
pub(super) const MEMBERS: Kinds =
    &["attribute", "member_expression", "field_expression", "selector_expression", "field_access"];

/// An expression is followed no deeper than this, which bounds both the time and the stack.
const DEPTH: u32 = 6;

pub(super) struct Types<'t> {
    language: &'static Language,
    /// For each name, where it is declared and as what, in source order.
    declared: HashMap<&'t str, Vec<Declared<'t>>>,
}

struct Declared<'t> {
    at: usize,
    kind: Type,
    /// The type as it is written, or nothing.
    written: &'t str,
    is_set: bool,
}

impl<'t> Types<'t> {
    pub(super) fn of(tree: &'t Tree<'t>) -> Self {
        let mut types = Self { language: tree.language, declared: HashMap::new() };
        if tree.language.is_typed() {
            tree.root()
                .downwards()
                .filter(|node| node.is(DECLARATIONS))
                .for_each(|node| types.declare(node));
        }
        types
    }

    fn declare(&mut self, node: Node<'t>) {
        let written = node.field("type").map_or("", Node::text);
        let names: Vec<Node<'t>> = match node.field("left") {
            Some(list) => list.children().collect(),
            None => node
                .children()
                .filter(|it| matches!(it.role(), "name" | "pattern" | "declarator"))
                .collect(),
        };
        for &declarator in &names {
            let Some(name) =
                declarator.downwards().find(|it| it.is(&["identifier", "field_identifier"]))
            else {
                continue;
            };
            let value = declarator.field("value").or_else(|| node.any_field(&["value", "right"]));
            let is_indirect = name.upwards().take_while(|&outer| outer != node).any(|outer| {
                outer.is(&["pointer_declarator", "array_declarator"])
                    || outer.field("dimensions").is_some()
            });
            let kind = match (Type::named(written), value) {
                _ if is_indirect => Type::Pointer,
                _ if declarator.kind().ends_with("_pattern") => Type::Unknown,
                (Type::Unknown, Some(value))
                    if names.len() == 1 && node.kind() != "for_range_loop" =>
                {
                    self.guess(value)
                }
                (kind, _) => kind,
            };
            let is_final = node
                .first()
                .is_some_and(|it| it.kind() == "modifiers" && it.text().contains("final"));
            let is_late = is_final && node.kind() == "field_declaration"
                || node.is(&["let_declaration", "local_variable_declaration", "declaration"]);
            let declared = Declared {
                at: name.range().start,
                kind,
                written,
                is_set: value.is_some() || !is_late,
            };
            self.declared.entry(name.text()).or_default().push(declared);
        }
    }

    fn declaration(&self, node: Node<'t>) -> Option<&Declared<'t>> {
        let name = if node.is(MEMBERS) { node.children().last()? } else { node };
        let all = self.declared.get(name.text())?;
        // A field is mostly declared before the functions, whose parameters may share its name.
        let before = if node.is(MEMBERS) {
            0
        } else {
            all.partition_point(|it| it.at <= name.range().start)
        };
        all.get(before.saturating_sub(1))
    }

    /// The type that a variable or a field was declared with, as it is written.
    pub(super) fn written(&self, node: Node<'t>) -> Option<&'t str> {
        self.declaration(node)
            .map(|declared| declared.written)
            .filter(|written| !written.is_empty())
    }

    /// Whether the variable was declared with no value, so that a compiler may insist on one.
    pub(super) fn starts_unset(&self, node: Node<'t>) -> bool {
        // A builder has fields of the same names as the class that it builds.
        if node.upwards().any(|outer| outer.kind() == "constructor_declaration") {
            let name = node.children().last().filter(|_| node.is(MEMBERS)).unwrap_or(node);
            return self.declared.get(name.text()).into_iter().flatten().any(|it| !it.is_set);
        }
        self.declaration(node).is_some_and(|declared| !declared.is_set)
    }

    pub(super) fn guess(&self, node: Node<'t>) -> Type {
        self.guess_within(node, DEPTH)
    }

    fn guess_within(&self, node: Node<'t>, depth: u32) -> Type {
        let node = node.bare();
        let inner = |node: Option<Node<'t>>| match node {
            Some(node) if depth > 0 => self.guess_within(node, depth - 1),
            _ => Type::Unknown,
        };
        match node.kind() {
            _ if node.is(self.language.numbers) && integer(node.text()).is_some() => Type::Whole,
            _ if node.is(TEXTS) => Type::Text,
            _ if is_length(node) => Type::Whole,
            "number"
            | "number_literal"
            | "float"
            | "float_literal"
            | "decimal_floating_point_literal" => Type::Real,
            "sizeof_expression" | "rune_literal" | "character_literal" => Type::Whole,
            "char_literal" if self.language.family != Family::Rust => Type::Whole,
            "true"
            | "false"
            | "boolean_literal"
            | "comparison_operator"
            | "instanceof_expression" => Type::Boolean,
            "none" | "null" | "nil" | "null_literal" | "undefined" => Type::Pointer,
            "cast_expression" | "type_cast_expression" => {
                Type::named(node.field("type").map_or("", Node::text))
            }
            "expression_list" if node.children().count() == 1 => inner(node.first()),
            "unary_expression" | "unary_operator" if node.text().starts_with('-') => {
                inner(node.first())
            }
            _ if negated(node).is_some() || is_junction(node) && self.language.is_typed() => {
                Type::Boolean
            }
            "binary_expression" | "binary_operator" => {
                match (inner(node.field("left")), inner(node.field("right"))) {
                    _ if is_comparison(sign(node)) => Type::Boolean,
                    (Type::Text, _) | (_, Type::Text) => Type::Text,
                    (Type::Whole, Type::Whole) => Type::Whole,
                    (left, right) if left.is_number() && right.is_number() => Type::Real,
                    _ => Type::Unknown,
                }
            }
            _ if node.is(MEMBERS) || node.is(&["identifier", "field_identifier"]) => {
                self.declaration(node).map_or(Type::Unknown, |declared| declared.kind.clone())
            }
            _ => Type::Unknown,
        }
    }
}

pub(super) fn is_comparison(sign: &str) -> bool {
    matches!(sign, "<" | "<=" | ">" | ">=" | "==" | "!=" | "===" | "!==")
}

/// The last word of the name of what a call calls.
pub(super) fn callee(call: Node<'_>) -> &str {
    let name = call.any_field(&["name", "function"]).map_or("", Node::text);
    name.rsplit(['.', ':', '>']).next().unwrap_or_default().trim()
}

pub(super) fn is_length(node: Node<'_>) -> bool {
    if node.is(CALLS) {
        return matches!(callee(node), "len" | "size" | "length" | "strlen");
    }
    node.is(&["member_expression", "field_access"])
        && node.role() != "function"
        && node.text().ends_with(".length")
}

/// The value of an integer literal, and the suffix that gives its type.
pub(super) fn integer(text: &str) -> Option<(i128, &str)> {
    let unsigned = text.trim_start_matches(['-', '+']);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'0'..=b'7', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let end =
        digits.find(|c: char| !c.is_digit(radix) && c != '_' && c != '\'').unwrap_or(digits.len());
    let (digits, suffix) = digits.split_at(end);
    let is_width = suffix.len() > 1 && suffix.starts_with(['i', 'u']);
    let is_whole = is_width || suffix.chars().all(|c| "uUlLzZn".contains(c));
    let value =
        u64::from_str_radix(&digits.replace(['_', '\''], ""), radix).ok().filter(|_| is_whole)?;
    Some((if text.starts_with('-') { -i128::from(value) } else { i128::from(value) }, suffix))
}
