// Keeps a run of only some tests from replacing the reports that the whole run wrote, or failing a coverage threshold.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { plan } = require('./journal.cjs');

/** Where a coverage tool may write. */
const aside = `${plan.journal}.reports`;

/** @param {any} exports */
function patchC8(exports) {
  const moved = { tempDirectory: path.join(aside, 'tmp'), reportsDir: aside, checkCoverage: false, 100: false };
  const buildYargs = (/** @type {unknown[]} */ ...values) =>
    exports.buildYargs(...values).middleware(() => ({ ...moved, 'reports-dir': aside }));
  return { ...exports, buildYargs };
}

/** @param {Function} Nyc */
function patchNyc(Nyc) {
  const raw = path.join(aside, 'tmp');
  const moved = { tempDir: raw, tempDirectory: raw, reportDir: aside, checkCoverage: false };
  return new Proxy(Nyc, {
    construct: (target, [settings], kind) => Reflect.construct(target, [Object.assign(settings, moved)], kind),
  });
}

/** Jest's settings for a run that writes no report. */
const JEST_SETTINGS = {
  collectCoverage: false,
  json: false,
  outputFile: undefined,
  ...(plan.warm ? { reporters: [], bail: 0 } : { reporters: undefined }),
  testResultsProcessor: undefined,
};

/**
 * Vitest's arguments for a run that writes no report.
 * @param {string[]} words
 */
function vitestWords(words) {
  const takesValue = /^--(reporter|output-?file(\.[^=]+)?)$/i;
  const isReport = /^--(reporter|output-?file(\.[^=]+)?|coverage(\.enabled)?)(=|$)/i;
  const kept = words.filter((word, at) => !isReport.test(word) && !takesValue.test(words[at - 1] ?? ''));
  const reporter = plan.warm ? path.join(__dirname, 'warm-reporter.mjs') : 'default';
  // Vitest 1 would take `=false` for a word, which is true.
  return [...kept, `--reporter=${reporter}`, '--no-coverage.enabled'];
}

/** Discards what `node --test` sends to the files of `--test-reporter-destination`. */
function discardDestinations() {
  const options = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? '').split(' ')];
  const words = options.flatMap((word) => word.split(/(?<=^--test-reporter-destination)=/));
  const files = words.filter((_, at) => words[at - 1] === '--test-reporter-destination');
  if (files.length === 0) return;
  fs.open = new Proxy(fs.open, {
    apply: (open, self, [file, ...rest]) =>
      Reflect.apply(open, self, [files.includes(file) ? `${aside}.log` : file, ...rest]),
  });
}

module.exports = { JEST_SETTINGS, discardDestinations, patchC8, patchNyc, vitestWords };
