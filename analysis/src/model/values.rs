//! The calls of a few functions in one test, with their values, as a recorder saw them.
//!
//! Plug-ins send these as JSON, and packs and reports hold the same JSON.

use serde::{Deserialize, Serialize};

/// A function whose calls are to be recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// Its file, as the coverage names it.
    pub file: String,
    /// Its name, as reports show it.
    pub function: String,
    /// Its first line.
    pub first: u32,
    /// Its last line.
    pub last: u32,
    /// The lines of most interest, the most suspect first. Each lies in this very function, and not
    /// in one that is nested in it.
    pub lines: Vec<u32>,
}

/// The calls of one function in one test.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Recording {
    /// The target's file.
    pub file: String,
    /// The target's name.
    pub function: String,
    /// The target's first line.
    pub first: u32,
    /// How many calls were seen.
    pub count: u64,
    /// Whether the recorder stopped counting, so that there may have been more calls.
    pub cut_short: bool,
    /// The calls that were kept, in the order in which they began.
    pub calls: Vec<Call>,
}

/// One call of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Which of the function's calls in this test it was, from 1.
    pub number: u64,
    /// The project's own callers, from the test inwards.
    pub stack: Vec<Frame>,
    /// As they were when the call began. The receiver is the first, as `self` or `this`.
    pub arguments: Vec<Binding>,
    /// The globals and captured variables that the function names, if they hold data.
    pub outer: Vec<Binding>,
    /// The lines that it ran, in order. There are none if there was no time to follow it.
    pub steps: Vec<Step>,
    /// Absent if the recorder did not see the call end.
    pub end: Option<End>,
}

/// A caller, and the line at which it waits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// Its file.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// Its function's name, or nothing.
    pub function: String,
}

/// One run of one statement, or of the condition that heads one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// The line on which the statement starts.
    pub line: u32,
    /// Variables that it names, as it found them, where the earlier steps do not tell that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Binding>,
    /// The variables that it set or changed, each with its whole new value. What a generator
    /// yields is under the name `yield`, and an exception that the function goes on after under `raise`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Binding>,
    /// How its condition came out, if it is an `if`, a `while` or the like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<bool>,
    /// Whether only its line and its condition were noted, so that any variable may have changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bare: bool,
    /// How many steps, at the least, were left out just before this one.
    #[serde(skip_serializing_if = "is_zero")]
    pub skipped: u64,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// With this result. Its text is empty if the function has none, as with `void`.
    Returned(Value),
    /// With this exception, panic or signal.
    Raised(Value),
}

impl End {
    pub(crate) fn value(&self) -> &Value {
        let (Self::Returned(value) | Self::Raised(value)) = self;
        value
    }
}

/// A variable, a field or an item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    /// Its name, or a map's key as the language writes it. It is empty in a list.
    pub name: String,
    /// What it holds.
    pub value: Value,
}

/// A value, written as its language would.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// A number, a string with its quotes, or anything that is not looked into. `…` marks a cut.
    Text(String),
    /// An object or a collection.
    Parts(Box<Parts>),
}

/// An object with its fields, or a collection with its items.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Parts {
    /// What stands before the items, such as `[` or `Cart(`.
    pub open: String,
    /// Its first items.
    pub items: Vec<Binding>,
    /// What stands between an item's name and its value, such as `=` or `: `.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub separator: String,
    /// How many further items were left out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more: u64,
    /// What stands after the items.
    pub close: String,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}
