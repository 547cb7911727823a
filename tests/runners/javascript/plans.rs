//! Every part of a plan, with Jest.

use crate::support::plans::Sample;
use crate::support::project::setting;

#[test]
fn jest_follows_plans() {
    let tests = "const answer = require('./deep');\n\
        test('t one', () => expect(answer()).toBe(42));\ntest('t two', () => expect(answer()).toBe(42));\n\
        test('t passes', () => { answer(); });\n\
        test('t variable', () => expect(process.env.PLANNED).toBe(undefined));\n\
        test('t slow', () => { while (process.env.SLOW); });\n";
    let source = "module.exports = () => {\n  return 41;\n};\n";
    let sample = Sample::new(
        "npx jest",
        &[("deep.js", source), ("deep.test.js", tests), ("package.json", "{}")],
    );
    std::os::unix::fs::symlink(setting("NODE_MODULES"), sample.project.path("node_modules"))
        .unwrap();
    sample.follows_plans();
}
