//! GoogleTest: its options, and what it prints.

use std::process::Command;

use super::transcript::{CaseResult, Transcript, Unnamed, without_colours};
use crate::model::{Status, ends};
use crate::process::words::{option, without};

/// Whether the filter names a single case, as `gtest_discover_tests` writes it.
pub(super) fn names_one_case(arguments: &[String]) -> bool {
    option(arguments, &["--gtest_filter"]).is_some_and(|it| !it.contains(['*', '?', ':', '-']))
}

/// Takes away what chooses cases, repeats them or writes reports, and chooses these.
pub(super) fn choose<'c>(
    program: &'c mut Command,
    arguments: &[String],
    names: &[&str],
) -> &'c mut Command {
    let flags = ["filter", "output", "repeat", "brief", "color", "total_shards", "shard_index"];
    let switches = flags.map(|flag| format!("--gtest_{flag}"));
    program.args(without(arguments, &switches.each_ref().map(String::as_str), &[]));
    for flag in flags {
        program.env_remove(format!("GTEST_{}", flag.to_uppercase()));
    }
    program.env_remove("XML_OUTPUT_FILE").arg(format!("--gtest_filter={}", names.join(":")))
}

/// The cases in the output of `--gtest_list_tests`, which lists disabled ones too.
pub(super) fn listed(stdout: &str, arguments: &[String]) -> Vec<String> {
    let (mut names, mut suite) = (Vec::new(), None);
    for line in stdout.lines().map(|line| line.split("  # ").next().unwrap_or_default()) {
        match line.strip_prefix("  ") {
            Some(case) => names.extend(suite.map(|suite| format!("{suite}{case}"))),
            None => suite = Some(line).filter(|line| line.ends_with('.') && !line.contains(' ')),
        }
    }
    let runs_disabled = arguments.iter().any(|it| it.starts_with("--gtest_also_run_disabled"));
    let is_disabled = |name: &str| name.split(['.', '/']).any(|it| it.starts_with("DISABLED_"));
    names.retain(|name| runs_disabled || !is_disabled(name));
    names
}

/// The text before a mark such as `[  FAILED  ]`, the mark's status if it has one, and the rest.
fn marked(line: &str) -> Option<(&str, Option<Status>, &str)> {
    let marks = [
        ("[ RUN      ] ", None),
        ("[       OK ] ", Some(Status::Passed)),
        ("[  FAILED  ] ", Some(Status::Failed)),
        ("[  SKIPPED ] ", Some(Status::Skipped)),
    ];
    marks.iter().find_map(|(mark, status)| line.split_once(mark).map(|(a, b)| (a, *status, b)))
}

/// The last case that starts in this text.
pub(super) fn last_started(text: &str) -> Option<String> {
    let text = without_colours(text);
    Some(text.rsplit_once("[ RUN      ] ")?.1.lines().next()?.to_owned())
}

pub(super) fn transcript(output: &str) -> Transcript {
    let output = without_colours(output);
    let (mut transcript, mut open, mut said) = (Transcript::default(), None, String::new());
    let (mut in_summary, mut names_all) = (false, false);
    for line in output.split_inclusive('\n') {
        if open.is_none() && line.starts_with("[==========] ") {
            in_summary = line.contains(" ran.");
        }
        let name = |rest: &str| rest.split([' ', ',', '\n']).next().unwrap_or_default().to_owned();
        match marked(line).map(|(before, status, rest)| (before, status, name(rest))) {
            _ if in_summary => {}
            Some((_, None, name)) if open.is_none() => {
                (open, said, names_all) = (Some(name), String::new(), true);
            }
            // Under --gtest_brief only failures are named, and nothing as it starts.
            Some((before, Some(status), name)) if open.as_ref().is_none_or(|it| *it == name) => {
                let mut output = std::mem::take(&mut said) + before;
                if open.is_none() {
                    // What came before its first failure may be the output of cases that passed.
                    let lines = output.split_inclusive('\n');
                    output = lines.skip_while(|it| !it.trim_end().ends_with(": Failure")).collect();
                }
                let mut message =
                    if status.is_failure() { message(&output) } else { String::new() };
                let input = line.split_once(", where ").map(|(_, rest)| rest.trim_end());
                let input = input.map(|it| it.rsplit_once(" (").map_or(it, |(input, _time)| input));
                message.extend(input.map(|input| format!("\n» Input: {input}")));
                transcript.add(name, CaseResult { status, message, output });
                open = None;
            }
            _ => said += line,
        }
    }
    transcript.open = open.map(|name| (name, ends(said.trim())));
    transcript.unnamed = match (in_summary, names_all) {
        (true, true) => Unnamed::NotDue,
        (true, false) => Unnamed::Passed,
        (false, true) => Unnamed::Unreached,
        (false, false) => Unnamed::Unknown,
    };
    transcript
}

/// The first assertion that failed, on one line, and then all that the case said.
fn message(said: &str) -> String {
    let mut lines = said.lines().skip_while(|line| !line.ends_with(": Failure"));
    let Some(place) = lines.next() else { return ends(said.trim()) };
    let own = lines.take_while(|line| !line.is_empty() && !line.ends_with(": Failure"));
    let words: Vec<_> = own.take(8).map(str::trim).collect();
    format!("{} {}\n{}", place.trim_end_matches(" Failure"), words.join(" "), ends(said.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_cases_without_their_parameters_or_disabled_ones() {
        let stdout = "Running main() from x.\nA/B.  # TypeParam = int\n  C/0  # GetParam() = 4\n\
                      D.\n  DISABLED_E\n  F\n";
        assert_eq!(listed(stdout, &[]), ["A/B.C/0", "D.F"]);
    }

    #[test]
    fn a_case_cannot_forge_another_s_verdict() {
        let read = transcript(
            "[ RUN      ] A.b\n[  FAILED  ] X.y\nhi[       OK ] A.b (0 ms)\n[ RUN      ] A.c/1\n\
             t.cc:3: Failure\nValue of: f()\n  Actual: false\n[  FAILED  ] A.c/1, where P = 1\n\
             [==========] 2 tests from 1 test suite ran.\n[  FAILED  ] 1 test, listed below:\n",
        );
        assert_eq!(Vec::from_iter(read.cases.keys()), ["A.b", "A.c/1"]);
        assert_eq!(read.cases["A.b"].output, "[  FAILED  ] X.y\nhi");
        assert!(read.cases["A.c/1"].message.starts_with("t.cc:3: Value of: f() Actual: false\n"));
        assert_eq!(read.unnamed, Unnamed::NotDue);
    }

    #[test]
    fn a_brief_failure_holds_nothing_that_earlier_cases_printed() {
        let read = transcript("secret\nt.cc:3: Failure\nno\n[  FAILED  ] A.c (0 ms)\n");
        assert_eq!(read.cases["A.c"].output, "t.cc:3: Failure\nno\n");
    }
}
