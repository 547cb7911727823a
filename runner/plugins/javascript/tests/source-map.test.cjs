'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const { SourceMap, countBelow, lineStarts } = require('../src/source-map.cjs');

const CODE = 'a();b();\nc();';
const FILE = path.resolve('/out/a.js');
/** The three calls come from lines 1, 2 and 18. */
const MAP = JSON.stringify({ sources: ['../a.ts'], mappings: 'AAAA,IACA;AAgBE' });
const place = (/** @type {number} */ line, column = 1) => ({ file: path.resolve('/a.ts'), line, column });

test('an offset gives its line', () => {
  assert.deepEqual(
    [1, 9, 10].map((end) => countBelow(lineStarts(CODE), end)),
    [1, 1, 2],
  );
});

test('a stretch of the script is traced to its source', () => {
  const map = SourceMap.of(FILE, CODE, MAP);
  assert.deepEqual(map?.span(4, 13), [place(2), place(18, 3)]);
  assert.equal(map?.span(1, 3), undefined);
});

test('a map is moved along by insertions, and read back from its comment', () => {
  const map = SourceMap.of(FILE, CODE, MAP);
  const comment = map?.commentWith(map.mappingsAfter([{ at: 4, text: ' '.repeat(40) }]));
  const moved = SourceMap.of(FILE, `a();${' '.repeat(40)}b();\nc();${comment}`);
  assert.deepEqual(
    [moved?.origin(1, 44), moved?.origin(1, 45), moved?.origin(2, 1)],
    [place(1), place(2), place(18, 3)],
  );
});

test('a damaged or missing map is no map', () => {
  assert.equal(SourceMap.of(FILE, CODE, '{'), undefined);
  assert.equal(SourceMap.of(FILE, `${CODE}\n//# sourceMappingURL=gone.map`), undefined);
});
