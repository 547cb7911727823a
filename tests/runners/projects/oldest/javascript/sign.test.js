const assert = require('assert');
const { sign } = require('./sign.js');

const test = globalThis.it || require('node:test');

test('negative', () => assert.strictEqual(sign(-2), -1));
test('positive', () => assert.strictEqual(sign(2), 1));
