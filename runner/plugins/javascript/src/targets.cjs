// Finds the functions of a script whose calls are to be recorded.
'use strict';

const { childrenOf, functionName } = require('./function-names.cjs');
const { relative } = require('./journal.cjs');
const { isFunction } = require('./variables.cjs');

/**
 * @typedef {import('./function-names.cjs').Node} Node
 * @typedef {{ target: number, file: string, path: Node[] }} Found `path` leads from the program down to the function.
 */

/**
 * For each target, the function with the most lines in common with it. Of several on the same lines, its name decides.
 * @param {Node} program
 * @param {import('./instrument.cjs').Locate} locate
 * @param {import('./journal.cjs').Target[]} targets
 */
function findTargets(program, locate, targets) {
  /** @type {Map<number, Found & { fit: number }>} */
  const best = new Map();
  /** @type {Node[]} */
  const path = [];
  const visit = (/** @type {Node} */ node) => {
    const parent = path.at(-1);
    path.push(node);
    const [first, last] = (isFunction(node) && locate(parent?.key ? parent.start : node.start, node.end)) || [];
    targets.forEach((target, index) => {
      if (!first || !last || relative(first.file) !== target.file) return;
      const end = last.file === first.file ? Math.max(first.line, last.line) : first.line;
      const common = Math.min(end, target.last) - Math.max(first.line, target.first) + 1;
      const share = common / (Math.max(end, target.last) - Math.min(first.line, target.first) + 1);
      const fit = share + (functionName(path, false) === target.function ? 0.01 : 0);
      if (fit > (best.get(index)?.fit ?? 0.49))
        best.set(index, { target: index, file: first.file, path: [...path], fit });
    });
    childrenOf(node).forEach(visit);
    path.pop();
  };
  visit(program);
  return [...best.values()];
}

module.exports = { findTargets };
