#!/usr/bin/env node
// Plants a bug in a published package for each JavaScript runner, and times `crosstab run` beside the bare command.
//
//     bench/run-javascript.mjs [RUNNER...]
//
// Each time is the median of $ROUNDS rounds, else of three.
// The binary is $CROSSTAB, else target/release/crosstab. The packages are kept in ~/.cache/crosstab/bench-javascript.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const BINARY = path.resolve(process.env.CROSSTAB ?? 'target/release/crosstab');
const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'crosstab/bench-javascript');
const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** @type {Record<string, { release: string, needs: string[], command: string, file: string, right: string, wrong: string }>} */
const PROJECTS = {
  vitest: {
    release: 'zod@3.25.76',
    needs: ['vitest@3.2.7'],
    command: 'node_modules/.bin/vitest run src/v3/tests/s src/v3/tests/a src/v3/tests/n',
    file: 'v3/types.js',
    right: 'if (ctx.data.length > def.maxLength.value) {',
    wrong: 'if (ctx.data.length >= def.maxLength.value) {',
  },
  jest: {
    release: 'cssstyle@2.3.0',
    needs: ['jest@30.5.2', 'cssom@0.3.8'],
    command: 'node_modules/.bin/jest',
    file: 'lib/parsers.js',
    right: "return '0px';",
    wrong: "return '0';",
  },
  mocha: {
    release: 'lunr@2.3.9',
    needs: ['mocha@11.7.5', 'chai@3.5.0'],
    command: 'node_modules/.bin/mocha --ui tdd --require ./test/test_helper.js',
    file: 'lunr.js',
    right: 'return this._magnitude = Math.sqrt(sumOfSquares)',
    wrong: 'return this._magnitude = sumOfSquares',
  },
  node: {
    release: 'find-my-way@9.3.0',
    needs: ['fast-deep-equal@3.1.3', 'fast-querystring@1.1.2', 'safe-regex2@5.0.0', 'proxyquire@2.1.3', 'rfdc@1.4.1'],
    command: 'node --test',
    file: 'lib/url-sanitizer.js',
    right: 'charCode === 63 || charCode === 35',
    wrong: 'charCode === 63',
  },
};

/**
 * The folder of a project with its bug, and the bug's line.
 * @param {string} runner
 */
function prepare(runner) {
  const { release, needs, file, right, wrong } = PROJECTS[runner];
  const home = path.join(CACHE, release);
  const folder = path.join(home, 'package');
  if (!fs.existsSync(path.join(home, 'ready'))) {
    fs.mkdirSync(home, { recursive: true });
    const run = (/** @type {string} */ program, /** @type {string[]} */ ...words) =>
      execFileSync(program, words, { cwd: home, encoding: 'utf8' }).trim();
    run('tar', '-xzf', run('npm', 'pack', '--silent', release), '--no-same-owner');
    run('npm', 'install', '--silent', '--no-audit', '--no-fund', '--ignore-scripts', '--prefix', home, ...needs);
    fs.renameSync(path.join(home, 'node_modules'), path.join(folder, 'node_modules'));
    const source = fs.readFileSync(path.join(folder, file), 'utf8');
    if (!source.includes(right)) throw new Error(`${release} has no \`${right}\` in ${file}`);
    fs.writeFileSync(path.join(folder, file), source.replace(right, `${wrong} /* planted */`));
    fs.writeFileSync(path.join(home, 'ready'), '');
  }
  const lines = fs.readFileSync(path.join(folder, file), 'utf8').split('\n');
  return { folder, line: lines.findIndex((text) => text.includes('/* planted */')) + 1 };
}

/** @param {number[]} numbers */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

console.log(
  '| Runner | Project | Failing tests | Rank of the bug | Bare | `run` | Ratio |\n|---|---|---|---|---|---|---|',
);
for (const runner of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROJECTS)) {
  const { release, command, file } = PROJECTS[runner];
  const { folder, line } = prepare(runner);
  const timed = (/** @type {string[]} */ [program, ...words]) => {
    const began = performance.now();
    const { status, stdout, stderr } = spawnSync(program, words, {
      cwd: folder,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
      maxBuffer: 1 << 28,
    });
    if (status === 0 || (program === BINARY && status !== 1))
      throw new Error(`${program} exited with ${status}:\n${stderr}`);
    return { seconds: (performance.now() - began) / 1000, stdout };
  };
  const bare = command.split(' ');
  const ours = [BINARY, 'run', '--all', '--format', 'csv', '--', ...bare];
  // The first run fills the runner's own caches.
  timed(bare);
  const rounds = Array.from({ length: ROUNDS }, () => [timed(bare), timed(ours)]);
  const [before, after] = [0, 1].map((side) => median(rounds.map((round) => round[side].seconds)));

  const [header, ...rows] = rounds[0][1].stdout
    .trimEnd()
    .split('\n')
    .map((row) => row.split(','));
  const row = rows.find((cells) => cells.includes(`${file}:${line}`));
  if (!row) throw new Error(`${file}:${line} is not ranked`);
  const [rank, ef, ep, nf, np] = ['rank', 'ef', 'ep', 'nf', 'np'].map((column) => Number(row[header.indexOf(column)]));
  const last = rank - 1 + rows.filter((cells) => cells[0] === row[0]).length;
  const place = `${last > rank ? `${rank} to ${last} (a tie)` : rank} of ${rows.length}`;
  const times = `${before.toFixed(2)} s | ${after.toFixed(2)} s | ${(after / before).toFixed(2)}`;
  console.log(`| ${runner} | ${release} | ${ef + nf} of ${ef + ep + nf + np} | ${place} | ${times} |`);
}
