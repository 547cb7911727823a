// Notices Ctrl-C. Crosstab creates a file, and sends the signal half a second later.
'use strict';

const { existsSync } = require('node:fs');
const { setInterval } = require('node:timers');

const { plan } = require('./journal.cjs');

/** In seconds, as are all times here. */
const PERIOD = 0.1;
const SIGNAL_DELAY = 0.7;
const { uptime } = process;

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

/** For code that never yields. Once the signal is due this throws, so that the runner can handle it and tear down. */
function checkFromLoop() {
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
