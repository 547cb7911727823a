// Names a function as its author would: by its own name, or by what holds it.
'use strict';

/** @typedef {{ type: string, start: number, end: number } & Record<string, any>} Node A node of ESTree. */

/** Objects that only carry a name out of its module or object. */
const CARRIERS = /^(module\.exports|exports|this|_this\d*|__vite_ssr_\w+|import_\w+)(\.|$)/;

/** @param {Node} node */
function childrenOf(node) {
  /** @type {Node[]} */
  const children = [];
  for (const key in node) {
    const value = node[key];
    if (typeof value !== 'object' || value === null) continue;
    if (value.type) children.push(value);
    else if (Array.isArray(value)) for (const child of value) if (child?.type) children.push(child);
  }
  return children;
}

/**
 * An expression that names something, as text.
 * @param {Node | undefined} node
 * @returns {string}
 */
function spelled(node) {
  switch (node?.type) {
    case 'Identifier':
      return node.name === '__vite_ssr_export_default__' ? 'default' : (node.original ?? node.name);
    case 'PrivateIdentifier':
      return `#${node.name}`;
    case 'Literal':
      return String(node.value).replace(/\s+/g, ' ');
    case 'ThisExpression':
      return 'this';
    case 'SequenceExpression':
      return spelled(node.expressions.at(-1));
    case 'MemberExpression': {
      const [object, key] = [spelled(node.object), keyName(node.property, node.computed)];
      return key === 'prototype' ? object : joined(object, key);
    }
    default:
      return '';
  }
}

/** @type {(key: Node, computed: boolean) => string} */
const keyName = (key, computed) => (computed && key.type !== 'Literal' ? `[${spelled(key)}]` : spelled(key));
/** @type {(owner: string, key: string) => string} */
const joined = (owner, key) => (owner && !key.startsWith('[') ? `${owner}.${key}` : owner + key);

/**
 * The name of the variable, property or export that holds `path[at]`.
 * @param {Node[]} path The nodes from the program down.
 * @param {number} at
 * @returns {string}
 */
function holder(path, at) {
  const [node, parent] = [path[at], path[at - 1]];
  switch (parent.type) {
    case 'VariableDeclarator':
      return spelled(parent.id);
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return spelled(parent.left).replace(CARRIERS, '') || spelled(node.id) || 'default';
    case 'Property':
      // Babel turns a method into `{ key: 'name', value: function name() {} }`.
      return node.id && /^(value|get|set)$/.test(parent.key.name) ? '' : keyName(parent.key, parent.computed);
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return joined(holder(path, at - 3) || spelled(path[at - 3].id), keyName(parent.key, parent.computed));
    case 'ExportDefaultDeclaration':
      return spelled(node.id) || 'default';
    case 'CallExpression':
      // esbuild's `keepNames` passes each function through this.
      return parent.callee.name === '__name' ? holder(path, at - 1) : '';
    default:
      return '';
  }
}

/**
 * The name of the function at the end of `path`. A callback within a named function has none: it is part of that function.
 * @param {Node[]} path
 * @param {boolean} nested Whether a function around it has a name.
 */
function functionName(path, nested) {
  const at = path.length - 1;
  const [node, parent] = [path[at], path[at - 1]];
  const name = holder(path, at) || spelled(node.id);
  if (name || nested || !parent.arguments?.includes(node)) return name;
  const callee = spelled(parent.callee).replace(CARRIERS, '');
  return callee && (holder(path, at - 1) || `${callee} callback`);
}

/**
 * Gives the functions, classes and variables that a minifier has renamed their `original` names.
 * @param {Node} node
 * @param {import('./source-map.cjs').SourceMap} map
 * @param {Record<string, string>} classes Gets those of the classes, by their new names.
 */
function restoreNames(node, map, classes) {
  const { id, init } = node;
  if (id?.name?.length <= 3) id.original = map.exactly(id.start)?.name;
  if (id?.original && (node.type === 'ClassDeclaration' || init?.type === 'ClassExpression')) {
    // Several classes may have been given one name, which then tells nothing.
    const { name } = init?.id ?? id;
    classes[name] = Object.hasOwn(classes, name) ? name : id.original;
  }
  for (const child of childrenOf(node)) restoreNames(child, map, classes);
}

module.exports = { childrenOf, functionName, restoreNames, spelled };
