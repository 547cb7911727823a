'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { isMinified, keepsSense } = require('../src/minified.cjs');

test('a minifier is known by how it writes true and false', () => {
  assert.deepEqual(['let a=!0;', 'return!1', 'const a = !b, c = 10;'].map(isMinified), [true, true, false]);
});

test('a condition that a minifier may have turned round is not trusted', () => {
  assert.ok(keepsSense('e&&t.a!=="("', "  } else if (cap!\n && token.a !== '()') {"));
  assert.ok(!keepsSense('e', 'if (!cap) return;'));
  assert.ok(!keepsSense('e===1', 'if (n !== 1) continue;'));
  assert.ok(!keepsSense('!e||!t', 'if (a && b) {'));
  assert.ok(!keepsSense('e', 'run();\nif (a) {'));
});
