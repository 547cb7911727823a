// Measures the scripts that Jest and Vitest compile and run themselves, through `node:vm`.
'use strict';

const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');

const { expose } = require('./counters.cjs');
const { measured } = require('./scripts.cjs');

/** The function that Vitest, or Jest before version 30, puts around a module. Other scripts are the tests' own business. */
const WRAPPER = /^(?:'use strict';async \([^)]*\)=>\{\{|\(\{"Object\.<anonymous>":function\([^)]*\)\{)/;

/** @type {Map<string, string>} The scripts with counters, whole, by file. */
const compiled = new Map();

/** @type {(file: string, code: string) => string} */
function kept(file, code) {
  if (code.includes('__xt.')) compiled.set(file, code);
  return code;
}

/**
 * @param {unknown} code
 * @param {{ filename?: string } | undefined} options
 */
function measuredWithin(code, options) {
  if (typeof code !== 'string' || !options?.filename) return code;
  const head = WRAPPER.exec(code)?.[0];
  const end = code.lastIndexOf('\n}}');
  if (!head) return code;
  return kept(options.filename, head + measured(options.filename, code.slice(head.length, end)) + code.slice(end));
}

/**
 * Has `change` see the arguments of each call of one of vm's functions or classes.
 * @param {object} holder
 * @param {string} name
 * @param {(...values: any[]) => unknown[]} change
 */
function intercept(holder, name, change) {
  const original = Reflect.get(holder, name);
  if (!original) return;
  Reflect.set(
    holder,
    name,
    new Proxy(original, {
      apply: (target, self, values) => Reflect.apply(target, self, change(...values)),
      construct: (target, values, kind) => Reflect.construct(target, change(...values), kind),
    }),
  );
}

let attached = false;

/** @param {(global: import('./vitest.cjs').Realm) => void} [onSandbox] Sees each sandbox before its first script runs. */
function attach(onSandbox) {
  if (attached) return;
  attached = true;
  expose();
  require('./v8-coverage.cjs').mendInspector(compiled);
  intercept(vm.Script.prototype, 'runInContext', (context, ...rest) => {
    if (vm.isContext(context) && expose(context)) onSandbox?.(vm.runInContext('({ Object, WeakMap })', context));
    return [context, ...rest];
  });
  intercept(vm, 'Script', (code, options) => [measuredWithin(code, options), options]);
  intercept(vm, 'runInThisContext', (code, options) => [measuredWithin(code, options), options]);
  intercept(vm, 'runInContext', (code, context, options) => [measuredWithin(code, options), context, options]);
  intercept(vm, 'compileFunction', (code, names, options) => {
    if (!options?.parsingContext || !options.filename || names?.[0] !== 'module') return [code, names, options];
    expose(options.parsingContext);
    return [kept(options.filename, measured(options.filename, code)), names, options];
  });
  intercept(vm, 'SourceTextModule', (code, options) => {
    if (!options?.context || !options.identifier) return [code, options];
    expose(options.context);
    return [kept(options.identifier, measured(options.identifier, code)), options];
  });
  syncBuiltinESMExports();
}

module.exports = { attach };
