//! Catch2, versions 2 and 3: its options. Each of its reports has a reader of its own.

pub(super) mod console;
pub(super) mod junit;
pub(super) mod xml;

use crate::process::words::{option, without};

/// The options about what is reported and how. The second kind take a value.
const REPORTING: ([&str; 4], [&str; 7]) = (
    ["-s", "--success", "-b", "--break"],
    ["-r", "--reporter", "-o", "--out", "-v", "--verbosity", "--wait-for-keypress"],
);
/// The options that choose cases, besides the specifications.
const CHOOSING: [&str; 4] = ["-f", "--input-file", "--shard-count", "--shard-index"];
/// The other options that take a value.
const WITH_VALUE: &str = "-n --name -x --abortx -w --warn -d --durations -D --min-duration -c \
    --section --order --rng-seed --use-colour --colour-mode --benchmark-samples \
    --benchmark-resamples --benchmark-confidence-interval --benchmark-warmup-time";

pub(super) fn without_reporting(arguments: &[String]) -> Vec<String> {
    without(arguments, &REPORTING.0, &REPORTING.1)
}

/// The options, and the specifications of cases.
fn options_and_specifications(arguments: &[String]) -> (Vec<String>, Vec<String>) {
    let mut is_value = false;
    without(&without_reporting(arguments), &[], &CHOOSING).into_iter().partition(|word| {
        let takes_value = WITH_VALUE.split(' ').any(|option| option == word);
        std::mem::replace(&mut is_value, takes_value) || word.starts_with('-')
    })
}

/// The arguments with these cases in the place of those that they choose.
pub(super) fn choose(arguments: &[String], names: &[&str]) -> Vec<String> {
    let escape = |c: char| "\\,[]*~\"".contains(c).then_some('\\').into_iter().chain([c]);
    let escaped = |name: &&str| {
        let guard = if name.starts_with('-') { "\\" } else { "" };
        guard.chars().chain(name.chars().flat_map(escape)).collect::<String>()
    };
    let (mut words, _) = options_and_specifications(arguments);
    words.push(names.iter().map(escaped).collect::<Vec<_>>().join(","));
    words
}

/// Whether the arguments name a single case, as `catch_discover_tests` writes them.
pub(super) fn names_one_case(arguments: &[String]) -> bool {
    let [only] = &options_and_specifications(arguments).1[..] else { return false };
    let mut is_escaped = false;
    only.chars().all(|c| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        was_escaped || !",[*~".contains(c)
    })
}

/// The cases in a list of names alone, in which one that starts with `#` is quoted.
pub(super) fn listed(stdout: &str) -> Vec<String> {
    let unquoted = |line: &str| {
        let inner = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inner.filter(|inner| inner.starts_with('#')).unwrap_or(line).to_owned()
    };
    stdout.lines().filter(|line| !line.is_empty()).map(unquoted).collect()
}

/// The files to which the arguments send reports.
pub(super) fn report_files(arguments: &[String]) -> Vec<&str> {
    let own = arguments.iter().filter_map(|word| word.split_once("::out=")?.1.split("::").next());
    let files = own.chain(option(arguments, &["-o", "--out"]));
    files.filter(|file| *file != "-" && !file.starts_with('%')).collect()
}

/// What to add to the arguments for version 3 to write its XML report to `file`, besides the rest.
pub(super) fn also_xml(arguments: &[String], file: &std::path::Path) -> Vec<String> {
    let usual = option(arguments, &["-r", "--reporter"]).is_none().then(|| "console".to_owned());
    let reporters = usual.into_iter().chain([format!("xml::out={}", file.display())]);
    reporters.flat_map(|reporter| ["-r".to_owned(), reporter]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    #[test]
    fn a_name_takes_the_place_of_the_specifications_and_is_escaped() {
        let chosen = choose(&words("[fast] --rng-seed 4 -r junit a*"), &["a, [b]", "-c"]);
        assert_eq!(chosen, ["--rng-seed", "4", r"a\, \[b\],\-c"]);
        assert!(names_one_case(&choose(&[], &["a, [b]"])) && !names_one_case(&chosen));
    }
}
