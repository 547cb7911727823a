// The plan that Crosstab gives, and the journal that it reads.
'use strict';

const { closeSync, existsSync, openSync, readFileSync, writeFileSync, writeSync } = require('node:fs');
const path = require('node:path');

const { hash } = require('./hash.cjs');

/**
 * @typedef {{ file: string, function: string, first: number, last: number, lines: number[] }} Target
 * @typedef {{
 *   targets: Target[], failing: string[], calls: number, steps: number, depth: number, items: number, text: number, seconds: number,
 *   counts: Record<string, [line: number, count: number][][]>,
 * }} Inspection
 * @type {{
 *   inspection?: Inspection | null,
 *   journal: string, root: string, only: string[] | null, done: string[],
 *   coverage: boolean, timeout: number | null, interrupt: string, once: boolean, rerun: boolean,
 *   warm: string | null,
 *   trial: { change: { file: { path: string } } | null, limits: Record<string, number>, until_failure: boolean } | null,
 * }}
 */
const plan = JSON.parse(readFileSync(String(process.env.CROSSTAB_PLAN), 'utf8'));
// While values are recorded, the limit is on the whole run, and Crosstab sees to it.
if (plan.inspection) plan.timeout = null;
/** How many workers the user has asked for, or 0. */
const jobs = Number(process.env.CROSSTAB_JOBS ?? 0);
const done = new Set(plan.done);
/** A runner that is to stay warm runs no test until it has a trial. */
let only = plan.warm ? new Set() : plan.only && new Set(plan.only);
/** Whether this comes beside the whole run of the command, as a rerun or for only some tests. */
const isPartial = plan.rerun || only !== null || done.size > 0;
// Tests may replace what is global while they run.
const { stringify } = JSON;
/** @type {number | undefined} */
let journal;
/** @type {string | undefined} The events that wait for the end of `inOneWrite`. */
let held;

/** @param {string} lines */
function append(lines) {
  journal ??= openSync(plan.journal, 'a');
  writeSync(journal, lines);
}

/**
 * Appends an event in one write, since many processes share the journal.
 * @param {Record<string, unknown>} event
 */
function note(event) {
  if (held === undefined) append(`${stringify(event)}\n`);
  else held += `${stringify(event)}\n`;
}

/**
 * Appends all that `work` notes at once. It must run none of the project's code, which could end the process.
 * @param {() => void} work
 */
function inOneWrite(work) {
  held = '';
  try {
    work();
  } finally {
    const lines = held;
    held = undefined;
    if (lines) append(lines);
  }
}

/**
 * Takes up the orders that a warm runner was given.
 * @param {typeof plan} orders
 */
function obey(orders) {
  if (journal !== undefined) closeSync(journal);
  journal = undefined;
  only = new Set(Object.assign(plan, orders).only);
}

/**
 * Replaces half a surrogate pair, which JSON readers do not accept.
 * @param {string} text
 */
const wellFormed = (text) => (/[\ud800-\udfff]/.test(text) ? Buffer.from(text).toString() : text);

/** @type {Map<string, string>} */
const relatives = new Map();

/**
 * A file's name in the journal.
 * @param {string} file
 */
function relative(file) {
  const name = relatives.get(file) ?? path.relative(plan.root, file).replaceAll(path.sep, '/');
  if (path.isAbsolute(file)) relatives.set(file, name);
  return name;
}

/**
 * Whether the plan asks for this test's verdict.
 * @param {string} name
 */
const isWanted = (name) => !done.has(name) && (only === null || only.has(name));

/**
 * Whether a test is to run: for its own sake, or because the plan names a group around it, whose hooks then run too.
 * @param {string} name
 * @param {string[]} groups
 */
const isNeeded = (name, groups) => isWanted(name) || (!done.has(name) && groups.some((group) => only?.has(group)));

/**
 * Whether the plan may need anything of a test file.
 * @param {string} file As the names of its tests begin.
 */
const isFileNeeded = (file) =>
  plan.only?.some((name) => name === file || name.startsWith(`${file}::`)) ?? !done.has(file);

/** @param {string} key */
const markOf = (key) => `${plan.journal}.${hash(key)}`;

/**
 * Lets a runner's own process know that a worker reports the tests of a file.
 * @param {string} key What the two both call the file.
 */
const markFollowed = (key) => writeFileSync(markOf(key), '');

/** @param {string} key */
const isFollowed = (key) => existsSync(markOf(key));

/**
 * Takes back failures that the runner never heard of, since a later test ended the process with status 0.
 * @param {string[]} names
 */
function withdraw(names) {
  for (const name of names) {
    note({ event: 'end', name, status: 'skipped', message: '', output: '', coverage: null });
    const message = `the test "${name}" failed, but the process exited with status 0 before its runner could say so`;
    note({ event: 'warning', message, cure: 'It has no verdict until the call of process.exit is gone.' });
  }
}

/** Names tests, and numbers those that would share a name. */
class Names {
  /** @type {Set<string>} */
  #taken = new Set();
  /** @type {Map<string, number>} */
  #counts = new Map();

  /** @param {string} title */
  next(title) {
    const plain = wellFormed(title);
    let [name, count] = [plain, this.#counts.get(plain) ?? 1];
    while (this.#taken.has(name)) name = `${plain} #${++count}`;
    this.#taken.add(name);
    this.#counts.set(plain, count);
    return name;
  }
}

module.exports = {
  Names,
  inOneWrite,
  isFileNeeded,
  isFollowed,
  isNeeded,
  isPartial,
  isWanted,
  jobs,
  markFollowed,
  note,
  obey,
  plan,
  relative,
  wellFormed,
  withdraw,
};
