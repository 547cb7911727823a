//! What the words of a CTest command ask for, besides running tests.

use std::fs;
use std::path::Path;

use crate::process::words::{option, without};

const DASHBOARD: [&str; 6] = ["-T", "--test-action", "-M", "--test-model", "-D", "--dashboard"];
const REPORTS: [&str; 3] = ["--output-junit", "-O", "--output-log"];
/// The options that name a file to read, which CTest looks for from the folder that it runs in.
const INPUTS: [&str; 5] = [
    "--resource-spec-file",
    "--tests-from-file",
    "--exclude-from-file",
    "-I",
    "--tests-information",
];
pub(super) const QUIET: [&str; 2] = ["-Q", "--quiet"];

/// Whether it asks for a dashboard's steps. `-D NAME=VALUE` only sets a variable.
pub(super) fn is_dashboard(arguments: &[String]) -> bool {
    let is_step = |pair: &[String]| DASHBOARD.contains(&&*pair[0]) && !pair[1].contains('=');
    let is_joined =
        |word: &String| word.split_once('=').is_some_and(|it| DASHBOARD.contains(&it.0));
    arguments.windows(2).any(is_step) || arguments.iter().any(is_joined)
}

/// Whether the command does what it does only in the build's own folder: a dashboard's steps, or
/// the commands that the build has CTest run before and after its tests.
pub(super) fn must_run_in_place(arguments: &[String], build: &Path) -> bool {
    let custom = ["CTestCustom.cmake", "CTestCustom.ctest"].map(|name| build.join(name));
    let custom = custom.iter().filter_map(|path| fs::read_to_string(path).ok());
    let hooks = ["CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"];
    is_dashboard(arguments) || custom.into_iter().any(|it| hooks.iter().any(|x| it.contains(x)))
}

/// The arguments of a run that is not the user's own: it writes no report, and has no other steps.
pub(super) fn for_rerun(arguments: &[String]) -> Vec<String> {
    without(arguments, &QUIET, &[&DASHBOARD[..], &REPORTS].concat())
}

/// The arguments for a run in `folder` that reads and writes its files as one in `build` would.
pub(super) fn moved(arguments: &[String], build: &Path, folder: &Path) -> Vec<String> {
    let from_build = |name: &str, value: &str| match name {
        "--test-dir" => Some(folder.to_owned()),
        "--output-junit" => Some(build.join(value)),
        _ => Some(build.join(value)).filter(|file| INPUTS.contains(&name) && file.is_file()),
    };
    let mut words = arguments.to_vec();
    for (at, word) in arguments.iter().enumerate() {
        let joined = word.split_once('=');
        if let Some((name, path)) = joined.and_then(|(a, b)| Some((a, from_build(a, b)?))) {
            words[at] = format!("{name}={}", path.display());
        } else if let Some(path) = arguments.get(at + 1).and_then(|next| from_build(word, next)) {
            words[at + 1] = path.display().to_string();
        }
    }
    if option(arguments, &["--test-dir"]).is_none() {
        words.extend(["--test-dir".into(), folder.display().to_string()]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    #[test]
    fn only_the_values_that_name_places_change() {
        let moved =
            moved(&words("-Q --test-dir b -I 1,3 --output-junit=r"), "b".as_ref(), "f".as_ref());
        let report = format!("--output-junit={}", Path::new("b").join("r").display());
        assert_eq!(moved, [words("-Q --test-dir f -I 1,3"), vec![report]].concat());
        assert!(is_dashboard(&words("-T Test")) && !is_dashboard(&words("-D A:BOOL=ON")));
    }
}
