//! Looks up the variables, fields and items that a statement names.

use std::collections::BTreeMap;

use super::text;
use crate::lang::Token;
use crate::lang::source::Piece;
use crate::model::values::{Parts, Value};

struct Statement<'s, 'c> {
    tokens: &'s [Piece<'s>],
    known: &'s BTreeMap<&'c str, &'c Value>,
}

impl<'c> Statement<'_, 'c> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |piece| piece.1)
    }

    /// Where the name of a field stands, if one follows the token.
    fn field_after(&self, at: usize) -> Option<usize> {
        match (self.word(at + 1), self.word(at + 2)) {
            (".", _) => Some(at + 2),
            ("-", ">") | ("?", ".") => Some(at + 3),
            _ => None,
        }
    }

    /// The item that a literal or a variable in brackets picks, if one follows the token.
    fn item_after(&self, at: usize, parts: &'c Parts) -> Option<&'c Value> {
        let key = match self.known.get(self.word(at + 2)) {
            _ if (self.word(at + 1), self.word(at + 3)) != ("[", "]") => return None,
            Some(Value::Text(text)) => text,
            Some(Value::Parts(_)) => return None,
            None => self.word(at + 2),
        };
        let is_gap = |value: &Value| matches!(value, Value::Text(text) if text.starts_with('…'));
        let mut items = parts.items.iter().take_while(|item| !is_gap(&item.value));
        let found = match parts.items.first()?.name.is_empty() {
            true => items.nth(key.parse().ok()?),
            false => items.find(|item| item.name.replace('"', "'") == key.replace('"', "'")),
        };
        found.map(|item| &item.value)
    }

    /// The last token of the path that starts with this variable, and the value that it leads to.
    fn follow(&self, mut end: usize, mut value: &'c Value) -> (usize, &'c Value) {
        while let Value::Parts(parts) = value {
            let field = self.field_after(end).and_then(|at| {
                Some((at, &parts.items.iter().find(|item| item.name == self.word(at))?.value))
            });
            match field.or_else(|| Some((end + 3, self.item_after(end, parts)?))) {
                Some(next) => (end, value) = next,
                None => break,
            }
        }
        (end, value)
    }

    /// The names that a loop or a comprehension in it sets.
    fn loop_variables(&self) -> Vec<&str> {
        let after = |head: usize| {
            let words = (head..self.tokens.len()).map(|at| self.word(at));
            let end = words.clone().position(|word| ["in", "of", "range"].contains(&word));
            words.take(end.unwrap_or(0))
        };
        (0..self.tokens.len()).filter(|&at| self.word(at) == "for").flat_map(after).collect()
    }
}

/// Each by its path, as the statement writes it, with the value that is `known` before it runs.
pub(super) fn of<'c>(
    tokens: &[Piece],
    known: &BTreeMap<&'c str, &'c Value>,
) -> Vec<(String, &'c Value)> {
    let statement = Statement { tokens, known };
    let (word, set) = (|at: usize| statement.word(at), statement.loop_variables());
    let mut reads = Vec::new();
    for start in (0..tokens.len()).filter(|&at| tokens[at].0 == Token::Name) {
        let before = (word(start.wrapping_sub(2)), word(start.wrapping_sub(1)));
        let is_read =
            !matches!(before, (_, "." | "as") | ("-", ">")) && !set.contains(&word(start));
        let Some(&value) = known.get(word(start)).filter(|_| is_read) else { continue };
        let (end, value) = statement.follow(start, value);
        let is_written = matches!((word(end + 1), word(end + 2)), ("=", it) if it != "=")
            || (word(end + 1), word(end + 2)) == (":", "=");
        // The whole of an object says little about the one method or property that is used.
        let is_holder = statement.field_after(end).is_some()
            && matches!(value, Value::Parts(parts) if text::has_fields(parts));
        let read = (String::from_iter((start..=end).map(word)), value);
        if !is_written && !is_holder && !text::is_receiver(&read.0) && !reads.contains(&read) {
            reads.push(read);
        }
    }
    reads
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lang::source::Source;

    #[test]
    fn paths_are_followed_as_far_as_they_were_recorded() {
        let parts = |items| json!({"open": "(", "items": items, "close": ")"});
        let row = parts(json!([["", "7"], ["", "… 5 more"], ["", "9"]]));
        let cart = parts(json!([["rates", parts(json!([["'de'", "19"]]))], ["row", row]]));
        let values = [("cart", cart), ("at", json!("0")), ("n", json!("3"))];
        let values = values.map(|(name, it)| (name, serde_json::from_value::<Value>(it).unwrap()));
        let known = BTreeMap::from_iter(values.iter().map(|(name, value)| (*name, value)));
        let paths = |code: &str| {
            let source = Source::new("a.py", code);
            Vec::from_iter(of(source.tokens(1), &known).into_iter().map(|(path, _)| path))
        };
        assert_eq!(
            paths("n = cart.rates[\"de\"] + cart.row[at]"),
            ["cart.rates[\"de\"]", "cart.row[at]", "at"]
        );
        assert_eq!(paths("cart.row[2] == cart.total()"), ["cart.row"]);
        assert_eq!(paths("sum(n for n in cart.row)"), ["cart.row"]);
    }
}
