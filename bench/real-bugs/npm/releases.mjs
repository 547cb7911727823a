// Fetches published releases and tools with npm, and keeps them in ~/.cache/crosstab-real-bugs/npm.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

/**
 * @typedef {object} Package What packages.json says of a package.
 * @property {[string, string]} versions The first and the last release to mine.
 * @property {string[]} sources The files and folders that hold its code.
 * @property {string[]} arguments Mocha's arguments.
 * @property {string[]} needs What its code and tests import, at exact versions.
 */

const CACHE = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'crosstab-real-bugs', 'npm');
const MOCHA = 'mocha@10.8.2';

/** @type {Record<string, Package>} */
export const packages = JSON.parse(fs.readFileSync(new URL('packages.json', import.meta.url), 'utf8'));

/** @param {string[]} words */
const npm = (...words) =>
  execFileSync('npm', ['--silent', ...words], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/**
 * A node_modules folder that holds these packages.
 * @param {string} name
 * @param {string[]} wanted
 */
function installed(name, wanted) {
  const folder = path.join(CACHE, `${name}.modules`);
  const stamp = path.join(folder, 'installed');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== wanted.join(' ')) {
    fs.mkdirSync(folder, { recursive: true });
    npm('install', '--no-audit', '--no-fund', '--ignore-scripts', '--save-exact', '--prefix', folder, ...wanted);
    fs.writeFileSync(stamp, wanted.join(' '));
  }
  return path.join(folder, 'node_modules');
}

/** Loads a library that these scripts use. */
export const library = createRequire(
  path.join(installed('scripts', ['acorn@8.15.0', 'csv-parse@5.6.0', 'diff@8.0.2']), 'any'),
);

/**
 * The final releases to mine, oldest first.
 * @param {string} name
 */
export function versions(name) {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const [first, last] = packages[name].versions;
  /** @type {string[]} */
  const all = JSON.parse(npm('view', name, 'versions', '--json'));
  return all
    .filter((version) => /^[\d.]+$/.test(version) && compare(first, version) <= 0 && compare(version, last) <= 0)
    .sort(compare);
}

/**
 * The folder of each release, unpacked. Treat them as read-only.
 * @param {string} name
 * @param {string[]} wanted
 */
export function releases(name, wanted) {
  const folder = (/** @type {string} */ version) => path.join(CACHE, `${name}-${version}`);
  const missing = [...new Set(wanted)].filter((version) => !fs.existsSync(folder(version)));
  if (missing.length > 0) {
    const scratch = fs.mkdtempSync(path.join(CACHE, 'fetching-'));
    npm('pack', '--pack-destination', scratch, ...missing.map((version) => `${name}@${version}`));
    for (const version of missing) {
      const unpacked = path.join(scratch, version);
      fs.mkdirSync(unpacked);
      const archive = path.join(scratch, `${name}-${version}.tgz`);
      execFileSync('tar', [
        '-xzf',
        archive,
        '-C',
        unpacked,
        '--strip-components=1',
        '--no-same-owner',
        '--warning=none',
      ]);
      fs.renameSync(unpacked, folder(version));
    }
    fs.rmSync(scratch, { recursive: true });
  }
  return wanted.map(folder);
}

/**
 * Copies a release to `project`, ready for its tests.
 * @param {string} name
 * @param {string} version
 * @param {string} project
 */
export function checkOut(name, version, project) {
  const modules = path.join(project, 'node_modules');
  fs.rmSync(project, { recursive: true, force: true });
  fs.cpSync(releases(name, [version])[0], project, { recursive: true });
  fs.rmSync(modules, { recursive: true, force: true });
  fs.symlinkSync(installed(name, [MOCHA, ...packages[name].needs]), modules);
}

/**
 * The command that runs a package's tests.
 * @param {string} name
 * @param {string[]} broken The tests to leave out, which fail in the release itself.
 */
export function command(name, broken) {
  const exact = broken.map((title) => title.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|');
  return [
    'node_modules/.bin/mocha',
    '--exit',
    ...packages[name].arguments,
    ...(exact ? ['--invert', '--grep', `^(${exact})$`] : []),
  ];
}
