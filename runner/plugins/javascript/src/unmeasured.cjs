// Passes on the verdicts of tests that ran where no plug-in is, as in a browser, from what the runner's own process learns.
'use strict';

const { describe } = require('./failure.cjs');
const { isInterrupted } = require('./interrupt.cjs');
const { Names, isFollowed, isWanted, note, relative, wellFormed } = require('./journal.cjs');

/**
 * @typedef {{ name: string, status: string, message: string }} Verdict
 * @typedef {import('./vitest.cjs').Task} Task
 * @typedef {{
 *   projects?: { config: { browser?: { enabled?: boolean } } }[], config?: { dangerouslyIgnoreUnhandledErrors?: boolean },
 *   state?: { getUnhandledErrors?(): any[] },
 * }} Vitest
 */

/**
 * @param {string} group
 * @param {Verdict[]} verdicts
 * @param {string} where What ran them.
 */
function report(group, verdicts, where) {
  if (verdicts.length === 0 || isInterrupted()) return;
  note({ event: 'found', group, count: verdicts.length });
  note({
    event: 'warning',
    message: `crosstab cannot measure the tests that run in ${where}`,
    cure: 'Their verdicts count, but they point to no lines. Run a failing one in Node.js to have it ranked.',
  });
  for (const { name, status, message } of verdicts.filter((verdict) => isWanted(verdict.name)))
    note({ event: 'end', name, status, message: wellFormed(message), output: '', coverage: null, keep_failure: true });
}

/**
 * Reports a file's result, unless jest-circus ran the file.
 * @param {{
 *   testFilePath: string, displayName?: { name: string }, testExecError?: unknown,
 *   testResults: { fullName?: string, title: string, status: string, failureMessages?: string[] }[],
 * }} result
 */
function reportJestFile({ testFilePath, displayName, testExecError, testResults }) {
  if (isFollowed(`${displayName?.name} ${testFilePath}`)) return;
  const group = [displayName?.name, relative(testFilePath)].filter(Boolean).join(' ');
  const names = new Names();
  const verdicts = testResults.map(({ fullName, title, status, failureMessages }) => ({
    name: names.next(`${group}::${fullName || title}`),
    status: status === 'passed' || status === 'failed' ? status : 'skipped',
    message: status === 'failed' ? describe((failureMessages ?? []).join('\n')) : '',
  }));
  report(group, verdicts, "a runner of Jest's other than jest-circus");
  const cause = testExecError ? describe(testExecError).split('\n')[0] : '';
  if (cause && !isInterrupted())
    note({ event: 'failure', message: wellFormed(`${group} failed outside any test: ${cause}`) });
}

/** @param {Task} file */
function reportVitestFile(file) {
  if (isFollowed(file.id) || !(file.tasks?.length || file.result?.errors?.length)) return;
  const group = (file.projectName ? `[${file.projectName}] ` : '') + relative(file.filepath);
  const names = new Names();
  /** @type {(task: Task, name: string, prefix: string) => Verdict[]} */
  const verdicts = (task, name, prefix) => {
    const message = (task.result?.errors ?? []).map((error) => describe(error)).join('\n');
    const state = task.result?.state;
    const own = { name, status: state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped', message };
    if (!task.tasks) return [state === 'fail' ? own : { ...own, message: '' }];
    const inner = task.tasks.flatMap((one) => verdicts(one, names.next(prefix + one.name), `${prefix}${one.name} > `));
    return message ? [own, ...inner] : inner;
  };
  const elsewhere = file.pool && file.pool !== 'browser' ? `pool ${file.pool}` : 'browser mode';
  const where = file.meta?.typecheck ? 'type checker' : elsewhere;
  report(group, verdicts(file, group, `${group}::`), `Vitest's ${where}`);
}

/**
 * Reports an error of types in a source, or the failure of the type checker itself.
 * @param {Vitest | undefined} vitest
 */
function reportUnhandled(vitest) {
  if (!process.exitCode || isInterrupted() || vitest?.config?.dangerouslyIgnoreUnhandledErrors) return;
  const errors = vitest?.state?.getUnhandledErrors?.() ?? [];
  const error = errors.find((one) => one?.name === 'TypeCheckError' || one?.type === 'Typecheck Error');
  const cause = error && describe(error).split('\n')[0];
  if (cause) note({ event: 'failure', message: wellFormed(`Vitest's type checker failed outside any test: ${cause}`) });
}

/**
 * Ends Vitest before its first test, if all of them would run in browsers.
 * @param {Vitest | undefined} vitest
 */
function refuseBrowsers(vitest) {
  if (!vitest?.projects?.length || !vitest.projects.every(({ config }) => config.browser?.enabled)) return;
  const cure = 'Add `--browser.enabled=false`, or choose a project that runs in Node.js with `--project`.';
  note({ event: 'error', message: `crosstab does not support Vitest's browser mode. ${cure}` });
  process.exit(1);
}

/**
 * A reporter that is named on Vitest's command line would replace those of the project's settings. But Vitest enters each
 * file's task in a `WeakMap`, and keeps the results there.
 */
function watchVitest() {
  /** @type {Map<string, Task>} */
  const files = new Map();
  /** @type {Vitest | undefined} */
  let vitest;
  // oxlint-disable-next-line no-extend-native
  WeakMap.prototype.set = new Proxy(WeakMap.prototype.set, {
    apply(set, self, values) {
      const [task, entry] = values;
      const isFile = entry instanceof Object && Object.hasOwn(entry, 'task') && entry.task === task && task.filepath;
      if (isFile && files.size === 0) refuseBrowsers((vitest = entry.project?.vitest ?? entry.project?.ctx));
      if (isFile) files.set(task.id, task);
      return Reflect.apply(set, self, values);
    },
  });
  process.on('exit', () => {
    files.forEach(reportVitestFile);
    reportUnhandled(vitest);
  });
}

module.exports = { reportJestFile, watchVitest };
