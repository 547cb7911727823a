//! Reads and edits the words of a command line.

use std::path::Path;
use std::process::Command;

/// The command that `words` spell. There must be at least one.
pub(crate) fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// Words as they would be typed in a shell.
pub(crate) fn typed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = |word: &'a str| match word.contains('^') && !word.contains('\'') {
        // shlex would open new quotes at each caret, which makes a pattern hard to read.
        true => format!("'{word}'").into(),
        false => shlex::try_quote(word).unwrap_or(word.into()),
    };
    Vec::from_iter(words.into_iter().map(quoted)).join(" ")
}

/// The name of the program that the first word calls, without its folder or extension.
pub(crate) fn program(words: &[String]) -> &str {
    let name = words.first().and_then(|word| Path::new(word).file_name()?.to_str());
    let endings = [".exe", ".cmd", ".bat", ".js"];
    endings.iter().fold(name.unwrap_or_default(), |name, end| name.trim_end_matches(end))
}

/// The number of words up to and including one of these subcommands. Only options, their values
/// and a toolchain may come between it and the program.
pub(crate) fn subcommand(words: &[String], names: &[&str]) -> Option<usize> {
    let found = 1 + words.iter().skip(1).position(|word| names.contains(&word.as_str()))?;
    words[1..found].first().is_none_or(|word| word.starts_with(['-', '+'])).then_some(found + 1)
}

/// A regular expression that matches just these names, in the syntax that most runners share.
pub(crate) fn exactly<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let escape = |c: char| "\\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]);
    let escaped: Vec<String> =
        names.into_iter().map(|name| name.chars().flat_map(escape).collect()).collect();
    match &escaped[..] {
        [one] => format!("^{one}$"),
        all => format!("^({})$", all.join("|")),
    }
}

/// The value of the last of these options, written as `NAME VALUE` or `NAME=VALUE`.
pub(crate) fn option<'a>(words: &'a [String], names: &[&str]) -> Option<&'a str> {
    words.iter().enumerate().rev().find_map(|(at, word)| match word.split_once('=') {
        Some((name, value)) if names.contains(&name) => Some(value),
        _ if names.contains(&word.as_str()) => words.get(at + 1).map(String::as_str),
        _ => None,
    })
}

/// `words` without these `switches`, and without these `options` and their values.
pub(crate) fn without(words: &[String], switches: &[&str], options: &[&str]) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let name = word.split_once('=').map_or(word.as_str(), |(name, _)| name);
        if options.contains(&word.as_str()) {
            words.next();
        } else if !switches.contains(&name) && !options.contains(&name) {
            kept.push(word.clone());
        }
    }
    kept
}

#[cfg(test)]
pub(crate) fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_and_drops_options_in_both_spellings() {
        let line = words("-q --format json a --format=terse --skip b");
        assert_eq!(option(&line, &["--format"]), Some("terse"));
        assert_eq!(option(&line, &["--skip"]), Some("b"));
        assert_eq!(without(&line, &["-q"], &["--format"]), words("a --skip b"));
    }
}
