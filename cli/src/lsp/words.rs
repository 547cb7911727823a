//! What the editor says of a mark. Names and messages stay text in Markdown.

use crosstab_analysis::why::Failure;
use crosstab_analysis::write::{markdown_code, markdown_text, plain};

use super::marks::Mark;

/// How many failing tests a hover names.
const TESTS: usize = 5;
/// A longer message of a test is cut.
const LONGEST: usize = 200;
const EDITED: &str = "This line was edited after the tests ran.";

fn title(mark: &Mark) -> String {
    let suspect = &mark.explanation.suspect;
    let mut title = format!("Suspect #{}", suspect.rank);
    title.extend((suspect.tie > 1).then(|| format!("-{}", suspect.rank + suspect.tie - 1)));
    title.extend(mark.fault.map(|number| format!(" of fault {number}")));
    title
}

pub(super) fn diagnostic(mark: &Mark, is_edited: bool) -> String {
    let s = &mark.explanation.suspect;
    let (title, failed, passed) = (title(mark), s.ef + s.nf, s.ep + s.np);
    let counts =
        format!("{} of {failed} failing and {} of {passed} passing {}s", s.ef, s.ep, s.counted());
    let edited = is_edited.then(|| format!(" {EDITED}"));
    format!("{title}: run by {counts}.{}", edited.unwrap_or_default())
}

fn headline(test: &Failure) -> Option<String> {
    test.message.lines().next().map(|line| line.chars().take(LONGEST).collect())
}

pub(super) fn failure(test: &Failure) -> String {
    let message = headline(test).map(|line| format!(": {line}")).unwrap_or_default();
    plain(&format!("{} failed{message}", test.name)).into()
}

/// The crosstab, the reasons and the failing tests.
pub(super) fn hover(mark: &Mark, is_edited: bool, is_markdown: bool) -> String {
    let text = |text: &str| if is_markdown { markdown_text(text) } else { plain(text).into() };
    let code = |name: &str| if is_markdown { markdown_code(name) } else { plain(name).into() };
    let [bold, start, end] = if is_markdown { ["**", "```text\n", "\n```"] } else { [""; 3] };
    let (why, s) = (&mark.explanation, &mark.explanation.suspect);

    let function = s.function.as_deref().map(|name| format!(" in {}", code(name)));
    let mut parts = vec![format!("{bold}{}{bold}{}", title(mark), function.unwrap_or_default())];
    parts.extend(is_edited.then(|| EDITED.into()));
    let row = |name, ran, not| format!("\n{name}  {ran:>6}  {not:>7}");
    let rows = row("failed", s.ef, s.nf) + &row("passed", s.ep, s.np);
    parts.push(format!("{start}        ran it  did not{rows}{end}"));
    parts.push(match why.fisher {
        p @ 0.001.. => format!("{} (Fisher's exact p = {p:.3}).", why.meaning),
        p => format!("{} (Fisher's exact p = {p:.1e}).", why.meaning),
    });
    let reasons = s.reasons.iter().map(|reason| format!("- {}", text(&reason.text)));
    parts.push(Vec::from_iter(reasons).join("\n"));

    let test = |test: &Failure| {
        let message = headline(test).map(|line| format!(": {}", code(&line)));
        format!("\n- {}{}", code(&test.name), message.unwrap_or_default())
    };
    let mut tests = String::from_iter(mark.tests.iter().take(TESTS).map(test));
    let more = (s.ef as usize).saturating_sub(TESTS);
    tests.extend((more > 0).then(|| format!("\n- and {more} more")));
    parts.extend((s.ef > 0).then(|| format!("Failing tests that ran it:{tests}")));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}
