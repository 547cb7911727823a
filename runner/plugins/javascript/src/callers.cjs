// Tells how a test reached a function, in the places where the project's code was written.
'use strict';

const { existsSync } = require('node:fs');
const { findSourceMap } = require('node:module');
const { fileURLToPath } = require('node:url');

const { sitesBelow } = require('./failure.cjs');
const { relative, wellFormed } = require('./journal.cjs');
const { isOwn, loaded, runner } = require('./scripts.cjs');
const { SourceMap } = require('./source-map.cjs');

/** @typedef {{ address: string, line: number, column: number, name: string }} Caller A place in a script as it runs. */

const DEEPEST = 150;
/** Of a deeper stack, so many frames are kept at each end. */
const AT_EACH_END = 15;

/** @type {(address: string) => string} */
const pathOf = (address) => (address.startsWith('file:') ? fileURLToPath(address) : address.replace(/\?[^/]*$/, ''));

/**
 * The callers of the function that has called `probe`, the innermost first. Those that await it are among them.
 * @param {Function} probe
 * @returns {Caller[]}
 */
const callersOf = (probe) =>
  sitesBelow(probe, DEEPEST)
    .slice(1)
    .map((site) => ({
      address: site.getFileName() ?? site.getScriptNameOrSourceURL() ?? '',
      line: site.getLineNumber() ?? 0,
      column: site.getColumnNumber() ?? 0,
      name: site.getFunctionName() ?? '',
    }));

/** @type {Map<string, (line: number, column: number) => { file: string, line: number } | undefined>} */
const tracers = new Map();

/** @param {string} address What finds the origin of a place in this script. */
function tracerFor(address) {
  const file = pathOf(address);
  const code = loaded.get(file);
  // Only a script with probes has its own map, moved along.
  const map = code && SourceMap.of(file, code, code.includes('/*<*/') ? undefined : runner.mapOf(address));
  if (map && map.files.length === 1 && !existsSync(map.files[0])) map.files[0] = file;
  // What a loader's thread has compiled is known only to Node.js.
  const foreign = code === undefined ? findSourceMap(address) : undefined;
  return (/** @type {number} */ line, /** @type {number} */ column) => {
    if (map && map.files.some((source) => existsSync(source))) return map.origin(line, column);
    const entry = foreign?.findEntry(line - 1, column - 1);
    if (entry && 'originalLine' in entry) return { file: pathOf(entry.originalSource), line: entry.originalLine + 1 };
    return { file, line };
  };
}

/**
 * The project's own callers as the journal takes them, from the test inwards.
 * @param {Caller[]} callers
 */
function framesOf(callers) {
  const frames = callers.flatMap(({ address, line, column, name }) => {
    if (!isOwn(pathOf(address))) return [];
    if (!tracers.has(address)) tracers.set(address, tracerFor(address));
    const place = tracers.get(address)?.(line, column);
    if (!place || !isOwn(place.file)) return [];
    // A minifier's name tells nothing.
    const isMadeUp = place.file !== pathOf(address) && name.length <= 2;
    return [[relative(place.file), place.line, isMadeUp ? '' : wellFormed(name)]];
  });
  frames.splice(AT_EACH_END, Math.max(0, frames.length - 2 * AT_EACH_END));
  return frames.reverse();
}

module.exports = { callersOf, framesOf };
