//! The page with a result inside it, for `--format html` and `--open`.

mod browser;

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use crosstab_analysis::compare::Study;
use crosstab_analysis::{Case, Dataset, Pack, Problem, Query, ReadOptions, evaluate, write};
use crosstab_session::page::{Saved, with_data};
use crosstab_session::{Edits, View};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::style::DIM;
use crate::{files, terminal};

/// Empty unless `build.rs` was given a page.
const EMBEDDED: &str = include_str!(concat!(env!("OUT_DIR"), "/page.html"));
/// Where `scripts/build-page` leaves it, in the checkout that this command was built from.
const IN_CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/dist/crosstab.html");
/// Names a page to use in the place of those.
const VARIABLE: &str = "CROSSTAB_PAGE";
/// How the line of a saved result starts.
const HOLDER: &str = "<script type=\"text/plain\" id=\"saved-";

/// The page with no result in it.
fn blank() -> Result<Cow<'static, str>, Problem> {
    let cure = format!(
        "Run `scripts/build-page` in the checkout that it was built from, or set {VARIABLE} to the \
         path of a crosstab.html, or install a released build, which has the page inside."
    );
    let path = match std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => PathBuf::from(path),
        None if !EMBEDDED.is_empty() => return Ok(EMBEDDED.into()),
        None if Path::new(IN_CHECKOUT).exists() => IN_CHECKOUT.into(),
        None => return Err(Problem::new("this build of Crosstab has no page inside", cure)),
    };
    let refused = |cause| Problem::new(cause, &cure).in_file(files::slashed(&path));
    let page = std::fs::read_to_string(&path)
        .map_err(|error| refused(format!("the page cannot be read: {error}")))?;
    with_data(&page, &[], &Saved::default()).map_err(|problem| refused(problem.cause))?;
    // A page that was saved with a result would open that one.
    let lines = page.split_inclusive('\n');
    Ok(String::from_iter(lines.filter(|line| !line.starts_with(HOLDER))).into())
}

/// Refuses, before any long work, a page that is wanted and cannot be had.
pub(crate) fn check(is_wanted: bool) -> Result<(), Problem> {
    is_wanted.then(blank).transpose().map(drop)
}

/// `route` is the fields of the page's address.
fn filled(data: &[u8], route: &[(&str, &str)], edits: Edits) -> Result<String, Problem> {
    let given = route.iter().filter(|(_, value)| !value.is_empty());
    let pairs =
        given.map(|(key, to)| format!("{key}={}", utf8_percent_encode(to, NON_ALPHANUMERIC)));
    let fragment = format!("#{}", Vec::from_iter(pairs).join("&"));
    with_data(&blank()?, data, &Saved { fragment, edits, ..Saved::default() })
}

fn switch(is_on: bool) -> &'static str {
    if is_on { "true" } else { "" }
}

/// The view in which a session ranks the dataset as the query does.
pub(crate) fn view(data: &Dataset, query: &Query) -> Result<View, Problem> {
    // A session takes a plain word for any part of a path, and a space for the end of a glob.
    let word = |glob: &String| {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        let glob = glob.replace(char::is_whitespace, "?");
        if glob.contains(['*', '?', '[', '{']) { glob } else { format!("{{{glob}}}") }
    };
    let excluded = query.exclude.iter().map(|glob| format!("!{}", word(glob)));
    Ok(View {
        method: query.method.clone(),
        by: query.by,
        paths: Vec::from_iter(query.include.iter().map(word).chain(excluded)).join(" "),
        keep_test_code: query.keep_test_code,
        stack_frames: query.stack_frames,
        only_changed: query.only_changed,
        verdicts: data.corrected(&query.corrections)?,
        ..View::default()
    })
}

/// One run, ranked as the query says, with the element `at` selected.
pub(crate) fn of_run(data: &Dataset, query: &Query, at: Option<&str>) -> Result<String, Problem> {
    let view = view(data, query)?;
    let route = [
        ("tab", "locate"),
        ("method", &view.method),
        ("by", view.by.map_or("", |kind| kind.name())),
        ("at", at.unwrap_or_default()),
        ("path", &view.paths),
        ("only-changed", switch(view.only_changed)),
        ("keep-test-code", switch(view.keep_test_code)),
        ("stack-frames", switch(view.stack_frames)),
    ];
    filled(&Pack::of(data)?, &route, Edits { verdicts: view.verdicts.clone(), ..Edits::default() })
}

pub(crate) fn of_comparisons(study: &Study) -> Result<String, Problem> {
    filled(write::json(study).as_bytes(), &[("tab", "compare")], Edits::default())
}

/// The cases, which the page measures again with these options.
pub(crate) fn of_study(
    cases: &[Case],
    reading: &ReadOptions,
    options: &evaluate::Options,
) -> Result<String, Problem> {
    let mut pack = Pack::default();
    for case in cases {
        // The report has warned of a case that cannot be read.
        case.read(reading).iter().for_each(|data| pack.add(case.name(), data));
    }
    let (ties, denominator) = (json!(options.ties), json!(options.denominator));
    let route = [
        ("tab", "evaluate"),
        ("methods", &options.methods.join(",")),
        ("ties", ties.as_str().unwrap_or_default()),
        ("denominator", denominator.as_str().unwrap_or_default()),
        ("drop-spurious", switch(options.drop_spurious)),
        ("sample-tests", switch(!options.test_samples.is_empty())),
    ];
    filled(&pack.finish()?, &route, Edits::default())
}

/// Writes the page, if there is one, to standard output, or opens it, or both.
pub(crate) fn show(page: Option<String>, prints: bool, opens: bool) -> Result<(), Problem> {
    let Some(page) = page else { return Ok(()) };
    if prints && std::io::stdout().is_terminal() && !opens {
        let path = browser::keep(&page)?;
        let path = write::plain(&path.to_string_lossy()).into_owned();
        terminal::say(&format!("The page is too long for a terminal, so it is in {path}"));
    } else if prints && !std::io::stdout().is_terminal() {
        terminal::print_as_it_is(&page)?;
    }
    if opens { browser::open(&page) } else { Ok(()) }
}

/// The line after a report that tells of the page.
pub(crate) fn mention(how: &str) {
    terminal::say(&format!("{DIM}{how} this in a browser.{DIM:#}"));
}

/// Likewise after a table, unless a program is reading that.
pub(crate) fn offer(is_table: bool) {
    if is_table && std::io::stdout().is_terminal() {
        mention("Add --open to see");
    }
}
