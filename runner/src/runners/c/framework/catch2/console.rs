//! What Catch2 prints by default. It names only the cases of which it has something to say, and
//! wraps their names, so it is read together with the list of cases.

use std::collections::HashMap;

use crate::model::{Status, ends};
use crate::runners::c::framework::transcript::{CaseResult, Transcript, Unnamed, without_colours};

fn is_rule(line: &str, of: char) -> bool {
    line.len() >= 40 && line.chars().all(|c| c == of)
}

/// Wrapping drops spaces, and adds hyphens.
fn unwrapped(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && *c != '-').collect()
}

/// The seed from which the order of the cases was drawn.
pub(crate) fn seed(output: &str) -> Option<&str> {
    output.split_once("Randomness seeded to: ")?.1.split_whitespace().next()
}

/// The number before `what` in the last totals, as in `test cases: 4 | 3 passed | 1 failed`.
fn total(output: &str, what: &str) -> Option<usize> {
    let totals = output.lines().rev().find_map(|line| line.strip_prefix("test cases:"))?;
    let count = |part: &str| part.trim().strip_suffix(what)?.trim().parse().ok();
    Some(totals.split('|').find_map(count).unwrap_or(0))
}

/// How many cases failed, by the totals of this reporter or of the compact one.
pub(crate) fn failures(output: &str) -> Option<usize> {
    let compact = || {
        let totals = output.lines().rev().find_map(|line| line.strip_prefix("Failed "))?;
        let count = totals.split_once(" test case")?.0.trim_start_matches("all ");
        count.replace("both ", "").parse().ok()
    };
    total(output, "failed").or_else(compact)
}

/// The case of which a heading speaks. Its name comes first, and then those of sections, indented.
fn named<'a>(heading: &[&str], names: &HashMap<String, Vec<&'a String>>) -> Option<&'a String> {
    let may_end = |end: &usize| heading.get(*end).is_none_or(|next| next.starts_with("  "));
    (1..=heading.len()).filter(may_end).find_map(|end| {
        let alike = names.get(&unwrapped(&heading[..end].concat()))?;
        let starts_so = alike.iter().filter(|name| name.starts_with(heading[0]));
        starts_so.min_by_key(|name| name.len()).or(alike.first()).copied()
    })
}

/// `listed` has the cases in the order in which they run. Nothing, if this is another report.
pub(crate) fn transcript(output: &str, listed: &[String]) -> Option<Transcript> {
    let output = without_colours(output);
    let mut names: HashMap<_, Vec<_>> = HashMap::new();
    listed.iter().for_each(|name| names.entry(unwrapped(name)).or_default().push(name));
    let (mut transcript, mut case) = (Transcript::default(), None);
    let lines: Vec<&str> = output.lines().collect();
    for (at, line) in lines.iter().enumerate() {
        let rest = &lines[at + 1..];
        // What a case printed may stand before the rule.
        if line.ends_with(&"-".repeat(40)) {
            let end = rest.iter().take(40).position(|line| is_rule(line, '-'));
            case = end.and_then(|end| named(&rest[..end], &names)).or(case);
        }
        let marks = [(" FAILED:", Status::Failed), (" SKIPPED:", Status::Skipped)];
        let marked = marks.iter().find_map(|(mark, it)| Some((line.strip_suffix(mark)?, *it)));
        let marked = marked.filter(|(place, _)| place.ends_with(':'));
        let Some(((place, status), name)) = marked.zip(case) else { continue };
        let words = rest.iter().take_while(|line| !line.is_empty()).map(|line| line.trim());
        let words = words.collect::<Vec<_>>().join(" ");
        let status = if words.contains("due to a fatal error") { Status::Died } else { status };
        let new = CaseResult::new(status, String::new());
        let outcome = transcript.cases.entry(name.clone()).or_insert(new);
        if status.is_failure() {
            outcome.status = status;
            outcome.message += &format!("{place} {words}\n");
        }
    }
    transcript.cases.values_mut().for_each(|it| it.message = ends(&it.message));
    // The compact reporter of version 3 has the same totals.
    let is_ours = failures(&output) == Some(0) || !transcript.cases.is_empty();
    let Some(ran) = total(&output, "").filter(|_| is_ours) else {
        return (!transcript.cases.is_empty()).then_some(transcript);
    };
    for name in listed.iter().take(ran) {
        transcript.cases.entry(name.clone()).or_insert(CaseResult::new(Status::Passed, "".into()));
    }
    let has_died = transcript.cases.values().any(|it| it.status == Status::Died);
    transcript.unnamed = if has_died { Unnamed::Unreached } else { Unnamed::NotDue };
    transcript.failures = failures(&output);
    Some(transcript)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_wrapped_name_and_leaves_out_the_cases_after_an_early_end() {
        let rule = "-".repeat(79);
        let output = format!(
            "said{rule}\nScenario: a very lo-\n          ng name\n  part\n{rule}\nt.cpp:3\n...\n\n\
             t.cpp:4: FAILED:\n  CHECK( f() )\nwith expansion:\n  false\n\n\
             test cases: 2 | 1 passed | 1 failed\nassertions: 2 | 1 passed | 1 failed\n"
        );
        let listed = ["first", "Scenario: a very long name", "last"].map(String::from);
        let read = transcript(&output, &listed).unwrap();
        assert_eq!(read.cases[&listed[1]].message, "t.cpp:4: CHECK( f() ) with expansion: false");
        assert_eq!((read.cases["first"].status, read.cases.len()), (Status::Passed, 2));
        assert_eq!((read.failures, read.unnamed), (Some(1), Unnamed::NotDue));
        assert_eq!(failures("Failed both 2 test cases, failed 3 assertions.\n"), Some(2));
    }
}
