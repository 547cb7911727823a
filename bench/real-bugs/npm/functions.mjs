// Compares a function in two releases, statement by statement and whatever the layout.

import { library } from './releases.mjs';

/** @type {typeof import('acorn')} */
const acorn = library('acorn');
/** @type {typeof import('diff')} */
const { diffArrays } = library('diff');

/**
 * @typedef {import('acorn').Node & { loc: import('acorn').SourceLocation } & Record<string, any>} Node
 * @typedef {{ text: string, lines: number[] }} Statement
 * @typedef {{ at: number, removed: number, added: number }} Edit
 */

const LAYOUT = new Set(['start', 'end', 'loc', 'raw']);

/** @type {(node: Node) => Node[]} */
const children = (node) =>
  Object.values(node)
    .flat()
    .filter((child) => typeof child?.type === 'string');
/** @type {(node: Node) => boolean} */
const isStatement = (node) => /(Statement|Declaration|SwitchCase)$/.test(node?.type);

/**
 * The functions that have a name, by the names of those around them and their own. Two with one name are left out.
 * @param {string} source
 */
export function functions(source) {
  /** @type {Map<string, Node | undefined>} */
  const found = new Map();
  /** @type {(node: Node, parent: Node, prefix: string) => void} */
  const walk = (node, parent, prefix) => {
    const holder =
      parent.type === 'AssignmentExpression'
        ? parent.left
        : (parent.key ?? (parent.init === node ? parent.id : undefined));
    const named = /Function|^Class(Declaration|Expression)/.test(node.type) ? (holder ?? node.id) : undefined;
    const name =
      named &&
      prefix +
        source
          .slice(named.start, named.end)
          .replace('.prototype', '')
          .replaceAll(/[^\w$.]/g, '');
    if (name && node.body.type === 'BlockStatement') found.set(name, found.has(name) ? undefined : node);
    for (const child of children(node)) walk(child, node, name ? `${name}.` : prefix);
  };
  const options = { locations: true, allowReturnOutsideFunction: true, allowImportExportEverywhere: true };
  const program = /** @type {Node} */ (acorn.parse(source, { ecmaVersion: 'latest', ...options }));
  walk(program, program, '');
  return new Map([...found].flatMap(([name, node]) => (node ? [[name, node]] : [])));
}

/**
 * The statements within a node, in order. Each has its own text and lines, without those of the statements that it holds.
 * @param {Node} node
 * @returns {Statement[]}
 */
function statements(node) {
  const within = children(node).flatMap(statements);
  if (!isStatement(node) || /^(Block|Empty)/.test(node.type) || node.directive) return within;
  const text = JSON.stringify(node, (key, value) => {
    if (LAYOUT.has(key) || (key === 'kind' && /^(var|let|const)$/.test(value))) return undefined;
    if (Array.isArray(value)) return value.filter((item) => !isStatement(item));
    if (typeof value === 'bigint') return String(value);
    return value !== node && isStatement(value) ? undefined : value;
  });
  const first = node.loc.start.line;
  const last = within.length > 0 ? Math.max(first, within[0].lines[0] - 1) : node.loc.end.line;
  return [{ text, lines: Array.from({ length: last - first + 1 }, (_, at) => first + at) }, ...within];
}

/**
 * What turns the statements of one function into those of another.
 * @param {Node} was
 * @param {Node} now
 */
export function edits(was, now) {
  const [before, after] = [was, now].map((node) => statements(node.body).map(({ text }) => text));
  /** @type {Edit[]} */
  const found = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(before, after)) {
    if (added || removed) {
      const last = found.at(-1);
      const edit = last && last.at + last.removed === at ? last : { at, removed: 0, added: 0 };
      if (edit !== last) found.push(edit);
      edit[added ? 'added' : 'removed'] += count;
    }
    if (!added) at += count;
  }
  return found;
}

/**
 * @param {string} source
 * @param {string} name
 */
function find(source, name) {
  const node = functions(source).get(name);
  if (!node) throw new Error(`there is no function ${name}`);
  return node;
}

/**
 * `fixed`, with the body that the function had in `old`.
 * @param {string} old
 * @param {string} fixed
 * @param {string} name
 */
export function revert(old, fixed, name) {
  const [was, now] = [find(old, name).body, find(fixed, name).body];
  return fixed.slice(0, now.start) + old.slice(was.start, was.end) + fixed.slice(now.end);
}

/**
 * The lines that the fix changes or removes. Where it only adds, the statements on both sides.
 * @param {string} buggy
 * @param {string} fixed
 * @param {string} name
 */
export function faultyLines(buggy, fixed, name) {
  const was = find(buggy, name);
  const all = statements(was.body);
  const faulty = edits(was, find(fixed, name)).flatMap(({ at, removed }) =>
    removed > 0 ? all.slice(at, at + removed) : all.slice(Math.max(at - 1, 0), at + 1),
  );
  return [...new Set(faulty.flatMap(({ lines }) => lines))].sort((a, b) => a - b);
}
