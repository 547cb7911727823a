//! Follows one call from line to line, and works out what each statement has changed.

use std::collections::{BTreeSet, HashMap};
use std::io;

use crosstab_analysis::values::{Binding, Call, End, Step, Value};

use super::debugger::{Debugger, Scope, Shape, Variable};
use super::statements::{Statement, Statements};
use super::tool::Language;

/// What is known of a variable.
struct Known {
    value: Value,
    /// If not, its value is garbage.
    is_set: bool,
    /// How many steps had begun when it was read.
    step: usize,
}

/// A call that has not ended.
pub(super) struct Open<'a> {
    pub(super) call: Call,
    pub(super) has_begun: bool,
    /// Whether its steps are recorded, and none has been missed.
    pub(super) is_followed: bool,
    function: &'a Statements,
    /// The statement that is running, unless that is only a bracket.
    running: Option<&'a Statement>,
    /// Whether it has come to a `return` or to its last brace.
    is_leaving: bool,
    /// By name, and the line that declares it.
    known: HashMap<(String, u32), Known>,
    /// The `let` statements that have begun, and whose variables have not come into scope.
    awaited: Vec<&'a Statement>,
    /// The latest exception, and how many steps came before it.
    raised: Option<(String, usize)>,
}

fn binding(variable: &Variable) -> Binding {
    Binding { name: variable.name.clone(), value: variable.value.clone() }
}

impl<'a> Open<'a> {
    pub(super) fn new(function: &'a Statements, number: u64, is_followed: bool) -> Self {
        let (has_begun, running, is_leaving, known, awaited, raised) = Default::default();
        let call = Call { number, ..Call::default() };
        Self { call, has_begun, is_followed, function, running, is_leaving, known, awaited, raised }
    }

    /// Reads the arguments, and then the outer variables if the call is followed.
    pub(super) fn begin(&mut self, debugger: &mut dyn Debugger, thread: i64) -> io::Result<()> {
        self.has_begun = true;
        let mut found = debugger.variables(thread, None)?;
        self.call.arguments = found.iter().map(binding).collect();
        if self.is_followed && self.function.language != Language::Rust {
            let mut names = self.function.names();
            names.retain(|name| found.iter().all(|it| it.name != *name));
            let mut outer = debugger.variables(thread, Some(&names))?;
            outer.retain(|it| it.scope == Scope::Outer || it.line < self.function.function.first);
            self.call.outer = outer.iter().map(binding).collect();
            self.function.outer.get_or_init(|| outer.iter().map(|it| it.name.clone()).collect());
            found.extend(outer);
        }
        let known =
            |it: Variable| ((it.name, it.line), Known { value: it.value, is_set: true, step: 0 });
        self.known.extend(found.into_iter().map(known));
        Ok(())
    }

    /// Takes a stop at this line.
    pub(super) fn reach(
        &mut self,
        line: u32,
        debugger: &mut dyn Debugger,
        thread: i64,
    ) -> io::Result<()> {
        let next = self.function.at(line);
        if !self.is_followed || next.map(|it| it.lines) == self.running.map(|it| it.lines) {
            return Ok(());
        }
        // Once the destructors have run, the call may come back to the line of its last statement.
        let last = self.call.steps.last().and_then(|step| self.function.at(step.line));
        let is_again = next.is_some() && next.map(|it| it.lines) == last.map(|it| it.lines);
        let returns = last.is_some_and(|it| it.returns);
        if self.is_leaving && (is_again || returns) {
            if self.function.language == Language::C && !returns {
                // GCC gives that line to some code in the middle of a statement too.
                (self.running, self.is_leaving) = (next, false);
            }
            return Ok(());
        }
        self.is_leaving = next.map_or(line == self.function.function.last, |it| it.returns);
        let ran = std::mem::replace(&mut self.running, next);
        let named = ran.iter().chain(&self.awaited).flat_map(|it| &it.names);
        let named = named.chain(next.iter().flat_map(|it| &it.may_set)).map(String::as_str);
        // In C++, a statement may change a member without naming `this`.
        let has_this =
            ran.is_some() && self.call.arguments.first().is_some_and(|it| it.name == "this");
        let mut names =
            Vec::from_iter(BTreeSet::from_iter(named.chain(has_this.then_some("this"))));
        if let Some(ran) = ran.filter(|_| self.function.language == Language::Go) {
            // Delve is slow to find that a name is no variable.
            let is_known = |name: &str| self.known.keys().any(|(known, _)| known == name);
            names.retain(|&name| is_known(name) || ran.initialises.iter().any(|it| it == name));
        }
        if !names.is_empty() {
            let found = debugger.variables(thread, Some(&names))?;
            let changed = Vec::from_iter(found.iter().filter(|it| self.has_changed(it, ran)));
            if let Some(step) = self.call.steps.last_mut() {
                step.changed.retain(|old| changed.iter().all(|new| new.name != old.name));
                step.changed.extend(changed.iter().copied().map(binding));
            }
            let is_seen = |it: &&Statement| changed.iter().any(|new| declares(it, new));
            self.awaited.retain(|it| !is_seen(it));
        }
        if let Some(next) = next {
            self.decide(Some(line));
            self.call.steps.push(Step { line: next.lines.0, ..Step::default() });
            if next.is_let && self.awaited.iter().all(|it| it.lines != next.lines) {
                self.awaited.push(next);
            }
        }
        Ok(())
    }

    /// Whether the statement that `ran` has given the variable a value to show.
    fn has_changed(&mut self, variable: &Variable, ran: Option<&Statement>) -> bool {
        let Variable { name, value, line, scope, shape } = variable;
        let has =
            |list: fn(&Statement) -> &Vec<String>| ran.is_some_and(|it| list(it).contains(name));
        let is_rust = self.function.language == Language::Rust;
        let declaration = ran.iter().chain(&self.awaited).find(|it| declares(it, variable));
        let before = self.known.get(&(name.clone(), *line));
        let differs = before.is_some_and(|before| before.value != *value);
        // In another block, the name may stand for another variable than the statement has set.
        let step = self.call.steps.len();
        let was_there = before.is_some_and(|it| it.step + 1 >= step);
        let is_same = declaration.is_some() || was_there && !ran.is_some_and(|it| it.is_let);
        let is_assigned = is_same && has(|it| &it.sets);
        let is_set = match (declaration, before) {
            _ if *scope != Scope::Local || self.function.language == Language::Go => true,
            // An exception may have kept the statement from setting it.
            _ if !is_rust && self.raised.as_ref().is_some_and(|(_, at)| *at == step) => {
                declaration.is_none() && before.is_some_and(|before| before.is_set)
            }
            // It points to memory that has not been written.
            _ if is_assigned => is_rust || !has(|it| &it.spoils),
            // Rust brings a variable into scope once its `let` has run.
            _ if is_rust && !self.function.at(*line).is_some_and(|it| it.defers.contains(name)) => {
                true
            }
            (Some(it), _) if *shape == Shape::Constructed || it.initialises.contains(name) => true,
            (Some(it), Some(before)) if it.is_loop => before.is_set,
            (Some(_), _) => false,
            (None, Some(before)) if before.is_set => true,
            // What was garbage has changed.
            _ => *shape == Shape::Scalar && differs && has(|it| &it.may_set),
        };
        let is_new = declaration.is_some() || before.is_some_and(|before| !before.is_set);
        let is_named = has(|it| &it.names) || name == "this";
        let is_spoiled = has(|it| &it.spoils) && !(is_rust && is_new);
        self.known.insert((name.clone(), *line), Known { value: value.clone(), is_set, step });
        is_set && !is_spoiled && (is_new || is_assigned || is_named && differs)
    }

    /// Works out how the last step's condition came out, from the line that follows it, if any does.
    fn decide(&mut self, next: Option<u32>) {
        let Some((step, earlier)) = self.call.steps.split_last_mut() else { return };
        let Some(statement) = self.function.at(step.line) else { return };
        let Some(body) = &statement.body else {
            step.condition = statement.may_return.then_some(next.is_none());
            return;
        };
        let holds = next.is_some_and(|line| body.contains(&line));
        // Compilers give the jump at the end of a block, and its value, the line of its `if`.
        let came_from = earlier.last().map_or(0, |it| it.line);
        let goes_round = next.is_some_and(|line| (step.line..=came_from).contains(&line));
        if came_from < step.line || holds || goes_round || statement.is_loop {
            step.condition = Some(holds);
        } else if step.changed.is_empty() {
            self.call.steps.pop();
        }
    }

    /// An exception has begun in this call or below it.
    pub(super) fn raise(&mut self, what: &str) {
        self.is_leaving = false;
        // A handler that aborts, or raises its signal again, adds nothing.
        let steps = self.call.steps.len();
        let is_first = self.raised.as_ref().is_none_or(|(_, before)| *before < steps);
        if is_first || !what.starts_with("SIG") {
            self.raised = Some((what.to_owned(), steps));
        }
    }

    /// Ends it with its result, or with none if it has not been seen to return.
    pub(super) fn close(mut self, result: Option<Value>) -> Call {
        if !self.is_followed && !self.call.steps.is_empty() {
            // Its last step would be taken for the one that ended it.
            let line = self.function.function.last;
            self.call.steps.push(Step { line, skipped: 1, bare: true, ..Step::default() });
            self.raised = self.raised.map(|(what, _)| (what, usize::MAX));
        }
        if result.is_some() {
            self.decide(None);
        } else if let Some((what, steps)) = self.raised {
            // The lines after that only unwound the stack.
            self.call.steps.truncate(steps);
            self.call.steps.last_mut().into_iter().for_each(|last| {
                (last.changed, last.condition) = (Vec::new(), None);
            });
            self.call.end = Some(End::Raised(Value::Text(what)));
        }
        self.call.end = result.map(End::Returned).or(self.call.end);
        self.call
    }
}

fn declares(statement: &Statement, variable: &Variable) -> bool {
    let (first, last) = statement.lines;
    variable.scope == Scope::Local && (first..=last).contains(&variable.line)
}
