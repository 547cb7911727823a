//! The small program of `support::tiny`, in JavaScript and TypeScript.

use super::installed;
use crate::support::tiny::{Tiny, tiny};

const SCRIPT: &str = "export function total(a: number, b: number) {
  return a + b;
}
export function label(n: number) {
  let word = 'few';
  if (total(n, 0) > 2) {
    word = 'many';
  }
  return word;
}
";

const SCRIPT_TESTS: &str = "import assert from 'node:assert';
import { label, total } from './fee.js';
test('total', () => assert.equal(total(2, 3), 5));
test('few', () => assert.equal(label(2), 'few'));
test('many', () => assert.equal(label(3), 'many'));
";

const MODULE: (&str, &str) = ("package.json", r#"{"type": "module"}"#);

pub(crate) fn javascript() -> Tiny {
    let tests = format!("import test from 'node:test';\n{SCRIPT_TESTS}");
    tiny(
        &[("fee.js", &SCRIPT.replace(": number", "")), ("fee.test.js", &tests), MODULE],
        "-- node --test",
    )
}

pub(crate) fn typescript() -> Tiny {
    let tests = format!("import {{ test }} from 'vitest';\n{SCRIPT_TESTS}");
    let tiny = tiny(
        &[("fee.ts", SCRIPT), ("fee.test.ts", &tests), MODULE],
        "-- node_modules/.bin/vitest run",
    );
    Tiny { project: installed(tiny.project), ..tiny }
}
