//! Counters change nothing that a program can see.

use super::{installed, line_of, round};
use crate::support::project::Project;

#[test]
fn awkward_syntax_behaves_as_it_does_bare() {
    let project = installed(Project::hazards("javascript-syntax"));
    let (_, bare) = project.attempt("node -p \"require('./syntax.js').observe()\"");
    let round = round(&project, "node_modules/.bin/mocha --check-leaks test.js");
    assert_eq!(round.failing().count(), 0);
    assert_eq!(round.tests[0].output, bare);

    let name = round.tests[0].name.clone();
    let data = round.into_dataset().unwrap();
    let lines = data.lines_run_by(&name).unwrap();
    let count = |mark| {
        let place = ("syntax.js", line_of(&project, "syntax.js", mark));
        assert!(data.lines().contains(&place), "{mark}");
        lines.iter().find(|&&(file, line, _)| (file, line) == place).map_or(0, |found| found.2)
    };
    assert_eq!(["twice", "dangling", "second", "fell", "not"].map(count), [2, 1, 1, 1, 0]);
}
