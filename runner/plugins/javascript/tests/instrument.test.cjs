'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');

const { events, load, write } = require('./plugin.cjs');

/** @type {typeof import('../src/scripts.cjs')} */
const { measured } = load('scripts.cjs');
/** @type {typeof import('../src/counters.cjs')} */
const { drain, expose, records } = load('counters.cjs');

const SIGN = `(function sign(n) {
  if (n < 0)
    return -1;
  return n > 0 ? 1 : 0;
})`;

expose();

test('a call counts the lines and the ways of branches that it ran', () => {
  const sign = vm.runInThisContext(measured(write('sign.js', SIGN), SIGN));
  drain([]);
  assert.deepEqual([sign(2), sign(3)], [1, 1]);
  const coverage = new Map();
  drain([coverage]);
  const branches = [
    [2, '0.1', 2],
    [4, '0.0', 2],
  ];
  assert.deepEqual(records([coverage])['sign.js'], { lines: [2, 4], counts: [2, 2], branches });
});

test('counters add no line, and do not show in the text of a function', () => {
  const code = measured(write('text.js', SIGN), SIGN);
  assert.notEqual(code, SIGN);
  assert.equal(code.split('\n').length, SIGN.split('\n').length);
  assert.equal(`(${vm.runInThisContext(code)})`, SIGN);
});

test('a function is named by what holds it', () => {
  const code = 'class Cart { total() {} }\nexports.add = () => [].map((x) => x);\nrun(function () {});';
  measured(write('names.js', code), code);
  const outline = /** @type {any} */ (events().at(-1)).files['names.js'];
  assert.deepEqual(outline.functions, [
    [1, 1, 'Cart.total'],
    [2, 2, 'add'],
    [3, 3, 'run callback'],
  ]);
});

test('a script that does not parse is left as it is, with a warning', () => {
  assert.equal(measured(write('broken.js', 'if ('), 'if ('), 'if (');
  assert.match(String(events().at(-1)?.message), /^broken\.js is not measured/);
});
