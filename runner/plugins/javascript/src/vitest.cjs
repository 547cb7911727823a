// Follows Vitest's runner in each worker. A suite whose hook fails, or a file that does not load, is a failing test.
'use strict';

const { readFileSync } = require('node:fs');
const path = require('node:path');

const {
  Names,
  isFileNeeded,
  isNeeded,
  isPartial,
  isWanted,
  jobs,
  markFollowed,
  note,
  plan,
  relative,
  wellFormed,
} = require('./journal.cjs');
const { literally } = require('./rerun.cjs');

/**
 * @typedef {{ state?: string, errors?: unknown[] }} Result
 * @typedef {{
 *   type: string, name: string, mode: string, concurrent?: boolean, result?: Result,
 *   suite?: Task, file: Task, tasks?: Task[], filepath: string,
 *   id: string, pool?: string, projectName?: string, meta?: { typecheck?: boolean },
 * }} Task
 * @typedef {{ Object: ObjectConstructor, WeakMap: WeakMapConstructor }} Realm The classes of this thread, or of a sandbox.
 */

/**
 * The words for a run that records values, which goes on after a failure.
 * @param {string[]} words
 * @param {boolean} hasFiles Whether our filters replace the user's, as far as those cannot be an option's value.
 */
function narrowed(words, hasFiles) {
  const isFilter = (/** @type {string} */ word, /** @type {number} */ at) =>
    hasFiles && !/^(-|(run|watch|dev|related)$)/.test(word) && !/^-[^=]*$/.test(words[at - 1] ?? '');
  const kept = words.filter(
    (word, at) => !isFilter(word, at) && !/^--bail(=|$)/.test(word) && words[at - 1] !== '--bail',
  );
  return [...kept.filter((word) => !/^--pass-?with/i.test(word)), '--bail=0', '--passWithNoTests'];
}

/**
 * Has Vitest's own process run once, with the plan's number of workers, on the files that the plan needs. Only Vitest can
 * tell its subcommand from a filter or an option's value, so the user's words stay where they are and ours follow them.
 */
function addArguments() {
  const given = process.argv.splice(2);
  const rest = given.includes('--') ? given.splice(given.indexOf('--')) : [];
  // After `run`, `--watch` would outweigh `--run`.
  const once = given.map((word, at) =>
    given[at + 1] === 'false' ? word : word.replace(/^(-w|--watch(=true)?)$/, '--run'),
  );
  const words = isPartial ? require('./reports.cjs').vitestWords(once) : once;
  const has = (/** @type {RegExp} */ option) => words.some((word) => option.test(word));
  if (jobs && !has(/^--max-?workers/i)) words.push(`--maxWorkers=${jobs}`);
  // A filter would change which files a shard has.
  const names = has(/^--shard/) ? [] : (plan.only ?? []);
  const files = new Set(names.map((name) => path.resolve(plan.root, name.replace(/^\[.*?\] /, '').split('::')[0])));
  if (!has(/^--run$/) || files.size > 0) words.push('--run');
  process.argv.push(...(plan.inspection ? narrowed(words, files.size > 0) : words), ...files, ...rest);
}

/** @type {import('./accounts.cjs').Account | undefined} What the fixtures of this worker ran. */
let worker;

/**
 * Listens to a runner's methods, before each does its own work.
 * @param {Record<string, any>} runner
 * @param {Realm} realm
 */
function record(runner, realm) {
  const { Account, host, skip } = require('./accounts.cjs');
  (worker ??= new Account('', () => ({}))).close();
  const { describe } = require('./failure.cjs');
  const scripts = require('./scripts.cjs');
  const { watchFixtures } = require('./vitest-fixtures.cjs');
  /** @type {Map<Task, string>} */
  const names = new Map();
  /** @type {Map<Task | string, InstanceType<typeof Account>>} By task, and by its path while a file loads. */
  const accounts = new Map();
  const fileName = (/** @type {string} */ file) =>
    (runner.config.name ? `[${runner.config.name}] ` : '') + relative(file);
  const parentOf = (/** @type {Task} */ task) => (task.filepath ? undefined : (task.suite ?? task.file));
  /** In Vitest 1, what is at the top of a file names a suite that never runs. */
  const around = (/** @type {Task} */ task) =>
    task.filepath ? worker : (accounts.get(parentOf(task) ?? '') ?? accounts.get(task.file));
  /** @type {(task: Task | undefined) => string[]} */
  const titles = (task) => (!task || task.filepath ? [] : [...titles(parentOf(task)), literally(task.name)]);
  /** @type {(task: Task, end: string) => number} How many tests' whole names may end so. */
  const endingIn = (task, end) =>
    task.tasks?.reduce((count, inner) => count + endingIn(inner, end), 0) ??
    Number(task.name.endsWith(end) || end.endsWith(` ${task.name}`));
  /** What stands between the titles that `-t` is matched against depends on the version. */
  const patternOf = (/** @type {Task} */ task) =>
    !task.tasks && endingIn(task.file, task.name) === 1
      ? literally(task.name)
      : `^ ?${titles(task).join('(?: >)? ')}${task.tasks ? ' .*' : ''}`;
  const selection = (/** @type {Task} */ task) => () => ({
    file: task.filepath ?? task.file.filepath,
    pattern: task.filepath ? undefined : patternOf(task),
  });
  const message = (/** @type {Task} */ task) => (task.result?.errors ?? []).map((error) => describe(error)).join('\n');

  /** @type {(method: string, listener: (...values: any[]) => void) => void} */
  const on = (method, listener) => {
    const original = runner[method];
    runner[method] = (/** @type {unknown[]} */ ...values) => {
      listener(...values);
      return original?.apply(runner, values);
    };
  };

  /**
   * Names the tasks below `suite`, skips those that the plan does not need, and counts the rest.
   * @type {(suite: Task, prefix: string, groups: string[], unique: Names) => number}
   */
  const select = (suite, prefix, groups, unique) => {
    let count = 0;
    for (const task of suite.tasks ?? []) {
      const name = unique.next(prefix + task.name);
      names.set(task, name);
      const needed = task.tasks
        ? select(task, `${wellFormed(prefix + task.name)} > `, [...groups, name], unique)
        : Number(isNeeded(name, groups));
      if (needed === 0 && isPartial) Object.assign(task, { mode: 'skip' });
      count += needed;
    }
    return count;
  };

  /** Vitest marks a task as failed just before it runs the project's getters and `toJSON` to show the error. */
  const cutOnFailure = (/** @type {Task} */ task) => {
    const { result } = task;
    if (!result || Object.getOwnPropertyDescriptor(result, 'state')?.set) return;
    let { state } = result;
    const set = (/** @type {string} */ next) => {
      state = next;
      // After `expect.soft` the test goes on.
      if (next === 'fail' && /at failTask\b/.test(String(new Error().stack))) accounts.get(task)?.cut();
    };
    Object.defineProperty(result, 'state', { enumerable: true, configurable: true, get: () => state, set });
  };

  const end = (/** @type {Task} */ test) => {
    const [account, state] = [accounts.get(test), test.result?.state];
    accounts.delete(test);
    account?.end(
      state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped',
      state === 'fail' ? message(test) : '',
    );
  };
  /** No method is called when a test skips itself as it runs. */
  const endSkipped = () =>
    accounts.forEach(
      (_, task) => void (typeof task === 'object' && !task.tasks && task.result?.state === 'skip' && end(task)),
    );

  const { importFile } = runner;
  runner.importFile = async (/** @type {string} */ file, /** @type {string} */ purpose) => {
    if (purpose !== 'collect') return importFile.call(runner, file, purpose);
    if (!isFileNeeded(fileName(file))) return void (runner.config.passWithNoTests = true);
    const account = new Account(fileName(file), () => ({ file }));
    accounts.set(file, account);
    try {
      return await importFile.call(runner, file, purpose);
    } finally {
      account.close();
    }
  };
  on('onBeforeCollect', (/** @type {string[]} */ files) => {
    host(globalThis);
    scripts.runner.mapOf = (id) => runner.moduleRunner?.evaluatedModules?.getModuleById(id)?.meta?.sourceMap;
    scripts.runner.isTestFile = (file) =>
      files.includes(file) && !readFileSync(file, 'utf8').includes('import.meta.vitest');
  });
  on('onCollected', (/** @type {Task[]} */ files) => {
    for (const file of files) {
      const group = fileName(file.filepath);
      names.set(file, group);
      markFollowed(file.id);
      note({ event: 'found', group, count: select(file, `${group}::`, [group], new Names()) });
    }
  });
  on('onBeforeRunSuite', (/** @type {Task} */ suite) => {
    endSkipped();
    const name = names.get(suite) ?? suite.name;
    if (suite.result?.state === 'fail') {
      const loading = accounts.get(suite.filepath);
      if (loading && suite.result.errors?.length === 1) return loading.reportUnloadable(suite.result.errors[0]);
      return (loading ?? new Account(name, selection(suite))).end('failed', message(suite));
    }
    if (suite.mode === 'skip' || suite.mode === 'todo') return;
    accounts.set(suite, new Account(name, selection(suite), around(suite)));
    if (suite.filepath)
      watchFixtures(realm.WeakMap.prototype, (scope) => (scope === 'file' ? accounts.get(suite) : worker));
    // The result does not exist yet.
    let { result } = suite;
    const set = (/** @type {Result} */ next) => {
      result = next;
      cutOnFailure(suite);
    };
    Object.defineProperty(suite, 'result', { enumerable: true, configurable: true, get: () => result, set });
  });
  on('onAfterRunSuite', (/** @type {Task} */ suite) => {
    endSkipped();
    accounts.get(suite)?.close();
    if (suite.result?.errors?.length) accounts.get(suite)?.report('failed', message(suite));
    accounts.delete(suite);
  });
  on('onBeforeRunTask', (/** @type {Task} */ test) => {
    endSkipped();
    if (test.mode !== 'run' && test.mode !== 'queued') return;
    const account = new Account(names.get(test) ?? test.name, selection(test), around(test)).start();
    accounts.set(test, account);
    account.countFailures = () => test.result?.errors?.length ?? 0;
    if (test.concurrent) account.follow();
  });
  on('onBeforeTryTask', (/** @type {Task} */ test, /** @type {{ retry: number }} */ { retry }) => {
    if (retry > 0) accounts.get(test)?.retry();
    cutOnFailure(test);
  });
  // A project's own runner may change the verdict here.
  const { onAfterRunTask } = runner;
  runner.onAfterRunTask = async (/** @type {Task} */ test) => {
    accounts.get(test)?.cut();
    try {
      return await onAfterRunTask?.call(runner, test);
    } finally {
      end(test);
      names.delete(test);
    }
  };
  on('onAfterRunFiles', () => {
    accounts.forEach((account, task) => (typeof task === 'string' || task.tasks ? account.close() : end(task)));
    for (const [task, name] of names) if (!task.tasks && isWanted(name)) skip(name);
    names.clear();
    accounts.clear();
    awaitRunner();
  });
  if (plan.warm) require('./warm-vitest.cjs').serve(runner, fileName);
}

/** @type {Map<ObjectConstructor, Function>} `Object` of this thread and of each sandbox, while its method is replaced. */
const replaced = new Map();

/**
 * Vitest has no way to name a runner from outside a project's settings. But it gives each runner, the project's own too, its
 * loader of modules through `Object.defineProperty`, and this catches that call. It is gone by the time the tests run.
 * @param {Realm} [realm]
 */
function awaitRunner(realm = globalThis) {
  const holder = realm.Object;
  if (replaced.has(holder)) return;
  replaced.set(holder, holder.defineProperty);
  holder.defineProperty = new Proxy(holder.defineProperty, {
    apply(define, self, values) {
      const [target, key] = values;
      if (key === '__vitest_worker__' && plan.warm) require('./warm-vitest.cjs').prepare(values[2].value);
      if ((key === '__vitest_executor' || key === 'moduleRunner') && target.importFile && replaced.size > 0) {
        replaced.forEach((original, one) => Reflect.set(one, 'defineProperty', original));
        replaced.clear();
        record(target, realm);
      }
      return Reflect.apply(define, self, values);
    },
  });
}

function attach() {
  require('./loaders.cjs').attach();
  require('./sandboxes.cjs').attach(awaitRunner);
  awaitRunner();
}

module.exports = { addArguments, attach };
