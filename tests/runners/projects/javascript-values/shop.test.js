import assert from 'node:assert';
import * as shop from './shop.js';
import { fakeClock, it, together } from './runner.js';

const addTwo = shop.adder(2);

it('fee', () => {
  assert.strictEqual(shop.checkout({ code: 'FREE10', total: 40 }), 0);
});
it('cart', () => new shop.Cart('Ann').add('tea'));
it('sum', () => void shop.sum([2, 4]));
it('count', () => void [...shop.count(2)]);
it('factorial', () => void shop.factorial(2));
it('early', () => shop.early(true));
it('adder', () => void addTwo(1));
it('endless', () => shop.endless(0));
it('spin', () => void shop.spin(1_000_000));
it('tick', () => {
  for (let n = 0; n < 1_000_000; n++) shop.tick(n);
  shop.tick(-7);
});

it('look', () => {
  const ran = [];
  const spy = (name) => () => void ran.push(name);
  const traps = new Proxy({}, { get: (_, trap) => spy(trap)() });
  class Sly extends Map {
    get size() {
      return spy('size')();
    }
  }
  for (const key of ['entries', 'toString', 'toJSON', Symbol.iterator, Symbol.for('nodejs.util.inspect.custom')])
    Sly.prototype[key] = spy(key);
  const list = Object.defineProperty([1], 1, { get: spy('item'), enumerable: true });
  const error = Object.assign(new TypeError('odd'), { code: 7 });
  const thing = { list, error, map: new Sly([['a', 1]]), date: new Date(0), proxy: new Proxy({}, traps) };
  thing.heir = Object.create(thing.proxy);
  thing.text = "it's\n\ud800";
  Object.defineProperty(thing, 'lazy', { get: spy('getter'), enumerable: true });
  const restore = fakeClock();
  shop.look(thing);
  restore();
  assert.deepEqual(ran, []);
});

together({
  async slow() {
    await shop.later('slow', new Promise((resolve) => setTimeout(resolve, 30, 1)));
    await shop.later('again', 3);
  },
  async quick() {
    await shop.later('quick', new Promise((resolve) => setTimeout(resolve, 5, 2)));
  },
});
it('rename', () => shop.rename({ town: { carts: [{ owner: 'Ann' }] } }, 0));
