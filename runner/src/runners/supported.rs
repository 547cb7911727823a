//! Tells the user which commands Crosstab can run.

use std::path::Path;

use crosstab_analysis::lang::Language;

use super::{RUNNERS, Runner, unsupported};
use crate::project;

/// What Crosstab can run, for the languages of the project in `root`, or else for all. Where
/// the project shows only a runner that is not supported, what to do about that.
pub fn supported(root: &Path) -> String {
    let is_known = RUNNERS.iter().any(|runner| (runner.detect)(root).is_some());
    if let Some(problem) = unsupported::in_project(root).filter(|_| !is_known) {
        return format!("It seems that {}. {}", problem.cause, problem.cure);
    }
    let near = project::project_files(root).max_depth(Some(3)).build();
    let used: Vec<&str> =
        near.flatten().take(5000).filter_map(|file| language_of(file.path())).collect();
    let mut languages: Vec<&str> = Vec::new();
    for Runner { language, .. } in RUNNERS {
        if !languages.contains(language) && (used.is_empty() || used.contains(language)) {
            languages.push(language);
        }
    }
    let mut text =
        "These work, alone or inside a script that passes its environment on:".to_owned();
    for language in &languages {
        let runners = RUNNERS.iter().filter(|runner| runner.language == *language);
        let examples: Vec<_> = runners.map(|runner| format!("`{}`", runner.example)).collect();
        text += &format!("\n{language}: {}", examples.join(", "));
    }
    if languages.iter().any(|language| ["C and C++", "Rust"].contains(language)) {
        text +=
            "\nAnother harness built with gcov or LLVM coverage: --list 'CMD' --each 'CMD {test}'";
        text += "\nFirmware: --elf FILE, with any command that prints the board's log";
    }
    text
}

/// As [`Runner::language`] has it.
fn language_of(file: &Path) -> Option<&'static str> {
    Some(match Language::of(&file.to_string_lossy())? {
        Language::Python => "Python",
        Language::JavaScript | Language::TypeScript | Language::Tsx => "JavaScript",
        Language::Rust => "Rust",
        Language::Go => "Go",
        Language::C | Language::Cpp => "C and C++",
        Language::Java | Language::Kotlin => "Java",
        Language::Other => return None,
    })
}
