// Writes the plug-in out with a plan, as Crosstab does. It leaves files beside itself, which must not land in `src`.
'use strict';

const { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const path = require('node:path');

/** The folder of an empty project. */
const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'crosstab-')));
const folder = path.join(root, 'node_modules', 'crosstab');
const journal = path.join(root, 'journal');
cpSync(path.join(__dirname, '..', 'src'), folder, { recursive: true });
writeFileSync(path.join(folder, 'cache.json'), JSON.stringify({ folder: null }));
process.env.CROSSTAB_PLAN = path.join(root, 'plan');
writeFileSync(process.env.CROSSTAB_PLAN, JSON.stringify({ root, journal, only: null, done: [], coverage: true }));
process.on('exit', () => rmSync(root, { recursive: true }));

/** @param {string} name */
const load = (name) => require(path.join(folder, name));

/** @returns {Record<string, string>[]} */
const events = () =>
  (existsSync(journal) ? readFileSync(journal, 'utf8').trim().split('\n') : []).map((line) => JSON.parse(line));

/**
 * Writes a file of the project, and returns its path.
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  writeFileSync(path.join(root, name), text);
  return path.join(root, name);
}

module.exports = { events, folder, load, root, write };
