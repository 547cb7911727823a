// A Node.js or a runner whose private parts have changed gives a warning or a refusal, and no crash.
'use strict';

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const { mkdirSync } = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { events, folder, root, write } = require('./plugin.cjs');

/** @param {string} code A script that is run in the plug-in's folder. */
const run = (code) => spawnSync(process.execPath, ['-e', code], { cwd: folder, encoding: 'utf8' });

test("without Node.js's own Acorn, a script needs the project's", () => {
  const measure = `delete process.binding;
    const Module = require('node:module'), { _findPath: find } = Module;
    // Some systems install Acorn for all projects.
    Module._findPath = (name, ...rest) => name === 'acorn' ? find(name, [${JSON.stringify(path.dirname(folder))}]) : find(name, ...rest);
    process.stdout.write(require('./scripts.cjs').measured(${JSON.stringify(write('a.js', 'a()'))}, 'a()'));`;
  assert.equal(run(measure).stdout, 'a()');
  assert.match(String(events().at(-1)?.cure), /npm install --save-dev acorn/);

  write('node_modules/acorn.js', "exports.parse = () => ({ type: 'Program', body: [] });");
  assert.equal(run(measure).stdout, 'a()');
  assert.equal(events().at(-1)?.event, 'outline');
});

test('a runner that cannot be patched is refused', () => {
  mkdirSync(path.join(root, 'node_modules/mocha/lib'), { recursive: true });
  const mocha = write('node_modules/mocha/lib/mocha.js', 'module.exports = {};');
  const { status, stderr } = run(`require('./attach.cjs').attach(''); require(${JSON.stringify(mocha)});`);
  assert.deepEqual([status, stderr], [1, '']);
  assert.match(
    String(events().find(({ event }) => event === 'error')?.message),
    /^crosstab does not work with .*mocha\.js/,
  );
});
