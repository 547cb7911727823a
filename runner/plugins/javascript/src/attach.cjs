// Finds out what a process is, and leaves package managers and other tools as they are.
'use strict';

const { appendFileSync, existsSync } = require('node:fs');
const Module = require('node:module');
const { isMainThread } = require('node:worker_threads');

const { isPartial, note } = require('./journal.cjs');

/** The runners' modules that are changed as they load, by the ends of their paths. */
const PATCHES = /** @type {const} */ ([
  [/\/mocha\/lib\/mocha\.c?js$/, './mocha.cjs', 'patchMocha'],
  [/\/jest-config\/build\/index\.js$/, './jest.cjs', 'patchConfig'],
  [/\/jest-runner\/build\/index\.js$/, './jest.cjs', 'patchRunner'],
  [/\/jest-circus\/(build\/)?runner\.js$/, './jest.cjs', 'patchCircus'],
  [/\/@jest\/test-result\/build\/index\.js$/, './jest.cjs', 'patchResults'],
]);
const PATCHES_OF_PARTIAL_RUNS = /** @type {const} */ ([
  [/\/c8\/lib\/parse-args\.js$/, './reports.cjs', 'patchC8'],
  [/\/nyc\/index\.js$/, './reports.cjs', 'patchNyc'],
]);

function patchRunnersAsTheyLoad() {
  const prototype = /** @type {any} */ (Module.prototype);
  const { _compile: compile } = prototype;
  const patches = [...PATCHES, ...(isPartial ? PATCHES_OF_PARTIAL_RUNS : [])];
  prototype._compile = function (
    /** @type {string} */ code,
    /** @type {string} */ file,
    /** @type {unknown[]} */ ...rest
  ) {
    const result = compile.call(this, code, file, ...rest);
    const [, adapter, patch] = patches.find(([pattern]) => pattern.test(file.replaceAll('\\', '/'))) ?? [];
    try {
      if (adapter && patch) this.exports = require(adapter)[patch](this.exports, file);
    } catch (error) {
      const cure = 'Use an older version of that package, or a newer crosstab.';
      note({ event: 'error', message: `crosstab does not work with ${file} (${error}). ${cure}` });
      process.exit(1);
    }
    return result;
  };
}

/**
 * A process that a test started counts for that test, even if it runs tests of its own.
 * @param {string} parent The file in which to leave the coverage.
 */
function workFor(parent) {
  require('./loaders.cjs').attach();
  const { exported } = require('./counters.cjs');
  process.on('exit', () => existsSync(parent) && appendFileSync(parent, exported()));
}

/** @param {string} main The real path of the process's script. */
function attach(main) {
  const program = main.replaceAll('\\', '/');
  if (process.env.CROSSTAB_NODE_PARENT) {
    if (isMainThread) workFor(process.env.CROSSTAB_NODE_PARENT);
    return;
  }
  if (isMainThread) require('./rerun.cjs').rememberCall(program, process.execArgv.includes('--test'));
  const readsCoverage = program.endsWith('/c8/bin/c8.js') || process.execArgv.includes('--experimental-test-coverage');
  if (readsCoverage && !process.env.NODE_TEST_CONTEXT) require('./v8-coverage.cjs').mendFiles();
  if (program.endsWith('/vitest/vitest.mjs')) {
    if (!isMainThread) return;
    require('./vitest.cjs').addArguments();
    require('./unmeasured.cjs').watchVitest();
  } else if (process.env.VITEST && (!isMainThread || /\/(tinypool|vitest)\/dist\//.test(program))) {
    // A thread does not know its script yet.
    require('./vitest.cjs').attach();
  } else {
    patchRunnersAsTheyLoad();
    if (isPartial) require('./reports.cjs').discardDestinations();
    if (isMainThread) require('./node-test.cjs').attachIfNeeded(main);
  }
}

module.exports = { attach };
