import { expect, test } from 'vitest';
import { sign } from './sign.js';

test('negative', () => expect(sign(-2)).toBe(-1));
test('positive', () => expect(sign(2)).toBe(1));
