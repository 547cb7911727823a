//! Versions of Python and pytest that are not supported.

use super::why::{LIB, TESTS, project};
use crate::support::project::setting;

#[test]
fn a_python_or_a_pytest_that_is_too_old_is_named_before_any_test_runs() {
    let project = project(LIB, TESTS);
    let old = format!("-- '{}' -m pytest", setting("OLD_PYTHON").display());
    project.crosstab(&format!("why {old}")).exits(2).says("is too old").says("Python 3.9 or later");
    project.crosstab(&format!("doctor {old}")).exits(1).prints("is older than 3.9");
    let project = project
        .with("PYTHONPATH", setting("OLD_PYTEST"))
        .with("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    project.crosstab("why -- python -m pytest").exits(2).says("pytest 6.1.2 is too old");
    project
        .crosstab("doctor -- python -m pytest")
        .exits(1)
        .prints("pytest 6.1.2 is older than 6.2");
    assert!(project.take_marks().is_empty());
}
