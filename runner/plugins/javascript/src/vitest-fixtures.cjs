// Credits a fixture of a whole file or worker to all their tests, though Vitest sets it up within the first that uses it.
//
// No method of the runner is called for a fixture. But Vitest keeps the promise of such a one in a `WeakMap`: it looks
// there just before it calls the fixture's function, and puts the promise there just after.
'use strict';

const { isPromise, isProxy } = require('node:util').types;

const { divert, settle } = require('./accounts.cjs');
const { loaded } = require('./scripts.cjs');

/** @typedef {import('./accounts.cjs').Account} Account */

const WIDE_SCOPE = /\bscope["']?\s*:\s*["'`](file|worker)/;
const watched = new WeakSet();
/** @type {(scope: string) => Account | undefined} */
let accountOf;

/** @param {any} key Its scope, if it is such a fixture. */
function scopeOf(key) {
  if (typeof key !== 'object' || key === null || isProxy(key)) return undefined;
  const scope = Object.getOwnPropertyDescriptor(key, 'scope')?.value;
  return scope === 'file' || scope === 'worker' ? String(scope) : undefined;
}

/**
 * Starts to watch, if the project has such a fixture, since that slows every `WeakMap`.
 * @param {WeakMap<object, unknown>} prototype That of the runner's realm.
 * @param {typeof accountOf} find Gives the account of the running file or of this worker.
 */
function watchFixtures(prototype, find) {
  accountOf = find;
  if (watched.has(prototype) || ![...loaded.values()].some((code) => WIDE_SCOPE.test(code))) return;
  watched.add(prototype);
  prototype.has = new Proxy(prototype.has, {
    apply(has, self, values) {
      if (scopeOf(values[0])) settle();
      return Reflect.apply(has, self, values);
    },
  });
  prototype.set = new Proxy(prototype.set, {
    apply(set, self, values) {
      const scope = isPromise(values[1]) && scopeOf(values[0]);
      const account = scope && accountOf(scope);
      if (account) {
        const end = divert(account);
        values[1].then(end, end);
      }
      return Reflect.apply(set, self, values);
    },
  });
}

module.exports = { watchFixtures };
