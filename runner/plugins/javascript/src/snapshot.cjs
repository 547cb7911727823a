// Writes a value for the journal, and runs none of the program's code to do so.
//
// It reads only the descriptors of own properties, never looks into a proxy, and tells kinds of objects apart by their
// internal slots, which holds across realms. What it calls is taken as it loads, before a test can fake the clock.
'use strict';

const { types } = require('node:util');

const { wellFormed } = require('./journal.cjs');

/**
 * @typedef {string | { open: string, items: Binding[], separator: string, more: number, close: string }} Value
 * @typedef {[name: string, value: Value]} Binding
 */

const { apply, getOwnPropertyDescriptor: own, getPrototypeOf } = Reflect;
const { keys } = Object;
const { stringify } = JSON;
const { isArray } = Array;
const { isProxy } = types;

/** @type {(prototype: object, key: string) => (self: unknown) => any} A built-in method or getter, as a function. */
function builtIn(prototype, key) {
  const { get, value } = own(prototype, key) ?? {};
  return (self) => apply(get ?? value, self, []);
}

const [timeOf, isoOf] = ['getTime', 'toISOString'].map((key) => builtIn(Date.prototype, key));
const [mapSize, mapEntries] = ['size', 'entries'].map((key) => builtIn(Map.prototype, key));
const [setSize, setValues] = ['size', 'values'].map((key) => builtIn(Set.prototype, key));
const typedLength = builtIn(Object.getPrototypeOf(Uint8Array.prototype), 'length');
const sourceOf = builtIn(RegExp.prototype, 'source');
const textOf = builtIn(Function.prototype, 'toString');
const [stringOf, numberOf, booleanOf] = [String, Number, Boolean].map((kind) => builtIn(kind.prototype, 'valueOf'));
const URL_PROTOTYPE = URL.prototype;
const addressOf = builtIn(URL_PROTOTYPE, 'href');
const FLAGS = Object.entries({
  g: 'global',
  i: 'ignoreCase',
  m: 'multiline',
  s: 'dotAll',
  u: 'unicode',
  y: 'sticky',
}).map(([letter, key]) => ({ letter, isSet: builtIn(RegExp.prototype, key) }));
/** The getter that a compiler writes for an export. It does nothing but read a variable. */
const EXPORT = /^(\(\)=>[\w$]+|(get|function(get)?)\(\)\{(try\{)?return[\w$]+;?(\}catch\{\})?\})$/;
/** Listing the keys of a larger object takes too long to do twice. */
const MANY_KEYS = 5000;

/** @type {WeakMap<object, string>} By prototype. */
const classNames = new WeakMap();
/** @type {WeakMap<object, { first: string[], count: number }>} */
const hugeObjects = new WeakMap();

/** @type {(holder: object, key: string) => unknown} */
const dataOf = (holder, key) => (isProxy(holder) ? undefined : own(holder, key)?.value);

/** @param {unknown} code A function or a class. */
function nameOf(code) {
  const name = typeof code === 'function' && dataOf(code, 'name');
  return typeof name === 'string' ? wellFormed(name) : '';
}

/**
 * @param {object | null} prototype
 * @returns {string}
 */
function className(prototype) {
  if (prototype === null || isProxy(prototype)) return 'Object';
  const name =
    classNames.get(prototype) ?? (nameOf(dataOf(prototype, 'constructor')) || className(getPrototypeOf(prototype)));
  classNames.set(prototype, name);
  return name;
}

/** @type {(open: string, items: Binding[], total: number, close: string) => Value} */
const parts = (open, items, total, close) => ({ open, items, separator: ': ', more: total - items.length, close });

/** @type {(value: Value) => string} */
function flat(value) {
  if (typeof value === 'string') return value;
  const items = value.items.map(([name, item]) => (name ? name + value.separator : '') + flat(item));
  return value.open + [...items, ...(value.more ? ['…'] : [])].join(', ') + value.close;
}

/** @type {(one: Value | undefined, other: Value | undefined) => boolean} */
function isSame(one, other) {
  if (typeof one !== 'object' || typeof other !== 'object') return one === other;
  if (one.open !== other.open || one.more !== other.more || one.items.length !== other.items.length) return false;
  return one.items.every((item, at) => item[0] === other.items[at][0] && isSame(item[1], other.items[at][1]));
}

/**
 * The member to which some keys lead, or what a compiled module exports. It throws if only the program's code could tell.
 * @param {any} path An object, and then the keys.
 */
function memberAt(path) {
  let [holder] = path;
  for (const key of path.slice(1)) {
    const found = isProxy(holder) || Object(key) === key ? undefined : own(holder, key);
    if (found && 'value' in found) holder = found.value;
    else if (found?.get && EXPORT.test(textOf(found.get).replace(/\/\*<\*\/.*?\/\*>\*\/|\s/g, '')))
      holder = apply(found.get, holder, []);
    else throw new TypeError('not a plain member');
  }
  return holder;
}

/** Writes the values of one function. The fields that it names come first, and go deepest. */
class Writer {
  /** How many values it has written, as a measure of the time taken. */
  work = 0;

  /**
   * @param {{ depth: number, items: number, text: number }} limits
   * @param {string[]} fields
   * @param {Record<string, string>} classes The original names of those that a minifier has renamed.
   */
  constructor(limits, fields, classes) {
    this.classes = new Map(Object.entries(classes));
    this.limits = limits;
    this.fields = new Set(fields);
  }

  /**
   * @param {unknown} value
   * @returns {Value}
   */
  write(value, depth = this.limits.depth) {
    this.work++;
    switch (typeof value) {
      case 'string':
        return this.#string(value);
      case 'bigint':
        return BigInt.asIntN(4096, value) === value ? `${value}n` : '…n';
      case 'function':
        return nameOf(value) ? `[Function: ${nameOf(value)}]` : '[Function]';
      case 'object':
        try {
          return value === null ? 'null' : this.#object(value, depth);
        } catch {
          // It is a module that has not run yet, or the stack is full.
          return '{…}';
        }
      default:
        return value === 0 && 1 / value < 0 ? '-0' : wellFormed(String(value));
    }
  }

  /**
   * Writes what may have changed since: a primitive or an error's message, and of an object only its class.
   * @param {unknown} value
   */
  outline(value) {
    if (typeof value !== 'object' || value === null || isProxy(value)) return this.write(value);
    if (types.isNativeError(value)) return this.write(value, 0);
    const name = this.#className(getPrototypeOf(value));
    return name === 'Array' ? '[…]' : name === 'Object' ? '{…}' : `${name} {…}`;
  }

  /** @param {object | null} prototype */
  #className(prototype) {
    const name = className(prototype);
    return this.classes.get(name) ?? name;
  }

  /** @param {string} text */
  #string(text) {
    const most = this.limits.text;
    const head = stringify(text.slice(0, most)).slice(1, -1);
    const cut = text.length > most ? '…' : '';
    return head.includes("'")
      ? `"${head}${cut}"`
      : `'${head.replace(/\\./g, (it) => (it === '\\"' ? '"' : it))}${cut}'`;
  }

  /** @param {number} depth How many levels are left. */
  #most(depth) {
    return depth > 0 ? Math.max(3, this.limits.items >> (this.limits.depth - depth)) : 0;
  }

  /** @type {(holder: object, key: string | number, depth: number) => Value} */
  #property(holder, key, depth) {
    const found = own(holder, key);
    return !found ? '<empty>' : 'value' in found ? this.write(found.value, depth) : found.get ? '[Getter]' : '[Setter]';
  }

  /** @type {(value: object, depth: number) => Value} */
  #object(value, depth) {
    if (isProxy(value)) return 'Proxy {…}';
    const prototype = getPrototypeOf(value);
    const name = this.#className(prototype);
    if (isArray(value)) return this.#list(value, value.length, name === 'Array' ? '[' : `${name} [`, depth);
    if (name === 'Object') return this.#fields(value, '{', '}', depth);
    if (types.isMap(value) || types.isSet(value)) return this.#collection(value, name, depth);
    if (types.isTypedArray(value)) return this.#list(value, typedLength(value), `${name} [`, depth);
    if (types.isDate(value)) return Number.isNaN(timeOf(value)) ? 'Invalid Date' : `Date(${isoOf(value)})`;
    if (types.isRegExp(value)) {
      const [source, flags] = [sourceOf(value), FLAGS.map(({ letter, isSet }) => (isSet(value) ? letter : ''))];
      const cut = source.length > this.limits.text ? '…' : '';
      return `/${wellFormed(source.slice(0, this.limits.text))}${cut}/${flags.join('')}`;
    }
    if (types.isStringObject(value)) return `String(${this.#string(stringOf(value))})`;
    if (types.isNumberObject(value)) return `Number(${numberOf(value)})`;
    if (types.isBooleanObject(value)) return `Boolean(${booleanOf(value)})`;
    if (types.isPromise(value) || types.isWeakMap(value) || types.isWeakSet(value)) return `${name} {…}`;
    // Before Node.js 20 a URL has no private fields, and its getter would read plain properties.
    if (prototype === URL_PROTOTYPE && Reflect.ownKeys(value).length === 0)
      return `URL(${this.#string(addressOf(value))})`;
    if (!types.isNativeError(value)) return this.#fields(value, `${name} {`, '}', depth);
    // Reading an error's stack would call the program's `prepareStackTrace`.
    const written = this.#fields(value, `${name}(`, ')', depth);
    const message = dataOf(value, 'message');
    if (typeof written === 'object' && typeof message === 'string')
      written.items = [['', this.#string(message)], ...written.items.filter(([key]) => key !== 'message')];
    return written;
  }

  /** @type {(list: object, length: number, open: string, depth: number) => Value} */
  #list(list, length, open, depth) {
    const most = this.#most(depth);
    // The end of an array is what changes.
    const tail = length > most ? Math.floor(most / 3) : 0;
    /** @type {Binding[]} */
    const items = [];
    for (let at = 0; at < length && at < most - tail; at++) items.push(['', this.#property(list, at, depth - 1)]);
    if (tail === 0) return parts(open, items, length, ']');
    items.push(['', `… ${length - most} more`]);
    for (let at = length - tail; at < length; at++) items.push(['', this.#property(list, at, depth - 1)]);
    return parts(open, items, items.length, ']');
  }

  /** @type {(collection: object, name: string, depth: number) => Value} */
  #collection(collection, name, depth) {
    const isMap = types.isMap(collection);
    const size = (isMap ? mapSize : setSize)(collection);
    const entries = (isMap ? mapEntries : setValues)(collection);
    /** @type {Binding[]} */
    const items = [];
    while (items.length < Math.min(size, this.#most(depth))) {
      const { value } = entries.next();
      items.push([isMap ? flat(this.write(value[0], 1)) : '', this.write(isMap ? value[1] : value, depth - 1)]);
    }
    return { open: `${name} {`, items, separator: ' => ', more: size - items.length, close: '}' };
  }

  /** @type {(holder: object, open: string, close: string, depth: number) => Value} */
  #fields(holder, open, close, depth) {
    const most = this.#most(depth);
    const huge = hugeObjects.get(holder);
    let names = huge?.first ?? keys(holder);
    const count = huge?.count ?? names.length;
    this.work += names.length >> 3;
    if (names.length > MANY_KEYS) hugeObjects.set(holder, { first: (names = names.slice(0, 100)), count });
    if (names.length > most && most > 0)
      names = [...names.filter((key) => this.fields.has(key)), ...names.filter((key) => !this.fields.has(key))];
    /** @type {Binding[]} */
    const items = [];
    for (let at = 0; at < names.length && at < most; at++) {
      const key = names[at];
      const below = this.fields.has(key) ? depth - 1 : Math.min(depth - 1, this.limits.depth - 2);
      items.push([/^[\w$]{1,80}$/.test(key) ? key : this.#string(key), this.#property(holder, key, below)]);
    }
    return parts(open, items, count, close);
  }
}

module.exports = { Writer, flat, isSame, memberAt };
