//! What `why` shows of values that Chai, Vitest and `node:assert` cut short or leave out.

use super::installed;
use crate::support::project::Project;

const TESTS: &str = "
const order = (last) => ({ id: 1, user: { name: 'ann', tags: [...Array(30).keys(), last] } });
it('passes', () => void same(1));
it('deep', () => void expect(same(order('cat'))).to.deep.equal(order('cow')));
it('own words', () => assert.strictEqual(same(5), 0, 'the fee'));
it('unequal', () => void expect(same(1)).to.not.equal(1));
";

#[test]
fn the_first_difference_is_shown_with_its_roles() {
    for (runner, imports) in
        [("mocha", "{ expect } from 'chai'"), ("vitest run", "{ it, expect } from 'vitest'")]
    {
        let head = format!(
            "import {imports};\nimport assert from 'node:assert';\nimport {{ same }} from '../lib.mjs';"
        );
        let project = installed(Project::of(&[
            ("lib.mjs", "export function same(x) {\n  return x;\n}\n"),
            ("test/a.test.mjs", &(head + TESTS)),
        ]));
        let ran = project.crosstab(&format!("why --format json -- node_modules/.bin/{runner}"));
        let failures = ran.exits(1).failures();
        let first =
            |name: &str| failures[&format!("test/a.test.mjs::{name}")].lines().next().unwrap();
        let (expected, actual) = first("deep").split_once(", got ").unwrap();
        assert!(expected.contains("cow") && actual.contains("cat"), "{failures:?}");
        assert_eq!(first("own words"), "the fee: expected 0, got 5");
        assert_eq!(first("unequal"), "expected 1 to not equal 1");
    }
}
