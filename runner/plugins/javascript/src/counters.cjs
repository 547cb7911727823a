// The counters that instrumented scripts reach as `__xt`, and their coverage as the journal takes it.
'use strict';

const vm = require('node:vm');

const { plan } = require('./journal.cjs');
const { script } = require('./scripts.cjs');

/**
 * @typedef {{ id: string, number: number, counts: Uint32Array, bytes: Buffer, zeros: Buffer, files: import('./scripts.cjs').SourceFile[] }} Counters
 * @typedef {Map<Counters, Uint32Array>} Coverage
 * @typedef {(counters: Counters, counter: number) => void} OnStep
 */

/** In bytes. */
const SLAB = 4096;

/** @type {{ bytes: Buffer, zeros: Buffer, used: number, members: Counters[] }[]} Small scripts share one, and are checked at once. */
const slabs = [];
let zeros = Buffer.alloc(0);
/** @type {Counters[]} */
const all = [];
/** @type {OnStep | undefined} */
let onStep;

/** @type {(id: string, size: number, files: Counters['files']) => Counters} */
function allocate(id, size, files) {
  const length = size * Uint32Array.BYTES_PER_ELEMENT;
  let slab = slabs.at(-1);
  if (!slab || slab.used + length > slab.bytes.length) {
    const bytes = Buffer.alloc(Math.max(length, SLAB));
    if (zeros.length < bytes.length) zeros = Buffer.alloc(bytes.length);
    slabs.push((slab = { bytes, zeros: zeros.subarray(0, bytes.length), used: 0, members: [] }));
  }
  const bytes = slab.bytes.subarray(slab.used, (slab.used += length));
  const counts = new Uint32Array(bytes.buffer, bytes.byteOffset, size);
  const counters = { id, number: all.length + 1, counts, bytes, zeros: zeros.subarray(0, length), files };
  slab.members.push(counters);
  all.push(counters);
  return counters;
}

/**
 * What a script reaches as its counters.
 * @param {Counters} counters
 */
function reachable(counters) {
  if (!onStep) return counters.counts;
  return new Proxy(counters.counts, {
    set(counts, key, count) {
      counts[Number(key)] = count;
      onStep?.(counters, Number(key));
      return true;
    },
  });
}

/** @param {OnStep | undefined} listener Hears of each count from now on, until another or none replaces it. */
function watchCounters(listener) {
  if (listener === onStep) return;
  onStep = listener;
  for (const counters of all) probes[`s${counters.id[1]}`][counters.id] = reachable(counters);
}

/** A script's counters come into being when it first names them, since a cycle of imports can call it before it has run. */
const onFirstUse = new Proxy(
  {},
  {
    get(_, id, receiver) {
      const { size, files } = script(String(id));
      const value = reachable(allocate(String(id), size, files));
      Object.defineProperty(receiver, id, { value, writable: Boolean(plan.inspection) });
      return value;
    },
  },
);

/**
 * Other modules fill these in. Scripts are spread over `s0` to `sf` by the first digit of their ids, since V8 is many times
 * slower to read an object that has a thousand properties.
 * @type {{
 *   tick(): void, wake(): void, enter(site: string): void, leave(): void,
 *   round(site: string, suspends: number, names: string, values: unknown[]): unknown, passed(round: any, value?: unknown): unknown,
 * }}
 */
const hooks = { tick() {}, wake() {}, enter() {}, leave() {}, round() {}, passed: (_, value) => value };
const probes = Object.create(hooks);
for (const digit of '0123456789abcdef') probes[`s${digit}`] = Object.create(onFirstUse);
if (plan.inspection) probes.functions = require('./values.cjs').functions;

/**
 * Makes `tick` do nothing, which V8 then compiles away, or brings it back.
 * @param {boolean} isOn
 */
function setTicking(isOn) {
  probes.tick = isOn ? hooks.tick : () => {};
}

// `__xt` is a lexical name, so no list of globals shows it, and a sandbox reaches it without its slow interceptors. As a
// constant, it costs optimised code nothing to look up.
// A function's text is given without counters, since it may be compared, or run in a worker or a browser.
const DECLARATION = String.raw`let __xtGiven;
(probes) => {
  __xtGiven = probes;
  const original = Function.prototype.toString;
  Function.prototype.toString = new Proxy(original, {
    apply(_, self) {
      const text = Reflect.apply(original, self === Function.prototype.toString ? original : self, []);
      return text.includes('__xt.') ? text.replace(/\/\*<\*\/.*?(\/\*>\*\/|$)/g, '') : text;
    },
  });
}`;
const exposed = new WeakSet();
const declaration = new vm.Script(DECLARATION, { filename: __filename });
const constant = new vm.Script('const __xt = __xtGiven;', { filename: __filename });
const { runInContext } = vm.Script.prototype;

/**
 * Lets the scripts of a sandbox, or else of this thread, reach the counters. Says whether they could not before.
 * @param {vm.Context} [context]
 */
function expose(context) {
  if (exposed.has(context ?? globalThis)) return false;
  exposed.add(context ?? globalThis);
  const run = (/** @type {vm.Script} */ code) => (context ? runInContext.call(code, context) : code.runInThisContext());
  run(declaration)(probes);
  run(constant);
  return true;
}

/** @type {(total: Coverage, counters: Counters, counts: Uint32Array) => void} */
function add(total, counters, counts) {
  const sums = total.get(counters);
  if (!sums) total.set(counters, counts.slice());
  else for (let at = 0; at < counts.length; at++) sums[at] += counts[at];
}

/** @type {(total: Coverage, part: Coverage) => void} */
const addTo = (total, part) => part.forEach((counts, counters) => add(total, counters, counts));

/**
 * Counts the parameters at a place as run, since a call whose arguments do not fit them never gets to their counter.
 * @param {Coverage} total
 * @param {string} file
 * @param {number} line
 */
function addParameters(total, file, line) {
  for (const counters of all) {
    const places = counters.files.find(({ name }) => name === file)?.parameters ?? [];
    const found = places.findLast(([first, last]) => first <= line && line <= last);
    if (!found || total.get(counters)?.[found[2]]) continue;
    add(
      total,
      counters,
      counters.counts.map((_, at) => Number(at === found[2])),
    );
  }
}

/**
 * Adds what has run since the last time to each of `totals`, and starts afresh.
 * @param {Coverage[]} totals
 */
function drain(totals) {
  for (let at = 0; at < slabs.length; at++) {
    if (slabs[at].zeros.equals(slabs[at].bytes)) continue;
    for (const counters of slabs[at].members) {
      if (counters.zeros.equals(counters.bytes)) continue;
      for (let next = 0; next < totals.length; next++) add(totals[next], counters, counters.counts);
      counters.counts.fill(0);
    }
  }
}

/**
 * What these ran together. A line counts as often as its busiest statement.
 * @param {Coverage[]} parts
 */
function records(parts) {
  const filled = parts.filter((part) => part.size > 0);
  /** @type {Coverage} */
  const total = filled.length === 1 ? filled[0] : new Map();
  if (filled.length > 1) for (const part of filled) addTo(total, part);
  /** @type {Record<string, { lines: number[], counts: number[], branches: [number, string, number][] }>} */
  const found = Object.create(null);
  total.forEach((counts, { files }) => {
    for (let file = 0; file < files.length; file++) {
      const { name, lines, branches } = files[file];
      const record = found[name] ?? { lines: [], counts: [], branches: [] };
      // These loops run for every test and every counter, and are several times slower with iterators.
      for (let at = 0; at < lines.length; at++) {
        const indices = lines[at][1];
        let most = 0;
        for (let next = 0; next < indices.length; next++)
          if (counts[indices[next]] > most) most = counts[indices[next]];
        if (most === 0) continue;
        record.lines.push(lines[at][0]);
        record.counts.push(most);
      }
      for (let at = 0; at < branches.length; at++) {
        const branch = branches[at];
        if (counts[branch[2]] > 0) record.branches.push([branch[0], branch[1], counts[branch[2]]]);
      }
      if (record.lines.length + record.branches.length > 0) found[name] = record;
    }
  });
  return found;
}

/** This process's counts, as a line for `absorb` in another. */
const exported = () => `${JSON.stringify(all.map(({ id, counts }) => [id, [...counts]]))}\n`;

/**
 * Counts what another process ran as if it had just run here.
 * @param {string} line
 */
function absorb(line) {
  /** @type {[string, number[]][]} */
  const scripts = JSON.parse(line);
  for (const [id, counts] of scripts) {
    const own = probes[`s${id[1]}`][id];
    counts.forEach((count, at) => count > 0 && (own[at] += count));
  }
}

module.exports = { absorb, addParameters, addTo, drain, exported, expose, hooks, records, setTicking, watchCounters };
