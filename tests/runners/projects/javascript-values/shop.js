const FLAT = 5;

export function fee(code, { total }, ...tags) {
  const kind = code ? code.slice(0, 4).toLowerCase() : '';
  if (code.startsWith('free')) return 0;
  tags.push(kind);
  return total > 100 ? 1 : FLAT;
}

export const checkout = (cart) => fee(cart.code, cart, 'web');

export class Cart {
  #secret = 1;
  constructor(owner) {
    this.owner = owner;
    this.items = [];
  }
  add(item) {
    this.items.push(item);
    this.#secret++;
  }
}

export function sum(prices) {
  let total = 0;
  for (const price of prices) total += price;
  for (let i = 0; i < 1; i++) {
    total *= 2;
  }
  const halves = prices.map((price) => {
    return price / 2;
  });
  return [total, halves];
}

export async function later(label, wait) {
  const got = await wait;
  return label + got;
}

export function* count(last) {
  yield last - 1;
  yield last;
}

export function factorial(n) {
  if (n < 2) return 1;
  return n * factorial(n - 1);
}

export function early(flag) {
  try {
    flag = dead;
  } catch (error) {
    flag = false;
  }
  const dead = 1;
  throw new RangeError('late');
}

export const adder = (step) => {
  return (n) => {
    return n + step;
  };
};

export function look(thing) {
  const same = thing;
  return same;
}

export function tick(n) {
  const next = n + 1;
  if (n === 500_000) {
    return -1;
  }
  return next;
}

export function spin(rounds) {
  let at = 0;
  while (at < rounds) {
    at += 1;
  }
  return at;
}

export function endless(n) {
  const next = n + 1;
  return endless(next);
}

export function rename(shop, at) {
  shop.town.carts[at].owner = 'Bea';
}
