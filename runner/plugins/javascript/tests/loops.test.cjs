'use strict';

const assert = require('node:assert/strict');
const { mkdirSync } = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const vm = require('node:vm');

const { load, root, write } = require('./plugin.cjs');

/** @type {typeof import('../src/scripts.cjs')} */
const { measured } = load('scripts.cjs');
/** @type {typeof import('../src/counters.cjs')} */
const { expose, hooks } = load('counters.cjs');

expose();
mkdirSync(path.join(root, 'test'));

/**
 * Checks when rounds begin and pass, in a test file and in a helper that has counters too, and that they give what the
 * bare code does.
 * @param {string} body
 * @param {string} expected A round is its variables and then `(`, and `)` once it has passed.
 */
function rounds(body, expected) {
  const code = `(function (check, rows) {\n${body}\n})`;
  const run = (/** @type {string} */ text) => vm.runInThisContext(text)((/** @type {unknown} */ it) => it, [1, 2]);
  for (const name of ['a.test.js', 'test/helper.js']) {
    let seen = '';
    hooks.round = (_site, _suspends, _names, values) => (seen += `${values}(`);
    hooks.passed = (_round, value) => (seen += ')') && value;
    const marked = measured(write(name, code), code);
    assert.deepEqual(run(marked), run(code));
    assert.equal(seen, expected, marked);
    assert.equal(`(${vm.runInThisContext(marked)})`, code);
  }
}

test('a loop with or without braces has rounds', () => {
  rounds('for (const a of rows) check(a)', '1()2()');
  rounds('if (rows) for (const a in rows) check(a);else return 1', '0()1()');
  rounds('let a = 0;do check(a)\nwhile (++a < 2);return a', '()()');
  rounds('for (const a of rows)for(var b = 0; b < a; b++){check(b)}', '1(0())2(0()1())');
  rounds('rows.forEach((a) => check(a) && ({ a }))', '1()2()');
  rounds('function one(a) {"use strict"\nreturn check(a)}rows.forEach(one)', '1()2()');
});

test('a jump passes the rounds that it leaves, and no others', () => {
  rounds('for (const a of rows) { if (a < 2) continue\ncheck(a); break }', '1()2()');
  rounds('for (const a of rows) { switch (a) { case 1: break; default: continue } check(a) }', '1()2()');
  rounds('out: for (const a of rows) for (const b of rows) { check(b); continue out }', '1(1())2(1())');
  rounds('for (const a of rows) { inner: { check(a); break inner } }', '1()2()');
  rounds('for (const a of rows) for (const b of rows) { check(() => { return b }); return a, b }', '1(1())');
});

test('a round that throws does not pass', () => {
  rounds('try { for (const a of rows) { if (a > 1) throw a } } catch (error) { return error }', '1()2(');
});

test('a variable that the body declares again is not read', () => {
  rounds('for (const a of rows) { const a = 5; check(a) }', '()()');
});

test('a loop that checks nothing, or makes tests, has no rounds', () => {
  rounds('let sum = 0; for (const a of rows) sum += /a/.test(a); return check(sum)', '');
  rounds('const it = () => {}; for (const a of rows) it("a", () => check(a))', '');
});
