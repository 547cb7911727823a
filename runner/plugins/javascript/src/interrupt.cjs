// Notices Ctrl-C. Crosstab creates a file, and sends the signal half a second later.
'use strict';

const { existsSync } = require('node:fs');
const { setInterval } = require('node:timers');
const { Worker, isMainThread } = require('node:worker_threads');

const { hooks, setTicking } = require('./counters.cjs');
const { plan } = require('./journal.cjs');

/** In seconds, as are all times here. */
const PERIOD = 0.1;
const SIGNAL_DELAY = 0.7;
/** After this many checks from loops, a thread costs less than going on with them. */
const MANY_CHECKS = 50_000;
/** The thread's code. Through the inspector, which opens no port for this, it can break into a loop. */
const LOOKOUT = `
const timer = setInterval(() => {
  if (!require('node:fs').existsSync(require('node:worker_threads').workerData)) return;
  clearInterval(timer);
  const session = new (require('node:inspector').Session)();
  const alive = setInterval(() => {}, 1000);
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: '__xt.wake()' }, () => {
    session.disconnect();
    clearInterval(alive);
  });
}, ${PERIOD * 1000});`;
const { uptime } = process;

let checks = 0;
let lookedAt = 0;
/** @type {number | undefined} */
let noticedAt;
/** @type {((isInTest: boolean) => void) | undefined} */
let save;

/**
 * Whether Ctrl-C was pressed. The first time that it was, the running tests are saved.
 * @param {boolean} [isInTest] Whether the caller's stack is that of a test.
 */
function isInterrupted(isInTest = false) {
  if (noticedAt === undefined && existsSync(plan.interrupt)) {
    noticedAt = uptime();
    save?.(isInTest);
  }
  return noticedAt !== undefined;
}

/** A check makes a tight loop several times slower, so a thread takes over until Ctrl-C is pressed. */
function startLookout() {
  if (!isMainThread || !process.features.inspector || plan.timeout !== null || noticedAt !== undefined) return;
  hooks.wake = () => {
    setTicking(true);
    isInterrupted(true);
  };
  try {
    const options = { eval: true, env: {}, execArgv: [], stdout: true, stderr: true, workerData: plan.interrupt };
    new Worker(LOOKOUT, options).on('error', () => setTicking(true)).unref();
    setTicking(false);
  } catch {
    // Node's permissions forbid threads, and the checks go on.
  }
}

/** For code that never yields. Once the signal is due this throws, so that the runner can handle it and tear down. */
function checkFromLoop() {
  if (++checks === MANY_CHECKS) startLookout();
  const now = uptime();
  if (now - lookedAt < PERIOD) return;
  lookedAt = now;
  if (isInterrupted(true) && now - Number(noticedAt) > SIGNAL_DELAY) throw new Error('interrupted by Ctrl-C');
}

/**
 * Starts to look out for Ctrl-C, with a timer that keeps no process alive.
 * @param {(isInTest: boolean) => void} saveTests
 */
function onInterrupt(saveTests) {
  if (!save) setInterval(() => isInterrupted(), PERIOD * 1000).unref();
  save = saveTests;
}

module.exports = { checkFromLoop, isInterrupted, onInterrupt, wasNoticed: () => noticedAt !== undefined };
