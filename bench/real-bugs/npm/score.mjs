#!/usr/bin/env node
// Runs Crosstab on the real bugs of npm packages, and measures the lines read to reach each fault.
//
//     score.mjs [--only REGEX] [--want TOP1,TOP5,TOTAL] [-- VERB FLAG...]
//
// The verb is `why` unless given; `-- run --method adaptive` gives a baseline. The binary is $CROSSTAB, else
// target/release/crosstab. With --want (two percentages and a total), status 0 means that all three hold.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { bugs, build } from './bugs.mjs';
import { command, library } from './releases.mjs';

/** @type {typeof import('csv-parse/sync')} */
const { parse } = library('csv-parse/sync');

const BINARY = path.resolve(process.env.CROSSTAB ?? 'target/release/crosstab');
/** The effort when no faulty line is listed. */
const MISSED = 1000;

/**
 * The expected lines read, the faulty one included, with ties in random order.
 * @param {Record<string, string>[]} rows
 * @param {string[]} faults
 */
function effort(rows, faults) {
  const ranks = rows.map(({ rank }) => Number(rank));
  const hits = rows.filter(({ file, line }) => faults.includes(`${file}:${line}`)).map(({ rank }) => Number(rank));
  if (hits.length === 0) return MISSED;
  const best = Math.min(...hits);
  const tied = (/** @type {number[]} */ among) => among.filter((rank) => rank === best).length;
  return ranks.filter((rank) => rank < best).length + (tied(ranks) + 1) / (tied(hits) + 1);
}

/**
 * @param {import('./bugs.mjs').Bug} bug
 * @param {string[]} verb
 */
function measure(bug, verb) {
  // Neither the folder's name nor a file's date may give the fault away.
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'crosstab-score-'));
  const project = path.join(scratch, 'project');
  const faults = build(bug, project);
  spawnSync('find', [project, '-exec', 'touch', '-h', '-t', '200101010000', '{}', '+']);
  const began = performance.now();
  const words = [...verb, '--all', '--format', 'csv', '--', ...command(bug.package, bug.broken)];
  const done = spawnSync(BINARY, words, {
    cwd: project,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: 1 << 28,
  });
  const seconds = (performance.now() - began) / 1000;
  fs.rmSync(scratch, { recursive: true });

  /** @type {Record<string, string>[]} */
  const rows = done.status === 1 ? parse(done.stdout, { columns: true }) : [];
  const failed = Number(rows[0]?.ef) + Number(rows[0]?.nf);
  let trouble = failed === bug.failing ? '' : `  ${failed} tests failed, not ${bug.failing}`;
  if (rows.length === 0) trouble = `  exit ${done.status}: ${done.stderr.replaceAll(/\s+/g, ' ').slice(-100)}`;
  const found = effort(rows, faults);
  console.log(`${found.toFixed(1).padStart(7)} ${seconds.toFixed(0).padStart(4)} s  ${bug.name}${trouble}`);
  return found;
}

const { values, positionals } = parseArgs({
  options: { only: { type: 'string' }, want: { type: 'string' } },
  allowPositionals: true,
});
const verb = positionals.length > 0 ? positionals : ['why'];
const chosen = bugs.filter(({ name }) => new RegExp(values.only ?? '').test(name));
if (chosen.length === 0 || spawnSync(BINARY, [...verb, '--help']).status !== 0) {
  console.error(
    chosen.length === 0 ? `no bug's name matches ${values.only}` : `${BINARY} does not take: ${verb.join(' ')}`,
  );
  process.exit(2);
}
const efforts = chosen.map((bug) => measure(bug, verb));
const top = (/** @type {number} */ lines) =>
  Math.round((100 * efforts.filter((one) => one <= lines).length) / efforts.length);
const total = efforts.reduce((sum, one) => sum + one);
const shares = [1, 3, 5, 10].map((lines) => `top ${lines} ${top(lines)}%`).join(', ');
console.log(
  `${efforts.length} bugs: ${shares}, total ${total.toFixed(0)}${values.want ? ` (wanted: ${values.want})` : ''}`,
);
const [top1, top5, most] = (values.want ?? '0,0,Infinity').split(',').map(Number);
process.exitCode = top(1) >= top1 && top(5) >= top5 && total <= most ? 0 : 1;
