// Records each test's calls of a few functions, within the time that the orders allow.
//
// Noting a step is cheap, and writing its values is not. So values are written while a share of the time lasts, and two
// reserves stay for where the call that matters is likely to be: a statement's first and last runs, and the test's last
// calls, which are known from the counts of the whole run. Time is reckoned by the values written, so that it needs no
// clock and each run records the same.
'use strict';

const { Call, Frame, Idle } = require('./frames.cjs');
const { note, plan } = require('./journal.cjs');
const { script } = require('./scripts.cjs');
const { Writer } = require('./snapshot.cjs');

/**
 * @typedef {import('./frames.cjs').Reader} Reader
 * @typedef {{ name: string, parent?: Holder, traces?: Map<object, unknown> }} Holder A test or a group of tests.
 */

const limits = /** @type {import('./journal.cjs').Inspection} */ (plan.inspection);
/** What a slow machine does in a second: values written, and calls whose steps are noted. */
const VALUES_A_SECOND = 600_000;
const CALLS_A_SECOND = 4_000_000;
/** How many of a statement's last runs, and of a test's last calls, the reserves are for. */
const LAST_RUNS = 3;
const LAST_CALLS = 2;
/** For how many steps such a run keeps a call in focus. */
const FOCUS = 4;
/** Up to which call, and which step of a call, values are written in case they are kept. */
const NEAR = 2000;

/** @param {string} test */
const weightOf = (test) => (limits.failing.includes(test) ? 4 : 1);
const weights = Object.entries(limits.counts).map(
  ([test, targets]) => weightOf(test) * targets.filter((lines) => lines.length > 0).length,
);
/** How many values may be written of one function in one test that passes. */
const share =
  (limits.seconds * VALUES_A_SECOND) /
  Math.max(
    1,
    weights.reduce((sum, weight) => sum + weight, 0),
  );

/** How many more calls this process has the time to note the steps of. */
let callsLeft = limits.seconds * CALLS_A_SECOND;

/** The calls of one function in one test. */
class Trace {
  count = 0;
  /** @type {Call[]} The first calls, and those that took a new path. */
  #kept = [];
  /** @type {Call[]} A ring. */
  #last = [];
  /** @type {Set<number>} */
  #paths = new Set();
  #lastPath = -1;
  /** The work that is left: for any step, for those in focus, and for the last calls. */
  #left;
  #share;
  #paying = 0;
  #entry = -1;
  /** @type {number[]} The statements on the function's first line, which counts as often as the busiest of them. */
  #opening = [];
  /** The number of the first call that is known to be among the last. */
  #lateFrom = Infinity;

  /**
   * @param {import('./probes.cjs').Followed} followed
   * @param {string} test
   * @param {Trace[]} earlier What the hooks of the groups around it ran, which the test's counts include.
   */
  constructor({ target, sites, fields, classes }, test, earlier) {
    this.#share = share * weightOf(test);
    this.#left = [0.6, 0.3, 0.3].map((part) => part * this.#share);
    this.target = target;
    this.sites = sites;
    this.writer = new Writer(limits, fields, classes);
    this.runs = new Float64Array(sites.length);
    this.idle = new Idle(this.runs);
    const byLine = new Map(Object.hasOwn(limits.counts, test) ? limits.counts[test][target] : []);
    this.expected = this.runs.map((_, site) =>
      earlier.reduce((left, { runs }) => left - runs[site], byLine.get(sites[site].line) ?? 0),
    );
  }

  /** @param {number} entry The site of the function, or of a callback that has outlived it. */
  #findOpening(entry) {
    const { sites } = this;
    const counted = [...sites.keys()].filter((site) => site > entry && /statement|loop/.test(sites[site].kind));
    this.#opening = counted.filter((site) => sites[site].line === sites[counted[0]].line);
    this.#entry = entry;
  }

  /** How many calls are still to come after the latest, as far as the counts tell. */
  #toCome() {
    let ran = 0;
    for (let at = 0; at < this.#opening.length; at++) ran = Math.max(ran, this.runs[this.#opening[at]]);
    const left = this.expected[this.#opening[0] ?? this.#entry] - ran;
    return left > 0 ? (ran > 0 ? (left * (this.count - 1)) / ran : left) - 1 : Infinity;
  }

  /** @type {(site: number, given: unknown[]) => Call | undefined} Nothing if it is only counted. */
  begin(site, given) {
    const number = ++this.count;
    if (site !== this.#entry && number <= limits.calls) this.#findOpening(site);
    const toCome = this.#toCome();
    this.#lateFrom = toCome < LAST_CALLS ? Math.min(number, this.#lateFrom) : Infinity;
    if (--callsLeft < 0 && number > limits.calls && toCome >= limits.calls) return undefined;
    const call = new Call(this, number, site, given, limits.steps);
    call.isAmongLast = toCome < limits.calls;
    if (number <= limits.calls) this.#kept.push(call);
    this.#last[number % limits.calls] = call;
    return call;
  }

  /** @type {(site: number, call: Call) => boolean} */
  affords(site, call) {
    const left = this.#left;
    if (this.writer.work > 0) {
      left[this.#paying] -= this.writer.work;
      this.writer.work = 0;
    }
    const ran = ++this.runs[site];
    const toCome = this.expected[site] - ran;
    if (ran === 1 || (toCome >= 0 && toCome < LAST_RUNS)) call.focus = FOCUS;
    const isInFocus = call.focus > 0 && call.focus-- > 0;
    if (ran > limits.steps && toCome >= 0) call.isEnding = toCome < limits.steps / 2;
    // The middle of a long call is dropped, and most calls in the middle of many.
    const isShown = isInFocus || call.isEnding || call.log.steps <= limits.steps;
    const isSure = isShown && (call.number <= limits.calls || call.isAmongLast);
    const isNear = call.number < NEAR && call.log.steps < NEAR;
    if (isSure ? left[0] > 0 : isNear && left[0] > this.#share / 5) this.#paying = 0;
    else if (isShown && call.number >= this.#lateFrom && left[2] > 0) this.#paying = 2;
    else if (isInFocus && left[1] > 0) this.#paying = 1;
    else return false;
    return true;
  }

  /** @param {Call} call */
  ended(call) {
    const path = (call.high * 2 ** 26 + call.low) * 2 + Number(call.hasRaised);
    if (path === this.#lastPath) return;
    this.#lastPath = path;
    if (this.#kept.length >= 2 * limits.calls || this.#paths.has(path)) return;
    this.#paths.add(path);
    if (call.number > limits.calls) this.#kept.push(call);
  }

  /** @param {number} earlier How many calls came before its first. */
  records(earlier) {
    const calls = [...new Set([...this.#kept, ...this.#last.filter(Boolean)])];
    return calls.sort((one, other) => one.number - other.number).map((call) => call.record(earlier));
  }
}

/** @type {() => Holder[]} */
let credited = () => [];
/** Grows whenever another test may be the one that is running. */
let turn = 0;

/** @type {(holder: Holder | undefined) => [Target, Trace][]} Those of the outermost group come first. */
const tracesOf = (holder) =>
  holder ? [...tracesOf(holder.parent), .../** @type {Map<Target, Trace>} */ (holder.traces ?? [])] : [];

/** A function with probes, in one script. */
class Target {
  #turn = -1;
  /** @type {Trace | undefined} */
  #trace;

  /** @param {import('./probes.cjs').Followed} followed */
  constructor(followed) {
    this.followed = followed;
    this.idle = new Idle(new Float64Array(followed.sites.length));
  }

  /** The trace of the test that is running, unless there is none, or several that cannot be told apart. */
  #find() {
    const [holder, other] = credited();
    if (!holder || other) return undefined;
    holder.traces ??= new Map();
    if (!holder.traces.has(this)) {
      const earlier = tracesOf(holder.parent).flatMap(([target, trace]) => (target === this ? [trace] : []));
      holder.traces.set(this, new Trace(this.followed, holder.name, earlier));
    }
    return /** @type {Trace} */ (holder.traces.get(this));
  }

  /**
   * The first probe of the function, or of a callback within it. One that outlives its call makes a call of its own.
   * @param {number} site
   * @param {Frame | Idle | undefined} outer The frame in which the callback was made.
   * @param {unknown[]} given
   * @param {Reader} read
   */
  open(site, outer, given, read) {
    if (outer instanceof Frame && (outer.call.isOpen || this.followed.sites[site].isResumed)) {
      const frame = new Frame(outer.call, site, true);
      if (given.length > 0 && !this.followed.sites[site].isResumed && frame.at(site)) frame.look(read);
      return frame;
    }
    if (this.#turn !== turn) {
      this.#trace = this.#find();
      this.#turn = turn;
    }
    const trace = this.#trace;
    if (!trace) return this.idle;
    if (outer === trace.idle) return outer;
    const call = trace.begin(site, given);
    if (!call) return trace.idle;
    const frame = new Frame(call, site, false);
    if (trace.affords(site, call)) frame.begin(read, this.open);
    return frame;
  }
}

/** What probes reach as `__xt.functions`. Each comes into being when it is first named. */
const functions = Object.create(
  new Proxy(
    {},
    {
      get(_, id, receiver) {
        const value = new Target(script(String(id).split('_')[0]).followed[String(id)]);
        Object.defineProperty(receiver, id, { value });
        return value;
      },
    },
  ),
);

/**
 * Says that what runs from now on may be another test's.
 * @param {() => Holder[]} find Gives the tests that are credited with what runs.
 */
function creditAnew(find) {
  credited = find;
  turn++;
}

/** @type {Set<string>} */
const reported = new Set();

/**
 * Tells the journal of the calls of a test and of the hooks around it.
 * @param {string} name
 * @param {Holder} holder
 */
function noteValues(name, holder) {
  if (reported.has(name)) return;
  reported.add(name);
  const traces = tracesOf(holder).map(([, trace]) => trace);
  const recordings = limits.targets.flatMap((target, index) => {
    let count = 0;
    const own = traces.filter((trace) => trace.target === index);
    const calls = own.flatMap((trace) => trace.records((count += trace.count) - trace.count));
    return count > 0 ? [{ file: target.file, function: target.function, first: target.first, count, calls }] : [];
  });
  note({ event: 'values', name, recordings });
}

module.exports = { creditAnew, functions, noteValues };
