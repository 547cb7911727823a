// Records in what order a failing test runs its lines, in the rerun that records values.
//
// The scripts have the counters that they had in the whole run, so none is parsed again. While such a test runs, each
// script's counters are reached through a proxy, which sees every step.
'use strict';

const { fileURLToPath } = require('node:url');

const { watchCounters } = require('./counters.cjs');
const { sitesBelow } = require('./failure.cjs');
const { note, plan } = require('./journal.cjs');
const { isOwn, isTestFile } = require('./scripts.cjs');

/**
 * @typedef {import('./counters.cjs').Counters} Counters
 * @typedef {{ first: number, last: number, times: number, depth: number }} Visit
 * @typedef {{ steps: number, visits: Map<Counters, Visit[]> }} Order Each script's visits go by the numbers of its counters.
 */

const MOST_STEPS = 300_000;
const DEEPEST = 100;

/** @type {Map<string, boolean>} */
const programs = new Map();

/** @param {string} address Whether this script is the project's own, and no test file. */
function isProgram(address) {
  if (!programs.has(address)) {
    const file = address.startsWith('file:') ? fileURLToPath(address) : address;
    programs.set(address, isOwn(file) && !isTestFile(file));
  }
  return programs.get(address);
}

/** How many calls of the program are open. */
function depthNow() {
  return sitesBelow(step, DEEPEST).filter((site) => isProgram(site.getFileName() ?? '')).length;
}

/** @param {Visit[]} visits Those of one line's statements. */
function together(visits) {
  const all = (/** @type {keyof Visit} */ field) => visits.map((visit) => visit[field]);
  const depth = Math.max(1, Math.min(...all('depth')));
  return [Math.min(...all('first')), Math.max(...all('last')), Math.max(...all('times')), depth];
}

/** @type {Map<object, Order>} By the accounts of the failing tests that are running. */
const orders = new Map();
/** @type {() => object[]} */
let credited = () => [];

/** @type {(counters: Counters, counter: number) => void} A stack is slow to take, so a line's depth is that of its first run. */
function step(counters, counter) {
  const [account, other] = credited();
  const order = orders.get(account);
  if (!order || other) return;
  const now = ++order.steps;
  if (now > MOST_STEPS) return end(account);
  const visits = order.visits.get(counters) ?? [];
  const visit = (visits[counter] ??= { first: now, last: now, times: 0, depth: depthNow() });
  if (visit.times++ === 0) order.visits.set(counters, visits);
  visit.last = now;
}

/**
 * Follows a test from its start, if it failed in the whole run.
 * @param {{ name: string }} account
 * @param {typeof credited} find Gives the accounts that are credited with what runs.
 */
function begin(account, find) {
  if (!plan.inspection?.failing.includes(account.name)) return;
  credited = find;
  orders.set(account, { steps: 0, visits: new Map() });
  watchCounters(step);
}

/** @param {object} account */
function end(account) {
  orders.delete(account);
  if (orders.size === 0) watchCounters(undefined);
}

/**
 * Tells the journal of a test's order, unless it had too many steps.
 * @param {string} name
 * @param {object} account
 */
function report(name, account) {
  const order = orders.get(account);
  if (!order) return;
  end(account);
  /** @type {Record<string, number[][]>} */
  const files = Object.create(null);
  for (const [counters, visits] of order.visits) {
    for (const { name: file, lines } of counters.files) {
      for (const [line, numbers] of lines) {
        const seen = numbers.flatMap((number) => visits[number] ?? []);
        if (seen.length > 0) (files[file] ??= []).push([line, ...together(seen)]);
      }
    }
  }
  note({ event: 'order', name, files });
}

module.exports = { begin, report };
