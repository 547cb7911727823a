//! With no time limit, Ctrl-C ranks the test that hangs.

use super::installed;
use crate::support::project::Project;

const SOURCE: &str = "const begin = () => require('node:fs').writeFileSync(process.env.MARKER, '');
exports.fine = () => 1;
exports.loop = () => {
  begin();
  for (let n = 0; n >= 0; n = Math.random()); // loop
};
exports.stuck = () => {
  for (let n = 0; n < 1e7; n++);
  begin();
  return /^(a+)+$/.test(`${'a'.repeat(64)}b`); // stuck
};
exports.wait = () => {
  begin();
  return new Promise(() => setInterval(() => {}, 100)); // wait
};
";

/// `head` starts the test file.
#[track_caller]
fn ranks(kinds: &[&str], command: &str, head: &str) {
    let project = installed(Project::empty());
    project.write("package.json", "{}");
    project.write("hang.js", SOURCE);
    for kind in kinds {
        let tests = format!(
            "{head}\nit('fine', () => void hang.fine());\nit('hangs', () => hang.{kind}());\n\
             it('later', () => {{ throw new Error(); }});\n"
        );
        project.write("a.test.js", tests);
        let ran = project.interrupted(&format!("why --all --format csv -- {command}"));
        ran.exits(130);
        assert_eq!((ran.totals(), ran.ran("hang.js", kind)), ((1, 1), (1, 0)), "{kind}");
        assert!(!ran.stderr.contains("outside any test"));
    }
}

const REQUIRE: &str = "const hang = require('./hang.js');";

#[test]
fn under_vitest() {
    let command = "node_modules/.bin/vitest run --globals --testTimeout 0";
    ranks(&["loop", "wait"], command, "import * as hang from './hang.js';");
}

#[test]
fn under_jest_with_fake_timers() {
    let head = format!("{REQUIRE} jest.useFakeTimers();");
    ranks(&["loop", "wait"], "node_modules/.bin/jest --testTimeout 600000", &head);
}

#[test]
fn under_mocha() {
    ranks(&["loop", "wait"], "node_modules/.bin/mocha --timeout 0 a.test.js", REQUIRE);
}

#[test]
fn under_node_within_another_test() {
    let head = format!(
        "{REQUIRE} const it = (name, body) => require('node:test')(name, (t) => t.test('in', body));"
    );
    ranks(&["loop", "wait", "stuck"], "node --test", &head);
}
