// Follows one call of a function step by step. The methods of a frame are what its probes call.
'use strict';

const { Log, conditionEntry } = require('./call-log.cjs');
const { callersOf, framesOf } = require('./callers.cjs');
const { isSame, memberAt } = require('./snapshot.cjs');

/**
 * @typedef {import('./snapshot.cjs').Binding} Binding
 * @typedef {import('./snapshot.cjs').Value} Value
 * @typedef {import('./variables.cjs').Variable} Variable
 * @typedef {(index: number) => unknown} Reader
 * @typedef {object} Owner The calls of one function in one test.
 * @property {import('./probes.cjs').Site[]} sites
 * @property {import('./snapshot.cjs').Writer} writer
 * @property {Float64Array} runs How often each site has run.
 * @property {(site: number, call: Call) => boolean} affords Counts a run of a site, and says if its values may be written.
 * @property {(call: Call) => void} ended
 */

/** How much work it is to take a stack, in values written. */
const STACK = 60;

/** @param {Value | undefined} value Whether it is a function, or an object of functions such as a module. */
function isCode(value) {
  if (typeof value !== 'object') return value === undefined || value.startsWith('[Function');
  const methods = value.items.filter(([, item]) => typeof item === 'string' && /^\[(Function|Getter)/.test(item));
  return value.close === '}' && 2 * methods.length > value.items.length;
}

/** @type {(variable: Variable, value: Value | undefined) => boolean} */
const isData = ({ isOuter }, value) => (isOuter || typeof value !== 'object' ? !isCode(value) : true);

class Call {
  /** Two words of bits, one for each site that has run. */
  low = 0;
  high = 0;
  /** For how many more steps it is on ground that is new or about to end. */
  focus = 0;
  /** What the counts of the whole run tell of it. */
  isAmongLast = false;
  isEnding = false;
  hasEnded = false;
  hasRaised = false;
  /** @type {unknown} */
  result;
  /** @type {Value | undefined} */
  written;
  /** @type {Binding[] | undefined} */
  arguments;
  /** @type {Binding[] | undefined} */
  outer;
  /** @type {import('./callers.cjs').Caller[] | undefined} */
  callers;

  /**
   * @param {Owner} owner
   * @param {number} number
   * @param {number} entry The site of its function.
   * @param {unknown[]} given
   * @param {number} steps How many to keep at each end.
   */
  constructor(owner, number, entry, given, steps) {
    this.owner = owner;
    this.number = number;
    this.entry = entry;
    this.given = given;
    this.log = new Log(steps);
    this.isOpen = true;
  }

  /** @param {number} earlier How many calls the test's hooks made before. */
  record(earlier) {
    const { sites, writer } = this.owner;
    const { variables, isVoid } = sites[this.entry];
    /** @type {Binding[]} */
    const given = this.arguments ?? this.given.map((value, at) => [variables[at].name, writer.outline(value)]);
    const result = this.written ?? writer.outline(this.result);
    const end = this.hasRaised ? { raised: result } : { returned: isVoid && result === 'undefined' ? '' : result };
    return {
      number: earlier + this.number,
      stack: framesOf(this.callers ?? []),
      arguments: given,
      outer: this.outer ?? [],
      steps: this.log.toSteps(sites, [...(this.outer ?? []), ...given]),
      end: this.hasEnded ? end : null,
    };
  }
}

/** What the probes of a call that is not followed reach. It only counts. */
class Idle {
  /** @param {Float64Array} runs */
  constructor(runs) {
    this.runs = runs;
  }

  /** @param {number} site */
  at(site) {
    this.runs[site]++;
    return false;
  }

  /** @type {<T>(site: number, outcome: T) => T} */
  test = (_, outcome) => outcome;
  /** @type {<T>(value: T) => T} */
  pass = (value) => value;
  returns = this.pass;
  yields = this.pass;
  rest() {}
  catches() {}
  raises() {}
  close() {}
}

/** One run of the function, or of a callback within it, whose steps are part of the same call. */
class Frame {
  /** The site of the step that is running. */
  #site = -1;
  /** @type {Reader | undefined} Set while that step is followed in detail. */
  #read;
  /** @type {(Value | undefined)[] | undefined} Its variables as it found them. */
  #found;
  /** @type {Map<string, Value | undefined> | undefined} What the last step left, if nothing has run since. */
  #fresh;
  #isDetailed = false;
  #hasResult = false;
  /** @type {unknown} */
  #result;

  /**
   * @param {Call} call
   * @param {number} entry The site of its function.
   * @param {boolean} isCallback
   */
  constructor(call, entry, isCallback) {
    this.call = call;
    this.entry = entry;
    this.isCallback = isCallback;
  }

  /** @type {(variable: Variable, index: number, read: Reader) => Value | undefined} Nothing in its dead zone. */
  #value({ isMember }, index, read) {
    try {
      return this.call.owner.writer.write(isMember ? memberAt(read(index)) : read(index));
    } catch {
      return undefined;
    }
  }

  /** @type {(probe: Function) => void} */
  #takeStack(probe) {
    this.call.callers = callersOf(probe);
    this.call.owner.writer.work += STACK + this.call.callers.length;
  }

  /**
   * Writes what the call begins with.
   * @param {Reader} read
   * @param {Function} probe What the function has called.
   */
  begin(read, probe) {
    const { call } = this;
    [call.arguments, call.outer] = [[], []];
    call.owner.sites[this.entry].variables.forEach((variable, index) => {
      const value = this.#value(variable, index, read);
      if (value === undefined || (variable.isOuter && isCode(value))) return;
      if (variable.name === 'this') call.arguments?.unshift([variable.name, value]);
      else (variable.isOuter ? call.outer : call.arguments)?.push([variable.name, value]);
    });
    this.#takeStack(probe);
  }

  /**
   * A step begins. If this says so, `look` comes next.
   * @param {number} site
   */
  at(site) {
    const { call } = this;
    this.#fresh = this.#read && this.#finish(true);
    this.#site = site;
    call.log.steps++;
    call.log.add(site);
    if (site % 52 < 26) call.low |= 1 << site % 26;
    else call.high |= 1 << site % 26;
    return (this.#isDetailed = call.owner.affords(site, call));
  }

  /** @param {Reader} read */
  look(read) {
    const { call } = this;
    const { variables, kind } = call.owner.sites[this.#site];
    const fresh = this.#fresh;
    /** @type {Binding[]} */
    const before = [];
    /** @type {Binding[]} */
    const changed = [];
    const found = variables.map((variable, index) => {
      // The head of a loop, a callback and `catch` have set their variables already.
      const isGiven = variable.isSet && (kind === 'entry' || kind === 'round');
      if (!isGiven && (!variable.isRead || kind === 'entry')) return undefined;
      const value = fresh?.has(variable.key) ? fresh.get(variable.key) : this.#value(variable, index, read);
      if (value !== undefined && isGiven && kind === 'entry') changed.push([variable.name, value]);
      else if (value !== undefined && !isGiven && isData(variable, value)) before.push([variable.name, value]);
      return value;
    });
    call.owner.writer.work += 4;
    call.log.add({ site: this.#site, before });
    if (changed.length > 0) call.log.add({ site: this.#site, changed });
    if (kind !== 'entry') [this.#read, this.#found] = [read, found];
    if (!call.callers && !this.isCallback) this.#takeStack(this.look);
  }

  /**
   * Notes what the running step has changed, and gives all that it looked at.
   * @param {boolean} isWhole Whether the step ran to its end, and so has set what it assigns to.
   */
  #finish(isWhole) {
    const [read, site] = [/** @type {Reader} */ (this.#read), this.#site];
    this.#read = undefined;
    /** @type {Map<string, Value | undefined>} */
    const now = new Map();
    /** @type {Binding[]} */
    const changed = [];
    this.call.owner.sites[site].variables.forEach((variable, index) => {
      const [earlier, value] = [this.#found?.[index], this.#value(variable, index, read)];
      now.set(variable.key, value);
      const isNew = (variable.isSet && isWhole) || (earlier !== undefined && !isSame(earlier, value));
      if (isNew && value !== undefined) changed.push([variable.name, value]);
    });
    if (changed.length > 0) this.call.log.add({ site, changed });
    return now;
  }

  /** @type {(name: string, value: unknown) => void} */
  #note(name, value) {
    if (this.#isDetailed)
      this.call.log.add({ site: this.#site, changed: [[name, this.call.owner.writer.write(value)]] });
  }

  /** @type {<T>(site: number, outcome: T) => T} */
  test(site, outcome) {
    this.call.log.add(conditionEntry(site, outcome));
    return outcome;
  }

  /** @type {<T>(value: T) => T} */
  pass(value) {
    return value;
  }

  /** The step is over, though no other begins yet. */
  rest() {
    if (this.#read) this.#finish(true);
  }

  /** The step has thrown, and the function goes on. */
  catches() {
    if (this.#read) this.#finish(false);
  }

  /** @type {<T>(value: T) => T} */
  yields(value) {
    this.#note('yield', value);
    return value;
  }

  /** @type {<T>(value: T) => T} */
  returns(value) {
    this.#hasResult = true;
    return (this.#result = value);
  }

  /** @param {unknown} error */
  raises(error) {
    this.catches();
    this.#hasResult = false;
    if (this.isCallback) return;
    const { call } = this;
    call.hasEnded = call.hasRaised = true;
    call.result = error;
    if (this.#isDetailed || call.owner.affords(this.entry, call)) call.written = call.owner.writer.write(error);
  }

  /** A generator that is closed early ends with neither a result nor an error. */
  close() {
    const { call } = this;
    this.rest();
    if (this.isCallback) {
      if (this.#hasResult && this.#result !== undefined) this.#note('return', this.#result);
      return;
    }
    if (this.#hasResult) {
      call.hasEnded = true;
      call.result = this.#result;
      if (this.#isDetailed || (call.arguments && this.#site < 0)) call.written = call.owner.writer.write(this.#result);
    }
    call.isOpen = false;
    call.owner.ended(call);
  }
}

module.exports = { Call, Frame, Idle };
