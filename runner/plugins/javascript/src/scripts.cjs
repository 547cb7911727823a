// Decides which scripts to measure, and gives them back with counters. Each is parsed once for all of a run's processes.
'use strict';

const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const { cached, writeJson } = require('./cache.cjs');
const { hash } = require('./hash.cjs');
const { note, plan, relative, wellFormed } = require('./journal.cjs');
const { SourceMap, countBelow, lineStarts } = require('./source-map.cjs');

/**
 * @typedef {import('./cache.cjs').SourceFile} SourceFile
 * @typedef {Record<string, import('./probes.cjs').Followed>} Followed
 * @typedef {{ file: string, code: string, size: number, isCommonJs: boolean, files: SourceFile[], followed: Followed }} Script
 */

const EXTENSION = /\.([cm]?[jt]sx?|vue|svelte|coffee)$|\/[^./]+$/;
const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;
const LOOP = /\b(for|while)\s*\(/;
const INSTALLED = /(^|\/)(node_modules\/|\.yarn\/|\.pnp\.)/;
const REPOSITORY_MARKS = ['.git', 'pnpm-workspace.yaml', 'lerna.json'];

/** What the runner in this process adds to the rules. */
const runner = {
  /** @type {(file: string) => boolean} */
  leavesOut: () => false,
  /** @type {(address: string) => string | undefined} A source map that the runner keeps apart from the script, as JSON. */
  mapOf: () => undefined,
  /** Whether its assertions call getters to format a failure. */
  showsGetters: false,
};
/** @type {Map<string, string>} The project's scripts as they run, by file. */
const loaded = new Map();
/** @type {Map<string, Script>} */
const scripts = new Map();
/** @type {string[] | undefined} */
let tops;

/** @param {string} address */
const withoutQuery = (address) => address.replace(/\?[^/]*$/, '');

/**
 * Whether a file is the project's own: within its repository, and not installed.
 * @param {string} file
 */
function isOwn(file) {
  if (!tops) {
    let top = plan.root;
    const isTop = () => REPOSITORY_MARKS.some((mark) => existsSync(path.join(top, mark)));
    while (top !== path.dirname(top) && !isTop()) top = path.dirname(top);
    tops = [isTop() ? top : plan.root, process.cwd()].map((folder) => path.join(folder, path.sep));
  }
  return tops.some((top) => file.startsWith(top) && !INSTALLED.test(file.slice(top.length).replaceAll(path.sep, '/')));
}

/**
 * TypeScript as Node.js itself would run it.
 * @param {string} file
 * @param {string} code
 * @returns {string}
 */
function withoutTypes(file, code) {
  const strip = Reflect.get(Module, 'stripTypeScriptTypes');
  if (!strip || !/\.[cm]?ts$/.test(file)) return code;
  const transforms = Reflect.get(process.features, 'typescript') === 'transform';
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return strip(code, transforms ? { mode: 'transform', sourceMap: true, sourceUrl: file } : {});
  } finally {
    process.emitWarning = emitWarning;
  }
}

/**
 * How to find where a part of a script was written.
 * @param {string} address
 * @param {string} code
 * @param {string} written The file's text.
 * @returns {{ locate: import('./instrument.cjs').Locate, map?: SourceMap, sources?: string[] }}
 */
function locator(address, code, written) {
  const file = withoutQuery(address);
  const map = SourceMap.of(file, code, runner.mapOf(address));
  if (map?.files.length === 1 && code !== written && !existsSync(map.files[0])) map.files[0] = file;
  if (map?.files.some((source) => existsSync(source))) {
    const measured = new Set(map.files.filter((source) => isOwn(source) && existsSync(source)));
    const locate = (/** @type {number} */ start, /** @type {number} */ end) => {
      const span = map.span(start, end);
      return span && measured.has(span[0].file) ? span : undefined;
    };
    return { locate, map, sources: [...measured] };
  }
  if (code !== written && lineStarts(code.trimEnd()).length !== lineStarts(written.trimEnd()).length)
    throw new Error('it was compiled without a source map');
  const starts = lineStarts(code);
  const place = (/** @type {number} */ end) => ({ file, line: countBelow(starts, end), column: 1 });
  return { locate: (start, end) => [place(start + 1), place(end)], map };
}

/**
 * Parses a script, and decides where its counters go, or its probes if values are recorded.
 * @param {string} id
 * @param {string} code
 * @param {ReturnType<typeof locator>} origin
 * @returns {import('./cache.cjs').Layout & { followed?: Followed }}
 */
function layOut(id, code, { locate, map }) {
  const program = require('./parser.cjs').parse(code);
  /** @type {Record<string, string>} */
  const classes = {};
  if (map && require('./minified.cjs').isMinified(code))
    require('./function-names.cjs').restoreNames(program, map, classes);
  const common = (/** @type {import('./source-map.cjs').Insertion[]} */ insertions) => ({
    insertions: insertions.sort((one, other) => one.at - other.at),
    mappings: map?.mappingsAfter(insertions),
    isModule: program.body.some((/** @type {{ type: string }} */ { type }) => /^(Import|Export)/.test(type)),
  });
  if (plan.inspection) {
    const prober = new (require('./probes.cjs').Prober)(id, code, { locate, map });
    prober.run(program, plan.inspection.targets, classes);
    return { ...common(prober.insertions), size: 0, files: [], followed: prober.followed };
  }
  const instrumenter = new (require('./instrument.cjs').Instrumenter)(id, code, locate, runner.showsGetters);
  instrumenter.visit(program);
  return {
    ...common(instrumenter.insertions),
    size: instrumenter.size,
    files: [...instrumenter.outlines].map(([source, { functions, lines, branches }]) => ({
      name: relative(source),
      functions,
      lines: [...lines],
      branches,
    })),
  };
}

/**
 * @param {string} id
 * @param {string} address
 * @param {string} given
 * @returns {Script}
 */
function instrument(id, address, given) {
  const file = withoutQuery(address);
  const written = readFileSync(file, 'utf8').replace(/^\ufeff/, '');
  const code = given === written ? withoutTypes(file, given) : given;
  const origin = locator(address, code, written);
  const { map, sources } = origin;
  const inputs = [id, code.length, runner.showsGetters, sources, map?.files, map?.payload.mappings];
  const make = () => layOut(id, code, origin);
  /** @type {ReturnType<typeof layOut>} */
  const {
    insertions,
    mappings,
    size,
    isModule,
    files,
    followed = {},
  } = plan.inspection ? make() : cached(address, `${code} ${map?.payload.names}`, inputs, make);
  const parts = insertions.map(({ at, text }, index) => code.slice(insertions[index - 1]?.at ?? 0, at) + text);
  return {
    file,
    code: parts.join('') + code.slice(insertions.at(-1)?.at ?? 0) + (map?.commentWith(String(mappings)) ?? ''),
    size,
    isCommonJs: !isModule && /\bexports\b/.test(code),
    files,
    followed,
  };
}

/** @param {string} id */
const stored = (id) => path.join(__dirname, `${id}.json`);

/**
 * A script that this process or another has instrumented.
 * @param {string} id
 * @returns {Script}
 */
const script = (id) => scripts.get(id) ?? JSON.parse(readFileSync(stored(id), 'utf8'));

/**
 * Lists a script's lines in the journal, unless another process has.
 * @param {string} id
 * @param {Script} script
 */
function list(id, { files }) {
  const mark = `${plan.journal}.${id}`;
  if (existsSync(mark)) return;
  const records = files.map(({ name, functions, lines, branches }) => [
    name,
    { functions, lines: lines.map(([line]) => line), branches: branches.map(([line, label]) => [line, label, 0]) },
  ]);
  note({ event: 'outline', files: Object.fromEntries(records) });
  writeFileSync(mark, '');
}

/**
 * Whether one of the project's scripts is to get counters, or may hold a function whose values are recorded.
 * @param {string} address
 * @param {string} code
 */
function isChosen(address, code) {
  const file = withoutQuery(address);
  // In a trial, the counters serve to end an endless loop without a restart.
  const needsCounters = plan.coverage || (plan.trial && existsSync(file) && LOOP.test(readFileSync(file, 'utf8')));
  if (!plan.inspection) return needsCounters && !TEST_FILE.test(file) && !runner.leavesOut(file);
  const sources = [file, ...(SourceMap.of(file, code, runner.mapOf(address))?.files ?? [])].map(relative);
  return plan.inspection.targets.some((target) => sources.includes(target.file));
}

/**
 * `code` with counters or probes, if it is the project's and needs them.
 * @param {string} address The script's path, perhaps with a query.
 * @param {string} code
 * @param {{ modulesOnly?: boolean }} [options] Node.js finds the names that CommonJS exports by patterns that counters would hide.
 */
function measured(address, code, { modulesOnly = false } = {}) {
  const file = withoutQuery(address);
  if (!EXTENSION.test(file) || !isOwn(file) || code.includes('/*<*/;')) return code;
  loaded.set(file, code);
  if (!isChosen(address, code) || !existsSync(file)) return code;
  const id = `f${hash(`${plan.inspection ? plan.journal : plan.root}\0${file}\0${code}`).slice(0, 12)}`;
  if (!scripts.has(id)) {
    try {
      const isNew = !existsSync(stored(id));
      const made = isNew ? instrument(id, address, code.replace(/^\ufeff/, '')) : script(id);
      if (isNew) writeJson(stored(id), made);
      if (plan.coverage) list(id, made);
      scripts.set(id, made);
    } catch (error) {
      const cause = String(/** @type {Error} */ (error).message).split('\n')[0];
      const cure =
        error instanceof require('./parser.cjs').NoParser
          ? 'Install one, as with `npm install --save-dev acorn`.'
          : 'Its lines cannot be ranked. If a tool compiles it, have that tool write source maps.';
      note({ event: 'warning', message: wellFormed(`${relative(file)} is not measured: ${cause}`), cure });
      return code;
    }
  }
  const made = script(id);
  if (modulesOnly && made.isCommonJs) return code;
  loaded.set(file, made.code);
  return made.code;
}

module.exports = { isOwn, loaded, measured, runner, script };
