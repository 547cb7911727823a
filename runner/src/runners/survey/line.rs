//! Cuts a command line into its steps, and finds the program that each is about.

use std::path::Path;

use crate::process::words::program;
use crate::runners::others::Other;
use crate::runners::{RUNNERS, Runner, javascript};

/// Programs, with their subcommands, that start the command in their arguments.
const LAUNCHERS: &str = "npx,pnpx,bunx,npm exec,pnpm exec,pnpm dlx,yarn exec,yarn dlx,env,cross-env,\
    exec,time,xvfb-run,nyc,c8,istanbul cover,bundle exec,uv run,poetry run,pipenv run,coverage run,\
    python,python3,php";
/// Options of those and of Node.js whose value may be a path.
pub(super) const PATH_OPTIONS: [&str; 6] =
    ["-r", "--require", "--import", "--loader", "--include", "--exclude"];

/// The supported runner that `words` start with.
pub(super) fn called(words: &[String], root: &Path) -> Option<&'static Runner> {
    match program(words) {
        "react-scripts" | "craco" if words.get(1)? == "test" => Some(&javascript::JEST),
        _ => RUNNERS.iter().find(|runner| (runner.recognise)(words, root).is_some()),
    }
}

/// The command that a launcher such as `npx` starts.
pub(super) fn launched<'a>(words: &'a [String], root: &Path) -> Option<&'a [String]> {
    let (name, second) = (program(words), words.get(1)?);
    let start = LAUNCHERS.split(',').find_map(|launcher| match launcher.split_once(' ') {
        Some((first, subcommand)) => (first == name && subcommand == second).then_some(2),
        None => (launcher == name).then_some(1),
    })?;
    // A word after an option is its value, unless it is a path or a program that means something.
    let is_program = |at: usize| {
        let (before, rest) = (words[at - 1].as_str(), &words[at..]);
        let may_be_value = before.starts_with('-') && before != "--" && !before.contains('=');
        let is_known = || {
            ["node", "npm", "pnpm", "yarn", "make", "sh", "bash"].contains(&program(rest))
                || called(rest, root).is_some()
                || Other::called(rest).is_some()
        };
        let is_path = rest[0].contains(['/', '.']);
        let is_value = may_be_value && (PATH_OPTIONS.contains(&before) || !(is_path || is_known()));
        !rest[0].starts_with('-') && !is_value
    };
    let at = (start..words.len()).find(|&at| is_program(at))?;
    // What follows a word that was taken for a value may be that program's argument.
    let is_doubtful = words[start..at].iter().any(|word| ["-c", "-e", "--call"].contains(&&**word));
    (!is_doubtful).then_some(&words[at..])
}

/// The simple commands of a text for the shell.
pub(super) fn steps(text: &str) -> Vec<&str> {
    let (mut steps, mut start, mut quote, mut before) = (Vec::new(), 0, None, ' ');
    for (at, character) in text.char_indices() {
        match (quote, character) {
            _ if before == '\\' && quote != Some('\'') => {
                before = '_';
                continue;
            }
            (Some('\n'), '\n') | (None, ';' | '|' | '&' | '(' | ')' | '\n')
                if character != '&' || before != '>' =>
            {
                steps.push(&text[start..at]);
                (start, quote) = (at + 1, None);
            }
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            // A comment is a quotation that the line's end closes.
            (None, '#') if before.is_whitespace() => quote = Some('\n'),
            _ => {}
        }
        before = character;
    }
    steps.push(&text[start..]);
    steps
}
