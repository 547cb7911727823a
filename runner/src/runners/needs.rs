//! What a runner needs before its tests can be measured, and how it asks a tool for its version.

use std::process::Command;
use std::time::Duration;

use crate::debug::Language;
use crate::driver::Driver;
use crate::model::Stop;
use crate::process::Limit;

/// How long a tool may take to say its version.
const PATIENCE: Duration = Duration::from_secs(60);

/// How a need stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is there.
    Met,
    /// It is not, or that cannot be told, but the tests may well run.
    Doubtful,
    /// Which runner the command starts cannot be told, and so neither can what it needs.
    Unknown,
    /// The tests cannot be measured without it.
    Missing,
}

/// One thing that a command needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// Whether it is there.
    pub standing: Standing,
    /// What was found, or what was not.
    pub finding: String,
    /// What to do, unless it is met.
    pub cure: String,
}

impl Need {
    /// One that is there.
    pub fn met(finding: impl Into<String>) -> Self {
        Self { standing: Standing::Met, finding: finding.into(), cure: String::new() }
    }

    /// One without which the tests may still run.
    pub fn doubtful(finding: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { standing: Standing::Doubtful, finding: finding.into(), cure: cure.into() }
    }

    /// One without which they cannot be measured.
    pub fn missing(finding: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { standing: Standing::Missing, finding: finding.into(), cure: cure.into() }
    }

    /// The need that a run would be refused for.
    pub(crate) fn refused(stop: Stop) -> Self {
        match stop {
            Stop::Refused(problem) => Self::missing(problem.cause, problem.cure),
            Stop::Interrupted => Self::doubtful("the check was interrupted", ""),
        }
    }
}

impl Driver {
    /// What a tool prints for a quick question, if it succeeds.
    pub(crate) fn probe(&self, command: &mut Command) -> Option<String> {
        let finished = self.run(command, Limit::Total(PATIENCE)).ok()?;
        finished.succeeded().then(|| finished.stdout.trim().to_owned())
    }

    /// The debugger for a language, without which the report only lacks values.
    pub(crate) fn debugger(&self, language: Language) -> Need {
        match language.check(self) {
            Ok(_) => Need::met(format!("{}, to show values", language.debugger())),
            Err(problem) => Need::doubtful(problem.cause, problem.cure),
        }
    }

    /// The need for a tool whose answer has a version of at least `oldest`.
    pub(crate) fn tool(&self, name: &str, ask: &mut Command, oldest: [u32; 2], cure: &str) -> Need {
        let Some(answer) = self.probe(ask) else {
            return Need::missing(format!("{name} cannot be started"), cure);
        };
        match version_in(&answer) {
            Some((text, version)) if version < oldest => {
                let [major, minor] = oldest;
                Need::missing(format!("{name} {text} is older than {major}.{minor}"), cure)
            }
            Some((text, _)) => Need::met(format!("{name} {text}")),
            None => Need::met(name),
        }
    }
}

/// The first version in a tool's answer, and its first two numbers.
pub(crate) fn version_in(answer: &str) -> Option<(&str, [u32; 2])> {
    answer.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|text| {
        let mut numbers = text.split('.').map(str::parse);
        Some((text, [numbers.next()?.ok()?, numbers.next()?.ok()?]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_versions_that_tools_print() {
        assert_eq!(version_in("go version go1.26.0 linux/amd64"), Some(("1.26.0", [1, 26])));
        assert_eq!(version_in("v20.2.1"), Some(("20.2.1", [20, 2])));
        assert_eq!(version_in("x86_64 javac 21"), None);
    }
}
