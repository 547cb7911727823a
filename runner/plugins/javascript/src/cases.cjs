// Divides what a test runs among the rounds of its loops, which `loops.cjs` has marked. Rounds that end alike and run
// the same statements are one case.
'use strict';

const { addTo, records } = require('./counters.cjs');
const { Writer, flat } = require('./snapshot.cjs');

/**
 * @typedef {import('./counters.cjs').Coverage} Coverage
 * @typedef {{ name: string, failed: boolean, rounds: number, coverage: Coverage }} Case
 */

/** The rest of a test is one case once it has so many, or once so many rounds in a row have brought no new one. */
const MOST_CASES = 1000;
const MOST_REPEATS = 200;
/** How many loops deep a test is divided. */
const DEEPEST = 3;
const LONGEST_VALUE = 80;

const writer = new Writer({ depth: 2, items: 4, text: 40 }, [], {});

/**
 * How many counters have moved, and a key for which ones.
 * @param {Coverage} coverage
 */
function summary(coverage) {
  let [size, low, high] = [0, 0, 0];
  coverage.forEach((counts, { number }) => {
    let [one, other] = [number, ~number];
    for (let at = 0; at < counts.length; at++) {
      if (counts[at] === 0) continue;
      size++;
      one = Math.imul(one ^ at, 0x9e3779b1) + (one >>> 15);
      other = Math.imul(other ^ at, 0x85ebca6b) + (other >>> 13);
    }
    [low, high] = [(low + one) | 0, (high + other) | 0];
  });
  return { size, key: `${size} ${low} ${high}` };
}

/** One round of a loop, or the test around its loops. */
class Round {
  /** @type {Coverage} What it ran outside the rounds within it. */
  coverage = new Map();
  /** @type {Map<string, Case> | undefined} Those of the rounds within it. */
  cases;
  /** @type {Map<string, number> | undefined} How many rounds each loop within it has begun. */
  numbers;
  failed = false;

  /**
   * @param {Cases} test
   * @param {Round} [outer]
   * @param {string} [site] Its loop.
   * @param {string} [names] The loop's variables, between commas.
   * @param {unknown[]} [values]
   */
  constructor(test, outer, site = '', names = '', values = []) {
    this.test = test;
    this.outer = outer;
    this.site = site;
    this.names = names;
    this.values = values;
    /** @type {number} */
    this.depth = outer ? outer.depth + 1 : 0;
    /** @type {number} */
    this.number = (outer?.numbers?.get(site) ?? 0) + 1;
    if (outer) (outer.numbers ??= new Map()).set(site, this.number);
  }

  /** @returns {Round[]} The rounds around it, and then itself. */
  #line() {
    return this.outer ? [...this.outer.#line(), this] : [];
  }

  /** As in `round 5: unit='km'`, or `round 2.5` within another loop. */
  name() {
    const variables = this.#line().flatMap(({ names, values }) =>
      values.map((value, at) => {
        const text = [...flat(writer.write(value)).replace(/\s+/g, ' ')];
        return `${names.split(',')[at]}=${text.slice(0, LONGEST_VALUE).join('')}${text[LONGEST_VALUE] ? '…' : ''}`;
      }),
    );
    const numbers = this.#line().map(({ number }) => number);
    return `round ${numbers.join('.')}${variables.length > 0 ? ': ' : ''}${variables.join(', ')}`;
  }

  /**
   * Takes a case of a round within it, and says whether it is new. One that passed and ran nothing tells nothing.
   * @param {Omit<Case, 'name'>} found
   * @param {() => string} name
   */
  add(found, name) {
    const { size, key } = summary(found.coverage);
    if (size === 0 && !found.failed) return false;
    const same = (this.cases ??= new Map()).get(`${found.failed} ${key}`);
    if (same) {
      same.rounds += found.rounds;
      addTo(same.coverage, found.coverage);
    } else {
      this.cases.set(`${found.failed} ${key}`, { ...found, name: name() });
    }
    return !same;
  }

  /** Gives its cases to the round around it, and says whether any was new. */
  end() {
    const outer = /** @type {Round} */ (this.outer);
    const inner = [...(this.cases?.values() ?? [])];
    /** @type {Coverage} */
    const within = new Map();
    for (const { coverage } of inner) addTo(within, coverage);
    // An inner loop that runs less than the round itself only goes through the round's results.
    if (!this.failed && inner.length > 0 && summary(within).size > summary(this.coverage).size) {
      for (const { coverage } of inner) addTo(coverage, this.coverage);
      return inner.filter((found) => outer.add(found, () => found.name)).length > 0;
    }
    addTo(this.coverage, within);
    const failing = inner.find(({ failed }) => failed);
    const found = { failed: this.failed || Boolean(failing), rounds: 1, coverage: this.coverage };
    return outer.add(found, () => (failing && !this.failed ? failing.name : this.name()));
  }
}

/** The rounds of one test. */
class Cases {
  #top = new Round(this);
  /** The innermost round that is running. */
  #current = this.#top;
  /** @type {Case | undefined} All that runs once dividing costs more than it tells. */
  #rest;
  #repeats = 0;
  #failures = 0;
  /** Whether rounds have overlapped, so that what each ran is not known. */
  #isMixed = false;

  /**
   * @param {{ coverage: Coverage, isCut: boolean, countFailures?: () => number }} account
   * @param {() => void} settle Credits what has run.
   */
  constructor(account, settle) {
    addTo(this.#top.coverage, account.coverage);
    this.account = account;
    this.settle = settle;
  }

  /** Where what runs now belongs. */
  get coverage() {
    return (this.#rest ?? this.#current).coverage;
  }

  /** Comes before each change of the current round. */
  #turn() {
    if (!this.#rest && !this.account.isCut) this.settle();
    const failures = this.account.countFailures?.() ?? 0;
    if (failures > this.#failures) this.#current.failed = true;
    this.#failures = failures;
  }

  /**
   * @param {string} site
   * @param {boolean} suspends Whether the loop's body awaits something.
   * @param {string} names
   * @param {unknown[]} values
   */
  begin(site, suspends, names, values) {
    const outer = this.#current;
    for (let open = outer; suspends && open.outer; open = open.outer) this.#isMixed ||= open.site === site;
    const isSpent = this.#repeats >= MOST_REPEATS || Number(outer.cases?.size) >= MOST_CASES;
    if (this.#isMixed || outer.depth >= (isSpent || this.#rest ? 1 : DEEPEST)) return undefined;
    this.#turn();
    const round = (this.#current = new Round(this, outer, site, names, values));
    if (isSpent) this.#rest ??= { name: round.name(), failed: false, rounds: 1, coverage: new Map() };
    return round;
  }

  /** @param {Round} round It has got to its end. */
  pass(round) {
    this.#isMixed ||= round !== this.#current;
    if (this.#isMixed) return;
    this.#turn();
    this.#leave();
  }

  #leave() {
    const round = this.#current;
    if (!this.#rest) this.#repeats = round.end() ? 0 : this.#repeats + 1;
    else if (round.failed && !this.#rest.failed) Object.assign(this.#rest, { name: round.name(), failed: true });
    this.#current = /** @type {Round} */ (round.outer);
  }

  /**
   * Ends the test, and gives what it ran outside its cases, and those as the journal takes them. Nothing if it is one row.
   * @param {boolean} hasFailed
   */
  finish(hasFailed) {
    if (this.#isMixed) return undefined;
    this.#turn();
    if (hasFailed && this.#current.outer) this.#current.failed = true;
    while (this.#current.outer) this.#leave();
    const found = [...(this.#top.cases?.values() ?? []), ...(this.#rest ? [this.#rest] : [])];
    const isSplit = hasFailed ? !this.#top.failed && found.some(({ failed }) => failed) : found.length > 1;
    if (!isSplit) return undefined;
    return { outside: this.#top.coverage, cases: found.map((one) => ({ ...one, coverage: records([one.coverage]) })) };
  }
}

module.exports = { Cases, Round };
