//! Writes Delve's variables as Go would.

use crosstab_analysis::values::{Binding, Parts, Value};
use serde_json::Value as Json;

use crate::model::Inspection;

/// The numbers of `reflect.Kind`.
const ARRAY: u64 = 17;
const CHANNEL: u64 = 18;
pub(super) const FUNCTION: u64 = 19;
const INTERFACE: u64 = 20;
const MAP: u64 = 21;
const POINTER: u64 = 22;
const SLICE: u64 = 23;
const STRING: u64 = 24;
const STRUCT: u64 = 25;

pub(super) fn all(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn show(variable: &Json, limits: &Inspection) -> Value {
    at_depth(variable, limits.depth)
}

/// The results of a function, which may have none or several.
pub(super) fn results(variables: &[Json], limits: &Inspection) -> Value {
    match variables {
        [] => Value::Text(String::new()),
        [one] => show(one, limits),
        all => parts(["(", "", ")"], all.iter().map(|it| ("".into(), show(it, limits))), 0),
    }
}

fn parts(marks: [&str; 3], items: impl Iterator<Item = (String, Value)>, length: u64) -> Value {
    let [open, separator, close] = marks.map(String::from);
    let items = Vec::from_iter(items.map(|(name, value)| Binding { name, value }));
    if items.is_empty() && length > 0 {
        return Value::Text(format!("{open}…{close}"));
    }
    let more = length.saturating_sub(items.len() as u64);
    Value::Parts(Box::new(Parts { open, items, separator, more, close }))
}

/// A map's key, on one line.
fn flat(value: Value) -> String {
    match value {
        Value::Text(text) => text,
        Value::Parts(parts) => {
            let items = Vec::from_iter(parts.items.into_iter().map(|it| flat(it.value)));
            format!("{}{}{}", parts.open, items.join(", "), parts.close)
        }
    }
}

fn at_depth(variable: &Json, depth: usize) -> Value {
    let (kind, value) = (text(&variable["type"]), text(&variable["value"]));
    let (length, children) = (variable["len"].as_u64().unwrap_or(0), all(&variable["children"]));
    let shown = if depth == 0 { &[] } else { children };
    let inner = |child: &Json| at_depth(child, depth - 1);
    let plain = |text: &str| Value::Text(text.to_owned());
    match variable["kind"].as_u64().unwrap_or(0) {
        _ if !text(&variable["unreadable"]).is_empty() => plain("…"),
        STRING => {
            let cut = if (value.len() as u64) < length { "…" } else { "" };
            Value::Text(Json::from(format!("{value}{cut}")).to_string())
        }
        POINTER | INTERFACE => match children.first() {
            Some(child) if child["addr"] == 0 && text(&child["value"]).is_empty() => plain("nil"),
            Some(child) if child["onlyAddr"] != true => at_depth(child, depth),
            _ => plain("…"),
        },
        SLICE | MAP | CHANNEL if variable["base"] == 0 => plain("nil"),
        ARRAY | SLICE => {
            parts(["[", "", "]"], shown.iter().map(|it| ("".into(), inner(it))), length)
        }
        MAP => {
            let pairs = shown.as_chunks().0.iter();
            let mut pairs = Vec::from_iter(pairs.map(|[key, it]| (flat(inner(key)), inner(it))));
            pairs.sort();
            parts(["{", ": ", "}"], pairs.into_iter(), length)
        }
        // Delve words a `time.Time` itself.
        STRUCT if value.is_empty() => {
            let name = kind.split('[').next().and_then(|it| it.rsplit('.').next());
            let name = name.filter(|_| !kind.starts_with("struct")).unwrap_or_default();
            let fields = shown.iter().map(|it| (text(&it["name"]).into(), inner(it)));
            parts([&format!("{name}{{"), ": ", "}"], fields, length)
        }
        FUNCTION if value.is_empty() => plain("nil"),
        CHANNEL => plain(kind),
        _ => plain(if value.is_empty() { "…" } else { value }),
    }
}
