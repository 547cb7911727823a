//! Standard output and standard error. Colour follows the terminal and `NO_COLOR`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};

use crosstab_analysis::write::plain;
use crosstab_analysis::{InputNote, Problem, ProblemKind};

use crate::advice::reworded;
use crate::style::{BOLD, DIM, ERROR, WARNING};

/// Writes a result. A reader that has gone away, as `head` does, is no error.
pub(crate) fn print(text: &str) -> Result<(), Problem> {
    print_with(text, |text| text.into())
}

/// Writes a result after passing it through `link`, whose escape codes stay even without colour.
pub(crate) fn print_with(text: &str, link: impl Fn(&str) -> Cow<'_, str>) -> Result<(), Problem> {
    let is_coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    match text.contains('\x1b') {
        true if is_coloured => flushed(anstream::stdout().write_all(link(&inert(text)).as_bytes())),
        true => {
            let plain = anstream::adapter::strip_str(text).to_string();
            print_as_it_is(&link(&inert(&plain)))
        }
        false => print_as_it_is(&link(&inert(text))),
    }
}

/// Writes a result whose every byte counts, and in which the user's text is escaped already.
pub(crate) fn print_as_it_is(text: &str) -> Result<(), Problem> {
    flushed(io::stdout().lock().write_all(text.as_bytes()))
}

fn flushed(written: io::Result<()>) -> Result<(), Problem> {
    match written.and_then(|()| io::stdout().lock().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Problem::new(
            format!("the result cannot be written: {error}"),
            "Check where standard output goes.",
        )),
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub(crate) fn say(line: &str) {
    let _ = writeln!(anstream::stderr(), "{}", inert(line));
}

/// Says something of the run that is no warning. The text must be plain already.
pub(crate) fn note(line: &str) {
    say(&format!("{BOLD}note:{BOLD:#} {line}"));
}

/// The text with nothing that GitHub Actions or Azure Pipelines would obey in a log, if it runs there.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    if ["GITHUB_ACTIONS", "TF_BUILD"].iter().all(|name| std::env::var_os(name).is_none()) {
        return text.into();
    }
    // In JSON a bracket can be escaped and stay what it is.
    let is_json = text.starts_with("{\n") && text.ends_with("}\n");
    let bracket = if is_json { "\\u005b" } else { "\\[" };
    let line = |line: &str| {
        let is_command =
            anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
        let line = if is_command { line.replacen(':', "':", 1) } else { line.into() };
        line.replace("##[", &format!("##{bracket}")).replace("##vso[", &format!("##vso{bracket}"))
    };
    text.split_inclusive('\n').map(line).collect::<String>().into()
}

pub(crate) fn error(problem: &Problem) {
    let problem = reworded(problem);
    match problem.kind {
        ProblemKind::NoFailure => say(&format!("crosstab: {problem}")),
        _ => say(&format!("{ERROR}error:{ERROR:#} {problem}")),
    }
}

pub(crate) fn warn(warnings: &[Problem]) {
    for warning in warnings.iter().map(reworded) {
        match warning.kind {
            ProblemKind::Note => say(&format!("{BOLD}note:{BOLD:#} {warning}")),
            _ => say(&format!("{WARNING}warning:{WARNING:#} {warning}")),
        }
    }
}

/// Says which files were read as what: each of them, or a line for each format.
pub(crate) fn list_inputs(inputs: &[InputNote], verbose: bool) {
    const NAMED: usize = 3;
    let mut by_format: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
    for InputNote { name, format, .. } in inputs {
        let name = if verbose { name } else { name.rsplit('/').next().unwrap_or(name) };
        by_format
            .entry((format.is_none(), format.as_deref().unwrap_or_default()))
            .or_default()
            .push(name);
    }
    for ((is_passed_over, format), names) in by_format {
        let what = if is_passed_over { "passed over".into() } else { format!("read as {format}") };
        let files = match names.len() {
            _ if verbose => names.iter().map(|name| format!("\n  {}", plain(name))).collect(),
            ..=NAMED => format!(" {}", plain(&names.join(", "))),
            all => format!(" {} and {} more (--verbose lists them)", plain(names[0]), all - 1),
        };
        say(&format!("{DIM}{what}:{files}{DIM:#}"));
    }
}
