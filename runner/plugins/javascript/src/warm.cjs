// Holds a runner before its first test, and gives it the trials that Crosstab orders.
'use strict';

const { appendFileSync, existsSync, readFileSync, unlinkSync } = require('node:fs');
const { threadId } = require('node:worker_threads');

const { failures } = require('./accounts.cjs');
const { note, obey, plan } = require('./journal.cjs');

/** A runner that has grown by so many bytes asks to be replaced, before a mutant is blamed for them. */
const MOST_GROWTH = 1 << 29;
// Tests may replace these while they run.
const { uptime, memoryUsage, reallyExit } = /** @type {NodeJS.Process & { reallyExit(status: number): never }} */ (
  process
);
const { parse, stringify } = JSON;
const never = new Int32Array(new SharedArrayBuffer(4));

/**
 * Whether a test is one of this file's.
 * @param {string} name
 * @param {string} file As the names of its tests begin.
 */
const isIn = (name, file) => name === file || name.startsWith(`${file}::`);

/**
 * Waits for orders without yielding, so that nothing that a trial left behind runs meanwhile.
 * @param {string} path
 * @param {string} lobby
 */
function nextOrders(path, lobby) {
  for (const began = uptime(); !existsSync(path); ) {
    if (!existsSync(lobby)) reallyExit(0);
    Atomics.wait(never, 0, 0, Math.min(0.2 + ((uptime() - began) * 1000) / 16, 20));
  }
  const orders = parse(readFileSync(path, 'utf8'));
  unlinkSync(path);
  return orders;
}

/**
 * Offers the plan's tests in these files, and yields each file that a trial needs, for the caller to run. It ends when the
 * runner is dismissed.
 * @template File
 * @param {Map<string, File>} files By how the names of their tests begin.
 * @returns {Generator<File>}
 */
function* trials(files) {
  const lobby = String(plan.warm);
  const path = `${lobby}.${process.pid}.${threadId}`;
  const tests = plan.only?.filter((name) => files.has(name.split('::')[0]));
  appendFileSync(lobby, `${stringify({ event: 'ready', orders: path, tests })}\n`);
  /** @type {number | undefined} */
  let size;
  for (;;) {
    obey(nextOrders(path, lobby));
    if (!plan.trial) return;
    // This limit is by the clock. Going over it ends only the test, where Crosstab's ends the runner.
    plan.timeout = 2 * Math.max(0, ...Object.values(plan.trial.limits)) + 0.3;
    failures.clear();
    for (const [prefix, file] of files) {
      if (plan.trial.until_failure && failures.size > 0) break;
      if (plan.only?.some((name) => isIn(name, prefix))) yield file;
    }
    size ??= memoryUsage.rss();
    note({ event: 'ready', spent: memoryUsage.rss() - size > MOST_GROWTH });
  }
}

module.exports = { trials };
