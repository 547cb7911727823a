//! Goes through a call, and says of each step what it read, what it changed and how it came out.

use std::collections::BTreeMap;

use super::reads;
use super::text::{self, Names};
use crate::lang::source::{Piece, Source};
use crate::lang::{self, Token};
use crate::model::values::{Call, End, Recording, Step, Value};
use crate::model::{Dataset, Element, Kind};

/// How many characters there are for one value, and for all of a call's arguments.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub value: usize,
    pub arguments: usize,
}

impl Room {
    pub(crate) const SCREEN: Self = Self { value: 64, arguments: 110 };
    pub(crate) const ANY: Self = Self { value: usize::MAX, arguments: usize::MAX };
}

/// What one step did.
#[derive(Clone, Default)]
pub(super) struct Note<'c> {
    /// Its condition's outcome, what it changed, and how the call ended there.
    pub effects: Vec<String>,
    /// The variables and fields that it names, each with the value that it had before the step.
    pub reads: Vec<(String, &'c Value)>,
    /// Which round of its loop it begins, where only one is shown.
    pub round: Option<String>,
}

/// A recording, with the code that it is of.
pub(crate) struct Reading<'a> {
    pub recording: &'a Recording,
    pub(super) source: Option<&'a Source<'a>>,
    pub(super) names: Names<'a>,
    /// The names in the suspect statements.
    pub(super) foremost: Names<'a>,
    pub(super) room: Room,
}

impl<'a> Reading<'a> {
    pub(crate) fn new(data: &'a Dataset, recording: &'a Recording, room: Room) -> Self {
        let file = (0..).zip(&data.files).find(|(_, file)| file.path == recording.file);
        let source = file.and_then(|(_, file)| file.source());
        let is_own = |it: &&Element| {
            it.kind == Kind::Function
                && it.line == recording.first
                && Some(it.file) == file.map(|(id, _)| id)
        };
        let last = data.elements.iter().filter(is_own).map(Element::last_line).max();
        let lines = recording.first..=last.unwrap_or(0);
        let tokens = source.into_iter().flat_map(|source| source.tokens_in(lines.clone()));
        let names = tokens.filter(|(token, _)| *token == Token::Name).map(|(_, name)| name);
        Self { recording, source, names: names.collect(), foremost: Names::new(), room }
    }

    /// Gives most room to the arguments that the statements on these lines name.
    pub(crate) fn about(self, lines: &[u32]) -> Self {
        let tokens = |source: &'a Source<'a>| {
            lines.iter().flat_map(move |&line| source.tokens_in(source.statement(line)))
        };
        let foremost = self.source.into_iter().flat_map(tokens).map(|(_, word)| word).collect();
        Self { foremost, ..self }
    }

    pub(super) fn text(&self, line: u32) -> &'a str {
        self.source.map_or("", |source| source.text(line))
    }

    pub(super) fn value(&self, value: &Value) -> String {
        text::value(value, &self.names, self.room.value)
    }

    /// As in `size = 10`.
    pub(super) fn equation(&self, path: &str, value: &Value, width: usize) -> String {
        format!("{path} = {}", text::value(value, &self.names, width.min(self.room.value)))
    }

    /// As in `delivery_fee(code='FREE10', total=40)`.
    pub(crate) fn signature(&self, call: &Call) -> String {
        let own = lang::names::own_name(&self.recording.function);
        let name = own.rsplit(' ').next().filter(|name| !name.is_empty());
        let arguments =
            text::arguments(&call.arguments, &self.names, &self.foremost, self.room.arguments);
        format!("{}({arguments})", name.unwrap_or(&self.recording.function))
    }

    /// The test's place, and then the functions through which it made the call.
    pub(crate) fn callers(&self, call: &Call) -> Vec<String> {
        let Some((test, inner)) = call.stack.split_first() else { return Vec::new() };
        let named = inner.iter().filter_map(|frame| {
            let own = lang::names::own_name(&frame.function);
            own.rsplit(' ').next().filter(|name| !name.is_empty()).map(String::from)
        });
        [format!("{}:{}", test.file, test.line)].into_iter().chain(named).collect()
    }

    /// As in `returned 5`.
    pub(super) fn ending(&self, end: &End) -> String {
        let room = self.room.value.saturating_mul(3) / 2;
        let (verb, value) = match end {
            End::Returned(value) => ("returned", value),
            End::Raised(value) => ("raised", value),
        };
        format!("{verb} {}", text::value(value, &self.names, room)).trim_end().into()
    }

    /// One note for each of the call's steps.
    pub(super) fn notes<'c>(&self, call: &'c Call) -> Vec<Note<'c>> {
        let given = call.outer.iter().chain(&call.arguments);
        let mut known = BTreeMap::from_iter(given.map(|it| (&*it.name, &it.value)));
        let mut notes = Vec::new();
        for step in &call.steps {
            if step.skipped > 0 || step.bare {
                known.clear();
            }
            known.extend(step.before.iter().map(|it| (&*it.name, &it.value)));
            let tokens = self.source.map(|source| source.tokens_in(source.statement(step.line)));
            let tokens = Vec::from_iter(tokens.into_iter().flatten());
            notes.push(Note {
                effects: self.effects(step, &tokens, &known),
                reads: reads::of(&tokens, &known),
                round: None,
            });
            known.extend(step.changed.iter().map(|it| (&*it.name, &it.value)));
        }
        if let Some(((last, earlier), end)) = notes.split_last_mut().zip(call.end.as_ref()) {
            let ending = self.ending(end);
            let is_passed_on = earlier.last().is_some_and(|note| note.effects.contains(&ending));
            last.effects.push(if is_passed_on { "let it through".into() } else { ending });
        }
        notes
    }

    fn effects(
        &self,
        step: &Step,
        tokens: &[Piece],
        known: &BTreeMap<&str, &Value>,
    ) -> Vec<String> {
        let is_python = lang::family(&self.recording.file) == "py";
        let outcome = step.condition.map(|it| match (is_python, it) {
            (true, true) => "True".into(),
            (true, false) => "False".into(),
            (false, it) => it.to_string(),
        });
        let mut effects = Vec::from_iter(outcome);
        let named = Names::from_iter(tokens.iter().map(|piece| piece.1));
        for binding in &step.changed {
            let (name, new) = (&binding.name, &binding.value);
            if name == "yield" || name == "raise" {
                let verb = if name == "yield" { "yielded" } else { "raised" };
                effects.push(format!("{verb} {}", self.value(new)));
                continue;
            }
            let at = tokens.iter().position(|piece| piece.1 == name).unwrap_or(tokens.len());
            let is_argument = tokens[..at].iter().any(|piece| piece.1 == "(")
                && !tokens[..at].iter().any(|piece| ["for", "let"].contains(&piece.1));
            let follows = tokens.get(at + 1).map_or("", |piece| piece.1);
            let is_set = ["=", ",", ":", "in", "of"].contains(&follows) && !is_argument;
            let changes = match known.get(&**name).filter(|&&old| !is_set && old != new) {
                Some(old) => text::changes(name, old, new, &named),
                None => vec![(name.clone(), new.clone())],
            };
            effects.extend(changes.iter().map(|(path, it)| self.equation(path, it, usize::MAX)));
        }
        effects
    }
}

impl Note<'_> {
    /// As in `False  (with size = 10)`, where `reads` are such equations.
    pub(super) fn text(&self, reads: &[String]) -> String {
        let reads = Some(format!("(with {})", reads.join(", "))).filter(|_| !reads.is_empty());
        let round = self.round.as_ref().map(|round| format!("({round})"));
        let parts = [self.effects.join(", ")].into_iter().chain(reads).chain(round);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("  ")
    }
}
