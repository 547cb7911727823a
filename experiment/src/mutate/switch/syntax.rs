//! How each language writes a choice, and the function that reads the switch. Nothing here has a
//! line break, so there can be no `#include`, and Go's import shares the line of its package.

use super::host::{Form, Host, declared};
use crate::mutate::language::{Family, Language};
use crate::mutate::tree::Node;

/// The environment variable that holds the id of the mutant to run, in decimal.
pub const SWITCH: &str = "CROSSTAB_MUTANT";

/// What a mutant may set off. The first two let GCC and Clang pass over each other's names.
const C_WARNINGS: &str = "pragmas unknown-warning-option address aggressive-loop-optimizations array-bounds \
    bool-compare bool-operation conditional-uninitialized constant-conversion constant-logical-operand conversion \
    div-by-zero duplicated-branches duplicated-cond extra format format-overflow format-truncation implicit-fallthrough \
    int-conversion int-in-bool-context logical-not-parentheses logical-op maybe-uninitialized memset-transposed-args \
    misleading-indentation missing-prototypes nonnull null-dereference overflow parentheses redundant-decls restrict \
    return-type shift-count-negative shift-count-overflow shift-negative-value sign-compare sign-conversion \
    sometimes-uninitialized stringop-overflow stringop-overread stringop-truncation alloc-size-larger-than= \
    tautological-compare tautological-constant-out-of-range-compare type-limits uninitialized unreachable-code \
    unused-comparison unused-function unused-result unused-value use-after-free zero-as-null-pointer-constant";

const RUST_LINTS: &str = "warnings, unused, unused_extern_crates, unused_qualifications, unused_comparisons, \
    unused_results, trivial_numeric_casts, unconditional_panic, arithmetic_overflow, overflowing_literals";

/// The code that shares one reader of the switch with the host.
pub(super) fn scope<'t>(host: Node<'t>, language: &Language) -> Node<'t> {
    // In C that is one declaration of the file, since its neighbour may be behind an `#if`.
    let is_open = |it: Node<'t>| {
        it.kind().starts_with("preproc")
            || it.is(&["translation_unit", "linkage_specification.body"])
    };
    let is_scope = |it: &Node<'t>| match language.family {
        Family::Rust => it.kind() == "function_item",
        Family::C | Family::Cpp => it.upwards().skip(1).all(|outer| {
            is_open(outer)
                || outer.kind() == "linkage_specification" && outer.field("body") != Some(*it)
        }),
        _ => it.parent().is_none(),
    };
    host.upwards().find(is_scope).unwrap_or(host)
}

/// The name of a function that says whether an id is switched on, and the texts that define it.
pub(super) fn reader(
    scope: Node<'_>,
    language: &Language,
    name: &str,
) -> (String, Vec<(usize, String)>) {
    let start = scope.range().start;
    let end = scope.children().last().unwrap_or(scope).range().end;
    let on = format!("crosstab{name}");
    let texts = match language.family {
        Family::Rust => {
            let body = scope.field("body").unwrap_or(scope);
            let attributes = body.children().take_while(|it| it.kind() == "inner_attribute_item");
            let inside = attributes.last().map_or(body.range().start + 1, |it| it.range().end);
            let function = format!(
                "fn {on}(id: u32) -> bool {{ extern crate std as s; let order = s::sync::atomic::Ordering::Relaxed; \
                 static ID: s::sync::atomic::AtomicI64 = s::sync::atomic::AtomicI64::new(-2); \
                 if ID.load(order) == -2 {{ \
                 ID.store(s::env::var(\"{SWITCH}\").ok().and_then(|id| id.parse().ok()).unwrap_or(-1), order); }} \
                 ID.load(order) == id as i64 }} "
            );
            vec![(start, format!("#[allow({RUST_LINTS})] ")), (inside, function)]
        }
        Family::Go => {
            let package =
                scope.children().find(|it| it.kind() == "package_clause").unwrap_or(scope);
            let function = format!(
                "; var {on}Id = {on}Os.Getenv(\"{SWITCH}\"); func {on}(id string) bool {{ return {on}Id == id }}"
            );
            vec![(package.range().end, format!("; import {on}Os \"os\"")), (end, function)]
        }
        Family::Java => {
            let class = format!(
                " final class Crosstab{name} {{ private static final java.lang.String TEXT = java.lang.System.getenv(\"{SWITCH}\"); \
                 private static final long ID = TEXT != null && TEXT.matches(\"[0-9]{{1,10}}\") ? java.lang.Long.parseLong(TEXT) : -1; \
                 static boolean on(long id) {{ return ID == id; }} }}"
            );
            return (format!("Crosstab{name}.on"), vec![(end, class)]);
        }
        _ => {
            let ignored = C_WARNINGS
                .split_whitespace()
                .map(|it| format!("_Pragma(\"GCC diagnostic ignored \\\"-W{it}\\\"\") "));
            // Under a name of our own, `getenv` cannot clash with the library's declaration.
            let symbol = if cfg!(target_vendor = "apple") { "_getenv" } else { "getenv" };
            let function = format!(
                "extern char *{on}env(const char *) __asm__(\"{symbol}\"); static __inline__ int {on}(unsigned long id) {{ \
                 static unsigned long kept; unsigned long n = __atomic_load_n(&kept, __ATOMIC_RELAXED); if (!n) {{ \
                 const char *s = {on}env(\"{SWITCH}\"); if (s && *s) {{ for (; *s; s++) {{ n = n * 10 + *s - '0'; }} n++; }} \
                 __atomic_store_n(&kept, ++n, __ATOMIC_RELAXED); }} return n == id + 2; }} "
            );
            vec![(start, ignored.chain([function]).collect())]
        }
    };
    (on, texts)
}

/// What goes before and after the host, so that each copy runs when its id is switched on.
pub(super) fn choice(
    host: &Host<'_>,
    language: &Language,
    reader: &str,
    copies: &[(u32, String)],
) -> (String, String) {
    let each = |write: &dyn Fn(&str, &str) -> String| -> String {
        let written = copies.iter().map(|(id, copy)| match language.family {
            Family::Go => {
                let on = format!("{reader}(\"{id}\")");
                write(&on, &past_vet(host.node, copy, &on))
            }
            Family::Java => write(&format!("{reader}({id}L)"), copy),
            _ => write(&format!("{reader}({id})"), copy),
        });
        written.collect()
    };
    let branches = || each(&|on, copy| format!("if {on} {{ {copy} }} else "));
    let (before, after) = match (language.family, host.form) {
        (Family::Rust, Form::Statement) => (format!("{}{{ ", branches()), " };"),
        (Family::Rust, _) => (format!("({}{{ ", branches()), " })"),
        (Family::Go, Form::Statement) => (format!("{}{{ ", branches()), " }"),
        (Family::Go, Form::Declaration) => {
            let name = declared(host.node).map_or("_", |(name, _)| name.text());
            let again = |on: &str, copy: &str| {
                format!("; if {on} {{ {name} ={} }}", copy.split_once(":=").unwrap_or_default().1)
            };
            return (String::new(), each(&again));
        }
        (Family::Go, _) => {
            let none = each(&|on, _| format!("!{on} && "));
            (format!("({}{none}(", each(&|on, copy| format!("{on} && ({copy}) || "))), "))")
        }
        (_, Form::Statement) => {
            (format!("{{ {}{{ ", each(&|on, copy| format!("if ({on}) {{ {copy} }} else "))), " } }")
        }
        (_, form) => {
            let truth = if form == Form::Truth && language.is_c() { "!!" } else { "" };
            (format!("({}{truth}(", each(&|on, copy| format!("{on} ? {truth}({copy}) : "))), "))")
        }
    };
    (before, after.to_owned())
}

/// `go test` runs a check that refuses `a == 1 && a == 2`, but compares no operands across a call.
/// The call is true wherever the copy runs, so it changes nothing.
fn past_vet(host: Node<'_>, copy: &str, on: &str) -> String {
    let is_quoted = host.downwards().any(|it| {
        it.kind().ends_with("string_literal")
            && (it.text().contains("&&") || it.text().contains("||"))
    });
    if is_quoted {
        return copy.to_owned();
    }
    copy.replace("&&", &format!("&& {on} &&")).replace("||", &format!("|| !{on} ||"))
}
