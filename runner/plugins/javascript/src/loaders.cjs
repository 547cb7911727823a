// Measures the scripts that Node.js itself loads, after any other tool has compiled them.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');

const { expose } = require('./counters.cjs');
const { isOwn, measured } = require('./scripts.cjs');

/** @typedef {{ format?: string | null, source?: string | ArrayBuffer | NodeJS.TypedArray | null }} Loaded */

/**
 * What a `load` hook got, with counters.
 * @param {string} url
 * @param {Loaded} loaded
 * @returns {Loaded}
 */
function measuredLoad(url, loaded) {
  if (
    !url.startsWith('file:') ||
    !loaded.source ||
    !/^(module|commonjs)/.test(loaded.format ?? '') ||
    !isOwn(fileURLToPath(url))
  )
    return loaded;
  const code = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
  return { ...loaded, source: measured(fileURLToPath(url), code, { modulesOnly: true }) };
}

/**
 * Whether Node's loader of ES modules is reading one of the project's files.
 * @param {unknown} file
 * @param {Function} reader
 * @returns {file is URL}
 */
function isBeingImported(file, reader) {
  if (!(file instanceof URL) || file.protocol !== 'file:' || !isOwn(fileURLToPath(file))) return false;
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{ stack?: string }} */
  const holder = {};
  Object.assign(Error, { stackTraceLimit: 1, prepareStackTrace: undefined });
  Error.captureStackTrace(holder, reader);
  const found = String(holder.stack).includes('node:internal/modules/');
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return found;
}

let attached = false;

/**
 * Starts measuring. Where no tool has hooks of its own, ES modules are met as they are read, because a hook costs a thread
 * on Node.js 20 and changes how CommonJS loads on later versions. Where one has, ours goes around it.
 * @param {(code: string) => void} [look] Sees each of the project's scripts before it runs.
 */
function attach(look = () => {}) {
  if (attached) return;
  attached = true;
  expose();
  let hooked = false;
  /** @type {<T extends string | Buffer>(file: URL, source: T) => T} */
  const read = (file, source) => {
    look(String(source));
    const code = measured(fileURLToPath(file), String(source), { modulesOnly: true });
    return /** @type {any} */ (typeof source === 'string' ? code : Buffer.from(code));
  };
  /** @type {(reader: any, then: (file: URL, result: any) => unknown) => any} */
  const watch = (reader, then) => {
    /** @type {(target: Function, self: unknown, values: unknown[]) => unknown} */
    const apply = (target, self, values) => {
      const [file, result] = [values[0], Reflect.apply(target, self, values)];
      return !hooked && isBeingImported(file, apply) ? then(file, result) : result;
    };
    return new Proxy(reader, { apply });
  };
  fs.readFileSync = watch(fs.readFileSync, read);
  fs.promises.readFile = watch(fs.promises.readFile, async (file, result) => read(file, await result));

  const internals = /** @type {any} */ (Module);
  const { _compile: compile } = internals.prototype;
  internals.prototype._compile = function (
    /** @type {string} */ code,
    /** @type {string} */ file,
    /** @type {unknown[]} */ ...rest
  ) {
    if (isOwn(file)) look(code);
    return compile.call(this, measured(file, code), file, ...rest);
  };

  const { register, registerHooks } = internals;
  const goAround = () => {
    hooked = true;
    register(new URL('load-hook.mjs', pathToFileURL(__filename)));
  };
  if (register) {
    internals.register = (/** @type {unknown[]} */ ...values) => {
      register(...values);
      goAround();
    };
    if (/(^|\s)--(experimental-)?loader\b/.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '))) goAround();
  }
  if (registerHooks) {
    internals.registerHooks = (/** @type {{ load?: Function }} */ hooks) => {
      const registered = registerHooks(hooks);
      if (hooks.load) {
        hooked = true;
        registerHooks({
          load(/** @type {string} */ url, /** @type {object} */ context, /** @type {Function} */ next) {
            const loaded = next(url, context);
            // What `require` loads may be compiled further, and comes to `_compile` in the end.
            return loaded.format?.startsWith('module') ? measuredLoad(url, loaded) : loaded;
          },
        });
      }
      return registered;
    };
  }
  Module.syncBuiltinESMExports();
}

module.exports = { attach, measuredLoad };
