// Notes how each test is run again without Crosstab. Only the runner's own process knows its arguments when a
// script started it, and only the test's process knows the pattern that selects the test.
'use strict';

const path = require('node:path');

const { note, plan, relative, wellFormed } = require('./journal.cjs');

/** @typedef {{ file?: string, pattern?: string }} Selection Without a pattern, the whole file is run. */

const PROGRAM = /\/(?:(vitest)\/vitest\.mjs|(jest)(?:-cli)?\/bin\/jest\.js|(mocha)\/bin\/_?mocha(?:\.js)?)$/;

const WRAPS_JEST = /\/react-scripts\/scripts\/test\.js$/;
const OUR_OPTION = /--require "[^"]*\/crosstab\/preload\.cjs"/;
/** As the process began, before it loaded any of the project's code. */
const start = { folder: process.cwd(), arguments: process.argv.slice(1) };
/** The runner's first process, if that has said how it was started. */
let runnerId = Number(process.env.CROSSTAB_NODE_RUNNER ?? 0);

/** Tells Crosstab how to start this very process again, without the script that started it. */
function noteProcess() {
  // The folder for V8's coverage is that of a report which is finished by then.
  const { NODE_V8_COVERAGE: _, NODE_OPTIONS: options = '', ...rest } = process.env;
  const environment = { ...rest, NODE_OPTIONS: options.replace(OUR_OPTION, '').trim() };
  runnerId = process.pid;
  note({ event: 'node', id: runnerId, program: process.execPath, options: process.execArgv, ...start, environment });
  process.env.CROSSTAB_NODE_RUNNER = String(runnerId);
}

/** @type {Set<string>} */
const files = new Set();

/** @param {string} name A test, whose file this process's runner has run. */
function noteFile(name) {
  const file = name.split('::', 1)[0];
  if (files.has(file)) return;
  files.add(file);
  if (runnerId) note({ event: 'file', name: file, process: runnerId });
}

/**
 * Remembers this process's command, for it and its workers, if it is the first of a runner.
 * @param {string} main The path of its script, with forward slashes.
 * @param {boolean} isNodeTest
 */
function rememberCall(main, isNodeTest) {
  const runner = isNodeTest ? 'node' : PROGRAM.exec(main)?.slice(1).find(Boolean);
  if ((runner || WRAPS_JEST.test(main)) && !plan.rerun && !runnerId) noteProcess();
  if (!runner || process.env.CROSSTAB_NODE_CALL) return;
  const node = ['node', ...process.execArgv];
  const head = isNodeTest ? ['node'] : node.length > 1 ? [...node, path.relative('.', main)] : ['npx', runner];
  const words = isNodeTest ? process.execArgv : process.argv.slice(2);
  const options = process.env.NODE_OPTIONS?.replace(OUR_OPTION, '').trim() ?? '';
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

module.exports = { literally, noteFile, noteRerun, rememberCall };
