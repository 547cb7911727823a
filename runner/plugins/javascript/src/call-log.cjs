// Keeps the start and the end of what one call did, and turns that into the journal's steps.
'use strict';

const { isSame } = require('./snapshot.cjs');

/**
 * @typedef {import('./snapshot.cjs').Binding} Binding
 * @typedef {import('./probes.cjs').Site} Site
 * @typedef {number | { site: number, before?: Binding[], changed?: Binding[] }} Entry A number is a site's, whose step
 *   begins. Below 0 it is the outcome of a condition. Most calls are dropped, so a bare step must cost next to nothing.
 * @typedef {{
 *   site: number, line: number, before: Binding[], changed: Binding[], condition?: boolean, bare: boolean,
 *   skipped?: number, isContinuation?: boolean,
 * }} Step
 */

/** The most that a step usually has. */
const ENTRIES_A_STEP = 4;

/** @type {(site: number, outcome: unknown) => number} */
const conditionEntry = (site, outcome) => ~(2 * site + (outcome ? 1 : 0));

/** @type {(entries: Entry[], sites: Site[]) => Step[]} */
function stepsOf(entries, sites) {
  /** @type {Step[]} */
  const steps = [];
  /** @type {(site: number, isContinuation: boolean) => Step} */
  const add = (site, isContinuation) =>
    steps[
      steps.push({ site, line: sites[site].line, before: [], changed: [], bare: !isContinuation, isContinuation }) - 1
    ];
  for (const entry of entries) {
    const last = steps.at(-1);
    if (typeof entry === 'number' && entry >= 0) {
      add(entry, false);
    } else if (typeof entry === 'number') {
      const site = ~entry >> 1;
      // The first `?:` on a statement's own line counts as its condition.
      const isChoice = last?.line === sites[site].line && !sites[last.site].hasCondition;
      const fits = last && last.condition === undefined && (last.site === site || isChoice);
      (fits ? last : add(site, true)).condition = (~entry & 1) === 1;
    } else if (entry.before) {
      if (last?.site === entry.site) Object.assign(last, { before: entry.before, bare: false });
    } else if (entry.changed && last) {
      // A callback's steps come between the start of a statement and what it changes.
      const isOwn = last.site === entry.site || (last.isContinuation && last.line === sites[entry.site].line);
      (isOwn ? last : add(entry.site, true)).changed.push(...entry.changed);
    }
  }
  return steps;
}

/**
 * Whether a step only leads into the next one on its line, as a loop does into its first round, or a call into its callback.
 * @type {(step: Step, next: Step | undefined, sites: Site[]) => boolean}
 */
function leadsInto(step, next, sites) {
  const { kind } = sites[step.site];
  if (next?.line !== step.line || next.skipped || step.condition !== undefined) return false;
  if (kind === 'entry') return !next.isContinuation && sites[next.site].kind !== 'entry';
  return step.changed.length === 0 && (kind === 'loop' || sites[next.site].kind === 'entry');
}

class Log {
  /** How many steps have begun. */
  steps = 0;
  /** @type {Entry[]} Once it is full, its second half is a ring. */
  #entries = [];
  #next = 0;
  #hasWrapped = false;
  #most;

  /** @param {number} most How many of the first steps to keep, and how many of the last. */
  constructor(most) {
    this.#most = most;
  }

  /** @param {Entry} entry */
  add(entry) {
    if (this.#next === 2 * ENTRIES_A_STEP * this.#most) {
      this.#next >>= 1;
      this.#hasWrapped = true;
    }
    this.#entries[this.#next++] = entry;
  }

  /**
   * @param {Site[]} sites
   * @param {Binding[]} given What the call's reader knows from the start.
   */
  toSteps(sites, given) {
    const [entries, most, half] = [this.#entries, this.#most, ENTRIES_A_STEP * this.#most];
    const ring = () => [...entries.slice(this.#next), ...entries.slice(half, this.#next)];
    const early = stepsOf(this.#hasWrapped ? entries.slice(0, half) : entries, sites);
    const late = this.#hasWrapped ? stepsOf(ring(), sites) : early.slice(most);
    const all = [...early.slice(0, most), ...late.slice(-most)];
    const skipped = this.steps - all.filter(({ isContinuation }) => !isContinuation).length;
    const afterGap = all[Math.min(early.length, most)];
    if (skipped > 0 && afterGap) afterGap.skipped = skipped;

    let known = new Map(given);
    return all.flatMap((step, at) => {
      const next = all[at + 1];
      if (step.skipped || step.bare) known = new Map();
      // What the earlier steps tell of a variable is not repeated.
      const before = step.before.filter(([name, value]) => {
        const isKnown = isSame(known.get(name), value);
        known.set(name, value);
        return !isKnown;
      });
      if (next && !step.skipped && leadsInto(step, next, sites)) {
        for (const [name] of [...before, ...step.changed]) known.delete(name);
        next.before = [...before, ...step.changed, ...next.before];
        return [];
      }
      for (const [name, value] of step.changed) known.set(name, value);
      const { line, changed, bare, skipped } = step;
      // What a `?:` has given says more than how it came out.
      const condition =
        changed.length === 0 || (sites[step.site].hasCondition && sites[step.site].kind !== 'choice')
          ? step.condition
          : undefined;
      return [{ line, before, changed, condition, bare, skipped }];
    });
  }
}

module.exports = { Log, conditionEntry };
