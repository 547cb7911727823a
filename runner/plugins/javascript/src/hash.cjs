// Hashes text. Loading `node:crypto` would cost each process more than all its hashing does.
'use strict';

/** @type {(number: number) => string} */
const hex = (number) => (number >>> 0).toString(16).padStart(8, '0');

/**
 * Sixteen hexadecimal digits.
 * @param {string} text
 */
function hash(text) {
  let high = text.length;
  let low = 1;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x9e3779b1);
    high = Math.imul(high ^ (high >>> 15) ^ low, 0x85ebca6b);
    low ^= high >>> 13;
  }
  return hex(high) + hex(low);
}

module.exports = { hash };
