//! The library's advice in the command's words, which name its flags.

use crosstab_analysis::{Code, FrontEnd, Problem, Reword};

/// Puts the command's words in a report that is about to be shown.
pub(crate) fn reword(advice: &mut (impl Reword + ?Sized)) {
    advice.reword(FrontEnd::Command);
}

/// The problem in the command's words.
pub(crate) fn reworded(problem: &Problem) -> Problem {
    let mut problem = problem.clone();
    if problem.code == Some(Code::PartitionOfTally) {
        problem.cause = "--partition needs to know what each failing test ran, and these inputs hold only a tally".into();
    }
    reword(&mut problem);
    problem
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    fn flags_in(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter_map(|word| word.strip_prefix("--")).filter(|flag| !flag.is_empty())
    }

    fn own_flags() -> BTreeSet<String> {
        let command = crate::Command::command();
        let arguments = command.get_subcommands().flat_map(clap::Command::get_arguments);
        arguments.filter_map(clap::Arg::get_long).map(String::from).collect()
    }

    #[test]
    fn every_flag_in_the_advice_exists() {
        let hints = FrontEnd::Command.hints();
        let hints = [hints.rest_of_list, hints.rest_of_groups, hints.selection];
        let specific =
            |code: &Code| Some(code.cure_in(FrontEnd::Command)).filter(|&cure| cure != code.cure());
        let advice = Code::ALL.iter().filter_map(specific).chain(hints);
        let own = own_flags();
        let foreign: BTreeSet<&str> =
            advice.flat_map(flags_in).filter(|&flag| !own.contains(flag)).collect();
        assert_eq!(
            foreign,
            [
                "branch",
                "branch-probabilities",
                "cov",
                "cov-context",
                "json-format",
                "rc",
                "show-contexts"
            ]
            .into()
        );
    }

    #[test]
    fn the_library_names_no_flag_and_no_subcommand() {
        let (own, command) = (own_flags(), crate::Command::command());
        let calls: Vec<String> =
            command.get_subcommands().map(|sub| format!("crosstab {}", sub.get_name())).collect();
        let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../analysis/src");
        let (mut files, mut named) = (0, Vec::new());
        for entry in walkdir::WalkDir::new(library).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                files += 1;
                let text = match entry.file_name().to_str().unwrap() {
                    // These two hold the command's own advice, beside the library's.
                    "codes.rs" => {
                        Vec::from_iter(Code::ALL.iter().map(|code| code.cure())).join("\n")
                    }
                    "front_end.rs" => continue,
                    _ => std::fs::read_to_string(entry.path()).unwrap(),
                };
                let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
                let names_one = |line: &&str| {
                    flags_in(line).any(|flag| own.contains(flag))
                        || calls.iter().any(|call| line.contains(call))
                };
                let place = |line: &str| format!("{}: {}", entry.path().display(), line.trim());
                named.extend(code.filter(names_one).map(place));
            }
        }
        assert!(files > 50);
        assert!(
            named.is_empty(),
            "give these a Code with a cure for the command:\n{}",
            named.join("\n")
        );
    }
}
