// Undoes what a minifier has done to a function's statements: it joins them into expressions, and turns conditions round.
'use strict';

/** @typedef {import('./function-names.cjs').Node} Node */

/** @param {string} code A script that has a source map. Only a minifier writes `!0` for `true`. */
const isMinified = (code) => /[(=,:?n]![01]\b/.test(code);

/**
 * The parts of an expression that were statements.
 * @param {Node} node
 * @param {boolean} isUsed Whether its value is.
 * @returns {Node[]}
 */
function joinedIn(node, isUsed) {
  /** @type {(part: Node, isUsed: boolean) => Node[]} */
  const withParts = (part, isUsed) => [...(part.expressions && !part.quasis ? [] : [part]), ...joinedIn(part, isUsed)];
  if (node.type === 'SequenceExpression')
    return node.expressions.flatMap((/** @type {Node} */ one) => withParts(one, isUsed && one.end === node.end));
  if (node.type === 'ConditionalExpression')
    return [node.consequent, node.alternate].flatMap((arm) => withParts(arm, isUsed));
  return node.type === 'LogicalExpression' && !isUsed ? withParts(node.right, false) : [];
}

/**
 * The parts of a statement that are steps of their own.
 * @param {Node} statement
 */
function partsOf(statement) {
  const whole = statement.expression ?? statement.argument ?? (statement.consequent && statement.test);
  const parts = whole ? joinedIn(whole, !statement.expression) : [];
  // A condition's own `?:` is no statement.
  return { parts: whole?.type === 'ConditionalExpression' && statement.test ? [] : parts, whole };
}

/** @param {string} condition Its operators that decide its sense. */
const senseOf = (condition) =>
  condition
    .replace(/(['"`])(\\.|.)*?\1|![01]\b/g, '')
    .match(/[!=]=|(?<![\w)\]])!|&&|\|\||[<>]/g)
    ?.join(' ');

/**
 * Whether a condition is sure to come out as its source's does.
 * @param {string} condition
 * @param {string} source From the start of the line on which it was written.
 */
function keepsSense(condition, source) {
  const start = /^[^\n]*?\b(if|while)\s*\(/.exec(source)?.[0].length;
  for (let at = start ?? source.length, depth = 1; at < source.length; at++) {
    depth += Number(source[at] === '(') - Number(source[at] === ')');
    if (depth === 0) return senseOf(source.slice(start, at)) === senseOf(condition);
  }
  return false;
}

module.exports = { isMinified, keepsSense, partsOf };
