// The plan that Crosstab gives, and the journal that it reads.
'use strict';

const { openSync, readFileSync, writeSync } = require('node:fs');
const path = require('node:path');

/**
 * @type {{
 *   journal: string, root: string, only: string[] | null, done: string[],
 *   coverage: boolean, timeout: number | null, interrupt: string, once: boolean,
 * }}
 */
const plan = JSON.parse(readFileSync(String(process.env.CROSSTAB_PLAN), 'utf8'));
/** How many workers the user has asked for, or 0. */
const jobs = Number(process.env.CROSSTAB_JOBS ?? 0);
const done = new Set(plan.done);
const only = plan.only && new Set(plan.only);
/** Whether this runs only some of the command's tests, beside a whole run. */
const isPartial = only !== null || done.size > 0;
// Tests may replace what is global while they run.
const { stringify } = JSON;
/** @type {number | undefined} */
let journal;

/**
 * Appends an event in one write, since many processes share the journal.
 * @param {Record<string, unknown>} event
 */
function note(event) {
  journal ??= openSync(plan.journal, 'a');
  writeSync(journal, `${stringify(event)}\n`);
}

/**
 * Replaces half a surrogate pair, which JSON readers do not accept.
 * @param {string} text
 */
const wellFormed = (text) => (/[\ud800-\udfff]/.test(text) ? Buffer.from(text).toString() : text);

/**
 * A file's name in the journal.
 * @param {string} file
 */
const relative = (file) => path.relative(plan.root, file).replaceAll(path.sep, '/');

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

module.exports = { Names, isFileNeeded, isNeeded, isPartial, isWanted, jobs, note, plan, relative, wellFormed };
