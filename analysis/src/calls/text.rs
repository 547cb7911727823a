//! Writes a value in the room that there is.

use std::collections::BTreeSet;

use crate::model::values::{Binding, Parts, Value};

/// The names that a function's code has. Fields of these names are the last to be left out.
pub(super) type Names<'a> = BTreeSet<&'a str>;

/// Levels of nesting, items at each level, and characters of a string.
#[derive(Clone, Copy)]
struct Detail(usize, usize, usize);

const WHOLE: Detail = Detail(usize::MAX, usize::MAX, usize::MAX);
const DETAILS: [Detail; 9] = [
    WHOLE,
    Detail(3, 8, 90),
    Detail(2, 6, 70),
    Detail(2, 4, 50),
    Detail(2, 3, 40),
    Detail(1, 6, 40),
    Detail(1, 3, 30),
    Detail(1, 2, 24),
    Detail(0, 0, 16),
];

/// Cuts the middle out of a long text, so that a string keeps both its quotes.
pub(super) fn cut(text: &str, most: usize) -> String {
    let chars = Vec::from_iter(text.chars());
    if chars.len() <= most {
        return text.into();
    }
    let (head, tail) = (&chars[..most - most / 4], &chars[chars.len() - most / 4..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

fn written(value: &Value, names: &Names, detail: Detail) -> String {
    let Detail(depth, most, characters) = detail;
    let Parts { open, items, separator, more, close } = match value {
        Value::Text(text) => return cut(text, characters),
        Value::Parts(parts) => &**parts,
    };
    let mut shown = Vec::from_iter(items.iter().filter(|_| depth > 0));
    if shown.len() > most && shown.iter().any(|item| names.contains(&*item.name)) {
        shown.retain(|item| names.contains(&*item.name));
    }
    shown.truncate(most);
    let inner = Detail(depth.saturating_sub(1), most, characters);
    let mut texts = Vec::from_iter(shown.iter().map(|item| {
        let value = written(&item.value, names, inner);
        match item.name.is_empty() {
            true => value,
            false => format!("{}{separator}{value}", cut(&item.name, characters)),
        }
    }));
    let left_out = more.saturating_add((items.len() - shown.len()) as u64);
    let is_list = items.iter().all(|item| item.name.is_empty());
    texts.extend(match left_out {
        0 => None,
        _ if is_list && !texts.is_empty() => Some(format!("… {left_out} more")),
        _ => Some("…".into()),
    });
    format!("{open}{}{close}", texts.join(", "))
}

/// With as much detail as fits in `width` characters, or else with the least.
pub(super) fn value(value: &Value, names: &Names, width: usize) -> String {
    let texts = DETAILS.iter().map(|&detail| written(value, names, detail));
    let mut last = String::new();
    for text in texts {
        last = text;
        if last.chars().count() <= width {
            break;
        }
    }
    last
}

/// As in `code='FREE10', total=40`. The arguments that are `foremost` get their room first, and what
/// a short value leaves goes to the long ones. If that is not enough, some others are left out.
pub(super) fn arguments(all: &[Binding], names: &Names, foremost: &Names, width: usize) -> String {
    // The first is mostly the input, and the later ones are options.
    let first = all.iter().map(|it| &it.name).find(|name| !is_receiver(name));
    let is_foremost = |it: &Binding| {
        Some(&it.name) == first || foremost.contains(&*it.name) && !is_receiver(&it.name)
    };
    let weight = |it: &Binding| if is_foremost(it) { 4 } else { 1 };
    let length = |it: &Binding| it.name.len() + written(&it.value, names, WHOLE).len();
    let mut order = Vec::from_iter(all.iter().enumerate());
    order.sort_by_cached_key(|(_, it)| length(it) / weight(it));
    let (mut texts, mut left) = (vec![String::new(); all.len()], width);
    let mut weights: usize = all.iter().map(weight).sum();
    for (at, argument @ Binding { name, value: held }) in order {
        let room = (left / weights * weight(argument)).saturating_sub(name.len() + "=, ".len());
        let held = value(held, names, room.max(if is_foremost(argument) { 40 } else { 0 }));
        texts[at] = if name.is_empty() { held } else { format!("{name}={held}") };
        left = left.saturating_sub(texts[at].chars().count() + ", ".len());
        weights -= weight(argument);
    }
    for at in (0..all.len()).rev().filter(|&at| !is_foremost(&all[at])) {
        if texts.iter().map(|text| text.chars().count() + 2).sum::<usize>()
            > width.saturating_add(20)
        {
            texts[at] = "…".into();
        }
    }
    texts.dedup_by(|a, b| a == b && a == "…");
    texts.join(", ")
}

pub(super) fn is_receiver(name: &str) -> bool {
    ["self", "this", "cls"].contains(&name)
}

/// Whether these are an object's fields, which code reaches with a dot.
pub(super) fn has_fields(parts: &Parts) -> bool {
    let is_name = |name: &str| name.starts_with(|c: char| c.is_alphabetic() || "_$#".contains(c));
    !parts.items.is_empty() && parts.items.iter().all(|item| is_name(&item.name))
}

/// The path of an item below that of its holder, as in `cart.total`, `rates['de']` and `rows[2]`.
pub(super) fn path_of(holder: &str, parts: &Parts, at: usize) -> String {
    match &*parts.items[at].name {
        "" => format!("{holder}[{at}]"),
        name if has_fields(parts) => format!("{holder}.{name}"),
        key => format!("{holder}[{key}]"),
    }
}

/// The smallest parts of `new` that differ from `old`, each with its path. `named` are the words of
/// the statement that made the change.
pub(super) fn changes(path: &str, old: &Value, new: &Value, named: &Names) -> Vec<(String, Value)> {
    let whole = || vec![(path.to_owned(), new.clone())];
    let parts = match new {
        _ if old == new => return Vec::new(),
        Value::Text(_) => return whole(),
        Value::Parts(parts) => parts,
    };
    let (before, was_whole) = match old {
        Value::Parts(old) if old.open == parts.open => (&old.items[..], old.more == 0),
        // An object that has no fields yet is written as its type.
        Value::Text(old) if old.trim_matches(['<', '>']) == parts.open.trim_end_matches('(') => {
            (&[][..], true)
        }
        _ => return whole(),
    };
    if parts.items.iter().any(|item| item.name.is_empty()) {
        // What was added to a long list matters more than what it held.
        let same = before.iter().zip(&parts.items).take_while(|(a, b)| a == b).count();
        if same < 3 || same == parts.items.len() {
            return whole();
        }
        let gap = Binding { name: String::new(), value: Value::Text("…".into()) };
        let items = [&[gap], &parts.items[same..]].concat();
        return vec![(path.into(), Value::Parts(Parts { items, ..(**parts).clone() }.into()))];
    }
    let is_kept = |item: &Binding| parts.items.iter().any(|it| it.name == item.name);
    if parts.more == 0 && !before.iter().all(is_kept) {
        return whole();
    }
    let of_item = |(at, item): (usize, &Binding)| {
        let path = path_of(path, parts, at);
        match before.iter().find(|it| it.name == item.name) {
            Some(old) => changes(&path, &old.value, &item.value, named),
            None if was_whole || named.contains(&*item.name) => vec![(path, item.value.clone())],
            // It may only have come into view.
            None => Vec::new(),
        }
    };
    let changed = Vec::from_iter(parts.items.iter().enumerate().flat_map(of_item));
    if changed.is_empty() || changed.len() > 3 { whole() } else { changed }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(fields: serde_json::Value) -> Value {
        let parts = json!({"open": "Cart(", "items": fields, "separator": "=", "close": ")"});
        serde_json::from_value(parts).unwrap()
    }

    fn list(items: &[u32]) -> Value {
        let items = Vec::from_iter(items.iter().map(|it| json!(["", it.to_string()])));
        serde_json::from_value(json!({"open": "[", "items": items, "close": "]"})).unwrap()
    }

    #[test]
    fn the_fields_that_the_code_names_are_the_last_to_go() {
        let cart = object(json!([["a", "'aaaaaaaaaa'"], ["b", "2"], ["c", "3"], ["total", "40"]]));
        let names = Names::from(["total"]);
        assert_eq!(value(&cart, &names, 80), "Cart(a='aaaaaaaaaa', b=2, c=3, total=40)");
        assert_eq!(value(&cart, &names, 30), "Cart(total=40, …)");
        assert_eq!(value(&cart, &names, 3), "Cart(…)");
        assert_eq!(value(&list(&[1; 30]), &names, 22), "[1, 1, 1, … 27 more]");
    }

    #[test]
    fn a_change_is_named_by_its_path() {
        let shown = |old: &Value, new: &Value| {
            let text = |(path, it)| format!("{path} = {}", value(&it, &Names::new(), 80));
            Vec::from_iter(changes("x", old, new, &Names::new()).into_iter().map(text))
        };
        let old = object(json!([["a", "1"], ["b", "2"]]));
        assert_eq!(shown(&old, &object(json!([["a", "1"], ["b", "3"]]))), ["x.b = 3"]);
        assert_eq!(shown(&old, &object(json!([["a", "1"]]))), ["x = Cart(a=1)"]);
        assert_eq!(shown(&list(&[1, 2, 3]), &list(&[1, 2, 3, 4])), ["x = […, 4]"]);
        assert_eq!(shown(&list(&[1]), &list(&[1, 2])), ["x = [1, 2]"]);
        assert_eq!(shown(&Value::Text("<Cart>".into()), &old), ["x.a = 1", "x.b = 2"]);
        assert!(shown(&old, &old).is_empty());
    }
}
