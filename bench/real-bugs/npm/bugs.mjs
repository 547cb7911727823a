// The list of bugs, and how to build one.

import fs from 'node:fs';
import path from 'node:path';

import { faultyLines, revert } from './functions.mjs';
import { checkOut, releases } from './releases.mjs';

/**
 * @typedef {object} Bug A line of bugs.jsonl.
 * @property {string} name
 * @property {string} package
 * @property {string} old The release that had the bug.
 * @property {string} new The release that mended it.
 * @property {string} file
 * @property {string} function
 * @property {'change' | 'omission'} kind Whether the fix changed statements, or only added some.
 * @property {number} failing How many tests fail.
 * @property {string[]} broken The tests that fail without the bug too, and are left out.
 */

const list = fs.readFileSync(new URL('bugs.jsonl', import.meta.url), 'utf8');
/** @type {Bug[]} */
export const bugs = list
  .trimEnd()
  .split('\n')
  .map((line) => JSON.parse(line));

/**
 * Writes the project with its bug, and gives the faulty lines as `file:line`.
 * @param {Bug} bug
 * @param {string} project
 */
export function build(bug, project) {
  const [old, fixed] = releases(bug.package, [bug.old, bug.new]).map((folder) =>
    fs.readFileSync(path.join(folder, bug.file), 'utf8'),
  );
  const buggy = revert(old, fixed, bug.function);
  checkOut(bug.package, bug.new, project);
  fs.writeFileSync(path.join(project, bug.file), buggy);
  return faultyLines(buggy, fixed, bug.function).map((line) => `${bug.file}:${line}`);
}
