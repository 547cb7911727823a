//! The operators that change what an expression gives.

use super::expression::{binds, is_junction, sign};
use super::finder::Promise::{Best, Doubtful, Fair, Good, Poor};
use super::finder::{Finder, Promise, operand};
use super::language::{Family, Kinds};
use super::mutant::Operator::{
    FlipBoolean, OffByOne, ReplaceConstant, ReplaceOperator, SwapArguments, UnwrapCall,
};
use super::tree::Node;
use super::types::{CALLS, MEMBERS, Type, callee, integer, is_comparison, is_length};

pub(super) const BINARY: Kinds =
    &["binary_expression", "binary_operator", "boolean_operator", "comparison_operator"];
pub(super) const UPDATES: Kinds = &[
    "augmented_assignment",
    "augmented_assignment_expression",
    "assignment_expression",
    "assignment_statement",
    "compound_assignment_expr",
    "update_expression",
    "inc_statement",
    "dec_statement",
];
const INDICES: Kinds = &[
    "subscript.subscript",
    "subscript_expression.index",
    "subscript_argument_list.",
    "index_expression.index",
    "array_access.index",
];
const BOUNDS: Kinds =
    &["slice.", "slice_expression.start", "slice_expression.end", "range_expression."];
/// Arguments that are not just a value in a position.
const SPECIAL: Kinds = &[
    "keyword_argument",
    "list_splat",
    "dictionary_splat",
    "spread_element",
    "variadic_argument",
    "parameter_pack_expansion",
    "attribute_item",
    "compound_statement",
];

/// Calls that mostly give the type that they take. In a typed language no other is unwrapped.
const KEEP_TYPE: &[&str] = &[
    "abs",
    "fabs",
    "min",
    "max",
    "clamp",
    "round",
    "floor",
    "ceil",
    "sqrt",
    "trim",
    "strip",
    "tolower",
    "toupper",
    "tolowercase",
    "touppercase",
    "trimspace",
    "trimstart",
    "trimend",
    "trimprefix",
    "trimsuffix",
    "replace",
    "replaceall",
    "substring",
    "substr",
    "saturatingsub",
    "saturatingadd",
    "rev",
    "skip",
    "take",
    "filter",
    "sorted",
    "distinct",
    "limit",
    "append",
];

/// The other operators of a sign's class, the likeliest slip first.
fn others(sign: &str) -> &'static [&'static str] {
    match sign {
        "+" => &["-", "*", "/", "%"],
        "-" => &["+", "*", "/", "%"],
        "*" => &["/", "+", "-", "%"],
        "/" => &["*", "//", "+", "-", "%"],
        "//" => &["/", "*", "+", "-", "%"],
        "%" => &["/", "*", "+", "-"],
        "<" => &["<=", ">", ">=", "==", "!="],
        "<=" => &["<", ">=", ">", "==", "!="],
        ">" => &[">=", "<", "<=", "==", "!="],
        ">=" => &[">", "<=", "<", "==", "!="],
        "==" => &["!=", ">=", "<=", "<", ">"],
        "!=" => &["==", ">", "<", "<=", ">="],
        "===" => &["!==", ">=", "<=", "<", ">"],
        "!==" => &["===", ">", "<", "<=", ">="],
        "is" => &["is not"],
        "is not" => &["is"],
        "in" => &["not in"],
        "not in" => &["in"],
        "&&" => &["||"],
        "||" => &["&&"],
        "and" => &["or"],
        "or" => &["and"],
        "&" => &["|", "^"],
        "|" => &["&", "^"],
        "^" => &["|", "&"],
        "<<" => &[">>"],
        ">>" | ">>>" => &["<<"],
        "++" => &["--"],
        "--" => &["++"],
        _ => &[],
    }
}

impl<'t> Finder<'t> {
    pub(super) fn change_value(&mut self, node: Node<'t>) {
        if node.is(self.language.numbers) {
            self.change_constant(node);
        } else if node.is(&["true", "false", "boolean_literal"]) {
            self.flip(node);
        } else if node.is(BINARY) || node.is(UPDATES) {
            for mark in node.parts().filter(|part| !part.is_named()) {
                self.change_operator(node, mark);
            }
        } else if node.is(CALLS) {
            self.change_call(node);
        }
        self.move_by_one(node);
    }

    fn flip(&mut self, node: Node<'t>) {
        let pairs = [["true", "false"], ["True", "False"], ["TRUE", "FALSE"]];
        let other = pairs
            .iter()
            .find_map(|pair| Some(pair[1 - pair.iter().position(|&it| it == node.text())?]));
        if let Some(other) = other.filter(|_| !self.is_loop_condition(node)) {
            self.replace(FlipBoolean, Good, node, other);
        }
    }

    fn is_loop_condition(&self, node: Node<'t>) -> bool {
        node.upwards()
            .take_while(|outer| outer.bare() == node)
            .any(|outer| outer.is(self.language.loops))
    }

    fn change_constant(&mut self, literal: Node<'t>) {
        let Some((value, suffix)) =
            integer(literal.text()).filter(|_| !self.is_loop_condition(literal))
        else {
            return;
        };
        let minus = literal.parent().filter(|it| {
            it.is(&["unary_operator", "unary_expression"]) && it.text().starts_with('-')
        });
        let (node, value) = minus.map_or((literal, value), |minus| (minus, -value));
        let Some(parent) = node.parent() else { return };
        let family = self.language.family;
        let is_right = node.role() == "right";
        let is_divisor = is_right && matches!(sign(parent), "/" | "%" | "/=" | "%=");
        let is_count = node.is(INDICES)
            || node.is(BOUNDS)
            || parent.kind() == "index_expression"
            || is_right && matches!(sign(parent), "<<" | ">>");
        let is_bound = parent.is(BINARY) || parent.is(MEMBERS);
        let mut seen = vec![value];
        for (new, promise) in
            [(value + 1, Good), (value - 1, Good), (0, Fair), (1, Poor), (-1, Poor)]
        {
            let turns_negative = new < 0 && value >= 0;
            let is_refused = new == 0 && is_divisor
                || turns_negative && (is_count || suffix.contains(['u', 'U']));
            if seen.contains(&new) || self.language.is_typed() && is_refused {
                continue;
            }
            seen.push(new);
            // These two refuse a constant that does not fit, and the type may be unsigned or narrow.
            let is_strict = matches!(family, Family::Rust | Family::Go);
            let may_overflow =
                new > value && [7, 8, 15, 16, 31, 32, 63, 64].iter().any(|bits| new == 1 << bits);
            let is_doubtful =
                is_strict && turns_negative || self.language.is_typed() && may_overflow;
            let promise = if is_doubtful {
                Doubtful
            } else if turns_negative {
                promise.max(Fair)
            } else {
                promise
            };
            let text = if new < 0 && is_bound {
                format!("({new}{suffix})")
            } else {
                format!("{new}{suffix}")
            };
            self.replace(ReplaceConstant, promise, node, &text);
        }
    }

    fn change_operator(&mut self, node: Node<'t>, mark: Node<'t>) {
        let family = self.language.family;
        let assigns = if node.is(UPDATES) && mark.kind().ends_with('=') { "=" } else { "" };
        let old = mark.kind().strip_suffix(assigns).unwrap_or_default();
        let sides = [node.first(), node.children().last()]
            .map(|side| side.map_or(Type::Unknown, |side| self.types.guess(side)));
        // After a cast, Rust reads `<` as the start of the type's arguments.
        let follows_cast = node.first().is_some_and(|left| {
            left.downwards()
                .any(|it| it.kind() == "type_cast_expression" && it.range().end == left.range().end)
        });
        if is_junction(node) && binds(node) {
            return;
        }
        for (index, &new) in others(old).iter().enumerate() {
            let is_foreign = family != Family::Python && matches!(new, "//" | "not in");
            if is_foreign || follows_cast && matches!(new, "<" | "<<") {
                continue;
            }
            let promise = match index {
                0 if matches!(old, "<" | "<=" | ">" | ">=") => Best,
                0 if is_comparison(old) || node.kind() == "comparison_operator" => Fair,
                0 => Good,
                _ => Poor,
            };
            if let Some(least) = self.fit(old, new, &sides) {
                self.add(ReplaceOperator, promise.max(least), mark, format!("{new}{assigns}"));
            }
        }
    }

    /// The best that can be hoped of an operator between such operands, if it applies to them.
    fn fit(&self, old: &str, new: &str, sides: &[Type; 2]) -> Option<Promise> {
        let is_typed = self.language.is_typed();
        let has = |kind: Type| sides.contains(&kind);
        let has_number = sides.iter().any(Type::is_number);
        let doubtful_unless =
            |is_sure: bool| Some(if is_sure || !is_typed { Best } else { Doubtful });
        match (old, new) {
            ("==" | "!=" | "===" | "!==", "<" | "<=" | ">" | ">=") => has_number.then_some(Best),
            ("+" | "-" | "*" | "/" | "//" | "%", _) => {
                let is_additive = matches!(old, "+" | "-");
                // In C a number is also added to a pointer, and a pointer taken from a pointer.
                let are_numbers = if self.language.is_c() {
                    sides.iter().all(Type::is_number)
                } else {
                    has_number
                };
                match new {
                    _ if has(Type::Text) => None,
                    "+" if is_additive && self.language.is_c() => {
                        doubtful_unless(sides[1].is_number())
                    }
                    "-" if is_additive && self.language.family == Family::Cpp => {
                        doubtful_unless(sides[0].is_number())
                    }
                    "+" | "-" if is_additive => doubtful_unless(has_number || old == "-"),
                    _ if is_typed && has(Type::Pointer) && self.language.is_c() => None,
                    "%" if is_typed && has(Type::Real) => None,
                    "%" => doubtful_unless(*sides == [Type::Whole, Type::Whole]),
                    _ => doubtful_unless(are_numbers || !is_additive),
                }
            }
            // Streams are written and read with the shifts.
            ("<<" | ">>", _) if self.language.family == Family::Cpp => {
                sides[0].is_number().then_some(Best)
            }
            _ => Some(Best),
        }
    }

    fn move_by_one(&mut self, node: Node<'t>) {
        let Some(parent) = node.parent() else { return };
        if node.kind() == "range_expression" && node.children().count() == 2 {
            if let Some(mark) = node.parts().find(|part| !part.is_named()) {
                // The two ranges differ in type, which only a loop or an index lets pass.
                let is_free =
                    node.is(&["for_expression.value"]) || parent.kind() == "index_expression";
                let other = if mark.kind() == ".." { "..=" } else { ".." };
                self.add(OffByOne, if is_free { Best } else { Doubtful }, mark, other.to_owned());
            }
            return;
        }
        let is_index = node.is(INDICES)
            || self.language.family == Family::Rust
                && parent.kind() == "index_expression"
                && parent.first() != Some(node);
        let is_counter = || {
            matches!(node.text(), "i" | "j" | "n" | "idx" | "index" | "pos")
                || self.types.guess(node) == Type::Whole
        };
        let is_in_range = parent.role() == "arguments"
            && parent
                .parent()
                .is_some_and(|call| matches!(callee(call), "range" | "slice" | "substring"));
        let is_bound = node.is(BOUNDS) || is_in_range || is_index && is_counter();
        let is_value = node.is(CALLS) || node.is(MEMBERS) || node.kind() == "identifier";
        let is_changed = node.role() == "left" && parent.is(UPDATES)
            || parent.is(&["update_expression", "expression_statement"])
            || parent.text().starts_with("delete ");
        if is_value && !is_changed && (is_bound || is_length(node)) {
            for step in ["- 1", "+ 1"] {
                let text = format!("{} {step}", node.text());
                let text = if is_bound || is_comparison(sign(parent)) {
                    text
                } else {
                    format!("({text})")
                };
                self.replace(OffByOne, Fair, node, &text);
            }
        }
    }

    fn change_call(&mut self, call: Node<'t>) {
        let Some(list) =
            call.field("arguments").filter(|list| list.is(&["argument_list", "arguments"]))
        else {
            return;
        };
        let arguments: Vec<Node<'t>> = list.children().collect();
        // A call for its effect alone is deleted instead, and Go insists on one after these words.
        if !matches!(
            call.parent_kind(),
            "expression_statement" | "defer_statement" | "go_statement"
        ) {
            self.unwrap(call, &arguments);
        }
        for pair in arguments.windows(2).filter(|pair| !pair.iter().any(|it| it.is(SPECIAL))) {
            let [first, second] = [pair[0], pair[1]].map(|it| self.types.guess(it));
            let promise = match (&first, &second) {
                _ if self.language.is_typed() => {
                    let [a, b] = [pair[0], pair[1]].map(|it| self.types.written(it));
                    // The written type of a pointer of C leaves out its `const` and its stars.
                    let is_qualified = self.language.is_c() && first == Type::Pointer;
                    match first == second && first != Type::Unknown {
                        true if a.is_some() && a == b && !is_qualified => Good,
                        true => Doubtful,
                        false => continue,
                    }
                }
                _ if first == second && pair[0].kind() == pair[1].kind() => Fair,
                _ => Poor,
            };
            let (text, start) = (list.text(), list.range().start);
            let [a, b] =
                [pair[0], pair[1]].map(|it| it.range().start - start..it.range().end - start);
            let swapped = [
                &text[..a.start],
                pair[1].text(),
                &text[a.end..b.start],
                pair[0].text(),
                &text[b.end..],
            ];
            self.add(SwapArguments, promise, list, swapped.concat());
        }
    }

    fn unwrap(&mut self, call: Node<'t>, arguments: &[Node<'t>]) {
        let name = callee(call).replace('_', "").to_lowercase();
        let keeps_type = KEEP_TYPE.contains(&name.as_str());
        if self.language.is_typed() && !keeps_type || is_length(call) {
            return;
        }
        let member = call.field("function").filter(|it| it.is(MEMBERS));
        let receiver = call.field("object").or_else(|| member?.first());
        // A module or a class is no value, and `self` is seldom what one of its methods gives.
        let is_value = |it: &Node<'t>| {
            let is_name = it.kind() == "identifier";
            let is_module =
                self.language.family == Family::Go || it.text().starts_with(char::is_uppercase);
            !(matches!(it.text(), "self" | "this" | "cls" | "super" | "super()")
                || is_name && is_module)
        };
        let receiver = receiver.filter(is_value);
        let is_test =
            call.role() == "condition" || call.parent().is_some_and(|it| it.is(&["not_operator"]));
        let [likely, unlikely] = match () {
            () if self.language.is_typed() => [Doubtful; 2],
            () if is_test => [Poor; 2],
            () if keeps_type || arguments.len() <= 1 => [Good, Fair],
            () => [Fair, Poor],
        };
        if let Some(receiver) = receiver {
            self.replace(UnwrapCall, likely, call, &operand(receiver));
        }
        let taken = if matches!(name.as_str(), "min" | "max") { 2 } else { 1 };
        for &argument in arguments.iter().take(taken).filter(|it| !it.is(SPECIAL)) {
            if receiver.is_none() || taken == 2 || !self.language.is_typed() {
                self.replace(
                    UnwrapCall,
                    if receiver.is_none() { likely } else { unlikely },
                    call,
                    &operand(argument),
                );
            }
        }
    }
}
