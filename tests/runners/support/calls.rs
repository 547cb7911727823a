//! What `crosstab inspect` has recorded, in a form that is short to compare.

use serde_json::Value;

use crate::support::project::Project;

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn flat(value: &Value) -> String {
    let text = |key: &str| value[key].as_str().unwrap_or_default();
    let item = |it: &Value| {
        [it["name"].as_str().unwrap(), text("separator"), &flat(&it["value"])].concat()
    };
    let items = || Vec::from_iter(list(&value["items"]).map(item)).join(", ");
    value.as_str().map_or_else(|| [text("open"), &items(), text("close")].concat(), String::from)
}

fn bindings(all: &Value) -> impl Iterator<Item = String> {
    list(all).map(|it| format!("{}={}", it["name"].as_str().unwrap(), flat(&it["value"])))
}

/// A call's arguments and outer variables, each of its steps, and its end, with `; ` between them.
pub(crate) fn story(call: &Value) -> String {
    let given = bindings(&call["arguments"]).chain(bindings(&call["outer"]));
    let step = |step: &Value| {
        let words = [&step["line"], &step["condition"]].into_iter().filter(|it| !it.is_null());
        Vec::from_iter(words.map(Value::to_string).chain(bindings(&step["changed"]))).join(" ")
    };
    let end = call["end"].as_object().into_iter().flatten();
    let end = end.map(|(how, value)| format!("{how} {}", flat(value)));
    let parts = [Vec::from_iter(given).join(" ")].into_iter();
    Vec::from_iter(parts.chain(list(&call["steps"]).map(step)).chain(end)).join("; ")
}

impl Project {
    /// The recording of a function in a test, with the command of the last run.
    #[track_caller]
    pub(crate) fn inspect(&self, function: &str, test: &str) -> Value {
        let ran = self.crosstab(&format!("inspect {function} --test {test} --format json"));
        ran.exits(0).json()["recordings"][0].take()
    }

    #[track_caller]
    pub(crate) fn stories(&self, function: &str, test: &str) -> Vec<String> {
        list(&self.inspect(function, test)["calls"]).map(story).collect()
    }
}
