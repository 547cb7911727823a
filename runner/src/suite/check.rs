//! What a command needs before its tests can be measured, found without running or building them.

use crate::driver::Driver;
use crate::model::Result;
use crate::process::words::program;
use crate::runners::needs::{Need, Standing};
use crate::runners::survey::Survey;
use crate::runners::{self, Call, Runner, unsupported};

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
