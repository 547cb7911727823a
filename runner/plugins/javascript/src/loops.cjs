// Finds the loops in test code whose rounds are each checked, and marks where a round begins and where it has passed.
//
// A round that throws never gets to its last mark, so no `try` is needed, and no error takes another way.
'use strict';

const { childrenOf, spelled } = require('./function-names.cjs');
const { pinsIn } = require('./instrument.cjs');
const { declaredBy, isFunction, leavesOf } = require('./variables.cjs');

/**
 * @typedef {import('./function-names.cjs').Node} Node
 * @typedef {{ start: number, before: string, end: number, after: string }} Mark The text that goes around a node.
 * @typedef {{ owner: Node, body: Node, labels: string[], jumps: Node[] }} Loop Its `owner` is a statement or a callback.
 */

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;
const ITERATOR = /(^|\.)(forEach|each)$/;
/** The names of assertions, and of helpers that hold some. */
const CHECKS = [
  /(^|[._])(assert|expect|should)|^(check|verify)(?![a-z])|^test[A-Z_]|^t\.(?!test|diagnostic|log|mock)/,
  /^(ok|fail|(not)?(deep)?(strict)?equal|(doesNot)?(match|throws?|rejects?))$/i,
];
/** A call that makes a test or a subtest, which is a row already. */
const DEFINITION = /^(\w+\.)?[fx]?(it|test|describe|suite|context|specify)(\.\w+)*$/;
const MODULE = /^(__vi\w+|import_\w+|_\w+|\w+_\d+)\.(default\.)?/;
const MOST_VARIABLES = 6;

/** @type {(node: Node) => string} What a call calls, without the module that a compiler has put before it. */
const calleeOf = ({ callee }) =>
  callee.callee
    ? calleeOf(callee)
    : spelled(callee).replace(MODULE, (module) => (/assert/i.test(module) ? 'assert.' : ''));

/** @type {(node: Node, test: (node: Node) => boolean) => boolean} */
const holds = (node, test) => test(node) || childrenOf(node).some((child) => holds(child, test));

/** @param {Node} node */
const definesTest = (node) =>
  node.type === 'CallExpression' && node.arguments.some(isFunction) && DEFINITION.test(calleeOf(node));

/** @type {(node: Node) => boolean} Whether other code may run before this has ended. */
const suspends = (node) =>
  /^(Await|Yield)/.test(node.type) || node.await || (!isFunction(node) && childrenOf(node).some(suspends));

/**
 * The variables that tell a loop's rounds apart, and that can be read as a round begins.
 * @param {Loop} loop
 */
function variablesOf({ owner, body }) {
  const head = owner.left ?? owner.init;
  const assigned = head?.declarations ? declaredBy(head) : leavesOf(head?.operator === '=' ? head.left : head);
  // A callback's later parameters are an index, a key or the whole table.
  const named = isFunction(owner) ? owner.params.slice(0, 2).flatMap(leavesOf) : assigned;
  const hidden = body.type === 'BlockStatement' ? body.body.flatMap(declaredBy).map(({ name = '' }) => name) : [];
  /** @type {string[]} */
  const names = named.flatMap((/** @type {Node} */ one) => (one.type === 'Identifier' ? [one.name] : []));
  return names.filter((name) => !name.startsWith('_') && !hidden.includes(name)).slice(0, MOST_VARIABLES);
}

class Finder {
  /** @type {Loop[]} A loop comes before those within it. */
  loops = [];
  /** @type {Map<string, Node>} The script's functions. */
  #functions = new Map();
  /** @type {Set<Node | string>} Those that are called for each item of a list, or their names. */
  #callbacks = new Set();
  /** @type {Map<Node, boolean>} */
  #checking = new Map();

  /** @param {Node} program */
  constructor(program) {
    this.#list(program);
    this.#functions.forEach((named, name) => this.#callbacks.has(name) && this.#callbacks.add(named));
    this.#visit(program, [], []);
    this.loops = this.loops.filter(({ body }) => this.#checks(body) && !holds(body, definesTest));
  }

  /** @param {Node} node */
  #list(node) {
    const value = node.init ?? node;
    if (node.id?.name && isFunction(value)) this.#functions.set(node.id.name, value);
    if (node.type === 'CallExpression' && ITERATOR.test(node.callee.property?.name ?? calleeOf(node)))
      for (const argument of node.arguments) this.#callbacks.add(argument.name ?? argument);
    for (const child of childrenOf(node)) this.#list(child);
  }

  /**
   * Whether there is an assertion in this, or in a function of the script that it calls.
   * @param {Node} body
   * @returns {boolean}
   */
  #checks(body) {
    const isCheck = (/** @type {Node} */ node) => {
      if (node.type !== 'CallExpression') return node.type === 'ThrowStatement' || node.property?.name === 'should';
      const helper = this.#functions.get(node.callee.name);
      return CHECKS.some((name) => name.test(calleeOf(node))) || (helper !== undefined && this.#checks(helper.body));
    };
    // A function may call itself.
    if (!this.#checking.has(body)) this.#checking.set(body, false).set(body, holds(body, isCheck));
    return Boolean(this.#checking.get(body));
  }

  /** @param {Node} node */
  #isCallback(node) {
    return !node.generator && this.#callbacks.has(node);
  }

  /**
   * @param {Node} node
   * @param {Loop[]} around What a jump from here can leave, the innermost first. A `switch` or a label has no body.
   * @param {string[]} labels Its own.
   */
  #visit(node, around, labels) {
    if (node.type === 'Identifier' || node.type === 'Literal') return;
    if (/^(Break|Continue|Return)Statement$/.test(node.type)) {
      const isTarget = (/** @type {Loop} */ { owner, labels: names }) =>
        node.label
          ? names.includes(node.label.name)
          : node.type !== 'ReturnStatement' && (LOOP.test(owner.type) || (node.type[0] === 'B' && owner.cases));
      for (const left of around.slice(0, around.findIndex(isTarget) + 1 || undefined)) left.jumps.push(node);
    }
    const entry = { owner: node, body: node.body, labels, jumps: [] };
    const own = node.type === 'LabeledStatement' ? [...labels, node.label.name] : [];
    if (isFunction(node)) around = this.#isCallback(node) ? [entry] : [];
    else if (LOOP.test(node.type) || node.cases) around = [entry, ...around];
    else if (own.length > 0) around = [{ ...entry, labels: own }, ...around];
    if (around[0] === entry && !node.cases) this.loops.push(entry);
    for (const child of childrenOf(node)) this.#visit(child, around, own);
  }
}

/**
 * Says where text may go without changing a message: not before code that was written on another line, since a runner
 * that keeps its own source map would then report the wrong one.
 * @param {string} code
 * @param {Node} program
 * @param {import('./source-map.cjs').SourceMap} [map]
 * @returns {(at: number) => boolean}
 */
function freePlaces(code, program, map) {
  const isPinned = pinsIn(code);
  // tsx puts a script on one line, and leaves it to Node.js to read the map that comes with the marks.
  const isOneLine = !code.slice(program.body[0].start, program.body.at(-1).end).includes('\n');
  return (at) => {
    if (isPinned(at)) return false;
    const end = code.indexOf('\n', at);
    const rest = code.slice(at, end < 0 ? undefined : end);
    if (!map || isOneLine || !/[\w$]/.test(rest)) return true;
    return map.isFromOneLine(at + rest.search(/[\w$]/), at + rest.search(/\W*$/));
  };
}

/**
 * @param {Loop} loop
 * @param {string} site What the loop is known by.
 * @param {string} round The variable that holds the round.
 * @returns {Mark}
 */
function markOf(loop, site, round) {
  const { owner, body } = loop;
  const names = variablesOf(loop);
  const begin = `__xt.round("${site}",${Number(owner.async || suspends(body))},"${names}",[${names}])`;
  const { start, end } = body;
  if (owner.expression) return { start, before: `__xt.passed(${begin},(`, end, after: '))' };
  const [before, after] = [`const ${round}=${begin};`, `;__xt.passed(${round})`];
  if (!isFunction(owner)) return { start, before: `{${before}`, end, after: `${after}}` };
  const directive = body.body.findLast((/** @type {Node} */ one) => one.directive);
  return { start: directive?.end ?? start + 1, before: `;${before}`, end: end - 1, after };
}

/**
 * A `break`, `continue` or `return` passes the rounds that it leaves.
 * @param {Node} jump
 * @param {string[]} rounds The outermost comes first.
 * @returns {Mark}
 */
function markOfJump(jump, rounds) {
  const { start, end } = jump.argument ?? jump;
  const calls = rounds.map((round) => `__xt.passed(${round}`);
  return jump.argument
    ? { start, before: `${calls.join(',')},(`, end, after: ')'.repeat(rounds.length + 1) }
    : { start, before: `{${calls.reverse().join(');')});`, end, after: '}' };
}

/**
 * The marks for a script of test code, by the nodes that they go around.
 * @param {string} id The script's name.
 * @param {string} code
 * @param {Node} program
 * @param {import('./source-map.cjs').SourceMap} [map]
 */
function markRounds(id, code, program, map) {
  /** @type {Map<Node, Mark>} */
  const marks = new Map();
  /** @type {Map<Node, string[]>} */
  const jumps = new Map();
  const { loops } = new Finder(program);
  if (loops.length === 0) return marks;
  const isFree = freePlaces(code, program, map);
  loops.forEach((loop, number) => {
    const mark = markOf(loop, `${id}_${number}`, `__xr${number}`);
    const places = [mark, ...loop.jumps.map((jump) => jump.argument ?? jump)];
    if (loop.jumps.includes(loop.body) || !places.every(({ start, end }) => isFree(start) && isFree(end))) return;
    marks.set(loop.body, mark);
    for (const jump of loop.jumps) jumps.set(jump, [...(jumps.get(jump) ?? []), `__xr${number}`]);
  });
  jumps.forEach((rounds, jump) => marks.set(jump.argument ?? jump, markOfJump(jump, rounds)));
  return marks;
}

/**
 * The marks as insertions, for a script that has no counters.
 * @param {Map<Node, Mark>} marks
 */
function insertionsOf(marks) {
  const outerFirst = [...marks.values()].sort((one, other) => one.start - other.start || other.end - one.end);
  const closings = outerFirst.map(({ end, after }) => ({ at: end, text: `/*<*/${after}/*>*/` })).reverse();
  return [...closings, ...outerFirst.map(({ start, before }) => ({ at: start, text: `/*<*/${before}/*>*/` }))];
}

module.exports = { insertionsOf, markRounds };
