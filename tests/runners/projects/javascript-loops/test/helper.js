const assert = require('node:assert');

exports.checkAll = (rows, convert) => {
  for (const [text, want] of rows) assert.strictEqual(convert(text), want);
};
