// Credits what runs to the tests that run it, and reports each test.
//
// Each test and each group of tests has an account. What runs is credited to the open accounts that have none open within
// them, so a group gets what its hooks ran, and passes that on to its tests. Where tests overlap, each callback is
// credited to the test that scheduled it.
'use strict';

const asyncHooks = require('node:async_hooks');
const { openSync, readSync } = require('node:fs');
const path = require('node:path');
const { format } = require('node:util');
const { threadId } = require('node:worker_threads');

const { absorb, addParameters, drain, hooks, records } = require('./counters.cjs');
const { inOneWrite, isWanted, note, plan, wellFormed } = require('./journal.cjs');
const { describe, isFormattingFailure, isUnexpected, placesIn } = require('./failure.cjs');
const { checkFromLoop, isInterrupted, onInterrupt, wasNoticed } = require('./interrupt.cjs');
const { noteFile, noteRerun } = require('./rerun.cjs');
const { isTestCode } = require('./scripts.cjs');

const values = plan.inspection ? require('./values.cjs') : undefined;
const order = plan.inspection ? require('./order.cjs') : undefined;

const KEPT_CHARACTERS = 1 << 20;
/** How often in one test a method such as `toString` may prove to be called in earnest before its callers go unchecked. */
const CHECKS = 8;
const { uptime } = process;

/** @type {Set<Account>} */
const open = new Set();
/** @type {Account | undefined} The overlapping test whose callback is running. */
let owner;
/** @type {Account | undefined} The group whose set-up is running within one of its tests. */
let diverted;
/** @type {WeakMap<object, Account>} */
const owners = new WeakMap();
/** @type {(Account | undefined)[]} */
const outerOwners = [];
/** @type {Set<string>} The tests that have failed in this process. */
const failures = new Set();
/** @type {Map<string, number>} */
const checks = new Map();
/** How many calls deep the formatting of a failure is. */
let formattingDepth = 0;
/** @type {number | undefined} The file in which the tests' child processes leave their coverage. */
let children;
/** @type {boolean | undefined} Within `handOver`, whether all is settled. */
let isSettled;

/** @param {string} text */
const kept = (text) => text && wellFormed(text.slice(0, KEPT_CHARACTERS));

/** The accounts that are credited with what runs now. */
function credited() {
  if (diverted) return [diverted];
  /** @type {Account[]} */
  let innermost = [];
  if (owner && open.has(owner)) innermost.push(owner);
  else open.forEach((account) => account.openWithin === 0 && innermost.push(account));
  // What no overlapping test scheduled is the work of whatever else is running, if anything is.
  if (innermost.length > 1 && innermost.some(({ overlaps }) => !overlaps))
    innermost = innermost.filter(({ overlaps }) => !overlaps);
  return innermost.filter((account) => !account.isCut);
}

/** Credits what has run so far. It comes before each change in which accounts are credited. */
function settle() {
  const accounts = formattingDepth > 0 ? [] : credited();
  drain(accounts.flatMap(({ coverage, cases }) => (cases ? [coverage, cases.coverage] : [coverage])));
  values?.creditAnew(credited);
}

/**
 * Credits a group with what has run since the last `settle`, and with all that runs until the result is called.
 * @param {Account} group
 */
function divert(group) {
  diverted = group;
  return () => {
    settle();
    diverted = undefined;
  };
}

const chunk = Buffer.allocUnsafe(1 << 16);
let unread = '';

/** Like `settle`, with what the child processes that have ended ran. */
function settleAll() {
  if (isSettled) return;
  if (isSettled === false) isSettled = true;
  if (children !== undefined)
    for (let size; (size = readSync(children, chunk)) > 0; ) unread += chunk.toString('latin1', 0, size);
  if (unread) {
    const lines = unread.split('\n');
    unread = String(lines.pop());
    lines.forEach(absorb);
  }
  settle();
}

/**
 * Calls `work`, which opens and closes accounts but runs none of the project's code, for the cost of doing so once.
 * @param {() => void} work
 */
function handOver(work) {
  isSettled = false;
  try {
    inOneWrite(work);
  } finally {
    isSettled = undefined;
  }
}

/** @param {Account | undefined} next */
function switchTo(next) {
  if (next !== owner) settle();
  owner = next;
}

const following = asyncHooks.createHook({
  init: (_id, _type, _trigger, resource) => void (owner && owners.set(resource, owner)),
  before() {
    outerOwners.push(owner);
    switchTo(owners.get(asyncHooks.executionAsyncResource()) ?? (outerOwners.length > 1 ? owner : undefined));
  },
  after: () => switchTo(outerOwners.pop()),
});

class Account {
  /** @type {import('./counters.cjs').Coverage} */
  coverage = new Map();
  /** @type {Map<object, unknown> | undefined} Its calls of the functions whose values are recorded. */
  traces;
  /** @type {import('./cases.cjs').Cases | undefined} */
  cases;
  /** @type {(() => number) | undefined} How often it has failed, if its runner lets a test go on after that. */
  countFailures;
  output = '';
  openWithin = 0;
  isCut = false;
  overlaps = false;
  /** @type {number | undefined} When it started, if it is a test. */
  started;
  /** @type {Error | undefined} */
  timeOut;

  /**
   * @param {string} name
   * @param {() => import('./rerun.cjs').Selection} selection How the runner is told to run just this.
   * @param {Account} [parent]
   */
  constructor(name, selection, parent) {
    this.name = name;
    this.selection = selection;
    this.parent = parent;
    settleAll();
    open.add(this);
    if (parent) parent.openWithin++;
  }

  /** Tells the journal that this is a test, and that it starts. */
  start() {
    this.started = uptime();
    checks.clear();
    order?.begin(this, credited);
    this.announce('start');
    return this;
  }

  /** @param {'start' | 'group'} event `group` takes back a start, for a test that turns out to hold tests. */
  announce(event) {
    if (isWanted(this.name) && !wasNoticed()) note({ event, name: this.name });
  }

  /** What it and the groups around it have run, as the journal takes it. */
  records(own = this.coverage) {
    const parts = [own];
    for (let outer = this.parent; outer; outer = outer.parent) parts.push(outer.coverage);
    return records(parts);
  }

  /** Takes the rest of the running callback, and all that it schedules, for this test, which overlaps others. */
  follow() {
    this.overlaps = true;
    following.enable();
    switchTo(this);
  }

  /**
   * Like `follow`, for one call only.
   * @template T
   * @param {() => T} call
   * @param {object} [resource] An asynchronous resource, made earlier, whose callbacks are this test's too.
   */
  within(call, resource) {
    if (resource) owners.set(resource, this);
    const outer = owner;
    this.follow();
    try {
      return call();
    } finally {
      switchTo(outer);
    }
  }

  /** Ends the coverage, since the test has failed. */
  cut() {
    settleAll();
    this.isCut = true;
    diverted = undefined;
  }

  /** Forgets an attempt that the runner repeats. */
  retry() {
    this.cut();
    Object.assign(this, {
      coverage: new Map(),
      traces: undefined,
      cases: undefined,
      output: '',
      isCut: false,
      timeOut: undefined,
    });
    this.start();
  }

  close() {
    if (!open.has(this)) return;
    this.cut();
    open.delete(this);
    if (this.parent) this.parent.openWithin--;
    if (this.overlaps && ![...open].some(({ overlaps }) => overlaps)) {
      following.disable();
      outerOwners.length = 0;
    }
  }

  /**
   * Gives a verdict with this account's coverage. A later one for the same name replaces it.
   * @param {'passed' | 'failed' | 'died' | 'skipped'} status
   * @param {string} [message]
   * @param {string} [name]
   */
  report(status, message = '', name = this.name) {
    // What fails after Ctrl-C does so because of it.
    const isFailure = status === 'failed' || status === 'died';
    if (!isWanted(name) || (isFailure ? isInterrupted() : wasNoticed())) return;
    // The code under test may have caught the error that was to end it.
    if (this.timeOut && status === 'passed') [status, message] = ['failed', this.timeOut.message];
    const seconds = plan.trial && this.started !== undefined ? uptime() - this.started : undefined;
    if (status === 'failed' && Number(seconds) >= Number(plan.timeout)) status = 'died';
    const [thrownAt] = isFailure ? placesIn(message) : [];
    for (const part of thrownAt ? [this.coverage, this.cases?.coverage] : [])
      if (part) addParameters(part, thrownAt.file, thrownAt.line);
    const isMeasured = status !== 'skipped' && plan.coverage;
    const { outside, cases } = (isMeasured && name === this.name && this.cases?.finish(status !== 'passed')) || {};
    const coverage = isMeasured ? this.records(outside) : null;
    // Noting every test of a whole run would slow down one that passes.
    if (isFailure || plan.only) noteRerun(name, this.selection());
    if (status === 'failed' && this.started === undefined && coverage && !cases && Object.keys(coverage).length === 0) {
      const place = thrownAt ? ` (at ${thrownAt.file}:${thrownAt.line})` : '';
      return note({
        event: 'failure',
        message: wellFormed(`${name} failed outside any test: ${message.split('\n')[0]}${place}`),
      });
    }
    if (!plan.rerun) noteFile(name);
    if (status !== 'skipped') values?.noteValues(name, this);
    order?.report(name, this);
    if (status === 'failed') failures.add(name);
    else failures.delete(name);
    note({ event: 'end', name, status, message: kept(message), output: kept(this.output), coverage, cases, seconds });
  }

  /**
   * Reports a test file that did not load. If its own code threw, it has run no more of the program than the imports do
   * for any other file, and that is no evidence.
   * @param {unknown} error
   */
  reportUnloadable(error) {
    const message = describe(error);
    const isInTests = placesIn(message).every(({ file }) => isTestCode(path.resolve(plan.root, file)));
    if (isInTests && isUnexpected(error)) Object.assign(this, { coverage: new Map(), cases: undefined });
    this.report('failed', message);
  }

  /** @type {Account['report']} */
  end(...verdict) {
    this.close();
    this.report(...verdict);
  }
}

/** A runner's own time-out cannot end a loop that never yields, nor can its handler of Ctrl-C. This can. */
hooks.tick = () => {
  checkFromLoop();
  if (plan.timeout === null) return;
  for (const account of credited()) {
    if (account.started === undefined || uptime() - account.started < plan.timeout) continue;
    account.timeOut = new Error(`timed out after ${plan.timeout} s`);
    throw account.timeOut;
  }
};

/** The tests that have started and not ended. */
const running = () => [...open].filter(({ started }) => started !== undefined);

/**
 * Tells the journal what the running tests have run so far, and where a loop is.
 * @param {boolean} isInTest
 */
function saveRunning(isInTest) {
  settleAll();
  for (const account of running()) {
    if (plan.coverage) note({ event: 'ran', name: account.name, coverage: account.records() });
    noteRerun(account.name, account.selection());
  }
  const stack = wellFormed(describe(new Error('')).replace(/^\n/, ''));
  if (isInTest) for (const { name } of credited()) note({ event: 'stack', name, stack });
}

hooks.enter = (site) => {
  if (formattingDepth > 0) return void formattingDepth++;
  const earnest = checks.get(site) ?? 0;
  if (earnest >= CHECKS) return;
  if (!isFormattingFailure(hooks.enter)) return void checks.set(site, earnest + 1);
  settle();
  formattingDepth = 1;
};

hooks.leave = () => {
  if (formattingDepth === 1) settle();
  if (formattingDepth > 0) formattingDepth--;
};

/** @type {Set<string>} The loops that are not divided, such as one that has outlived its test and would count for another. */
const strays = new Set();

hooks.round = (site, suspends, names, given) => {
  const [account, other] = credited();
  if (!plan.coverage || !account || other || diverted || strays.has(site)) return undefined;
  try {
    account.cases ??= new (require('./cases.cjs').Cases)(account, settleAll);
  } catch {
    // The test has replaced the file system, so nothing more can be loaded.
    return void strays.add(site);
  }
  return account.cases.begin(site, Boolean(suspends), names, given);
};

hooks.passed = (/** @type {import('./cases.cjs').Round | undefined} */ round, value) => {
  if (round?.test.account.isCut) strays.add(round.site);
  else round?.test.pass(round);
  return value;
};

/** @param {string} name */
function skip(name) {
  if (isWanted(name)) note({ event: 'end', name, status: 'skipped', message: '', output: '', coverage: null });
}

/**
 * Reports the tests that are running as the process exits, and says whether there were any.
 * @param {number} status
 * @param {boolean} [isWorker] Whether the runner takes any exit of this process for a failure.
 */
function reportExit(status, isWorker = false) {
  const tests = running();
  if (isInterrupted()) return true;
  for (const account of [...tests].reverse()) {
    if (tests.some(({ parent }) => parent === account)) {
      account.close();
    } else if (status !== 0 || isWorker) {
      account.end('died', `called process.exit, or ended the process, with status ${status}`);
    } else {
      account.end('skipped');
      note({
        event: 'warning',
        message: `the process exited with status 0 during the test "${account.name}"`,
        cure: 'That test has no verdict, and those after it did not run. Look for a call of process.exit.',
      });
    }
  }
  return tests.length > 0;
}

const watched = new WeakSet();

/**
 * Readies this process to run tests: keeps what they log, and has the processes that they start leave their coverage.
 * @param {{ console: Console, process: NodeJS.Process }} global What the tests see.
 */
function host(global) {
  const file = `${plan.journal}.${process.pid}.${threadId}`;
  children ??= openSync(file, 'w+');
  onInterrupt(saveRunning);
  global.process.env.CROSSTAB_NODE_PARENT = process.env.CROSSTAB_NODE_PARENT = file;
  if (watched.has(global.console)) return;
  watched.add(global.console);
  for (const method of /** @type {const} */ (['log', 'info', 'debug'])) {
    global.console[method] = new Proxy(global.console[method], {
      apply(print, self, logged) {
        for (const account of credited()) {
          if (account.started !== undefined && account.output.length < KEPT_CHARACTERS)
            account.output += `${format(...logged)}\n`;
        }
        return Reflect.apply(print, self, logged);
      },
    });
  }
}

module.exports = { Account, divert, failures, handOver, host, reportExit, settle, skip };
