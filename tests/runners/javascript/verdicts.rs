//! The failing tests, the counts and the status are those of the bare command.

use super::installed;
use crate::support::project::Project;

const VITEST: &str = "node_modules/.bin/vitest";

#[test]
fn vitest_takes_options_before_its_subcommand_and_runs_once() {
    let project = installed(Project::hazards("repro/vitest-option-before-run"));
    project.write("watching.config.js", "export default { test: { watch: true } };\n");
    for words in [
        "-c vitest.config.js run",
        "--silent=true run --watch",
        "-c watching.config.js",
        "watch --run",
        "related calc.js",
    ] {
        let ran = project.run(&format!("-- {VITEST} {words}"));
        assert_eq!((ran.exits(1).totals(), ran.ran("calc.js", "the bug")), ((1, 2), (1, 0)));
    }
}

#[test]
fn a_project_s_own_runner_of_vitest_is_followed() {
    let project = installed(Project::hazards("repro/vitest-custom-runner"));
    let ran = project.run(&format!("-- {VITEST} run"));
    assert_eq!((ran.exits(1).totals(), ran.ran("calc.js", "the bug")), ((1, 1), (1, 0)));
}

#[test]
fn tests_that_vitest_runs_outside_its_workers_keep_their_verdicts() {
    let project = installed(Project::hazards("repro/vitest-option-before-run"));
    project
        .write("tsconfig.json", r#"{ "compilerOptions": { "skipLibCheck": true, "types": [] } }"#);
    let tests = "declare function test(name: string, body: () => void): void;\n\
        test('fits', () => { const n: number = 1; });\n\
        test('clashes', () => { const n: number = ''; });\nexport {};\n";
    project.write("types.test-d.ts", tests);
    let ran = project.crosstab(&format!("why --format json -- {VITEST} run --typecheck"));
    ran.exits(1).says("cannot measure the tests that run in Vitest's type checker");
    ran.says("types.test-d.ts::clashes");
}

#[test]
fn errors_of_types_outside_any_test_fail_why_as_they_fail_vitest() {
    let project = installed(Project::empty());
    let settings =
        r#"{ "compilerOptions": { "skipLibCheck": true, "lib": ["es5"], "types": [] } }"#;
    project.write("tsconfig.json", settings);
    let why = || project.crosstab(&format!("why -- {VITEST} run --typecheck.only"));
    let wrong = "export const n: number = '';\n";
    project.write("types.test-d.ts", wrong);
    why().exits(1).prints("FAILED types.test-d.ts").prints("is not assignable to type 'number'");

    let tests =
        "declare function test(name: string, body: () => void): void;\ntest('fits', () => {});\n";
    project.write("types.test-d.ts", tests);
    why().exits(0);
    project.write("source.ts", wrong);
    why().exits(1).says("type checker failed outside any test: TypeCheckError: Type 'string'");
}

#[test]
fn a_test_of_node_that_only_holds_subtests_is_no_test() {
    let project = Project::hazards("repro/node-test-parents-miscounted");
    let ran = project.crosstab("why -- npm test");
    assert!(ran.exits(1).stdout.contains("1 test failed, 1 passed."));
    assert!(!ran.stderr.contains("warning"));

    let tests = "import test from 'node:test';\nimport { Cart } from '../src/cart.js';\n\
        const inner = (t) => t.test('inner', () => new Cart().total([]));\n\
        test('fails', async (t) => { await inner(t); new Cart().total(null); });\n\
        test('dies', async (t) => { await inner(t); process.kill(process.pid, 'SIGKILL'); });\n";
    project.write("test/cart.test.js", tests);
    let round = super::round(&project, "npm test");
    let failing = ["test/cart.test.js::dies", "test/cart.test.js::fails"];
    assert_eq!((Vec::from_iter(round.failing()), round.tests.len()), (failing.into(), 4));
}

#[test]
fn an_exit_with_status_zero_ends_as_it_does_bare() {
    let project = installed(Project::empty());
    project.write("leave.js", "exports.leave = () => {\n  process.exit(0); // leaves\n};\n");
    let tests = "it('first', () => {});\nit('leaves', () => require('./leave.js').leave());\n";
    project.write("a.test.js", tests);
    project.write("b.test.js", "it('other', () => {});\n");
    project.write("node.js", format!("const {{ it }} = require('node:test');\n{tests}"));
    project.write("package.json", "{}");
    for command in [
        "node_modules/.bin/jest --runInBand",
        "node_modules/.bin/jest --maxWorkers 2 --no-cache",
        "node_modules/.bin/mocha --parallel --jobs 2 a.test.js b.test.js",
        "node_modules/.bin/vitest run --globals",
        "node --test node.js",
    ] {
        let passes = project.attempt(command).0;
        let ran = project.run(&format!("-- {command}"));
        ran.exits(i32::from(!passes));
        assert!(passes || ran.ran("leave.js", "leaves") == (1, 0), "{command}");
    }
}

#[test]
fn a_failure_that_an_exit_hides_from_the_runner_is_only_named() {
    let project = installed(Project::empty());
    let tests =
        "it('fails', () => require('./a.js').fail());\nit('leaves', () => process.exit(0));\n";
    project.write("a.js", "exports.fail = () => {\n  throw new Error();\n};\n");
    project.write("a.test.js", tests);
    project.write("node.js", format!("const {{ it }} = require('node:test');\n{tests}"));
    project.write("package.json", "{}");
    for command in ["node_modules/.bin/jest", "node --test node.js"] {
        project.shell(command);
        project.run(&format!("-- {command}")).exits(0).says("::fails\" failed, but the process");
    }
}

#[test]
fn a_failed_assertion_quotes_its_own_text() {
    let project = Project::empty();
    let check = "const assert = require('node:assert');\n\
        exports.check = (n) => {\n  if (n) assert(n > 1 && n < 5)\n  assert.ok(n || !1);\n};\n";
    project.write("check.js", check);
    let tests = "const { test } = require('node:test');\nconst { check } = require('./check.js');\n\
        const { throws } = require('node:assert');\n\
        test('a', () => throws(() => check(1), /assert\\(n > 1 && n < 5\\)/));\n\
        test('b', () => throws(() => check(0), /assert.ok\\(n \\|\\| !1\\)/));\n";
    project.write("check.test.js", tests);
    project.shell("node --test");
    project.run("-- node --test").exits(0);
}

#[test]
fn another_runner_of_jest_keeps_its_verdicts_or_is_refused_at_once() {
    let project = installed(Project::hazards("repro/old-jest-crashes"));
    let runner = "const { createEmptyTestResult } = require('@jest/test-result');\n\
        module.exports = class {\n  async runTests(files, _, onStart, onResult) {\n    \
        const one = { title: 'lints', ancestorTitles: [], status: 'failed', failureMessages: ['untidy'] };\n    \
        const result = { testFilePath: files[0].path, numFailingTests: 1, testResults: [one] };\n    \
        await onStart(files[0]);\n    await onResult(files[0], { ...createEmptyTestResult(), ...result });\n  }\n};\n";
    project.write("runner.js", runner);
    let round = super::round(&project, "node_modules/.bin/jest --runner ./runner.js");
    assert_eq!(Vec::from_iter(round.failing()), ["m.test.js::lints"]);

    project.write("jest-jasmine2.js", "require('fs').writeFileSync(process.env.MARKER, 'ran');\n");
    let ran = project.run("-- node_modules/.bin/jest --testRunner ./jest-jasmine2.js");
    ran.exits(2).says("cannot follow jest-jasmine2");
    assert!(project.take_marks().is_empty());
}

#[test]
fn an_old_jest_is_named_before_it_runs_whatever_starts_it() {
    let project = Project::hazards("repro/old-jest-crashes");
    project.write("node_modules/jest/package.json", r#"{ "version": "22.4.4" }"#);
    project.write("node_modules/jest/bin/jest.js", "fs.writeFileSync(process.env.MARKER, 'ran');");
    for line in ["why", r#"why -- sh -c 'J=bin/jest.js; node "$PWD/node_modules/jest/$J"'"#] {
        let ran = project.crosstab(line);
        ran.exits(2).says("Jest 22.4.4 is too old").says("The oldest that works is Jest 27");
        assert!(project.take_marks().is_empty() && !ran.stderr.contains("    at "));
    }
}

#[test]
fn tape_is_named_before_it_runs() {
    let project = Project::hazards("repro/tape-misleading-message");
    let ran = project.crosstab("why -- npm test");
    ran.exits(2).says("`npm test` uses tape, which crosstab does not support");
    assert!(!ran.stderr.contains("> tape test.js"));
}
