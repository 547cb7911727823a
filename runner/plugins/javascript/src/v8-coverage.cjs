// Takes our counters out of the offsets in V8's coverage, so that a project's own coverage tool, and its thresholds,
// see the scripts as they are without Crosstab.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const { countBelow } = require('./source-map.cjs');

/** @typedef {import('node:inspector').Profiler.ScriptCoverage} ScriptCoverage */

/**
 * @param {ScriptCoverage} script
 * @param {string} code What ran, with counters.
 * @param {boolean} moves Whether to move the ranges, or only to drop those that lie within our insertions.
 */
function restore(script, code, moves) {
  const insertions = [...code.matchAll(/\/\*<\*\/.*?\/\*>\*\//g)];
  const starts = insertions.map(({ index }) => index);
  const before = [0];
  insertions.forEach(([text], at) => before.push(before[at] + text.length));
  const original = (/** @type {number} */ offset) => {
    const last = countBelow(starts, offset) - 1;
    return last < 0 ? offset : Math.max(offset - before[last + 1], starts[last] - before[last]);
  };
  for (const covered of script.functions) {
    covered.ranges = covered.ranges.flatMap((range, at) => {
      const [startOffset, endOffset] = [original(range.startOffset), original(range.endOffset)];
      if (at > 0 && startOffset === endOffset) return [];
      return [moves ? { ...range, startOffset, endOffset } : range];
    });
  }
}

/** @param {string} url */
const fileOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url);

/**
 * Mends what Vitest and Jest take through the inspector.
 * @param {Map<string, string>} scripts What each file was compiled as.
 */
function mendInspector(scripts) {
  if (!process.features.inspector) return;
  const prototype = /** @type {any} */ (require('node:inspector').Session.prototype);
  const { post } = prototype;
  prototype.post = function (/** @type {string} */ method, /** @type {any[]} */ ...rest) {
    const done = rest.at(-1);
    if (method !== 'Profiler.takePreciseCoverage' || typeof done !== 'function')
      return post.call(this, method, ...rest);
    return post.call(
      this,
      method,
      (/** @type {unknown} */ error, /** @type {{ result: ScriptCoverage[] }} */ taken) => {
        for (const script of taken?.result ?? []) restore(script, scripts.get(fileOf(script.url)) ?? '', true);
        done(error, taken);
      },
    );
  };
}

/** Mends the files of `NODE_V8_COVERAGE` as c8 or `node --test` reads them. */
function mendFiles() {
  const { readFileSync } = fs;
  /** @type {Map<string, string> | undefined} */
  let scripts;
  const stored = () => {
    const names = fs.readdirSync(__dirname).filter((name) => /^f[\da-f]+\.json$/.test(name));
    const all = names.map((name) => JSON.parse(readFileSync(path.join(__dirname, name), 'utf8')));
    return new Map(all.map(({ file, code }) => [file, code]));
  };
  fs.readFileSync = new Proxy(readFileSync, {
    apply(read, self, values) {
      const text = Reflect.apply(read, self, values);
      if (typeof values[0] !== 'string' || !/coverage-\d+-\d+-\d+\.json$/.test(values[0])) return text;
      const report = JSON.parse(String(text));
      scripts ??= stored();
      for (const script of report.result ?? []) {
        const code = scripts.get(fileOf(script.url));
        // A source map in the report is ours, and fits the script with its counters.
        if (code) restore(script, code, !report['source-map-cache']?.[script.url]);
      }
      return typeof text === 'string' ? JSON.stringify(report) : Buffer.from(JSON.stringify(report));
    },
  });
}

module.exports = { mendFiles, mendInspector };
