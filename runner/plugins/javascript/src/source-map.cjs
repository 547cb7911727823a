// Reads the source map of a script (ECMA-426), and moves it along when text is put into the script.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

/**
 * @typedef {{ file: string, line: number, column: number }} Place Both numbers start at 1.
 * @typedef {{ at: number, text: string }} Insertion
 */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const VALUES = new Uint8Array(128);
for (let value = 0; value < DIGITS.length; value++) VALUES[DIGITS.charCodeAt(value)] = value;
const COMMENT = '\n//# sourceMappingURL=';

/**
 * The offset at which each line starts.
 * @param {string} code
 */
function lineStarts(code) {
  const starts = [0];
  for (let at = code.indexOf('\n'); at >= 0; at = code.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

/**
 * How many of the sorted `numbers` are less than `limit`.
 * @param {number[]} numbers
 * @param {number} limit
 */
function countBelow(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {string} segment */
function decode(segment) {
  const numbers = [];
  for (let at = 0, value = 0, shift = 0; at < segment.length; at++) {
    const digit = VALUES[segment.charCodeAt(at)];
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
      value = shift = 0;
    }
  }
  return numbers;
}

/** @param {number} number */
function encode(number) {
  let [text, rest] = ['', number < 0 ? (-number << 1) | 1 : number << 1];
  for (; rest > 31; rest >>>= 5) text += DIGITS[32 | (rest & 31)];
  return text + DIGITS[rest];
}

class SourceMap {
  /** @type {number[]} Where in the script each segment that has a source starts. */
  #offsets = [];
  /** @type {[source: number, line: number, column: number, name: number][]} */
  #origins = [];
  #isDecoded = false;

  /**
   * @param {{ mappings: string, sources: string[], sourceRoot?: string, names?: string[], sourcesContent?: unknown[] }} payload
   * @param {string} folder What the sources are named from.
   * @param {string} code
   */
  constructor(payload, folder, code) {
    if (typeof payload.mappings !== 'string') throw new TypeError('the map has no mappings');
    this.payload = payload;
    this.starts = lineStarts(code);
    /** Each source's path. */
    this.files = payload.sources.map((source) => {
      const name = payload.sourceRoot && !path.isAbsolute(source) ? `${payload.sourceRoot}/${source}` : String(source);
      return (name.startsWith('file:') ? fileURLToPath(name) : path.resolve(folder, name)).replace(/\?[^/]*$/, '');
    });
  }

  /** Reads the mappings, which a script whose layout is cached never needs. */
  #decode() {
    this.#isDecoded = true;
    let [source, line, column, name] = [0, 1, 1, 0];
    this.payload.mappings.split(';', this.starts.length).forEach((segments, row) => {
      let offset = this.starts[row];
      for (const segment of segments ? segments.split(',') : []) {
        const steps = decode(segment);
        offset += steps[0] ?? 0;
        if (steps.length < 4) continue;
        this.#offsets.push(offset);
        this.#origins.push([
          (source += steps[1]),
          (line += steps[2]),
          (column += steps[3]),
          steps.length > 4 ? (name += steps[4]) : -1,
        ]);
      }
    });
  }

  /**
   * The map that a script names in its last lines, unless `given` has one. Nothing if it cannot be read.
   * @param {string} file
   * @param {string} code
   * @param {string} [given] A map as JSON.
   */
  static of(file, code, given) {
    const at = code.lastIndexOf(COMMENT.slice(1));
    const address = at < 0 ? undefined : /^=(\S+)\s*(?:\/\/.*\s*)*$/.exec(code.slice(at + COMMENT.length - 2))?.[1];
    try {
      if (given) return new SourceMap(JSON.parse(given), path.dirname(file), code);
      if (address?.startsWith('data:')) {
        const data = address.slice(address.indexOf(',') + 1);
        const text = address.includes(';base64,') ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
        return new SourceMap(JSON.parse(text), path.dirname(file), code);
      }
      const beside = address && fileURLToPath(new URL(address, pathToFileURL(file)));
      return beside && existsSync(beside)
        ? new SourceMap(JSON.parse(readFileSync(beside, 'utf8')), path.dirname(beside), code)
        : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {number} index
   * @returns {Place}
   */
  #place(index) {
    const [source, line, column] = this.#origins[index];
    return { file: this.files[source], line, column };
  }

  /**
   * Where the first and the last part of a stretch of the script came from. Nothing if a compiler made it all up.
   * @param {number} start
   * @param {number} end
   * @returns {[Place, Place] | undefined}
   */
  span(start, end) {
    if (!this.#isDecoded) this.#decode();
    const [first, last] = [countBelow(this.#offsets, start), countBelow(this.#offsets, end) - 1];
    return first <= last ? [this.#place(first), this.#place(last)] : undefined;
  }

  /**
   * Whether all of a stretch of the script came from one line.
   * @param {number} start
   * @param {number} end
   */
  isFromOneLine(start, end) {
    if (!this.#isDecoded) this.#decode();
    const origins = this.#origins.slice(countBelow(this.#offsets, start), countBelow(this.#offsets, end));
    return origins.every(([, line]) => line === origins[0][1]);
  }

  /**
   * Whether a source's text cannot be the one that the script was built from.
   * @param {string} file
   * @param {string} text
   */
  contradicts(file, text) {
    const [source, lines] = [this.files.indexOf(file), text.split('\n')];
    const built = this.payload.sourcesContent?.[source];
    const plain = (/** @type {string} */ any) => any.replace(/^\ufeff|\r/g, '').trimEnd();
    if (typeof built === 'string') return plain(built) !== plain(text);
    if (!this.#isDecoded) this.#decode();
    const isBeyond = (/** @type {number[]} */ [, line, column]) => column > (lines[line - 1]?.length ?? 0) + 2;
    return this.#origins.some((origin) => origin[0] === source && isBeyond(origin));
  }

  /**
   * Where the token that starts at `offset` came from, with its name there if that was changed.
   * @param {number} offset
   */
  exactly(offset) {
    const place = this.span(offset, offset + 1)?.[0];
    return place && { ...place, name: this.payload.names?.[this.#origins[countBelow(this.#offsets, offset)][3]] };
  }

  /**
   * Where a frame of a stack trace came from.
   * @param {number} line
   * @param {number} column
   */
  origin(line, column) {
    const start = this.starts[line - 1];
    return this.span(start, start + column)?.[1] ?? this.span(start, this.starts[line] ?? Infinity)?.[0];
  }

  /**
   * The mappings of the script as it is after `insertions`, which are sorted and add no line.
   * @param {Insertion[]} insertions
   */
  mappingsAfter(insertions) {
    let next = 0;
    const rows = this.payload.mappings.split(';', this.starts.length).map((segments, row) => {
      let offset = this.starts[row];
      while (insertions[next]?.at < offset) next++;
      if (!segments || !(insertions[next]?.at < (this.starts[row + 1] ?? Infinity))) return segments;
      // Only a segment's first number changes: its distance from the segment before.
      const move = (/** @type {string} */ _, /** @type {string} */ comma, /** @type {string} */ first) => {
        let [step] = decode(first);
        offset += step;
        while (insertions[next]?.at <= offset) step += insertions[next++].text.length;
        return comma + encode(step);
      };
      return segments.replace(/(^|,)([g-z0-9+/]*[A-Za-f])/g, move);
    });
    return rows.join(';');
  }

  /**
   * A comment that holds this map with other mappings.
   * @param {string} mappings
   */
  commentWith(mappings) {
    const sources = this.files.map((file) => pathToFileURL(file).href);
    const moved = JSON.stringify({ ...this.payload, sources, sourceRoot: undefined, mappings });
    return `${COMMENT}data:application/json;base64,${Buffer.from(moved).toString('base64')}`;
  }
}

module.exports = { SourceMap, countBelow, lineStarts };
