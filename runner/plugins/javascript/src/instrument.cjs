// Puts a counter before each statement and on each way of each branch of a script.
//
// No line is added, so stack traces keep their lines. A statement's counter goes at the end of what comes before it, so
// that most keep their columns too. Each insertion lies between two marks, by which it can be taken out again.
'use strict';

const { functionName } = require('./function-names.cjs');
const { wellFormed } = require('./journal.cjs');

/**
 * @typedef {import('./function-names.cjs').Node} Node
 * @typedef {import('./source-map.cjs').Place} Place
 * @typedef {(start: number, end: number) => [Place, Place] | undefined} Locate
 * @typedef {{
 *   functions: [first: number, last: number, name: string][], lines: Map<number, number[]>,
 *   branches: [line: number, label: string, counter: number][], blocks: Map<number, number>,
 *   parameters: [first: number, last: number, counter: number][],
 * }} Outline
 */

const UNCOUNTED = /^(Function|Class|Import|ExportAll)Declaration$|^(Block|Empty)Statement$/;
/** Methods that assertion libraries call to show a value. */
const FORMATTER =
  /(^|\.)(toJSON|toString|toISOString|inspect)$|\[.*(inspect|custom|toPrimitive|toStringTag).*\]$|inspect\.custom$/i;
/** The function that holds the counters of a project's own Istanbul. */
const FOREIGN_COUNTER = /^cov_[a-z\d]{8,}\(\)/;

/**
 * The start of a line, up to the end of a call that finds its own text by its column: to write an inline snapshot there,
 * or to quote a failed assertion that has no message. Nothing is inserted within it.
 */
const PINNED = /^.{0,200}(?:InlineSnapshot\(|(?<![.\w])assert(?:\.ok)?\([^,\n]*\))/gm;

/**
 * @param {string} code
 * @returns {(...offsets: number[]) => boolean} Whether nothing may be inserted at one of these.
 */
function pinsIn(code) {
  const pins = /InlineSnapshot\(|assert[.(]/.test(code) ? [...code.matchAll(PINNED)] : [];
  if (pins.length === 0) return () => false;
  return (...offsets) =>
    pins.some(({ index, 0: text }) => offsets.some((at) => index <= at && at < index + text.length));
}

/** Whether a value takes its name from what it is assigned to, which it would not from within a counter's parentheses. */
const takesName = (/** @type {Node} */ node) => /Function|^Class/.test(node.type) && !node.id;

/** @type {(node: Node) => boolean} */
function isCounted(node) {
  if (node.type === 'ExportNamedDeclaration') return Boolean(node.declaration) && isCounted(node.declaration);
  if (node.type === 'ExportDefaultDeclaration') return isCounted(node.declaration);
  if (node.type === 'VariableDeclaration') return node.declarations.some((/** @type {Node} */ one) => one.init);
  return !node.directive && !UNCOUNTED.test(node.type);
}

/** @type {(node: Node) => Node[]} */
const operands = (node) =>
  node.type === 'LogicalExpression' ? [...operands(node.left), ...operands(node.right)] : [node];

/** A count for where an endless run may come by. One pass in 64 looks at the clock. */
const ticking = (/** @type {string} */ counter) => `++${counter}&63||__xt.tick()`;

class Instrumenter {
  /** @type {import('./source-map.cjs').Insertion[]} Of two at one offset, the one made first comes first. */
  insertions = [];
  /** @type {Map<string, Outline>} For each source file, its functions and the counters of its lines and branches. */
  outlines = new Map();
  size = 0;
  /** @type {Map<Node, import('./loops.cjs').Mark>} What else is to go around some nodes. */
  marks = new Map();
  /** @type {Map<Node, string>} The counter of each statement or expression that has a line's. */
  counters = new Map();
  /** @type {Node[]} */
  #path = [];
  #inNamedFunction = false;
  #isPinned;

  /**
   * @param {string} id The script's name among the counters.
   * @param {string} code
   * @param {Locate} locate
   * @param {boolean} gettersFormat Whether getters count among the methods that format failures.
   */
  constructor(id, code, locate, gettersFormat) {
    this.gettersFormat = gettersFormat;
    this.id = id;
    this.code = code;
    this.locate = locate;
    this.#isPinned = pinsIn(code);
  }

  /**
   * Whether counters may go around each of these.
   * @param {(Node | null)[]} nodes
   */
  #areFree(...nodes) {
    return nodes.every((node) => !node || !this.#isPinned(node.start, node.end));
  }

  /** @type {(at: number, text: string) => void} */
  #insert(at, text) {
    this.insertions.push({ at, text: `/*<*/${text}/*>*/` });
  }

  /** @param {string} file */
  #outline(file) {
    /** @type {Outline} */
    const outline = this.outlines.get(file) ?? {
      functions: [],
      lines: new Map(),
      branches: [],
      blocks: new Map(),
      parameters: [],
    };
    this.outlines.set(file, outline);
    return outline;
  }

  /** @param {Node} node */
  #place(node) {
    return FOREIGN_COUNTER.test(this.code.slice(node.start, node.start + 24))
      ? undefined
      : this.locate(node.start, node.end)?.[0];
  }

  /** A new counter, as an expression. */
  #counter() {
    return `__xt.s${this.id[1]}.${this.id}[${this.size++}]`;
  }

  /** @param {Node} node */
  #lineCounter(node) {
    const place = this.#place(node);
    if (!place) return undefined;
    const { lines } = this.#outline(place.file);
    if (!lines.get(place.line)?.push(this.size)) lines.set(place.line, [this.size]);
    return this.counters.set(node, this.#counter()).get(node);
  }

  /**
   * A counter for a function's parameters, if they take an argument apart, which is work that can fail.
   * @param {Node} node
   */
  #parameterCounter(node) {
    const patterns = node.params.filter((/** @type {Node} */ one) => /^(Object|Array)/.test((one.left ?? one).type));
    const counter = patterns.length > 0 && this.#areFree(node.body) && this.#lineCounter(patterns[0]);
    const [first, last] = (counter && this.locate(node.start, patterns.at(-1).end)) || [];
    if (first && last) this.#outline(first.file).parameters.push([first.line, last.line, this.size - 1]);
    return counter;
  }

  /**
   * Puts a node's mark, if it has one, around all that `work` inserts.
   * @param {Node} node
   * @param {() => void} work
   */
  #marked(node, work) {
    const mark = this.marks.get(node);
    this.marks.delete(node);
    if (mark) this.#insert(mark.start, mark.before);
    work();
    if (mark) this.#insert(mark.end, mark.after);
  }

  /**
   * Gives a counter for each way of a branch in turn.
   * @param {Node} node
   * @param {(Node | null)[]} arms
   * @returns {() => string | undefined}
   */
  #ways(node, arms) {
    const place = this.#areFree(...arms) && this.#place(node);
    if (!place) return () => undefined;
    const { blocks, branches } = this.#outline(place.file);
    const block = blocks.get(place.line) ?? 0;
    blocks.set(place.line, block + 1);
    let way = 0;
    return () => {
      branches.push([place.line, `${block}.${way++}`, this.size]);
      return this.#counter();
    };
  }

  /** @type {(node: Node, counter: string | false | undefined, repeats?: boolean) => void} */
  #expression(node, counter, repeats = false) {
    if (counter) this.#insert(node.start, `(${repeats ? ticking(counter) : `${counter}++`},`);
    this.visit(node);
    if (counter) this.#insert(node.end, ')');
  }

  /**
   * @param {Node[]} statements
   * @param {number} start Where the first counter goes.
   * @param {boolean} [repeats] Whether an endless run may come this way.
   */
  #statements(statements, start, repeats = false) {
    let at = start;
    for (const statement of statements) {
      const counter = isCounted(statement) && !this.#isPinned(at) && this.#lineCounter(statement);
      if (counter) this.#insert(at, repeats ? `;${ticking(counter)};` : `;${counter}++;`);
      repeats &&= !counter;
      this.visit(statement);
      at = statement.end;
    }
  }

  /**
   * The body of a branch or a loop, which gets braces if it has none.
   * @param {Node} body
   * @param {string | undefined} way
   * @param {boolean} repeats
   * @returns {void}
   */
  #body(body, way, repeats) {
    if (this.marks.has(body)) return this.#marked(body, () => this.#body(body, way, repeats));
    if (!this.#areFree(body)) return this.visit(body);
    const braced = body.type === 'BlockStatement';
    const start = body.start + Number(braced);
    if (!braced) this.#insert(start, '{');
    if (way) this.#insert(start, `${way}++;`);
    const statements = braced ? body.body : [body];
    if (repeats && !statements.some(isCounted)) this.#insert(start, `${ticking(this.#counter())};`);
    this.#statements(statements, start, repeats);
    if (!braced) this.#insert(body.end, '}');
  }

  /** @param {Node} node */
  #function(node) {
    const { body } = node;
    if (body.body?.[0]?.directive === 'use asm' || FOREIGN_COUNTER.test(`${node.id?.name}()`)) return;
    const nested = this.#inNamedFunction;
    const name = functionName(this.#path, nested);
    const parent = this.#path[this.#path.length - 2];
    const [first, last] = (name && this.locate(parent.key ? parent.start : node.start, node.end)) || [];
    if (first && last) {
      const end = last.file === first.file ? Math.max(first.line, last.line) : first.line;
      this.#outline(first.file).functions.push([first.line, end, wellFormed(name)]);
    }
    this.#inNamedFunction ||= Boolean(name);
    for (const parameter of node.params) this.visit(parameter);
    const entry = this.#parameterCounter(node);
    if (node.expression) {
      const counter = this.#areFree(body) && this.#lineCounter(body);
      if (entry) this.#insert(body.start, `(${entry}++,`);
      this.#expression(body, counter, true);
      if (entry) this.#insert(body.end, ')');
    } else {
      /** @type {Node[]} */
      const statements = body.body.filter((/** @type {Node} */ statement) => !statement.directive);
      const start = body.body[body.body.length - statements.length - 1]?.end ?? body.start + 1;
      // Within `try`, a function declaration would change its scope.
      const mayFormat =
        (FORMATTER.test(name) || (this.gettersFormat && parent.kind === 'get')) &&
        this.#areFree(body) &&
        !node.async &&
        !node.generator &&
        statements.every(({ type }) => type !== 'FunctionDeclaration');
      if (mayFormat) this.#insert(start, `;__xt.enter("${this.id}${start}");try{`);
      if (entry) this.#insert(start, `;${entry}++;`);
      this.#marked(body, () => this.#statements(statements, start, true));
      if (mayFormat) this.#insert(body.end - 1, '}finally{__xt.leave()}');
    }
    this.#inNamedFunction = nested;
  }

  /** @param {Node} node */
  #children(node) {
    for (const key in node) {
      const value = node[key];
      if (Array.isArray(value)) for (const child of value) this.visit(child);
      else if (value?.type) this.visit(value);
    }
  }

  /**
   * @param {Node | null} node
   * @returns {void}
   */
  visit(node) {
    if (node && this.marks.has(node)) return this.#marked(node, () => this.visit(node));
    if (!node || node.type === 'Identifier' || node.type === 'Literal') return;
    this.#path.push(node);
    switch (node.type) {
      case 'Program':
        this.#statements(node.body, node.body[0]?.start);
        // A module of nothing but functions must name its counters too, before a call can fail at its parameters.
        if (!node.body.some(isCounted) && [...this.outlines.values()].some(({ parameters }) => parameters.length > 0))
          this.#insert(node.body.at(-1).end, `;${this.#counter()};`);
        break;
      case 'StaticBlock':
        this.#statements(node.body, node.body[0]?.start);
        break;
      case 'BlockStatement':
        this.#statements(node.body, node.start + 1);
        break;
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression':
        this.#function(node);
        break;
      case 'IfStatement': {
        const way = this.#ways(node, [node.consequent, node.alternate]);
        const [taken, other] = [way(), way()];
        this.visit(node.test);
        this.#body(node.consequent, taken, false);
        if (node.alternate) this.#body(node.alternate, other, false);
        else if (other) this.#insert(node.end, `else{${other}++}`);
        break;
      }
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
      case 'WithStatement':
        for (const part of [node.init, node.test, node.update, node.left, node.right, node.object]) this.visit(part);
        this.#body(node.body, undefined, true);
        break;
      case 'SwitchStatement': {
        const way = this.#ways(
          node,
          node.cases.map((/** @type {Node} */ one) => one.consequent[0] ?? one),
        );
        this.visit(node.discriminant);
        for (const { test, consequent, end } of node.cases) {
          const [counter, start] = [way(), consequent[0]?.start ?? end];
          this.visit(test);
          if (counter) this.#insert(start, `${counter}++;`);
          this.#statements(consequent, start);
        }
        break;
      }
      case 'ConditionalExpression': {
        const way = this.#ways(node, [node.consequent, node.alternate]);
        this.visit(node.test);
        for (const arm of [node.consequent, node.alternate]) this.#expression(arm, way());
        break;
      }
      case 'LogicalExpression': {
        const way = this.#ways(node, operands(node));
        for (const operand of operands(node)) this.#expression(operand, way());
        break;
      }
      case 'AssignmentPattern':
        this.visit(node.left);
        this.#expression(node.right, takesName(node.right) ? undefined : this.#ways(node, [node.right])());
        break;
      case 'PropertyDefinition':
        this.visit(node.key);
        if (node.value)
          this.#expression(
            node.value,
            !takesName(node.value) && this.#areFree(node.value) && this.#lineCounter(node.value),
          );
        break;
      case 'VariableDeclaration':
        // The statement's own counter stands for its first variable.
        node.declarations.forEach((/** @type {Node} */ one, /** @type {number} */ index) => {
          const counted = index > 0 && one.init && one.id.type === 'Identifier' && !takesName(one.init);
          const counter = counted && this.#areFree(one.init, one) && this.#lineCounter(one.init);
          if (counter) this.#insert(one.init.start, `(${counter}++,`);
          this.visit(one);
          if (counter) this.#insert(one.end, ')');
        });
        break;
      default:
        this.#children(node);
    }
    this.#path.pop();
  }
}

module.exports = { FOREIGN_COUNTER, Instrumenter, isCounted, pinsIn, takesName };
