// Notes how each test is run again without Crosstab. Only the runner's own process knows its arguments when a
// script started it, and only the test's process knows the pattern that selects the test.
'use strict';

const path = require('node:path');

const { note, plan, relative, wellFormed } = require('./journal.cjs');

/** @typedef {{ file?: string, pattern?: string }} Selection Without a pattern, the whole file is run. */

const PROGRAM = /\/(?:(vitest)\/vitest\.mjs|(jest)(?:-cli)?\/bin\/jest\.js|(mocha)\/bin\/_?mocha(?:\.js)?)$/;

/**
 * Remembers this process's command, for it and its workers, if it is the first of a runner.
 * @param {string} main The path of its script, with forward slashes.
 * @param {boolean} isNodeTest
 */
function rememberCall(main, isNodeTest) {
  const runner = isNodeTest ? 'node' : PROGRAM.exec(main)?.slice(1).find(Boolean);
  if (!runner || process.env.CROSSTAB_NODE_CALL) return;
  const node = ['node', ...process.execArgv];
  const head = isNodeTest ? ['node'] : node.length > 1 ? [...node, path.relative('.', main)] : ['npx', runner];
  const words = isNodeTest ? process.execArgv : process.argv.slice(2);
  const options = process.env.NODE_OPTIONS?.replace(/--require "[^"]*\/crosstab\/preload\.cjs"/, '').trim() ?? '';
  process.env.CROSSTAB_NODE_CALL = JSON.stringify({
    runner,
    folder: relative(process.cwd()),
    options,
    head,
    arguments: words,
  });
}

/**
 * A regular expression for just this title.
 * @param {string} title
 */
const literally = (title) =>
  wellFormed(title)
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/\n/g, '\\n');

/** @type {{ folder: string } | undefined} */
let call;
/** @type {Map<string, string>} Each test file's path from the folder of the call. */
const relatives = new Map();
const { parse } = JSON;

/**
 * @param {string} name
 * @param {Selection} selection
 */
function noteRerun(name, { file, pattern }) {
  call ??= process.env.CROSSTAB_NODE_CALL ? parse(process.env.CROSSTAB_NODE_CALL) : undefined;
  if (!call) return;
  if (file && !relatives.has(file)) relatives.set(file, path.relative(path.resolve(plan.root, call.folder), file));
  note({ event: 'selection', name, call, file: file && relatives.get(file), pattern });
}

module.exports = { literally, noteRerun, rememberCall };
