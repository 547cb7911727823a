// Formats a failure, and tells when an assertion library is doing the same.
'use strict';

const { existsSync } = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { inspect, stripVTControlCharacters } = require('node:util');

const { relative } = require('./journal.cjs');
const { isOwn, loaded } = require('./scripts.cjs');
const { SourceMap } = require('./source-map.cjs');

const FRAME = /^\s+at (?:(.*?) \()?(?:async )?((?!node:)[^(].*?)(?:\?[^/]*)?:(\d+):(\d+)\)?$/;
/** Modules that do nothing but format failures. */
const FORMATTING_MODULE =
  /[\\/](jest-matcher-utils|jest-diff|jest-message-util)[\\/]|^node:internal\/assert\/assertion_error/;
const LIBRARY = /node_modules[\\/](chai|should[^\\/]*|expect|expect\.js|vitest|@vitest|mocha)[\\/]/;
const FORMATTING_FUNCTION =
  /^((get )?message|getMessage|generateMessage|objDisplay|processError|stringify|inspect|diff|printDiffOrStringify)(\$?\d+)?$/;
const MOST_CAUSES = 5;
/** The characters that are kept of two values on each side of their first difference, and the lines of a diff. */
const [AROUND, MOST_DIFF_LINES] = [80, 2000];
/** How Chai and Vitest word an assertion of equality, and its opposite. */
const EQUALITY = / to ((deeply |strictly )?equal|match object) |Object\.is equality|^Snapshot .* mismatched/;
const NEGATION = / (not to|to not) (be|deeply|strictly|equal|match) /;

/**
 * The frames of the stack below a call of `top`. Nothing if a test has frozen or replaced `Error`.
 * @param {Function} top
 * @param {number} most
 * @returns {NodeJS.CallSite[]}
 */
function sitesBelow(top, most) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{ stack?: NodeJS.CallSite[] }} */
  const holder = {};
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = most;
    Error.captureStackTrace(holder, top);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } catch {
    return [];
  } finally {
    Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  }
}

/**
 * Whether a method runs only so that an assertion can show a value.
 * @param {Function} hook What the method has just called.
 */
function isFormattingFailure(hook) {
  // A whole stack is slow to take, and most calls come from the project itself.
  if (loaded.has(sitesBelow(hook, 2)[1]?.getFileName() ?? '')) return false;
  return sitesBelow(hook, 60).some((site) => {
    const file = site.getFileName() ?? '';
    return (
      FORMATTING_MODULE.test(file) || (FORMATTING_FUNCTION.test(site.getFunctionName() ?? '') && LIBRARY.test(file))
    );
  });
}

/** @type {Map<string, SourceMap | undefined>} By a script's code. */
const maps = new Map();

/**
 * A frame in the project's own code, at the place where that was written. Runners map the frames of what they compile
 * themselves, which leaves those that name a compiled file.
 * @param {string} text
 */
function frame(text) {
  const [, name, address, line, column] = FRAME.exec(text) ?? [];
  if (!address) return [];
  const file = address.startsWith('file:') ? fileURLToPath(address) : path.resolve(address);
  const code = loaded.get(file) ?? '';
  if (!maps.has(code)) maps.set(code, SourceMap.of(file, code));
  const map = maps.get(code);
  const origin = map && !map.files.includes(file) ? map.origin(Number(line), Number(column)) : undefined;
  const place = origin && existsSync(origin.file) ? origin : { file, line, column };
  const where = `${relative(place.file)}:${place.line}:${place.column}`;
  return isOwn(place.file) && existsSync(place.file) ? [name ? `    at ${name} (${where})` : `    at ${where}`] : [];
}

/**
 * The values that an assertion of equality compared, where its message may have cut them short or left them out.
 * @param {any} error
 * @returns {string[]}
 */
function compared(error) {
  const isEquality =
    error.code === 'ERR_ASSERTION'
      ? /^(==|deepEqual)$/.test(error.operator) ||
        (!error.generatedMessage && /^(deepS|s)trictEqual$/.test(error.operator))
      : EQUALITY.test(error.message) && !NEGATION.test(error.message);
  // `assert.ok` counts as a comparison with true.
  if (!isEquality || (error.operator === '==' && error.expected === true)) return [];
  // Vitest has made a diff, and has replaced the values with text.
  if (typeof error.diff === 'string' && error.diff.includes('\n')) {
    const lines = stripVTControlCharacters(error.diff).split('\n', MOST_DIFF_LINES);
    return lines.filter((line) => line !== '');
  }
  if (!('actual' in error || 'expected' in error)) return [];
  const whole = { depth: 20, maxArrayLength: 10_000, maxStringLength: null, breakLength: Infinity, compact: true };
  const [expected, actual] = [error.expected, error.actual].map((value) =>
    inspect(value, { ...whole, customInspect: false, sorted: true }).replaceAll(/\n\s*/g, ' '),
  );
  let shared = 0;
  while (shared < expected.length && expected[shared] === actual[shared]) shared++;
  const around = (/** @type {string} */ text) => text.slice(Math.max(shared - AROUND, 0), shared + AROUND);
  return expected === actual ? [] : [`expected: ${around(expected)}`, `actual: ${around(actual)}`];
}

/**
 * The frames of a stack that has overflowed, from a fixed place in their cycle. Where it overflows is a matter of chance.
 * @param {string[]} frames
 */
function fromCycle(frames) {
  const [first] = frames.filter((text, at) => frames.includes(text, at + 1)).sort();
  return frames.slice(Math.max(0, frames.indexOf(first)));
}

/**
 * Whatever was thrown, as a message and the frames that lie in the project.
 * @param {any} error
 * @param {number} [depth] How many errors this one is the cause of.
 * @returns {string}
 */
function describe(error, depth = 0) {
  try {
    if (typeof error?.message !== 'string')
      return typeof error === 'string' ? error : inspect(error, { customInspect: false });
    const kind =
      typeof error.name === 'string' && !/^(Error|JestAssertionError)$/.test(error.name) ? `${error.name}: ` : '';
    const stack = stripVTControlCharacters(String(error.stack ?? '').replace(error.message, ''));
    const frames = stack.split('\n').flatMap(frame);
    const hasOverflowed = error.message === 'Maximum call stack size exceeded';
    const lines = [
      kind + stripVTControlCharacters(error.message).trimEnd(),
      ...(hasOverflowed ? fromCycle(frames) : frames),
    ];
    lines.push(...compared(error).map((line) => `» ${line}`));
    if (error.cause && depth < MOST_CAUSES) lines.push(`Caused by: ${describe(error.cause, depth + 1)}`);
    return lines.join('\n');
  } catch {
    return 'it threw a value that cannot be shown';
  }
}

/**
 * The places in the project that a description names, the innermost first.
 * @param {string} description
 * @returns {{ file: string, line: number }[]}
 */
const placesIn = (description) =>
  description.split('\n').flatMap((text) => {
    const [, , file, line] = FRAME.exec(text) ?? [];
    return file ? [{ file, line: Number(line) }] : [];
  });

/** @param {any} error Whether this is an error with a stack, and not that of an assertion. */
const isUnexpected = (error) => Boolean(error?.stack) && !/Assertion/.test(error.name) && !error.matcherResult;

module.exports = { describe, isFormattingFailure, isUnexpected, placesIn, sitesBelow };
