// Keeps where each script's counters go from one run to the next, so that only an edited script is parsed again.
//
// An entry holds none of the script's text, since the script may be private: each word of a function's name, and each
// variable of a loop, is kept as an offset. There is one entry for each file, which a new version replaces.
'use strict';

const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const path = require('node:path');

const { hash } = require('./hash.cjs');

/**
 * @typedef {Pick<import('./instrument.cjs').Outline, 'functions' | 'branches' | 'parameters'> & { name: string, lines: [line: number, counters: number[]][] }} SourceFile
 * @typedef {{
 *   insertions: import('./source-map.cjs').Insertion[], mappings?: string, size: number, isModule: boolean, files: SourceFile[],
 * }} Layout
 */

const WORD = /[\w$\u0080-\uffff]+/g;
/** In the mark that begins a round. */
const LOOP_VARIABLES = /"[^"]*",\[[^\]]*\]/;
/** What a function's name may have besides the words of its script. */
const OUR_WORDS = ' callback default';

/** @type {{ folder: string | null, version: string } | undefined} What `plugin.rs` has written. */
let settings;

/**
 * Writes a file that other processes may be reading.
 * @param {string} file
 * @param {unknown} value
 */
function writeJson(file, value) {
  const draft = `${file}.${process.pid}.${require('node:worker_threads').threadId}`;
  writeFileSync(draft, JSON.stringify(value));
  renameSync(draft, file);
}

/** @type {(layout: Layout, replace: (word: string) => string) => Layout} */
const renamed = (layout, replace) => ({
  ...layout,
  insertions: layout.insertions.map(({ at, text }) => ({
    at,
    text: text.includes('__xt.round(') ? text.replace(LOOP_VARIABLES, (names) => names.replace(WORD, replace)) : text,
  })),
  files: layout.files.map((file) => ({
    ...file,
    functions: file.functions.map((one) => [one[0], one[1], one[2].replace(WORD, replace)]),
  })),
});

/** @type {(entry: string, key: string, words: string) => Layout | undefined} */
function read(entry, key, words) {
  try {
    const kept = JSON.parse(readFileSync(entry, 'utf8'));
    const wordAt = (/** @type {string} */ span) => words.slice(...span.split('_').map(Number));
    return kept.key === key ? renamed(kept.layout, wordAt) : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(entry: string, key: string, words: string, layout: Layout) => void} */
function write(entry, key, words, layout) {
  let from = 0;
  let isWhole = true;
  const spanOf = (/** @type {string} */ word) => {
    // The functions are in the order of the script, so most words are near.
    const next = words.indexOf(word, from);
    const at = next < 0 ? words.indexOf(word) : next;
    isWhole &&= at >= 0;
    from = Math.max(at, 0);
    return `${at}_${at + word.length}`;
  };
  const kept = { key, layout: renamed(layout, spanOf) };
  const hidden = path.join(path.dirname(entry), '.gitignore');
  try {
    if (!existsSync(hidden)) {
      mkdirSync(path.dirname(entry), { recursive: true });
      writeFileSync(hidden, '*\n');
    }
    if (isWhole) writeJson(entry, kept);
  } catch {
    // Where nothing can be kept, each run parses the script.
  }
}

/**
 * What `make` gives, now or in an earlier run.
 * @param {string} address The script's path.
 * @param {string} code Its text, and the names in its source map.
 * @param {unknown[]} inputs All that the layout depends on.
 * @param {() => Layout} make
 */
function cached(address, code, inputs, make) {
  settings ??= JSON.parse(readFileSync(path.join(__dirname, 'cache.json'), 'utf8'));
  if (!settings?.folder) return make();
  const entry = path.join(settings.folder, hash(address));
  const key = hash(JSON.stringify([settings.version, process.version, inputs]));
  const words = code + OUR_WORDS;
  const kept = read(entry, key, words);
  if (kept) return kept;
  const layout = make();
  write(entry, key, words, layout);
  return layout;
}

module.exports = { cached, writeJson };
