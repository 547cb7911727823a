// Follows jest-circus through its events. A file that does not load, or whose `afterAll` fails, is a failing test.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { isGeneratorFunction } = require('node:util').types;
const vm = require('node:vm');

const { Account, failures, host, reportExit, skip } = require('./accounts.cjs');
const { describe } = require('./failure.cjs');
const {
  Names,
  isFileNeeded,
  isNeeded,
  isPartial,
  jobs,
  markFollowed,
  note,
  plan,
  relative,
  withdraw,
} = require('./journal.cjs');
const { JEST_SETTINGS } = require('./reports.cjs');
const { literally } = require('./rerun.cjs');
const sandboxes = require('./sandboxes.cjs');
const scripts = require('./scripts.cjs');
const { reportJestFile } = require('./unmeasured.cjs');

/**
 * @typedef {{ name: string, parent?: Node, children?: Node[], mode?: string, concurrent?: boolean, fn: Function, errors: unknown[] }} Node
 * @typedef {{ id?: string, name?: string, rootDir: string, testRunner: string, displayName?: { name: string } }} Project
 */

/**
 * Circus keeps an error with another that was made where the test was defined, for what has no stack of its own.
 * @param {any} error
 */
function describeEntry(error) {
  if (!Array.isArray(error)) return describe(error);
  const [thrown, fallback] = error;
  return describe(thrown?.stack ? thrown : { message: describe(thrown), stack: fallback?.stack });
}

/**
 * How the names of a file's tests begin. Several projects may run one file.
 * @param {Project} project
 * @param {string} file
 */
function fileName(project, file) {
  const number = JSON.parse(process.env.CROSSTAB_JEST_PROJECTS ?? '{}')[project.id ?? project.name ?? ''];
  return [project.displayName?.name, number && `(project ${number})`, relative(file)].filter(Boolean).join(' ');
}

/** @type {(node: Node) => string[]} */
const titlesOf = (node) => (node.parent ? [...titlesOf(node.parent), node.name] : []);

const MATCHERS = Symbol.for('$$jest-matchers-object');
const call = new vm.Script('run()', { filename: __filename });
/** @type {vm.Context | undefined} */
let caller;

/**
 * Calls a test's body, and ends it at the user's time limit, even in code that has no counters. The coverage survives.
 * @param {() => unknown} run
 */
function bounded(run) {
  if (plan.timeout === null) return run();
  caller ??= vm.createContext({});
  caller.run = run;
  return call.runInContext(caller, {
    timeout: Math.min(Math.ceil(plan.timeout * 1000) + 100, 2 ** 31),
    displayErrors: false,
  });
}

/** Follows the events of one test file. */
class Recorder {
  /** @type {Map<Node, string>} The tests that are to run. */
  #names = new Map();
  /** @type {Map<Node, Account>} */
  #accounts = new Map();
  /** @type {Account | undefined} The block in which something failed outside any test. */
  #failedBlock;
  #isLoaded = false;

  /**
   * @param {string} file As the names of its tests begin.
   * @param {string} path
   * @param {any} global What its tests see.
   */
  constructor(file, path, global) {
    this.global = global;
    this.file = file;
    this.path = path;
    this.loading = new Account(file, () => ({ file: path }));
  }

  /**
   * Names the tests below `node`, and skips those that the plan does not need.
   * @param {Node} node
   * @param {Names} names
   */
  #select(node, names) {
    for (const child of node.children ?? []) {
      if (child.children) {
        this.#select(child, names);
        continue;
      }
      const name = names.next(`${this.file}::${titlesOf(child).join(' ')}`);
      if (isNeeded(name, [this.file])) this.#names.set(child, name);
      else child.mode = 'skip';
    }
  }

  /**
   * A test's account, which its body may need first: Jest 29 starts concurrent bodies before any event of theirs.
   * @param {Node} test
   */
  #account(test) {
    let block = test.parent;
    while (block && !this.#accounts.has(block)) block = block.parent;
    const selection = () => ({ file: this.path, pattern: literally(titlesOf(test).join(' ')) });
    const account =
      this.#accounts.get(test) ??
      new Account(String(this.#names.get(test)), selection, block && this.#accounts.get(block));
    this.#accounts.set(test, account);
    return account;
  }

  #wrapBodies() {
    for (const test of this.#names.keys()) {
      if (!test.fn || isGeneratorFunction(test.fn) || (plan.timeout === null && !test.concurrent)) continue;
      test.fn = new Proxy(test.fn, {
        apply: (body, self, values) => {
          const run = () => bounded(() => Reflect.apply(body, self, values));
          return test.concurrent ? this.#account(test).within(run) : run();
        },
      });
    }
  }

  /**
   * @param {{ name: string, test?: Node, describeBlock?: Node }} event
   * @param {{ rootDescribeBlock: Node, testTimeout: number }} state
   */
  handle({ name, test, describeBlock: block }, state) {
    if (name === 'run_start') {
      this.loading.close();
      this.#isLoaded = true;
      if (plan.trial) state.testTimeout = Math.min(state.testTimeout, Number(plan.timeout) * 1000);
      this.#select(state.rootDescribeBlock, new Names());
      this.#wrapBodies();
      note({ event: 'found', group: this.file, count: this.#names.size });
    } else if (test) {
      if (this.#names.has(test)) this.#handleTest(name, test);
    } else if (block && name === 'run_describe_start') {
      this.#accounts.set(
        block,
        new Account(this.file, () => ({ file: this.path }), block.parent && this.#accounts.get(block.parent)),
      );
    } else if (block && name === 'run_describe_finish') {
      this.#accounts.get(block)?.close();
    } else if (block && name === 'hook_failure') {
      this.#failedBlock = this.#accounts.get(block);
      this.#failedBlock?.cut();
    }
  }

  /**
   * @param {string} event
   * @param {Node} test
   */
  #handleTest(event, test) {
    if (event === 'test_start') {
      // A test goes on after a snapshot that does not match.
      const mismatches = () => (test.concurrent ? 0 : (this.global[MATCHERS]?.state?.suppressedErrors?.length ?? 0));
      this.#account(test).start().countFailures = () => test.errors.length + mismatches();
    } else if (event === 'test_fn_failure' || event === 'hook_failure') {
      this.#account(test).cut();
    } else if (event === 'test_done') {
      this.#account(test).cut();
      this.#account(test).end(test.errors.length > 0 ? 'failed' : 'passed', test.errors.map(describeEntry).join('\n'));
      this.#accounts.delete(test);
    } else if (event === 'test_skip' || event === 'test_todo') {
      this.#accounts.get(test)?.close();
      skip(String(this.#names.get(test)));
    }
  }

  /** @param {unknown} [error] What failed outside any test. */
  finish(error) {
    this.loading.close();
    this.#accounts.forEach((account) => account.close());
    if (error && !this.#isLoaded) this.loading.reportUnloadable(error);
    else if (error) (this.#failedBlock ?? this.loading).report('failed', describe(error));
  }
}

/**
 * Jest's own rule for which files have coverage, so that `collectCoverageFrom` and its like hold.
 * @param {string} circus The path of a module of jest-circus.
 * @param {object} settings
 * @param {Project} project
 */
function exclusions(circus, settings, project) {
  const { shouldInstrument } = createRequire(createRequire(circus).resolve('jest-runtime'))('@jest/transform');
  const options = { ...settings, collectCoverage: true, changedFiles: undefined };
  return (/** @type {string} */ file) => !shouldInstrument(file, options, project);
}

/**
 * @param {any} exports
 * @param {string} circus
 */
function patchCircus(exports, circus) {
  sandboxes.attach();
  /** @type {(settings: object, project: Project, environment: any, runtime: any, file: string, ...rest: unknown[]) => Promise<unknown>} */
  const runFile = async (settings, project, environment, runtime, file, ...rest) => {
    markFollowed(`${project.displayName?.name} ${file}`);
    host(environment.global);
    scripts.runner.leavesOut = exclusions(circus, settings, project);
    scripts.runner.isTestFile = (script) => script === file;
    scripts.runner.showsGetters = true;
    scripts.runner.mapOf = (script) => {
      const map = runtime.getSourceMaps().get(script);
      // For a file from its cache, Jest names a map even if it never wrote one.
      return map && existsSync(map) ? readFileSync(map, 'utf8') : undefined;
    };
    const recorder = new Recorder(fileName(project, file), file, environment.global);
    const inner = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
      recorder.handle(event, state);
      return inner?.(event, state);
    };
    // Jest hears of a file's failures only when the file ends.
    failures.clear();
    const onExit = (/** @type {number} */ status) => {
      const isWorker = /jest-worker/.test(process.argv[1]);
      reportExit(status, isWorker);
      if (status === 0 && !isWorker) withdraw([...failures]);
    };
    process.on('exit', onExit);
    try {
      const result = await (exports.default ?? exports)(settings, project, environment, runtime, file, ...rest);
      const isEmpty = result.testResults.length === 0;
      // Jest joins the errors outside any test into one stack, with no message.
      const stack = result.testExecError?.stack;
      recorder.finish(
        stack
          ? { message: stack.replace(/\n\s+at .*/g, ''), stack }
          : isEmpty
            ? 'Your test suite must contain at least one test.'
            : undefined,
      );
      return result;
    } catch (error) {
      recorder.finish(error);
      throw error;
    } finally {
      process.off('exit', onExit);
    }
  };
  return exports.default ? { __esModule: true, default: runFile } : runFile;
}

/**
 * Leaves out the files that the plan does not need, or runs those of each trial in this process.
 * @param {any} exports
 */
function patchRunner(exports) {
  const { runTests } = exports.default.prototype;
  exports.default.prototype.runTests = async function (
    /** @type {{ path: string, context: { config: Project } }[]} */ files,
    /** @type {unknown[]} */ ...rest
  ) {
    if (plan.warm) {
      const named = new Map(files.map((file) => [fileName(file.context.config, file.path), file]));
      for (const file of require('./warm.cjs').trials(named))
        await runTests.call(this, [file], ...rest.slice(0, -1), { serial: true });
      return;
    }
    return runTests.call(
      this,
      files.filter(({ path, context }) => isFileNeeded(fileName(context.config, path))),
      ...rest,
    );
  };
  return exports;
}

/**
 * Sees each file's result in Jest's own process, before any reporter does.
 * @param {any} exports
 */
function patchResults(exports) {
  const addResult = (/** @type {unknown} */ all, /** @type {any} */ result) => {
    reportJestFile(result);
    return exports.addResult(all, result);
  };
  return { __esModule: true, ...exports, addResult };
}

/**
 * Has Jest run once, and numbers the projects that nothing else tells apart.
 * @param {any} exports
 */
function patchConfig(exports) {
  const readConfigs = async (/** @type {object} */ options, /** @type {unknown[]} */ ...rest) => {
    // Jest would start a worker for each file that it finds, though values are wanted of only a few.
    const few = { maxWorkers: undefined, runInBand: true, bail: 0 };
    const workers = plan.inspection ? few : jobs ? { maxWorkers: jobs, runInBand: undefined } : {};
    const settings = await exports.readConfigs({ ...options, watch: false, watchAll: false, ...workers }, ...rest);
    /** @type {Project[]} */
    const projects = settings.configs;
    if (projects.every(({ testRunner }) => /jest-jasmine2/.test(testRunner))) {
      const cure = 'Remove `testRunner` from the settings, or add `--testRunner=jest-circus/runner` to the command.';
      note({ event: 'error', message: `crosstab cannot follow jest-jasmine2, and needs jest-circus. ${cure}` });
      process.exit(1);
    }
    /** @type {(one: Project, other: Project) => boolean} */
    const alike = (one, other) =>
      one !== other &&
      one.displayName?.name === other.displayName?.name &&
      (`${one.rootDir}/`.startsWith(`${other.rootDir}/`) || other.rootDir.startsWith(`${one.rootDir}/`));
    const numbers = projects.flatMap((one, at) =>
      projects.some((other) => alike(one, other)) ? [[one.id ?? one.name, at + 1]] : [],
    );
    process.env.CROSSTAB_JEST_PROJECTS = JSON.stringify(Object.fromEntries(numbers));
    if (!isPartial) return settings;
    // A project's own settings must stay as they are: they are the key to Jest's cache of compiled files.
    return { ...settings, globalConfig: Object.freeze({ ...settings.globalConfig, ...JEST_SETTINGS }) };
  };
  return { __esModule: true, ...exports, readConfigs };
}

module.exports = { patchCircus, patchConfig, patchResults, patchRunner };
