'use strict';

const assert = require('node:assert/strict');
const { readFileSync, readdirSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { folder, load, root } = require('./plugin.cjs');

writeFileSync(path.join(folder, 'cache.json'), JSON.stringify({ folder: path.join(root, 'cache'), version: '1' }));
/** @type {typeof import('../src/cache.cjs')} */
const { cached } = load('cache.cjs');

/** @type {(...names: string[]) => import('../src/cache.cjs').Layout} */
const layout = (...names) => ({
  insertions: [{ at: 3, text: '1_2' }],
  size: 1,
  isModule: false,
  files: [
    { name: 'a.js', functions: names.map((name) => [1, 2, name]), lines: [[1, [0]]], branches: [], parameters: [] },
  ],
});

test('a layout is made once, and comes back with the names of its functions', () => {
  const [code, made] = ['run(); class Größe { #a_1() {} }', layout('Größe.#a_1', 'run callback', 'default')];
  cached('/a.js', code, [1], () => made);
  assert.deepEqual(cached('/a.js', code, [1], assert.fail), made);
});

test('the variables of a loop come back too, and are not kept as text', () => {
  const text = '__xt.round("f1_0",0,"secretName,b",[secretName,b])';
  const made = { ...layout(), insertions: [{ at: 1, text }] };
  cached('/d.js', 'for (const [secretName, b] of c);', [1], () => made);
  assert.deepEqual(cached('/d.js', 'for (const [secretName, b] of c);', [1], assert.fail), made);
  for (const entry of readdirSync(path.join(root, 'cache')))
    assert.doesNotMatch(readFileSync(path.join(root, 'cache', entry), 'utf8'), /secretName/);
});

test('it is made again for other inputs, or if a name is spelled otherwise in the script', () => {
  cached('/b.js', 'b c', [1], () => layout('b'));
  assert.deepEqual(
    cached('/b.js', 'b c', [2], () => layout('c')),
    layout('c'),
  );
  cached('/c.js', String.raw`\u0078`, [1], () => layout('x'));
  assert.deepEqual(
    cached('/c.js', String.raw`\u0078`, [1], () => layout('x', 'x')),
    layout('x', 'x'),
  );
});
