//! Follows one run of a test program that has libtest, the harness of `#[test]`.

use std::collections::{HashMap, HashSet};

use crosstab_analysis::lang::libtest::{Ended, Run};
pub(super) use crosstab_analysis::lang::libtest::{planned, uncoloured};

use crate::model::{Status, ends};

/// What one run of a test program has said so far.
pub(super) struct Report {
    pub(super) run: Run,
    /// The tests that have ended, in order. The terse format names only those that fail.
    pub(super) ended: Vec<(Option<String>, Status)>,
    /// How many passed, failed and were ignored, if it came to its end.
    pub(super) totals: Option<[usize; 3]>,
}

impl Report {
    pub(super) fn read(stdout: &str) -> Self {
        let run = Run::of(stdout);
        // A test that is still running may have printed what looks like its verdict.
        let over = run.cases.iter().enumerate().filter(|&(at, _)| run.open != Some(at));
        let ended = over.filter_map(|(_, case)| {
            let status = match case.ended? {
                Ended::Passed | Ended::Measured => Status::Passed,
                Ended::Failed => Status::Failed,
                Ended::Ignored => Status::Skipped,
            };
            Some((Some(case.name.clone()).filter(|name| !name.is_empty()), status))
        });
        let totals = run.summary.map(|it| [it.passed + it.measured, it.failed, it.ignored]);
        let totals = totals.filter(|it| Some(it.iter().sum()) == run.planned);
        Self { ended: ended.collect(), totals, run }
    }

    /// Every test with its verdict, if all are named and they add up to the totals. Output that is
    /// not captured can hide a line, or pass for one.
    pub(super) fn verdicts(&self) -> Option<Vec<(&str, Status)>> {
        let named = self.ended.iter().map(|(name, status)| Some((name.as_deref()?, *status)));
        let named: Vec<_> = named.collect::<Option<_>>()?;
        let count = |wanted| named.iter().filter(|(_, status)| *status == wanted).count();
        let counts = [Status::Passed, Status::Failed, Status::Skipped].map(count);
        let distinct: HashSet<_> = named.iter().map(|(name, _)| name).collect();
        let agrees = |&(name, it): &(&str, Status)| it.is_failure() == self.said(name).is_some();
        (self.totals? == counts && distinct.len() == named.len() && named.iter().all(agrees))
            .then_some(named)
    }

    /// What the test printed, if it is listed as failing.
    pub(super) fn said(&self, name: &str) -> Option<&str> {
        self.run.shown(name)
    }
}

/// Why a test failed, and then what it printed before.
pub(super) fn message(said: &str) -> String {
    let signs = ["\nthread '", "\nError: ", "\nnote: test did not panic"];
    let said = format!("\n{said}");
    let (before, cause) = said.split_at(signs.iter().find_map(|it| said.find(it)).unwrap_or(0));
    ends(format!("{}\n{}", cause.trim(), before.trim()).trim())
}

/// The first panic of each thread, by its name, in output that the tests share. Only its first
/// line and an assertion's values are taken, since any other line may be another test's.
pub(super) fn panics(shared: &str) -> HashMap<&str, String> {
    let mut panics = HashMap::new();
    for (at, sign) in shared.match_indices("thread '") {
        let mut lines = shared[at..].lines();
        let place = lines.next().filter(|line| line.contains(" panicked at "));
        let Some((place, (name, _))) = place.zip(shared[at + sign.len()..].split_once('\'')) else {
            continue;
        };
        let first = lines.next();
        let values =
            lines.take(2).take_while(|it| it.starts_with("  left") || it.starts_with(" right"));
        let lines: Vec<_> = [place].into_iter().chain(first).chain(values).collect();
        panics.entry(name).or_insert_with(|| lines.join("\n"));
    }
    panics
}

/// The names in the output of `--list`.
pub(super) fn listed(stdout: &str) -> impl Iterator<Item = &str> {
    let ends = [": test", ": benchmark", ": bench"];
    stdout.lines().filter_map(move |line| ends.iter().find_map(|end| line.strip_suffix(end)))
}

/// The last summary, from after `test result: `. A run that was cut short has none.
pub(super) fn summary(stdout: &str) -> Option<&str> {
    stdout.rsplit_once("\ntest result: ")?.1.lines().next()
}

/// What a test that ran alone printed, without libtest's lines around it, which hold a duration.
pub(super) fn own_output<'a>(stdout: &'a str, name: &str) -> &'a str {
    let after_name =
        stdout.split_once(&format!("test {name}")).and_then(|(_, rest)| rest.split_once(" ... "));
    let Some((_, rest)) = after_name else { return stdout };
    let ends = ["ok\n\ntest result: ", "FAILED\n\nfailures:\n"];
    ends.iter().filter_map(|end| rest.rfind(end)).max().map_or(rest, |end| &rest[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILED: &str = "\nrunning 1 test\ntest a::b - should panic ... one\ntwo FAILED\n\nfailures:\n\n\
                          failures:\n    a::b\n\ntest result: FAILED. 0 passed; finished in 0.01s\n\n";

    #[test]
    fn separates_a_test_s_output_from_libtest_s() {
        assert_eq!(own_output(FAILED, "a::b"), "one\ntwo ");
        assert_eq!(
            own_output("\nrunning 1 test\ntest t ... ok\nok\n\ntest result: ok.", "t"),
            "ok\n"
        );
        assert_eq!(own_output("\nrunning 1 test\ntest t ... cut sh", "t"), "cut sh");
    }

    #[test]
    fn lines_count_only_if_they_add_up_to_the_totals() {
        let run = "\nrunning 3 tests\ntest a ... \x1b[32mok\x1b(B\x1b[m\ntest b - should panic ... FAILED\n\
            test c ... ignored, slow\n\nsuccesses:\n\n---- a stdout ----\nsecret\n\nfailures:\n\n\
            ---- b stdout ----\ntest d ... ok\nwhy\n\nfailures:\n    b\n\n\
            test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out\n";
        let report = Report::read(run);
        let expected = [("a", Status::Passed), ("b", Status::Failed), ("c", Status::Skipped)];
        assert_eq!(report.verdicts().unwrap(), expected);
        assert_eq!(report.said("b").unwrap().trim(), "test d ... ok\nwhy");
        assert!(Report::read(&run.replace("test a", "test z ... ok\ntest a")).verdicts().is_none());
    }

    #[test]
    fn a_run_that_is_cut_short_gives_the_tests_that_ended() {
        let ended = |text: &str| Report::read(&format!("running 9 tests\n{text}")).ended;
        let failed = (Some("b".to_owned()), Status::Failed);
        assert_eq!(ended("test b ... said\nFAILED\ntest c ... "), std::slice::from_ref(&failed));
        assert_eq!(
            ended(". 1/9\nb --- FAILED\ni"),
            [(None, Status::Passed), failed, (None, Status::Skipped)]
        );
    }
}
