//! The rerun that records values also gives the order in which a failing test ran its lines.

use crosstab_analysis::values::Target;
use crosstab_runner::{Inspection, Measure, Plan};

use super::{driver, installed, words};
use crate::support::project::Project;

const SUM: &str = "const { twice } = require('./twice.js');
const start = () => 0;
exports.sum = function sum(numbers) {
  let total = start();
  for (const number of numbers)
    total += twice(number);
  return total;
};
";
const TWICE: &str = "exports.twice = function twice(number) {\n  return 2 * number;\n};\n";
const TESTS: &str = "const { sum } = require('./sum.js');
it('passes', () => void sum([]));
it('fails', () => require('node:assert').equal(sum([1, 2]), 3));
";

#[test]
fn lines_have_their_first_and_last_steps_their_counts_and_their_depths() {
    for (command, head) in [
        ("node --test", "const { it } = require('node:test');"),
        ("node_modules/.bin/mocha a.test.js", ""),
        ("node_modules/.bin/jest", ""),
        ("node_modules/.bin/vitest run --globals", ""),
    ] {
        let tests = format!("{head}{TESTS}");
        let project =
            installed(Project::of(&[("sum.js", SUM), ("twice.js", TWICE), ("a.test.js", &tests)]));
        project.write("package.json", "{}");
        let driver = driver(&project);
        let suite = words(command).build(&driver).unwrap();
        suite.run(&Plan::default()).unwrap();
        assert!(suite.records_order());

        let names = ["a.test.js::fails", "a.test.js::passes"];
        let (file, function) = ("sum.js".into(), "sum".into());
        let targets = vec![Target { file, function, first: 3, last: 8, lines: vec![6] }];
        let inspection =
            Inspection { failing: vec![names[0].into()], ..Inspection::brief(targets) };
        let plan =
            Plan { measure: Measure::Values, inspection, is_rerun: true, ..Plan::only(names) };
        let round = suite.run(&plan).unwrap();
        assert_eq!(Vec::from_iter(round.orders.keys()), names[..1], "{command}");
        let visits = |file: &str| {
            let visits = round.orders[names[0]][file].iter();
            let mut rows =
                Vec::from_iter(visits.map(|it| [it.line, it.first, it.last, it.times, it.depth]));
            rows.sort_unstable();
            rows
        };
        let expected =
            [[2, 2, 2, 1, 2], [4, 1, 1, 1, 1], [5, 3, 3, 1, 1], [6, 4, 6, 2, 1], [7, 8, 8, 1, 1]];
        assert_eq!(visits("sum.js"), expected, "{command}");
        assert_eq!(visits("twice.js"), [[2, 5, 7, 2, 2]], "{command}");
        assert_eq!(round.values[names[0]][0].count, 1);
    }
}
