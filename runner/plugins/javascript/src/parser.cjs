// Parses a script with Acorn.
//
// Node.js has no public parser, and a project need not have one. So this takes the copy of Acorn that Node.js keeps for
// its own use, and checks that it is there. If it is not, the project's own serves. With neither, the tests run unmeasured.
'use strict';

const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const { plan } = require('./journal.cjs');

/** @typedef {import('./function-names.cjs').Node} Node */

class NoParser extends Error {}

/** @type {{ parse(code: string, options: object): Node } | undefined} */
let acorn;
/** V8's code for Acorn, which the first process to parse a script leaves for the others. */
const COMPILED = path.join(__dirname, `acorn-${process.version}`);
/** @type {vm.Script | undefined} Acorn, while its code is still to be left. */
let unsaved;

/** Acorn: the copy that Node.js has for its own use, which knows the syntax of that version, or else the project's. */
function loadAcorn() {
  const noDeprecation = Reflect.get(process, 'noDeprecation');
  try {
    Reflect.set(process, 'noDeprecation', true);
    const source = Reflect.get(process, 'binding')('natives')['internal/deps/acorn/acorn/dist/acorn'];
    const exports = {};
    const cachedData = existsSync(COMPILED) ? readFileSync(COMPILED) : undefined;
    const script = new vm.Script(`(function (exports, module) {${source}\n})`, { cachedData });
    script.runInThisContext()(exports, {});
    if ('parse' in exports) {
      if (!cachedData) unsaved = script;
      return exports;
    }
  } catch {
    // This Node.js keeps its copy to itself.
  } finally {
    Reflect.set(process, 'noDeprecation', noDeprecation);
  }
  try {
    return createRequire(path.join(plan.root, 'package.json'))('acorn');
  } catch {
    throw new NoParser(`crosstab finds no JavaScript parser in Node.js ${process.versions.node}`);
  }
}

/**
 * Parses a module, a script, or the body of the function that a loader makes of either.
 * @param {string} code
 * @returns {Node}
 */
function parse(code) {
  const parser = (acorn ??= loadAcorn());
  const lenient = {
    ecmaVersion: 'latest',
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    checkPrivateFields: false,
  };
  const [likely, other] = /^(import|export)\b/m.test(code) ? ['module', 'script'] : ['script', 'module'];
  try {
    return parser.parse(code, { ...lenient, sourceType: likely });
  } catch (error) {
    try {
      return parser.parse(code, { ...lenient, allowAwaitOutsideFunction: other === 'module', sourceType: other });
    } catch {
      throw error;
    }
  } finally {
    if (unsaved) {
      const draft = `${COMPILED}.${process.pid}.${require('node:worker_threads').threadId}`;
      writeFileSync(draft, unsaved.createCachedData());
      renameSync(draft, COMPILED);
      unsaved = undefined;
    }
  }
}

module.exports = { NoParser, parse };
