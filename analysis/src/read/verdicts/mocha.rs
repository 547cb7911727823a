//! The report of `mocha --reporter json`, after Mocha's `lib/reporters/json.js`.
//!
//! It shares standard output with the tests, so their output may come before it. A hook that fails
//! is among the `failures` and not among the `tests`.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;

use super::totals::{Totals, outside_tests};
use crate::base::escape::without_escapes;
use crate::base::input::Input;
use crate::base::paths;
use crate::base::problem::Result;
use crate::model::Verdict;
use crate::read::{Format, Read, Reader, Role, TestResult, json};

pub(super) const FORMAT: Format = Format {
    name: "Mocha JSON",
    role: Role::Other,
    // mochawesome's report has these keys too, in another shape, and one more among its totals.
    recognise: |head| {
        ["\"stats\"", "\"passes\"", "\"pending\"", "\"failures\"", "\"fullTitle\""]
            .iter()
            .all(|key| head.has(key))
            && !head.has("\"passPercent\":")
    },
    read: Read::Each(read),
};

#[derive(Deserialize)]
struct Report {
    stats: Value,
    passes: Vec<Case>,
    failures: Vec<Case>,
    pending: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Case {
    title: String,
    full_title: String,
    file: Option<String>,
    /// Whatever was thrown.
    #[serde(default)]
    err: Value,
}

impl Case {
    fn is_hook(&self) -> bool {
        ["\"before ", "\"after "].iter().any(|start| self.title.starts_with(start))
            && self.title.contains("\" hook")
    }

    /// The suite of a `beforeEach` or `afterEach` hook, and the title of the test that it ran for.
    fn hooked(&self) -> Option<(&str, &str)> {
        let (_, title) = self.title.split_once(" each\" hook")?.1.split_once(" for \"")?;
        Some((self.full_title.strip_suffix(&self.title)?, title.strip_suffix('"')?))
    }
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let Report { stats, mut passes, failures, pending } =
        json::after_output(&input.text()?, "stats")?;
    let stated = |key: &str| stats[key].as_f64().map(|total| total as usize);
    let mut totals = Totals::default();
    totals.exactly("passed", stated("passes"), passes.len());
    totals.exactly("failed", stated("failures"), failures.len());
    totals.exactly("pending", stated("pending"), pending.len());
    reader.warn_if(totals.warning());

    // A hook that fails for one test fails that test, as a fixture does in pytest.
    let (mut failed, mut outside) = (Vec::new(), Vec::new());
    for case in failures {
        match case.hooked() {
            _ if !case.is_hook() => failed.push(case),
            Some((suite, title)) => {
                let is_it = |test: &Case| test.title == title && test.full_title.starts_with(suite);
                let passed =
                    passes.iter().rposition(is_it).filter(|_| case.title.starts_with("\"after"));
                let full_title = passed
                    .map_or_else(|| format!("{suite}{title}"), |at| passes.remove(at).full_title);
                failed.push(Case {
                    title: title.into(),
                    full_title,
                    file: case.file.clone(),
                    err: case.err.clone(),
                });
            }
            None => outside.push(case.full_title),
        }
    }
    reader.warn_if(outside_tests(outside));

    let all =
        [(Verdict::Passed, &passes), (Verdict::Failed, &failed), (Verdict::Skipped, &pending)];
    let all =
        || all.iter().flat_map(|&(verdict, cases)| cases.iter().map(move |case| (verdict, case)));
    let mut files: HashMap<&str, HashSet<&str>> = HashMap::default();
    for (_, case) in all() {
        files.entry(&case.full_title).or_default().extend(case.file.as_deref());
    }
    for (verdict, case) in all() {
        // Namesakes in different files are different tests.
        let file = case.file.as_deref().filter(|_| files[&*case.full_title].len() > 1);
        let file = file.map(paths::normalise).unwrap_or_default();
        let mut result = TestResult::in_suite(&file, " > ", case.full_title.trim(), verdict);
        result.aliases.push(case.title.clone());
        let said = |key: &str| without_escapes(case.err[key].as_str().unwrap_or_default());
        (result.test.message, result.test.stack) = (said("message").trim().into(), said("stack"));
        reader.add_result(result)?;
    }
    Ok(())
}
