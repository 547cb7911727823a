// Has one of Vitest's workers run trials. It takes its files from a list, and loads the project's modules afresh for each, so
// a trial is only more entries in that list.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');

const { plan } = require('./journal.cjs');
const { trials } = require('./warm.cjs');

/** How the worker's message to `warm-reporter.mjs` begins. */
const CHANGED = 'crosstab changed ';

/** @type {(string | { filepath: string })[]} The worker's files. Vitest has plain paths here before version 3. */
let list = [];

/**
 * Readies a worker before it loads any module.
 * @param {{ ctx: { files: typeof list }, rpc: object }} worker
 */
function prepare(worker) {
  const { ctx, rpc } = worker;
  // Version 5 would ask once for all compiled modules, and never for a changed one.
  worker.rpc = new Proxy(rpc, {
    get: (_, key) => (key === 'fetchWarmModules' ? async () => null : Reflect.get(rpc, key)),
  });
  // In version 3 the worker goes through a copy of the list that it was given.
  list = ctx.files;
  const map = (/** @type {(file: unknown) => any} */ change) => {
    const copy = Array.from(ctx.files, change);
    if (copy[0]?.filepath) list = copy;
    return copy;
  };
  Reflect.defineProperty(ctx.files, 'map', { value: map, configurable: true });
}

/**
 * The comments by which a test file chooses an environment of its own.
 * @param {string} file
 */
const environmentOf = (file) => String(readFileSync(file, 'utf8').match(/@(vitest|jest)-environment.*/g));

/**
 * Gives a function that makes the object's own properties what they are now.
 * @param {object} holder
 */
function snapshot(holder) {
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
  const isTheirs = (/** @type {string | symbol} */ key) => !/^(__vitest|__xt|CROSSTAB_)/.test(String(key));
  const kept = new Map(ownKeys(holder).map((key) => [key, getOwnPropertyDescriptor(holder, key) ?? {}]));
  return () => {
    for (const key of ownKeys(holder)) if (isTheirs(key) && !kept.has(key)) deleteProperty(holder, key);
    for (const [key, was] of kept) {
      const now = getOwnPropertyDescriptor(holder, key);
      if (isTheirs(key) && (!now || !Object.is(now.value, was.value) || now.get !== was.get))
        defineProperty(holder, key, was);
    }
  };
}

/**
 * Has Vitest's own process and this worker forget how they compiled a file.
 * @param {any} worker
 * @param {string} file
 */
async function forget({ rpc, evaluatedModules: modules }, file) {
  for (const module of modules?.getModulesByFile(file.replaceAll(path.sep, '/')) ?? [])
    modules.invalidateModule(module);
  await rpc.onUserConsoleLog({ type: 'stdout', content: CHANGED + file, time: 0, size: 0 });
}

/**
 * @param {Record<string, any>} runner
 * @param {(file: string) => string} fileName How the names of a file's tests begin.
 */
function serve(runner, fileName) {
  const worker = Reflect.get(globalThis, '__vitest_worker__');
  const [own] = list;
  list.length = 1;
  const environment = environmentOf(typeof own === 'string' ? own : own.filepath);
  const names = new Set(plan.only?.map((name) => name.split('::')[0]));
  const files = [...names].flatMap((name) => {
    const file = path.resolve(plan.root, name.replace(/^\[.*?\] /, ''));
    const fits = existsSync(file) && fileName(file) === name && environmentOf(file) === environment;
    return fits ? [/** @type {const} */ ([name, file.replaceAll(path.sep, '/')])] : [];
  });
  const wanted = trials(new Map(files));
  const { onAfterRunFiles, config } = runner;
  const { testTimeout } = config;
  /** @type {(() => void)[] | undefined} */
  let restorers;
  /** @type {object | null} */
  let trial = null;
  /** @type {string | undefined} */
  let changed;
  // The worker's own file comes first, with none of its tests, so that the set-up files have loaded their libraries.
  runner.onAfterRunFiles = async (/** @type {unknown[]} */ ...values) => {
    await onAfterRunFiles?.apply(runner, values);
    Reflect.get(globalThis, '__vitest_index__')?.vi.useRealTimers();
    restorers ??= [globalThis, process.env].map(snapshot);
    restorers.forEach((restore) => restore());
    const { done, value: file } = wanted.next();
    if (done || !plan.trial) return;
    if (trial !== plan.trial) {
      trial = plan.trial;
      for (const stale of new Set([changed, (changed = plan.trial.change?.file.path)]))
        if (stale) await forget(worker, stale);
    }
    config.testTimeout = Math.min(testTimeout || Infinity, Number(plan.timeout) * 1000);
    list.push(typeof own === 'string' ? file : { ...own, filepath: file });
  };
}

module.exports = { prepare, serve };
