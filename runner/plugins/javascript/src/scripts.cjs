// Decides which scripts to measure, and gives them back with counters. Each is parsed once for all of a run's processes.
'use strict';

const { existsSync, readFileSync, statSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const { cached, writeJson } = require('./cache.cjs');
const { hash } = require('./hash.cjs');
const { note, plan, relative, wellFormed } = require('./journal.cjs');
const { SourceMap, countBelow, lineStarts } = require('./source-map.cjs');

/**
 * @typedef {import('./cache.cjs').SourceFile} SourceFile
 * @typedef {Record<string, import('./probes.cjs').Followed>} Followed
 * @typedef {{ counters: boolean, rounds: boolean, probes: boolean }} Needs Counters give coverage and the order of lines,
 *   marks the rounds of a test's loops, and probes the values in a function.
 * @typedef {{ file: string, code: string, size: number, isCommonJs: boolean, files: SourceFile[], followed: Followed }} Script
 */

const EXTENSION = /\.([cm]?[jt]sx?|vue|svelte|coffee)$|\/[^./]+$/;
const TEST_FILE = /\.(test|spec)\.[cm]?[jt]sx?$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?)\//;
const LOOP = /\b(for|while)\s*\(/;
/** What a script has if it may have a loop over cases. */
const LOOP_OR_CALLBACK = /\b(for|while)\s*(await\s*)?\(|\b(forEach|_\.each)\(/;
const INSTALLED = /(^|\/)(node_modules\/|\.yarn\/|\.pnp\.)/;
const INSTRUMENTED = /\/\*<\*\/[^*]*__xt\./;
const REPOSITORY_MARKS = ['.git', 'pnpm-workspace.yaml', 'lerna.json'];

/** What the runner in this process adds to the rules. */
const runner = {
  /** @type {(file: string) => boolean} */
  isTestFile: () => false,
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

/** @param {string} file */
const isTestFile = (file) => TEST_FILE.test(file) || runner.isTestFile(file);
/** @param {string} file */
const isTestCode = (file) => TEST_FOLDER.test(relative(file)) || isTestFile(file);

/**
 * The sources of a built script that have been edited since. Its lines are no longer theirs.
 * @param {string} file
 * @param {SourceMap} map
 * @param {Set<string>} sources
 */
function editedSince(file, map, sources) {
  const built = statSync(file).mtimeMs;
  const newer = [...sources].filter((source) => statSync(source).mtimeMs > built);
  return newer.filter((source) => map.contradicts(source, readFileSync(source, 'utf8')));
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
 * @returns {{ locate: import('./instrument.cjs').Locate, map?: SourceMap, sources?: string[], isBuilt?: boolean }}
 */
function locator(address, code, written) {
  const file = withoutQuery(address);
  const map = SourceMap.of(file, code, runner.mapOf(address));
  if (map?.files.length === 1 && code !== written && !existsSync(map.files[0])) map.files[0] = file;
  if (map?.files.some((source) => existsSync(source))) {
    const measured = new Set(map.files.filter((source) => isOwn(source) && existsSync(source)));
    for (const source of plan.coverage ? editedSince(file, map, measured) : []) {
      const message = `${relative(file)} was built from another version of ${relative(source)}, whose lines are left out`;
      note({ event: 'warning', message, cure: 'The tests ran the old code. Build it again, and run them once more.' });
      measured.delete(source);
    }
    const locate = (/** @type {number} */ start, /** @type {number} */ end) => {
      const span = map.span(start, end);
      return span && measured.has(span[0].file) ? span : undefined;
    };
    return { locate, map, sources: [...measured], isBuilt: !map.files.includes(file) };
  }
  if (code !== written && lineStarts(code.trimEnd()).length !== lineStarts(written.trimEnd()).length)
    throw new Error('it was compiled without a source map');
  const starts = lineStarts(code);
  const place = (/** @type {number} */ end) => ({ file, line: countBelow(starts, end), column: 1 });
  return { locate: (start, end) => [place(start + 1), place(end)], map };
}

/**
 * Parses a script, and decides where all that it needs goes.
 * @param {string} id
 * @param {string} code
 * @param {ReturnType<typeof locator>} origin
 * @param {Needs} needs
 * @returns {import('./cache.cjs').Layout & { followed?: Followed }}
 */
function layOut(id, code, { locate, map, isBuilt }, needs) {
  const program = require('./parser.cjs').parse(code);
  /** @type {Record<string, string>} */
  const classes = {};
  if (map && (isBuilt || require('./minified.cjs').isMinified(code)))
    require('./function-names.cjs').restoreNames(program, map, classes);
  const instrumenter = new (require('./instrument.cjs').Instrumenter)(id, code, locate, runner.showsGetters);
  if (needs.rounds) instrumenter.marks = require('./loops.cjs').markRounds(id, code, program, map);
  if (needs.counters) instrumenter.visit(program);
  let { insertions } = instrumenter;
  let followed;
  if (needs.probes && plan.inspection) {
    const prober = new (require('./probes.cjs').Prober)(id, code, { locate, map });
    prober.counters = instrumenter.counters;
    prober.run(program, plan.inspection.targets, classes);
    ({ insertions, followed } = prober);
  } else if (!needs.counters) {
    insertions = require('./loops.cjs').insertionsOf(instrumenter.marks);
  }
  return {
    insertions: insertions.sort((one, other) => one.at - other.at),
    mappings: insertions.length > 0 ? map?.mappingsAfter(insertions) : undefined,
    isModule: program.body.some((/** @type {{ type: string }} */ { type }) => /^(Import|Export)/.test(type)),
    size: instrumenter.size,
    files: [...instrumenter.outlines].map(([source, { functions, lines, branches, parameters }]) => ({
      name: relative(source),
      functions,
      lines: [...lines],
      branches,
      parameters,
    })),
    followed,
  };
}

/**
 * @param {string} id
 * @param {string} address
 * @param {string} given
 * @param {Needs} needs
 * @returns {Script}
 */
function instrument(id, address, given, needs) {
  const file = withoutQuery(address);
  const written = readFileSync(file, 'utf8').replace(/^\ufeff/, '');
  const code = given === written ? withoutTypes(file, given) : given;
  const origin = locator(address, code, written);
  const { map, sources } = origin;
  const inputs = [id, code.length, needs, runner.showsGetters, sources, map?.files, map?.payload.mappings];
  const make = () => layOut(id, code, origin, needs);
  /** @type {ReturnType<typeof layOut>} */
  const {
    insertions,
    mappings,
    size,
    isModule,
    files,
    followed = {},
  } = needs.probes ? make() : cached(address, `${code} ${map?.payload.names}`, inputs, make);
  const parts = insertions.map(({ at, text }, index) => code.slice(insertions[index - 1]?.at ?? 0, at) + text);
  const rest = code.slice(insertions.at(-1)?.at ?? 0);
  return {
    file,
    code: insertions.length > 0 ? parts.join('') + rest + (map?.commentWith(String(mappings)) ?? '') : given,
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
 * @param {string} address One of the project's scripts.
 * @param {string} code
 * @returns {Needs}
 */
function needsOf(address, code) {
  const file = withoutQuery(address);
  // In a trial, the counters serve to end an endless loop without a restart.
  const mayHang = plan.trial && existsSync(file) && LOOP.test(readFileSync(file, 'utf8'));
  const isCounted = Boolean(plan.coverage || mayHang || plan.inspection?.failing.length);
  if (!isCounted && !plan.inspection) return { counters: false, rounds: false, probes: false };
  const counters = isCounted && !isTestFile(file) && !runner.leavesOut(file);
  const rounds = plan.coverage && LOOP_OR_CALLBACK.test(code) && isTestCode(file);
  const sources =
    plan.inspection && [file, ...(SourceMap.of(file, code, runner.mapOf(address))?.files ?? [])].map(relative);
  const probes = Boolean(plan.inspection?.targets.some((target) => sources?.includes(target.file)));
  return { counters, rounds, probes };
}

/**
 * `code` with all that it needs, if it is the project's.
 * @param {string} address The script's path, perhaps with a query.
 * @param {string} code
 * @param {{ modulesOnly?: boolean }} [options] Node.js finds the names that CommonJS exports by patterns that counters would hide.
 */
function measured(address, code, { modulesOnly = false } = {}) {
  const file = withoutQuery(address);
  if (!EXTENSION.test(file) || !isOwn(file) || INSTRUMENTED.test(code)) return code;
  loaded.set(file, code);
  const needs = needsOf(address, code);
  if (!(needs.counters || needs.rounds || needs.probes) || !existsSync(file)) return code;
  const id = `f${hash(`${needs.probes ? plan.journal : plan.root}\0${needs.counters}\0${file}\0${code}`).slice(0, 12)}`;
  if (!scripts.has(id)) {
    try {
      const isNew = !existsSync(stored(id));
      const made = isNew ? instrument(id, address, code.replace(/^\ufeff/, ''), needs) : script(id);
      if (isNew) writeJson(stored(id), made);
      if (plan.coverage && needs.counters) list(id, made);
      scripts.set(id, made);
    } catch (error) {
      // A test file that cannot be marked has a row for each test all the same.
      if (!needs.counters && !needs.probes) return code;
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

module.exports = { isOwn, isTestCode, isTestFile, loaded, measured, runner, script };
