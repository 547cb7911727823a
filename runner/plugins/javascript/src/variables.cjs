// Finds the variables that a part of a function names, and what they are called in its source.
'use strict';

const { readFileSync } = require('node:fs');

const { childrenOf } = require('./function-names.cjs');

/**
 * @typedef {import('./function-names.cjs').Node} Node
 * @typedef {object} Variable
 * @property {string} name As the source has it.
 * @property {string} key What tells it from another of that name.
 * @property {string} code The expression that reads it.
 * @property {boolean} [isMember] Whether that gives an object and the keys that lead from there to it, in an array.
 * @property {boolean} isOuter Whether it is declared outside the function.
 * @property {boolean} isRead
 * @property {boolean} isSet
 */

const WORD = /[\w$\u0080-\uffff]+/g;
/** How many levels of a variable a report shows. */
const SHOWN_LEVELS = 3;
const isFunction = (/** @type {Node} */ node) => /Function(Declaration|Expression)$/.test(node.type);

/** @type {(pattern: Node | null) => Node[]} The identifiers and members that a pattern assigns to. */
function leavesOf(pattern) {
  switch (pattern?.type) {
    case undefined:
      return [];
    case 'ObjectPattern':
      return pattern.properties.flatMap((/** @type {Node} */ one) => leavesOf(one.value ?? one));
    case 'ArrayPattern':
      return pattern.elements.flatMap(leavesOf);
    case 'RestElement':
      return leavesOf(pattern.argument);
    case 'AssignmentPattern':
      return leavesOf(pattern.left);
    default:
      return pattern ? [pattern] : [];
  }
}

/** @type {(node: Node | null) => Node[]} The identifiers that a statement declares. */
function declaredBy(node) {
  if (!node) return [];
  if (node.type.startsWith('Export')) return declaredBy(node.declaration);
  if (node.type === 'ImportDeclaration') return node.specifiers.map((/** @type {Node} */ one) => one.local);
  if (node.type === 'SwitchCase') return node.consequent.flatMap(declaredBy);
  if (node.type === 'VariableDeclaration')
    return node.declarations.flatMap((/** @type {Node} */ one) => leavesOf(one.id));
  return node.type.endsWith('Declaration') && node.id ? [node.id] : [];
}

/** @type {(node: Node) => Node[]} The identifiers that `var` declares in a body. */
function hoistedFrom(node) {
  if (node.type === 'VariableDeclaration') return node.kind === 'var' ? declaredBy(node) : [];
  return isFunction(node) || node.type.endsWith('Expression') ? [] : childrenOf(node).flatMap(hoistedFrom);
}

/** @type {WeakMap<Node, Map<string, Node>>} */
const scopes = new WeakMap();

/** @type {(node: Node) => Map<string, Node>} The names that a node declares for what is within it. */
function scopeOf(node) {
  let scope = scopes.get(node);
  if (scope) return scope;
  const statements = Array.isArray(node.body) ? node.body : (node.cases ?? [node.init, node.left]);
  const found = [
    ...(isFunction(node) ? [...hoistedFrom(node.body), ...node.params.flatMap(leavesOf)] : []),
    ...(node.type === 'Program' ? hoistedFrom(node) : []),
    ...leavesOf(node.param),
    ...statements.filter((/** @type {Node} */ one) => one?.kind !== 'var').flatMap(declaredBy),
  ];
  scopes.set(node, (scope = new Map(found.map((identifier) => [identifier.name, identifier]))));
  return scope;
}

/** The variables of one function. */
class Variables {
  /** The names of the properties that it reads or writes. */
  fields = new Set();
  /** @type {Set<Node>} Parts of statements that are steps of their own. */
  apart = new Set();
  #lines;
  #words;

  /**
   * @param {Node} root The function.
   * @param {string} file Its source.
   * @param {import('./source-map.cjs').SourceMap} [map]
   */
  constructor(root, file, map) {
    this.root = root;
    this.file = file;
    this.map = map;
    const text = readFileSync(file, 'utf8');
    this.#lines = text.split('\n');
    this.#words = new Set(text.match(WORD));
  }

  /** @param {number} line The source from there on, as far as a condition may reach. */
  textFrom(line) {
    return this.#lines.slice(line - 1, line + 9).join('\n');
  }

  /** @param {Node} node The name that the source map gives for it, and the word that stands at its place. */
  #origin(node) {
    const origin = this.map?.exactly(node.start);
    const rest = origin?.file === this.file ? this.#lines[origin.line - 1]?.slice(origin.column - 1) : '';
    return { name: origin?.name, word: /^[\w$\u0080-\uffff]+/.exec(rest ?? '')?.[0] };
  }

  /**
   * A variable's name in the source. Nothing if a compiler made it up.
   * @param {Node} use
   * @param {Node} declaration
   */
  #nameOf(use, declaration) {
    for (const node of [declaration, use]) {
      const { name, word } = this.#origin(node);
      if (name && this.#words.has(name) && !/^(__vite_ssr_|__vi_)?import_/.test(use.name)) return name;
      if (word && use.name.replace(/^_|\$?\d+$/g, '') === word && node === declaration) return word;
    }
    if (/^_this\d*$/.test(use.name) && !this.#words.has(use.name)) return 'this';
    return this.#words.has(use.name) ? use.name : undefined;
  }

  /**
   * What an identifier, `this` or a member stands for, if reading that is sure to run no code. A global may have a getter.
   * @param {Node} node
   * @param {Node[]} path The nodes around it.
   * @returns {Omit<Variable, 'isRead' | 'isSet'> | undefined}
   */
  #resolve(node, path) {
    if (path.some(({ type }) => type === 'WithStatement')) return undefined;
    if (node.type === 'ThisExpression') return { name: 'this', key: 'this', code: 'this', isOuter: false };
    if (node.type === 'MemberExpression') return node.computed ? undefined : this.#resolveMember(node, path);
    const at = path.findLastIndex((around) => scopeOf(around).has(node.name));
    const declaration = at < 0 ? undefined : scopeOf(path[at]).get(node.name);
    const name = declaration && this.#nameOf(node, declaration);
    if (!declaration || !name) return undefined;
    const isOuter = at < path.indexOf(this.root) && name !== 'this';
    return { name, key: name === 'this' ? name : String(declaration.start), code: node.name, isOuter };
  }

  /**
   * A private field, which only its class can read, or an import or export that a compiler has made a member.
   * @param {Node} node
   * @param {Node[]} path
   */
  #resolveMember({ object, property }, path) {
    if (property.type === 'PrivateIdentifier') {
      const members = path.flatMap((around) => (around.type === 'ClassBody' ? around.body : []));
      const member = members.findLast(({ key }) => key?.type === property.type && key.name === property.name);
      const code = `this.#${property.name}`;
      const isField = object.type === 'ThisExpression' && member?.type === 'PropertyDefinition';
      return isField ? { name: code, key: code, code, isOuter: false } : undefined;
    }
    if (object.type !== 'Identifier') return undefined;
    const at = path.findLastIndex((around) => scopeOf(around).has(object.name));
    const isModule = at < 0 ? object.name === 'exports' : at < path.indexOf(this.root) && !this.#resolve(object, path);
    const name = property.name === 'default' ? this.#origin(object).word : property.name;
    if (!isModule || !name || !this.#words.has(name)) return undefined;
    return {
      name,
      key: `${object.name}.${property.name}`,
      code: `[${object.name},'${property.name}']`,
      isMember: true,
      isOuter: true,
    };
  }

  /**
   * A member that lies too deep to show in its variable, if its keys are plain.
   * @param {Node} node
   * @param {Node[]} path
   * @returns {Variable | undefined}
   */
  #deepMember(node, path) {
    let [root, name] = [node, ''];
    const keys = [];
    for (; root.type === 'MemberExpression'; root = root.object) {
      const { computed, property } = root;
      const index = computed && property.type === 'Identifier' ? this.#resolve(property, path) : undefined;
      const number = computed && typeof property.value === 'number' ? property.raw : undefined;
      if (computed ? !(index ?? number) : property.type !== 'Identifier') return undefined;
      keys.unshift(computed ? (index?.code ?? number) : `'${property.name}'`);
      name = (computed ? `[${index?.name ?? number}]` : `.${property.name}`) + name;
    }
    const start = keys.length > SHOWN_LEVELS && /^(Identifier|This)/.test(root.type) && this.#resolve(root, path);
    if (!start) return undefined;
    const code = `[${start.code},${keys}]`;
    return { name: start.name + name, key: code, code, isMember: true, isOuter: false, isRead: false, isSet: true };
  }

  /**
   * The variables that some code names, but for those in its functions and classes.
   * @param {(Node | null | undefined)[]} code
   * @param {Node[]} path The nodes around it.
   * @param {(Node | null)[]} [patterns] What is assigned to besides.
   */
  of(code, path, patterns = []) {
    /** @type {Map<string, Variable>} */
    const found = new Map();
    /** @type {(node: Node | null | undefined, isRead?: boolean, isSet?: boolean) => void} */
    const visit = (node, isRead = true, isSet = false) => {
      if (!node || (this.apart.has(node) && !code.includes(node)) || isFunction(node) || node.type.startsWith('Class'))
        return;
      const isName = /^(Identifier|ThisExpression|MemberExpression)$/.test(node.type);
      const variable = isName && this.#resolve(node, path);
      if (variable) {
        const known = found.get(variable.key);
        found.set(variable.key, { ...variable, isRead: isRead || !!known?.isRead, isSet: isSet || !!known?.isSet });
      } else if (node.type === 'MemberExpression' || node.type === 'Property') {
        const key = node.property ?? node.key;
        visit(node.object ?? node.value);
        if (node.computed) visit(key);
        else this.fields.add(key.name);
      } else if (node.type === 'UpdateExpression') {
        visit(node.argument, true, true);
      } else if (node.type === 'AssignmentExpression' || node.type === 'VariableDeclarator') {
        const [pattern, value] = [node.left ?? node.id, node.right ?? node.init];
        if (value) for (const leaf of leavesOf(pattern)) visit(leaf, (node.operator ?? '=') !== '=', true);
        const member = this.#deepMember(pattern, path);
        if (member) found.set(member.key, member);
        for (const { key } of pattern.properties ?? []) this.fields.add(key?.name);
        visit(value);
      } else if (node.type !== 'MetaProperty') {
        for (const child of childrenOf(node)) visit(child);
      }
    };
    for (const leaf of patterns.flatMap(leavesOf)) visit(leaf, false, true);
    for (const node of code) visit(node);
    return [...found.values()];
  }
}

module.exports = { Variables, declaredBy, hoistedFrom, isFunction, leavesOf };
