// Measures the ES modules that another tool's hooks load. Node.js runs this on its thread for hooks.

import loaders from './loaders.cjs';

/** @type {import('node:module').LoadHook} */
export const load = async (url, context, next) =>
  /** @type {any} */ (loaders.measuredLoad(url, await next(url, context)));
