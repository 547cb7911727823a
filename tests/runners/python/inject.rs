//! `crosstab inject` with pytest.

use crosstab_analysis::Verdict;

use super::tiny;
use crate::support::inject::makes_a_study;

const ALL: &str =
    "negate-decision,replace-constant,delete-statement,replace-operator,assign-null,return-null";

#[test]
fn pytest_makes_a_study_whose_patches_fail_the_same_tests() {
    let tiny = tiny::python();
    makes_a_study(&tiny, ALL);
    let (name, case) = tiny.cases().pop_first().unwrap();
    tiny.project.shell(&format!("git apply ../patches/{name}.patch"));
    let printed = tiny.project.attempt("pytest -q --tb=no").1;
    for test in case.tests() {
        let failed = printed.contains(&format!("FAILED {}", test.name));
        assert_eq!(failed, test.verdict == Verdict::Failed, "{}", test.name);
    }
}
