//! What a command writes without Crosstab, it writes with it.

use std::collections::BTreeMap;
use std::fs;

use crosstab_runner::Plan;

use super::{driver, installed, words};
use crate::support::project::Project;

const SOURCE: &str = "exports.sign = (n) => (n < 0 ? -1 : n && 1);\n\
    exports.sum = function (all, start = 0) {\n  for (const n of all) if (n) start += n;\n  return start;\n};\n\
    exports.never = () => {\n  return 1;\n};\n";
const TESTS: &str = "it('a', () => void (calc.sign(1) + calc.sum([1, 2])));\n\
    it('b', () => void calc.sign(-1));\n";

fn project() -> Project {
    let project = installed(Project::empty());
    project.write("package.json", "{}");
    project.write("calc.js", SOURCE);
    project.write("a.test.js", format!("const calc = require('./calc.js');\n{TESTS}"));
    project.write("b.test.mjs", format!("import * as calc from './calc.js';\n{TESTS}"));
    project.write("node.js", "globalThis.it = require('node:test').it;\nrequire('./a.test.js');\n");
    project
}

/// The reports in `out`, without raw data.
fn written(project: &Project) -> BTreeMap<String, String> {
    let files = fs::read_dir(project.path("out")).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.is_file());
    files.map(|file| (file.display().to_string(), fs::read_to_string(file).unwrap())).collect()
}

/// The command fails by a threshold or passes, and writes `out/lcov.info`, as it does bare. A run
/// of one test then passes, and changes no report.
#[track_caller]
fn writes_the_same(command: &str) {
    let project = project();
    let lcov = || {
        let all = fs::read_to_string(project.path("out/lcov.info")).unwrap();
        all.split("end_of_record").find(|record| record.contains("calc.js")).unwrap().to_owned()
    };
    project.shell("mkdir out");
    let passes = project.attempt(command).0;
    let (bare, names) = (lcov(), Vec::from_iter(written(&project).into_keys()));
    project.shell("rm -r out; mkdir out");

    let driver = driver(&project);
    let suite = words(command).build(&driver).unwrap();
    let round = suite.run(&Plan::default()).unwrap();
    assert_eq!((round.suite_failures.is_empty(), round.tests.len()), (passes, 2));
    assert!(round.is_measured());
    let reports = written(&project);
    assert_eq!((lcov(), Vec::from_iter(reports.keys().cloned())), (bare, names));

    let again = suite.run(&Plan::only([&round.tests[1].name])).unwrap();
    assert_eq!((again.suite_failures.len(), again.tests.len()), (0, 1));
    assert_eq!(written(&project), reports);
}

#[test]
fn by_jest() {
    for provider in ["babel", "v8"] {
        writes_the_same(&format!(
            "node_modules/.bin/jest a.test --coverage --coverageProvider {provider} \
             --coverageDirectory out --json --outputFile out/results.json \
             --coverageThreshold '{{\"global\": {{\"lines\": 100}}}}'"
        ));
    }
}

#[test]
fn by_vitest() {
    writes_the_same(
        "node_modules/.bin/vitest run b.test --globals --coverage --coverage.reporter lcovonly \
         --coverage.reportsDirectory out --coverage.thresholds.lines 100 \
         --reporter junit --outputFile out/junit.xml",
    );
}

#[test]
fn by_c8_nyc_and_mocha() {
    for tool in ["c8", "nyc"] {
        writes_the_same(&format!(
            "node_modules/.bin/{tool} --reporter lcovonly --report-dir out --check-coverage \
             --lines 100 node_modules/.bin/mocha a.test.js -R json -O output=out/results.json"
        ));
    }
}

#[test]
fn by_node() {
    writes_the_same(
        "node --test --experimental-test-coverage --test-reporter lcov \
         --test-reporter-destination out/lcov.info --test-reporter=junit \
         --test-reporter-destination=out/junit.xml node.js",
    );
}

#[test]
fn an_inline_snapshot_in_measured_code_is_written_in_its_place() {
    let project = project();
    let helper = "function check(n) {\n  if (n) expect(n + 1).toMatchInlineSnapshot();\n}\n";
    for (command, export, import) in [
        ("jest a.test -u", "module.exports = check;", "const check = require('./check.js');"),
        (
            "vitest run a.test --globals -u",
            "export default check;",
            "import check from './check.js';",
        ),
    ] {
        project.write("a.test.js", format!("{import}\nit('a', () => void check(1));\n"));
        let [bare, ours] = [false, true].map(|is_ours| {
            project.write("check.js", format!("{helper}{export}\n"));
            match is_ours {
                true => {
                    assert_eq!(project.run(&format!("-- node_modules/.bin/{command}")).status, 0)
                }
                false => project.shell(&format!("node_modules/.bin/{command}")),
            }
            fs::read_to_string(project.path("check.js")).unwrap()
        });
        assert!(bare.contains("`2`") && ours == bare, "{ours}");
    }
}
