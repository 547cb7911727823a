//! The command that runs some tests again, from what the plug-in noted of each.

use std::collections::{BTreeMap, BTreeSet};

use crate::driver::Driver;
use crate::model::{NodeCall, NodeRunner, Selection};
use crate::parallel::lock;
use crate::process::words::{exactly, typed, without};

/// Nothing, unless each of `names` has run in a runner whose command is known. `head` is how
/// the user called the runner, if no script did.
pub(crate) fn rerun_command(
    driver: &Driver,
    names: &[&str],
    head: Option<&[String]>,
) -> Option<String> {
    let tests = &lock(&driver.invocations).selections;
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &name in names {
        let test = tests.get(name)?;
        groups.entry((&test.call, test.pattern.is_some())).or_default().push(test);
    }
    let lines: Vec<_> = groups.iter().map(|((call, _), group)| line(call, group, head)).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

fn line(call: &NodeCall, tests: &[&Selection], head: Option<&[String]>) -> String {
    let files: BTreeSet<_> = tests.iter().filter_map(|one| one.file.clone()).collect();
    let patterns: BTreeSet<_> = tests.iter().filter_map(|one| one.pattern.as_deref()).collect();
    let any = Vec::from_iter(patterns.iter().copied()).join("|");
    let pattern = match call.runner {
        // Most of its patterns match only the end of a name.
        NodeRunner::Vitest if patterns.len() == 1 => format!("{any}$"),
        NodeRunner::Vitest => format!("({any})$"),
        _ => format!("^({any})$"),
    };
    let (option, switches, filters): (_, &[&str], &[&str]) = match call.runner {
        NodeRunner::Vitest => ("-t", &["-w", "--watch"], &["-t", "--testNamePattern"]),
        NodeRunner::Jest => ("-t", &["--watch", "--watchAll"], &["-t", "--testNamePattern"]),
        NodeRunner::Mocha => ("--grep", &["-i", "--invert"], &["-g", "--grep", "-f", "--fgrep"]),
        NodeRunner::Node => ("--test-name-pattern", &[], &["--test-name-pattern"]),
    };
    let mut arguments = without(&call.arguments, switches, filters);
    if matches!(call.runner, NodeRunner::Vitest | NodeRunner::Jest) {
        // Before the first option stand a subcommand and filters, which would select further files.
        arguments.drain(..arguments.iter().take_while(|word| !word.starts_with('-')).count());
    }
    let filter = if patterns.is_empty() { Vec::new() } else { vec![option.to_owned(), pattern] };
    let mut words = head.filter(|_| call.folder.is_empty()).unwrap_or(&call.head).to_vec();
    match call.runner {
        NodeRunner::Vitest => {
            words
                .extend(["run".to_owned()].into_iter().chain(files).chain(filter).chain(arguments));
        }
        NodeRunner::Jest => {
            // Jest takes each file as a regular expression.
            let files = files.iter().map(|file| {
                let is_plain = !file.contains(['(', '[', '+', '$']);
                if is_plain { file.clone() } else { exactly([&**file])[1..].to_owned() }
            });
            words.extend(files.chain(filter).chain(arguments));
        }
        NodeRunner::Mocha => words.extend(filter.into_iter().chain(arguments)),
        NodeRunner::Node => words.extend(arguments.into_iter().chain(filter).chain(files)),
    }
    let mut line = typed(words.iter().map(String::as_str));
    if !call.options.is_empty() {
        line = format!("NODE_OPTIONS={} {line}", typed([&*call.options]));
    }
    if call.folder.is_empty() { line } else { format!("(cd {} && {line})", typed([&*call.folder])) }
}
