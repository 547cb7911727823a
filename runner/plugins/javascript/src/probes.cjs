// Puts probes into the functions whose calls are to be recorded, and into the callbacks within them.
//
// Each run of such a function opens a frame, and tells it of each step. A step's variables are read through a closure, so
// the frame can look at them again when the step is over, and a variable in its dead zone only throws there. As with
// counters, no line is added, and each insertion lies between two marks.
'use strict';

const { childrenOf, functionName } = require('./function-names.cjs');
const { FOREIGN_COUNTER, isCounted, pinsIn, takesName } = require('./instrument.cjs');
const { isMinified, keepsSense, partsOf } = require('./minified.cjs');
const { findTargets } = require('./targets.cjs');
const { Variables, hoistedFrom, isFunction } = require('./variables.cjs');

/**
 * @typedef {import('./function-names.cjs').Node} Node
 * @typedef {import('./variables.cjs').Variable} Variable
 * @typedef {object} Site A place where a step begins.
 * @property {number} line
 * @property {'statement' | 'loop' | 'round' | 'choice' | 'entry'} kind A `loop` begins once, and each `round` of it at its
 *   head. A `choice` is the condition of `?:`, and an `entry` that of a function or a `catch`.
 * @property {Variable[]} variables An entry's parameters are those that it sets.
 * @property {boolean} [hasCondition]
 * @property {boolean} [isVoid] Whether the function can have no result, as a constructor.
 * @property {boolean} [isResumed] Whether the function is a compiler's, which runs once for each `await` or `yield`.
 * @typedef {{ target: number, sites: Site[], fields: string[], classes: Record<string, string> }} Followed
 * @typedef {{ id: string, sites: Site[], variables: Variables, file: string, lines: number[] }} Subject
 * @typedef {{ subject: Subject, frame: string, yields: boolean, returns: boolean, named: Map<string, Variable> }} Context
 */

const ARROW = /(?:\/\*[^]*?\*\/|\/\/.*|[^])*?=>/y;
/** What compilers call to run a generator as an async function, and to run a function as a generator. */
const AWAITER = /\b(__awaiter|__async|_asyncToGenerator)\)?$/;
const RESUMER = /__generator|regenerator/i;

/** @type {(variables: Variable[]) => string} A function that reads the variable with a given number. */
const reader = (variables) => `__xi=>${variables.map(({ code }, at) => `__xi==${at}?${code}:`).join('')}0`;

class Prober {
  /** @type {import('./source-map.cjs').Insertion[]} Of two at one offset, the one made first comes first. */
  insertions = [];
  /** @type {Record<string, Followed>} */
  followed = {};
  /** @type {Node[]} */
  #path = [];
  /** @type {Context | undefined} */
  #context;
  /** @type {Map<Node, Subject & { target: number, outer?: Node }>} */
  #subjects = new Map();
  #frames = 0;
  /** @type {Map<Node, string>} The counters of lines, which give their order. */
  counters = new Map();

  /**
   * @param {string} id The script's name.
   * @param {string} code
   * @param {{ locate: import('./instrument.cjs').Locate, map?: import('./source-map.cjs').SourceMap }} origin
   */
  constructor(id, code, { locate, map }) {
    this.id = id;
    this.code = code;
    this.locate = locate;
    this.map = map;
    this.isPinned = pinsIn(code);
    this.isMinified = Boolean(map) && isMinified(code);
  }

  /**
   * @param {Node} program
   * @param {import('./journal.cjs').Target[]} targets
   * @param {Record<string, string>} classes The original names of those that a minifier has renamed.
   */
  run(program, targets, classes) {
    for (const { target, file, path } of findTargets(program, this.locate, targets)) {
      const node = path[path.length - 1];
      const variables = new Variables(node, file, this.map);
      const subject = { id: `${this.id}_${target}`, target, sites: [], variables, file, lines: targets[target].lines };
      const awaited = this.#awaitedIn(node);
      this.#subjects.set(awaited ?? node, { ...subject, outer: awaited && node });
    }
    this.#visit(program);
    for (const { id, target, sites, variables } of this.#subjects.values())
      this.followed[id] = { target, sites, fields: [...variables.fields].filter(Boolean), classes };
  }

  /** @param {Node} call The end of the text of what it calls. */
  #callee({ callee }) {
    return callee ? this.code.slice(Math.max(callee.start, callee.end - 40), callee.end) : '';
  }

  /**
   * The generator that holds the body of an async function, if that was compiled for an old engine.
   * @param {Node} node
   * @returns {Node | undefined}
   */
  #awaitedIn({ body }) {
    const call = body.type === 'BlockStatement' ? body.body.at(-1)?.argument : body;
    const last = call?.arguments?.at(-1);
    return last && isFunction(last) && AWAITER.test(this.#callee(call)) ? last : undefined;
  }

  /** @type {(at: number, text: string) => void} */
  #insert(at, text) {
    this.insertions.push({ at, text: `/*<*/${text}/*>*/` });
  }

  /**
   * The number of a new site. Nothing outside a target, or where a compiler made the code up.
   * @param {Node} node
   * @param {Site['kind']} kind
   * @param {(Node | null | undefined)[]} code What the step runs.
   * @param {(Node | null)[]} [patterns] What it assigns to besides.
   */
  #site(node, kind, code, patterns) {
    const place = this.#context && this.locate(node.start, node.end)?.[0];
    if (!this.#context || place?.file !== this.#context.subject.file) return undefined;
    if (FOREIGN_COUNTER.test(this.code.slice(node.start, node.start + 24))) return undefined;
    const { subject, named } = this.#context;
    const variables = subject.variables.of(code, this.#path, patterns);
    for (const one of variables) if (one.isOuter || one.code === 'this') named.set(one.key, { ...one, isSet: false });
    return subject.sites.push({ line: place.line, kind, variables }) - 1;
  }

  /** @param {number} site The expression that begins its step. */
  #step(site) {
    const { frame, subject } = /** @type {Context} */ (this.#context);
    return `${frame}.at(${site})&&${frame}.look(${reader(subject.sites[site].variables)})`;
  }

  /**
   * Visits an expression, and passes its value through a method of the frame.
   * @param {Node} node
   * @param {string | false | undefined} call The method's name and its first arguments, as `test(3,`.
   * @param {string} [first] What runs before the expression.
   */
  #through(node, call, first = '') {
    const frame = call && !this.isPinned(node.start, node.end) && this.#context?.frame;
    if (frame) this.#insert(node.start, `${frame}.${call}(${first}`);
    this.#visit(node);
    if (frame) this.#insert(node.end, '))');
  }

  /** @type {(test: Node, site: number | undefined, first?: string) => void} */
  #condition(test, site, first) {
    const subject = this.#context?.subject;
    if (site === undefined || !subject) return this.#visit(test);
    const [text, { line }] = [this.code.slice(test.start, test.end), subject.sites[site]];
    subject.sites[site].hasCondition = !this.isMinified || keepsSense(text, subject.variables.textFrom(line));
    this.#through(test, subject.sites[site].hasCondition ? `test(${site},` : 'pass(', first);
  }

  /**
   * Marks the parts of a statement that are steps of their own, and says whether nothing else is left of it.
   * @param {Node} node
   */
  #divide(node) {
    const lineOf = (/** @type {Node} */ one) => this.locate(one.start, one.end)?.[0].line;
    const isLater = (/** @type {Node} */ one) => one.init && !takesName(one.init) && lineOf(one) !== lineOf(node);
    const { parts = [], whole = undefined } = this.isMinified ? partsOf(node) : {};
    for (const part of [...parts, ...(node.declarations?.slice(1).filter(isLater) ?? [])])
      this.#context?.subject.variables.apart.add(part);
    return whole?.type === 'SequenceExpression';
  }

  /** @param {Node} node A part of a statement that is a step of its own. */
  #part(node) {
    const [outer, { test, consequent }] = [this.#path.at(-1), this.#path.at(-2) ?? node];
    const site = this.#site(node, 'statement', [node]);
    this.#context?.subject.variables.apart.delete(node);
    const first = site === undefined ? '' : `${this.#step(site)},`;
    if (consequent && test === outer && test.end === node.end) return this.#condition(node, site, first);
    if (node.init) this.#visit(node.id);
    this.#through(node.init ?? node, first && 'pass(', first);
  }

  /**
   * @param {Node} node
   * @param {number} at Where its probe goes.
   * @returns {void}
   */
  #statement(node, at) {
    if (this.counters.has(node) && !this.isPinned(at)) this.#insert(at, `;${this.counters.get(node)}++;`);
    if (node.type === 'LabeledStatement') return this.#statement(node.body, at);
    if (!this.#context) return this.#visit(node);
    const isLoop = /^(For|While|DoWhile)/.test(node.type);
    const heads = isLoop ? [node.right] : node.block ? [] : [node.test ?? node.discriminant ?? node.object];
    const isJoined = this.#divide(node);
    const isStep = isCounted(node) && !isJoined && !/^(Try|DoWhile)/.test(node.type) && !this.isPinned(at);
    const code = isLoop || heads[0] ? heads : [node.label ? undefined : node];
    const site = isStep ? this.#site(node, isLoop ? 'loop' : 'statement', code) : undefined;
    if (site !== undefined) this.#insert(at, `;${this.#step(site)};`);
    if (node.type === 'ReturnStatement' && !node.argument && this.#context.returns && !this.isPinned(at))
      this.#insert(at, `;${this.#context.frame}.returns();`);
    this.#visit(node, site);
  }

  /** @type {(statements: Node[], start: number) => void} */
  #statements(statements, start) {
    statements.forEach((statement, at) => this.#statement(statement, statements[at - 1]?.end ?? start));
  }

  /**
   * The body of a branch or a loop, which gets braces.
   * @param {Node | null} body
   * @param {number} [site] The step that comes first.
   */
  #body(body, site) {
    if (!body || this.isPinned(body.start, body.end)) return this.#visit(body);
    this.#insert(body.start, site === undefined ? '{' : `{${this.#step(site)};`);
    this.#statement(body, body.start);
    this.#insert(body.end, '}');
  }

  /** @param {Node} node */
  #loop(node) {
    const { init, test, update, left, right, body } = node;
    const declared = [init, left].flatMap((one) => one?.declarations?.map((/** @type {Node} */ it) => it.id) ?? []);
    const patterns = left && !left.declarations ? [left] : declared;
    const head = node.type === 'DoWhileStatement' ? test : node;
    const site = this.#site(head, 'round', [test, update], patterns);
    for (const part of [init, left, right]) this.#visit(part);
    if (test) this.#condition(test, site, site === undefined ? '' : `${this.#step(site)},`);
    // What the update changes is not the work of the body's last statement.
    if (update) this.#through(update, 'pass(', `${this.#context?.frame}.rest(),`);
    this.#body(body, test ? undefined : site);
  }

  /**
   * The context for a function's body, unless the function is not followed.
   * @param {Node} node
   * @returns {Context | undefined}
   */
  #contextFor(node) {
    const own = this.#subjects.get(node);
    const subject = own ?? this.#context?.subject;
    if (!subject || this.isPinned(node.body.start + 1, node.end - 1)) return undefined;
    const [first, last] = this.locate(node.start, node.end) ?? [];
    const isSuspect = subject.lines.some((line) => first && last && first.line < line && line < last.line);
    if (!own && functionName(this.#path, true) && !isSuspect) return undefined;
    // Within `try`, a function cannot be declared twice, or beside a `var` of its name.
    const statements = node.expression ? [] : node.body.body;
    const names = statements.flatMap((/** @type {Node} */ one) => (isFunction(one) ? [one.id.name] : []));
    const hoisted = names.length > 0 ? hoistedFrom(node.body) : [];
    if (new Set(names).size < names.length || hoisted.some(({ name }) => names.includes(name))) return undefined;
    if (statements[0]?.directive === 'use asm') return undefined;
    const parent = this.#path[this.#path.length - 2];
    const returns = !RESUMER.test(this.#callee(parent));
    return {
      subject,
      frame: `__xf${this.#frames++}`,
      yields: !AWAITER.test(this.#callee(parent)),
      returns,
      named: new Map(),
    };
  }

  /** @param {Node} node */
  #function(node) {
    const [around, context, own] = [this.#context, this.#contextFor(node), this.#subjects.get(node)];
    this.#context = undefined;
    for (const parameter of node.params) this.#visit(parameter);
    this.#context = context;
    const parameters = [...(own?.outer?.params ?? []), ...node.params];
    const site = this.#site(own?.outer ?? node, 'entry', [], parameters);
    if (context && site !== undefined) {
      this.#follow(node, context, site, own ? undefined : around?.frame);
      for (const [key, one] of own ? [] : context.named)
        if (one.isOuter || node.type === 'ArrowFunctionExpression') around?.named.set(key, one);
    } else {
      this.#context = undefined;
      if (node.body.body?.[0]?.directive !== 'use asm') this.#visit(node.body);
    }
    this.#context = around;
  }

  /**
   * @param {Node} node
   * @param {Context} context
   * @param {number} site
   * @param {string | undefined} outer The frame of the function that it is a callback of.
   */
  #follow(node, { subject, frame, returns, named }, site, outer) {
    const { body } = node;
    const directives = node.expression ? [] : body.body.filter((/** @type {Node} */ one) => one.directive);
    ARROW.lastIndex = node.params.at(-1)?.end ?? node.start;
    const start = node.expression
      ? ARROW.exec(this.code) && ARROW.lastIndex
      : (directives.at(-1)?.end ?? body.start + 1);
    const opening = { at: Number(start), text: '' };
    if (node.expression) this.#insert(opening.at, '{');
    this.insertions.push(opening);
    if (node.expression) {
      const step = this.#site(body, 'statement', [body]);
      this.#insert(opening.at, `${step === undefined ? '' : this.#step(step)};return ${frame}.returns((`);
      this.#visit(body);
    } else {
      this.#path.push(body);
      this.#statements(body.body.slice(directives.length), opening.at);
      this.#path.pop();
    }
    // A probe may find the stack full, and must not replace the program's own error.
    const handlers = `catch(__xe){try{${frame}.raises(__xe)}catch{}throw __xe}finally{try{${frame}.close()}catch{}}`;
    if (node.expression) this.#insert(node.end, `))}${handlers}}`);
    else this.#insert(body.end - 1, `;${returns ? `${frame}.returns()` : ''}}${handlers}`);

    const entry = subject.sites[site];
    const { kind } = this.#path[this.#path.length - 2];
    const given = entry.variables.map(({ code }) => code);
    const others = [...named.values()].filter(({ code }) => code !== 'this' || kind !== 'constructor');
    Object.assign(entry, { isVoid: kind === 'constructor' || kind === 'set', isResumed: !returns });
    entry.variables.push(...others);
    const open = `__xt.functions.${subject.id}.open(${site},${outer},[${given}],${reader(entry.variables)})`;
    opening.text = `/*<*/;const ${frame}=${open};try{/*>*/`;
  }

  /**
   * @param {Node | null | undefined} node
   * @param {number} [site] Its step, if it is a statement.
   * @returns {void}
   */
  #visit(node, site) {
    if (!node) return;
    const context = this.#context;
    if (context?.subject.variables.apart.has(node)) return this.#part(node);
    const counter = !/(Statement|Declaration|Pattern)$/.test(node.type) && this.counters.get(node);
    if (counter) this.#insert(node.start, `(${counter}++,`);
    this.#path.push(node);
    switch (isFunction(node) ? 'Function' : node.type) {
      case 'Function':
        this.#function(node);
        break;
      case 'ClassBody':
        this.#context = undefined;
        for (const member of node.body) this.#visit(member);
        this.#context = context;
        break;
      case 'BlockStatement':
        this.#statements(node.body, node.start + 1);
        break;
      case 'SwitchCase':
        this.#visit(node.test);
        this.#statements(node.consequent, node.consequent[0]?.start);
        break;
      case 'IfStatement':
        this.#condition(node.test, site);
        this.#body(node.consequent);
        this.#body(node.alternate);
        break;
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        this.#loop(node);
        break;
      case 'CatchClause': {
        const step = this.#site(node, 'entry', [], [node.param]);
        if (step !== undefined && !this.isPinned(node.body.start + 1))
          this.#insert(node.body.start + 1, `${context?.frame}.catches();${this.#step(step)};`);
        this.#visit(node.body);
        break;
      }
      case 'ConditionalExpression':
        // With `void 0` first, it is what a compiler has made of `?.`.
        this.#condition(
          node.test,
          this.isMinified || node.consequent.operator === 'void' ? undefined : this.#site(node.test, 'choice', []),
        );
        this.#visit(node.consequent);
        this.#visit(node.alternate);
        break;
      case 'ReturnStatement':
        if (node.argument)
          this.#through(node.argument, context?.returns && !RESUMER.test(this.#callee(node.argument)) && 'returns(');
        break;
      case 'YieldExpression':
        if (node.argument) this.#through(node.argument, context?.yields && !node.delegate && 'yields(');
        break;
      default:
        for (const child of childrenOf(node)) this.#visit(child);
    }
    this.#path.pop();
    if (counter) this.#insert(node.end, ')');
  }
}

module.exports = { Prober };
