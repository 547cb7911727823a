//! What a command needs before its tests can be measured, found without running or building them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::driver::Driver;
use crate::process::Limit;
use crate::runners::survey::Survey;
use crate::runners::{self, Call, Runner, unsupported};
use crate::stop::{Result, Stop};
use crate::system;
use crate::words::program;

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
    /// The file that this word of a command would start.
    pub(crate) fn program(&self, word: &str) -> Option<PathBuf> {
        let path = self.variable(&Command::new(word), "PATH").unwrap_or_default();
        system::resolve(Path::new(word), &self.root, &path)
    }

    /// What a tool prints for a quick question, if it succeeds.
    pub(crate) fn probe(&self, command: &mut Command) -> Option<String> {
        let finished = self.run(command, Limit::Total(PATIENCE)).ok()?;
        finished.succeeded().then(|| finished.stdout.trim().to_owned())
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

fn of_call(driver: &Driver, runner: &Runner, call: &Call) -> Vec<Need> {
    let word = &call.head[0];
    match driver.program(word) {
        Some(file) => {
            let file = file.strip_prefix(&driver.root).unwrap_or(&file).display().to_string();
            let found = if file == *word { file } else { format!("{word} is {file}") };
            [Need::met(found)].into_iter().chain((runner.needs)(driver, call)).collect()
        }
        None => {
            let cure = runners::how_to_install(word).unwrap_or("Install it, or mend the PATH.");
            vec![Need::missing(format!("there is no program {word}"), cure)]
        }
    }
}

/// What the command that `words` spell needs. It starts tools only to ask for their versions.
pub fn needs(driver: &Driver, words: &[String]) -> Result<Vec<Need>> {
    let (runner, call) = runners::choose(words, &driver.root)?;
    let survey = Survey::of(words, &driver.root);
    if let Some(problem) = unsupported::refusal(&survey, words) {
        return Ok(vec![Need::refused(problem.into())]);
    }
    let mut needs = of_call(driver, runner, &call);
    if runners::RUNNERS.iter().any(|known| known.name == runner.name) {
        return Ok(needs);
    }
    for need in of_wrapped(driver, &survey, words)? {
        needs.extend((!needs.contains(&need)).then_some(need));
    }
    if let Some(other) = survey.others.first() {
        needs.push(Need::doubtful(unsupported::starts(&survey, words), other.cure()));
    }
    if survey.supported.is_empty() {
        let (finding, cure) = match survey.others.is_empty() {
            true => ("which test runner it starts", runners::supported(&driver.root)),
            false => ("whether it also starts one that is supported", String::new()),
        };
        let need = Need::doubtful(format!("only a run can tell {finding}"), cure);
        needs.push(Need { standing: Standing::Unknown, ..need });
    }
    Ok(needs)
}

/// The needs of the runners that a wrapper was seen to start, or else that the project's files
/// point to. They are certain only for a script of package.json: others may bring their own tools.
fn of_wrapped(driver: &Driver, survey: &Survey, words: &[String]) -> Result<Vec<Need>> {
    let mut detected = runners::detect(&driver.root);
    detected.retain(|(runner, _)| runners::RUNNERS.iter().any(|known| known.name == runner.name));
    let mut inside = Vec::new();
    for (runner, folder) in &survey.supported {
        let usual = detected.iter().find(|(other, _)| other.name == runner.name);
        let is_certain = ["npm", "pnpm", "yarn"].contains(&program(words))
            && runner.language == "JavaScript"
            && folder.as_ref() == Some(&driver.root);
        inside.push((*runner, usual.map_or(runner.example, |(_, command)| command), is_certain));
    }
    if inside.is_empty() {
        let firsts = detected.chunk_by(|(one, _), (next, _)| one.language == next.language);
        inside.extend(firsts.map(|same| (same[0].0, same[0].1.as_str(), false)));
    }
    let mut needs = Vec::new();
    for (runner, command, is_certain) in inside {
        let (_, call) = runners::choose(&shlex::split(command).unwrap_or_default(), &driver.root)?;
        let found = match is_certain {
            true => (runner.needs)(driver, &call),
            false => of_call(driver, runner, &call),
        };
        needs.extend(found.into_iter().map(|need| match need.standing {
            Standing::Missing if !is_certain => Need { standing: Standing::Doubtful, ..need },
            _ => need,
        }));
    }
    Ok(needs)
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
