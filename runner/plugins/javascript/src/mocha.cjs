// Follows Mocha's runner through its events. A hook that fails is a failing test, as in Mocha's own report.
'use strict';

const path = require('node:path');

const { Account, handOver, host, reportExit, skip } = require('./accounts.cjs');
const { describe } = require('./failure.cjs');
const { Names, isNeeded, isPartial, isWanted, note, plan, relative, wellFormed } = require('./journal.cjs');
const loaders = require('./loaders.cjs');
const { literally } = require('./rerun.cjs');
const scripts = require('./scripts.cjs');

/**
 * @typedef {{ type: string, title: string, file?: string, parent: Suite, fullTitle(): string, retriedTest?(): Runnable | undefined }} Runnable
 * @typedef {{ tests: Runnable[], suites: Suite[], parent?: Suite, fullTitle(): string, bail(isOn: boolean): void }} Suite
 */

const HOOK = /"(before|after) (all|each)" hook/;

/** @type {(runnable: Runnable, file?: string) => string} */
const titleOf = (runnable, file = runnable.file) =>
  wellFormed(`${file ? `${relative(file)}::` : ''}${runnable.fullTitle().trim()}`);

class Recorder {
  /** @type {Map<Runnable, string>} */
  #names = new Map();
  /** @type {Map<Suite, Account>} */
  #suites = new Map();
  /** @type {Map<Runnable, Account>} The latest tests and their accounts: one may fail after it has passed. */
  #recent = new Map();
  /** @type {Set<string>} */
  #failed = new Set();
  /** @type {{ test: Runnable, account: Account, status: 'passed' | 'failed' | 'skipped', message: string } | undefined} */
  #current;

  /** @param {NodeJS.EventEmitter & { suite: Suite, grepTotal(suite: Suite): number, total: number }} runner */
  constructor(runner) {
    // These come before the reporter, which runs the project's code to show a failure's values.
    /** @type {(event: string, listener: (...values: any[]) => void) => void} */
    const on = (event, listener) => void runner.prependListener(event, listener);
    const onExit = (/** @type {number} */ status) => {
      if (this.#current?.status !== 'skipped') this.#finish();
      reportExit(status, 'MOCHA_WORKER_ID' in process.env);
    };
    on('start', () => {
      this.#select(runner.suite, new Names());
      runner.total = runner.grepTotal(runner.suite);
      note({ event: 'found', group: this.#names.values().next().value ?? '', count: runner.total });
      process.prependListener('exit', onExit);
    });
    on('suite', (suite) => {
      this.#finish();
      this.#suites.set(
        suite,
        new Account(
          '',
          () => (suite.parent ? { pattern: `${literally(suite.fullTitle())} .*` } : {}),
          this.#suites.get(suite.parent),
        ),
      );
    });
    on('suite end', (suite) => {
      this.#finish();
      this.#suites.get(suite)?.close();
    });
    on('hook', (hook) => void (hook.title.startsWith('"after all"') && this.#finish()));
    on('test', (test) => handOver(() => this.#begin(test)));
    on('retry', () => this.#current?.account.cut());
    on('pass', () => void (this.#current?.status === 'skipped' && (this.#current.status = 'passed')));
    on('pending', (test) => void (test !== this.#current?.test && skip(this.#name(test))));
    on('fail', (runnable, error) => this.#fail(runnable, error));
    on('end', () => {
      this.#finish();
      this.#suites.forEach((account) => account.close());
      process.off('exit', onExit);
    });
  }

  /**
   * Names the tests below `suite`, and drops those that the plan does not need.
   * @param {Suite} suite
   * @param {Names} names
   * @param {string[]} [hooks] The hooks of the suites around it that the plan names.
   */
  #select(suite, names, hooks = []) {
    const title = `${suite.fullTitle()} `.trimStart();
    const own =
      plan.only?.filter((name) => HOOK.test(name) && name.replace(/^.*?::/, '').startsWith(`${title}"`)) ?? [];
    // The passing tests are wanted too.
    if (plan.inspection) suite.bail(false);
    for (const test of suite.tests) this.#names.set(test, names.next(titleOf(test)));
    suite.tests = suite.tests.filter((test) => isNeeded(this.#name(test), [...hooks, ...own]));
    for (const inner of suite.suites) this.#select(inner, names, [...hooks, ...own]);
  }

  /** @param {Runnable} test */
  #name(test) {
    return this.#names.get(test.retriedTest?.() ?? test) ?? titleOf(test);
  }

  /** @param {Runnable} test */
  #begin(test) {
    if (test === this.#current?.test) return;
    this.#finish();
    const account = new Account(
      this.#name(test),
      () => ({ pattern: literally(test.fullTitle()) }),
      this.#suites.get(test.parent),
    ).start();
    this.#current = { test, account, status: 'skipped', message: '' };
    this.#recent.set(test, account);
    if (this.#recent.size > 100) this.#recent.delete(/** @type {Runnable} */ (this.#recent.keys().next().value));
  }

  /** A test ends when something else begins, since its `afterEach` hooks come after its verdict. */
  #finish() {
    this.#current?.account.end(this.#current.status, this.#current.message);
    this.#current = undefined;
  }

  /**
   * @param {Runnable} runnable
   * @param {unknown} error
   */
  #fail(runnable, error) {
    const current = this.#current;
    if (runnable === current?.test) {
      current.account.cut();
      if (current.status !== 'failed') Object.assign(current, { status: 'failed', message: describe(error) });
      return;
    }
    const isTest = runnable.type === 'test';
    const name = isTest ? this.#name(runnable) : titleOf(runnable);
    if (this.#failed.has(name) || !isWanted(name)) return;
    this.#failed.add(name);
    const account = (isTest ? this.#recent.get(runnable) : current?.account) ?? this.#suites.get(runnable.parent);
    if (!isTest) account?.cut();
    if (account) account.report('failed', describe(error), name);
    else new Account(name, () => ({})).end('failed', describe(error));
  }
}

/**
 * Keeps test files unmeasured, and reports one that does not load. Mocha then runs nothing.
 * @param {{ files: string[], suite: NodeJS.EventEmitter }} mocha
 * @param {() => any} load
 */
function loading(mocha, load) {
  const files = new Set(mocha.files.map((file) => path.resolve(file)));
  scripts.runner.isTestFile = (file) => files.has(file);
  /** @type {Account | undefined} */
  let account;
  const begin = (/** @type {unknown} */ _, /** @type {string} */ file) => {
    account?.close();
    account = new Account(relative(file), () => ({}));
  };
  const done = () => {
    account?.close();
    mocha.suite.off('pre-require', begin);
  };
  const failed = (/** @type {unknown} */ error) => {
    done();
    account?.reportUnloadable(error);
    throw error;
  };
  mocha.suite.on('pre-require', begin);
  try {
    const result = load();
    return result?.then ? result.then(done, failed) : done();
  } catch (error) {
    return failed(error);
  }
}

let isRunning = false;

/** @param {any} Mocha */
function patchMocha(Mocha) {
  loaders.attach();
  for (const method of ['loadFiles', 'loadFilesAsync']) {
    const load = Mocha.prototype[method];
    if (!load) continue;
    Mocha.prototype[method] = function (/** @type {unknown[]} */ ...values) {
      return isRunning ? load.apply(this, values) : loading(this, () => load.apply(this, values));
    };
  }
  const { run: runFiles } = Mocha.prototype;
  Mocha.prototype.run = function (/** @type {unknown[]} */ ...values) {
    // The project's reporter may write a file.
    if (isPartial && !isRunning && !this.isWorker) this.reporter('spec');
    const runner = runFiles.apply(this, values);
    // Mocha's exit status is the number of failures.
    return runner.prependListener('end', () => note({ event: 'exit', status: Math.min(runner.failures, 255) }));
  };
  const { run } = Mocha.Runner.prototype;
  Mocha.Runner.prototype.run = function (/** @type {unknown[]} */ ...values) {
    // A runner that a test makes is part of that test.
    if (!isRunning) {
      isRunning = true;
      this.prependListener('end', () => (isRunning = false));
      host(globalThis);
      void new Recorder(this);
    }
    return run.apply(this, values);
  };
  return Mocha;
}

module.exports = { patchMocha };
