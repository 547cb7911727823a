#!/usr/bin/env node
// Finds real bugs between the releases of the packages in packages.json, as lines for bugs.jsonl.
//
//     mine.mjs PACKAGE... >> bugs.jsonl

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { edits, functions, revert } from './functions.mjs';
import { checkOut, command, packages, releases, versions } from './releases.mjs';

/** The old body names something that the new release no longer has. */
const NOT_A_BUG = /is not defined|Cannot find module|is not a (function|constructor)/;
const MOST_STATEMENTS = 8;
const MOST_CANDIDATES = 25;
// These keep one busy release, or one package, from filling the list.
const MOST_OF_A_RELEASE = 2;
const MOST_OF_A_PACKAGE = 8;

/** @param {string} file */
const read = (file) => fs.readFileSync(file, 'utf8');

/**
 * How many tests ran, and the failing ones. Nothing if Mocha crashed or hung.
 * @param {string} name
 * @param {string} project
 * @param {string[]} broken
 * @returns {{ total: number, failures: { fullTitle: string, err: { message?: string } }[] } | undefined}
 */
function mocha(name, project, broken) {
  const report = path.join(project, '..', 'report.json');
  fs.rmSync(report, { force: true });
  const [program, ...words] = [...command(name, broken), '--reporter=json', `--reporter-option=output=${report}`];
  spawnSync(program, words, { cwd: project, stdio: 'ignore', timeout: 90_000, killSignal: 'SIGKILL' });
  if (!fs.existsSync(report)) return undefined;
  const { passes, failures } = JSON.parse(read(report));
  return { total: passes.length + failures.length, failures };
}

/**
 * The source files that both releases have.
 * @param {string} name
 * @param {string} old
 * @param {string} fixed
 */
function sources(name, old, fixed) {
  const files = fs.readdirSync(fixed, { recursive: true, encoding: 'utf8' }).filter((file) => /\.[cm]?js$/.test(file));
  const isSource = (/** @type {string} */ file) =>
    packages[name].sources.some((source) => `${file}/`.startsWith(`${source}/`));
  return files.filter((file) => isSource(file) && fs.existsSync(path.join(old, file))).sort();
}

/**
 * The functions of a file that changed a little and kept their parameters.
 * @param {string} old
 * @param {string} fixed
 */
function candidates(old, fixed) {
  if (old === fixed) return [];
  const before = functions(old);
  const changed = [...functions(fixed)].flatMap(([name, now]) => {
    const was = before.get(name);
    if (!was || was.body.body.length === 0) return [];
    const parameters = (/** @type {typeof now} */ node) =>
      node.params.map((/** @type {typeof now} */ one) => one.name).join();
    const found = edits(was, now);
    const size = found.reduce((sum, { added, removed }) => sum + Math.max(added, removed), 0);
    const kind = found.every(({ removed }) => removed === 0) ? 'omission' : 'change';
    return size > 0 ? [{ name, was, kind, size, alike: parameters(was) === parameters(now) }] : [];
  });
  // A change within an inner function belongs to that one alone.
  const innermost = changed.filter(
    (outer) => !changed.some(({ was }) => outer.was.start < was.start && was.start < outer.was.end),
  );
  return innermost.filter(({ size, alike }) => alike && size <= MOST_STATEMENTS);
}

/**
 * The bugs between two releases.
 * @param {string} name
 * @param {string[]} pair A release and the next one.
 * @param {string} project
 */
function* mine(name, pair, project) {
  const [old, fixed] = releases(name, pair);
  const files = sources(name, old, fixed);
  const texts = (/** @type {string} */ file) =>
    /** @type {const} */ ([read(path.join(old, file)), read(path.join(fixed, file))]);
  const found = files.flatMap((file) => candidates(...texts(file)).map((candidate) => ({ file, ...candidate })));
  if (found.length === 0) return;
  checkOut(name, pair[1], project);
  const sound = mocha(name, project, []);
  const broken = sound?.failures.map(({ fullTitle }) => fullTitle) ?? [];
  console.error(`${name} ${pair[1]}: ${found.length} candidates, ${sound?.total ?? 0} tests, ${broken.length} broken`);
  if (!sound || sound.total < 30 || broken.length > 8) return;

  // The old code under the new tests: what fails here shows a change.
  for (const file of files) fs.copyFileSync(path.join(old, file), path.join(project, file));
  const shown = new Set(mocha(name, project, broken)?.failures.map(({ fullTitle }) => fullTitle));
  if (shown.size === 0) return;
  checkOut(name, pair[1], project);
  for (const { file, name: called, kind } of found.slice(0, MOST_CANDIDATES)) {
    fs.writeFileSync(path.join(project, file), revert(...texts(file), called));
    const { total, failures = [] } = mocha(name, project, broken) ?? {};
    const real = failures.every(({ fullTitle, err }) => shown.has(fullTitle) && !NOT_A_BUG.test(err.message ?? ''));
    if (total === sound.total - broken.length && failures.length > 0 && real) {
      const bug = {
        package: name,
        old: pair[0],
        new: pair[1],
        file,
        function: called,
        kind,
        failing: failures.length,
        broken,
      };
      yield { name: `${name}-${pair[1]}-${called}`, ...bug };
    }
    fs.copyFileSync(path.join(fixed, file), path.join(project, file));
  }
}

const names = process.argv.slice(2);
if (names.length === 0 || !names.every((name) => name in packages)) {
  console.error(
    `usage: mine.mjs PACKAGE...\nAdd a new package to packages.json first. It has: ${Object.keys(packages).join(', ')}`,
  );
  process.exit(2);
}
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crosstab-mine-'));
for (const name of names) {
  const all = versions(name);
  releases(name, all);
  for (let at = 1, count = 0; at < all.length && count < MOST_OF_A_PACKAGE; at++) {
    const limit = Math.min(count + MOST_OF_A_RELEASE, MOST_OF_A_PACKAGE);
    for (const bug of mine(name, all.slice(at - 1, at + 1), path.join(scratch, 'project'))) {
      console.log(JSON.stringify(bug));
      if (++count === limit) break;
    }
  }
}
fs.rmSync(scratch, { recursive: true });
