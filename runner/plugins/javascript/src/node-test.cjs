// Follows `node:test` in the process of each test file. Its reporters hear of a test too late to divide coverage, so this
// goes around the methods of its `Test` class. A suite whose hook fails, or a file that fails by itself, is a failing test.
'use strict';

const { appendFileSync, existsSync, readFileSync, rmSync, statSync } = require('node:fs');
const path = require('node:path');

const { Names, isFileNeeded, isNeeded, note, plan, relative, withdraw } = require('./journal.cjs');
const { literally, rememberCall } = require('./rerun.cjs');

/**
 * @typedef {import('./accounts.cjs').Account} Account
 * @typedef {{
 *   name: string, parent: Test | null, reportedType?: string, hookType?: string, concurrency: number, loc?: { file: string },
 *   passed: boolean, skipped: boolean, isTodo: boolean, filtered?: boolean, fn: Function, subtests: Test[], diagnostics: string[],
 *   error: { failureType?: string, cause?: unknown, message: string } | null,
 * }} Test
 */

const IMPORTS_RUNNER = /(from|require\(|import\(?)\s*['"]node:test['"]/;
/** Lists the failures in the processes that a test ended with status 0. Their runner may not have heard of them. */
const UNHEARD = `${plan.journal}.unheard`;

/** @param {string} file */
const importsRunner = (file) =>
  Boolean(statSync(file, { throwIfNoEntry: false })?.isFile()) && IMPORTS_RUNNER.test(readFileSync(file, 'utf8'));

class Recorder {
  #unique = new Names();
  /** @type {WeakMap<Test, string>} */
  #names = new WeakMap();
  /** @type {WeakMap<Test, Account>} */
  #accounts = new WeakMap();
  /** @type {Account | undefined} What the hooks outside any suite ran. */
  #top;
  #anyTest = false;
  #anyFailure = false;
  /** @type {unknown} */
  #uncaught;

  /**
   * @param {string | undefined} file The test file, unless this process may run several.
   * @param {boolean} isTest Whether the file counts as a test if it has none.
   */
  constructor(file, isTest) {
    this.accounts = require('./accounts.cjs');
    this.describe = require('./failure.cjs').describe;
    this.file = file;
    this.loading = new this.accounts.Account(file ?? '', this.#selection());
    process.on('uncaughtExceptionMonitor', (error) => (this.#uncaught ??= error));
    // The runner's own listeners come first, and may change the status.
    const { emit } = process;
    const onExit = () => this.#exit(Number(process.exitCode ?? 0), isTest);
    process.emit = /** @type {any} */ (
      function (/** @type {any} */ event, /** @type {any[]} */ ...values) {
        try {
          return Reflect.apply(emit, process, [event, ...values]);
        } finally {
          if (event === 'exit') onExit();
        }
      }
    );
  }

  /** @type {(status: number, isTest: boolean) => void} */
  #exit(status, isTest) {
    const wasInTest = this.accounts.reportExit(status);
    if (status === 0) for (const name of this.accounts.failures) appendFileSync(UNHEARD, `${JSON.stringify(name)}\n`);
    if (wasInTest || !this.file || this.#anyFailure) return;
    const account = this.#top ?? this.loading;
    account.close();
    if (status !== 0 && (isTest || this.#anyTest)) {
      // A script that makes no tests is a test itself.
      const isScript = !importsRunner(path.resolve(plan.root, this.file));
      if (this.#uncaught && account === this.loading && !isScript) account.reportUnloadable(this.#uncaught);
      else
        account.report(
          'failed',
          this.#uncaught ? this.describe(this.#uncaught) : `the file's process exited with status ${status}`,
        );
    } else if (isTest && !this.#anyTest) {
      note({ event: 'found', group: this.file, count: 1 });
      account.report('passed');
    }
  }

  /**
   * The names of a test's file, of the groups around it, and its own.
   * @param {Test} test
   * @returns {string[]}
   */
  #line(test) {
    const outer = test.parent?.parent ? this.#line(test.parent) : [this.file ?? relative(test.loc?.file ?? '')];
    const name =
      this.#names.get(test) ?? this.#unique.next(`${outer.at(-1)}${outer.length > 1 ? ' > ' : '::'}${test.name}`);
    this.#names.set(test, name);
    return [...outer, name];
  }

  /**
   * A pattern cannot select a test within a test, which exists only once the outer one runs.
   * @param {Test} [test]
   */
  #selection(test) {
    let outer = test;
    while (outer?.parent?.parent && outer.parent.reportedType !== 'suite') outer = outer.parent;
    return () => ({
      file: this.file ? path.resolve(plan.root, this.file) : test?.loc?.file,
      pattern: outer && literally(outer.name),
    });
  }

  #topAccount() {
    this.loading.close();
    this.accounts.host(globalThis);
    return (this.#top ??= new this.accounts.Account(this.file ?? '', this.#selection()));
  }

  /**
   * @param {Test} test
   * @param {() => unknown} run
   */
  run(test, run) {
    if (test.hookType) this.#topAccount();
    if (!test.parent || test.constructor.name === 'FileTest') return run();
    const groups = this.#line(test);
    const name = String(groups.pop());
    const holdsWanted = plan.only?.some((wanted) => wanted.startsWith(`${name} > `));
    if (!isNeeded(name, groups) && !holdsWanted) Object.assign(test, { skipped: true, fn() {} });
    const account = new this.accounts.Account(
      name,
      this.#selection(test),
      this.#accounts.get(test.parent) ?? this.#topAccount(),
    );
    this.#accounts.set(test, account);
    this.#anyTest = true;
    if (test.reportedType === 'suite') return run();
    // A test that holds tests is only a group, and the first of them takes its place in the count.
    const isWithinTest = account.parent?.started !== undefined;
    const isFirst = isWithinTest && test.parent.subtests[0] === test;
    note({ event: 'found', group: name, count: Number(isNeeded(name, []) && !isFirst) });
    if (isWithinTest) account.parent?.announce('group');
    account.start();
    return test.parent.concurrency > 1 ? account.within(run, test) : run();
  }

  /** @param {Test} test */
  fail(test) {
    this.#accounts.get(test)?.cut();
    if (test.hookType) this.#uncaught ??= test.error?.cause;
  }

  /** @param {Test} test */
  finish(test) {
    if (!test.parent) this.#uncaught ??= test.diagnostics.find((text) => /^(Error|Warning): /.test(text));
    if (!test.parent || test.filtered || test.constructor.name === 'FileTest') return;
    this.#anyTest = true;
    // A test that was cancelled before it began has what the hooks around it ran.
    const account =
      this.#accounts.get(test) ??
      new this.accounts.Account(String(this.#line(test).pop()), this.#selection(test), this.#accounts.get(test.parent));
    const { error } = test;
    const failed = !test.passed && !test.skipped && !test.isTodo;
    this.#anyFailure ||= failed;
    if (failed && error?.failureType !== 'subtestsFailed') {
      account.end('failed', this.describe(error?.cause ?? error));
    } else if (test.reportedType === 'suite' || test.subtests.length > 0) {
      account.close();
      if (account.started !== undefined) account.announce('group');
    } else {
      account.end(test.skipped || test.isTodo ? 'skipped' : 'passed');
    }
    // From here the test around it may hang or crash by itself.
    const outer = this.#accounts.get(test.parent);
    if (outer?.started !== undefined && outer.openWithin === 0 && !outer.isCut) outer.announce('start');
  }
}

/**
 * Waits for the first test, which is an asynchronous resource, and so learns its class.
 * @param {Recorder} recorder
 */
function awaitTests(recorder) {
  const seen = new WeakSet();
  /** @type {(prototype: any) => void} */
  const patch = (prototype) => {
    if (seen.has(prototype) || !Object.hasOwn(prototype, 'run')) return;
    seen.add(prototype);
    const { run } = prototype;
    prototype.run = function (/** @type {unknown[]} */ ...values) {
      return recorder.run(this, () => run.apply(this, values));
    };
  };
  const hook = require('node:async_hooks').createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return;
      hook.disable();
      const prototype = Object.getPrototypeOf(resource);
      const { createSubtest, fail, postRun } = prototype;
      patch(prototype);
      prototype.createSubtest = function (/** @type {Function} */ kind, /** @type {unknown[]} */ ...rest) {
        patch(kind.prototype);
        return createSubtest.call(this, kind, ...rest);
      };
      prototype.fail = function (/** @type {unknown} */ error) {
        fail.call(this, error);
        recorder.fail(this);
      };
      // This starts the next test, so the verdict has to be taken first.
      prototype.postRun = function (/** @type {unknown} */ error) {
        recorder.finish(this);
        return postRun.call(this, error);
      };
    },
  });
  hook.enable();
}

/** As `node --test` exits. */
function withdrawUnheard() {
  if (!existsSync(UNHEARD)) return;
  const lines = readFileSync(UNHEARD, 'utf8').split('\n').filter(Boolean);
  rmSync(UNHEARD);
  if (!process.exitCode) withdraw(lines.map((line) => JSON.parse(line)));
}

/**
 * Attaches to a file that `node --test` started, or to a script of the project once it imports `node:test`.
 * @param {string} main
 */
function attachIfNeeded(main) {
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  const isParent = !isChild && process.execArgv.includes('--test');
  const isolates = !/test-isolation[= ]none/.test(process.execArgv.join(' '));
  if (isParent && isolates) return void process.on('exit', withdrawUnheard);
  const scripts = require('./scripts.cjs');
  if (!isChild && !isParent && !scripts.isOwn(main)) return;
  if (isChild && !isFileNeeded(relative(main))) process.exit(0);
  /** @type {Recorder | undefined} */
  let recorder;
  const begin = () => {
    rememberCall(main, true);
    recorder = new Recorder(isParent ? undefined : relative(main), isChild);
    awaitTests(recorder);
  };
  if (isChild || isParent) begin();
  scripts.runner.isTestFile = (file) => Boolean(recorder) && importsRunner(file);
  require('./loaders.cjs').attach((code) => void (!recorder && IMPORTS_RUNNER.test(code) && begin()));
}

module.exports = { attachIfNeeded };
