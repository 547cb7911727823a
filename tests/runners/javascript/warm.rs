//! Jest and Vitest stay alive between mutants.

use super::installed;
use crate::support::project::Project;
use crate::support::warm::{BODY, runs_mutants_warm};

const TESTS: &str = "
test('below', () => expect(fee(9)).toBe(5));
test('edge', () => expect(fee(10)).toBe(0));
test('above', () => expect(fee(11)).toBe(0));
";

/// Node's own modules are loaded once, so their state outlives a trial.
fn body() -> String {
    BODY.replace("VAR", "let")
        .replace("IS_FREE", "os.constants.isFree")
        .replace("MAKE_FREE", "os.constants.isFree = true")
        .replace("EXIT", "process.kill(process.pid, 'SIGKILL')")
}

#[test]
fn jest_stays_warm_and_no_state_leaks() {
    let fee =
        format!("const os = require('os');\nlet never;\nexports.fee = (size) => {{{}}};\n", body());
    let tests = format!("const {{ fee }} = require('./fee');{TESTS}");
    let project = Project::of(&[("fee.js", &fee), ("fee.test.js", &tests), ("package.json", "{}")]);
    runs_mutants_warm(installed(project), "fee.js", "node_modules/.bin/jest");
}

#[test]
fn vitest_stays_warm_and_no_state_leaks() {
    let fee =
        format!("import os from 'os';\nlet never;\nexport function fee(size) {{{}}}\n", body());
    let tests = format!("import {{ fee }} from './fee.js';{TESTS}");
    let project = Project::of(&[("fee.js", &fee), ("fee.test.js", &tests), ("package.json", "{}")]);
    runs_mutants_warm(installed(project), "fee.js", "node_modules/.bin/vitest run --globals");
}

#[test]
fn a_file_that_is_loaded_only_once_gets_ordinary_runs() {
    let fee = "exports.fee = (size) => {\n  return size > 10 ? 0 : 5;\n};\n";
    let tests = format!("const {{ fee }} = require('./fee.cjs');{TESTS}");
    let project = Project::of(&[("fee.cjs", fee), ("fee.test.js", &tests), ("package.json", "{}")]);
    let project = installed(project);
    let ran = project.crosstab("why --experiments=3600 -- node_modules/.bin/vitest run --globals");
    ran.exits(1).prints("+ return size >= 10 ? 0 : 5;");
}
