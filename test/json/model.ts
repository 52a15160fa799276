// Documents as plain values: an object is a Map, an integer a bigint, and a float a number.

import { range } from '../persistence/support';

export const asBytes = (text) => Buffer.from(text).toString('latin1');
const isContainer = (value) => value instanceof Map || Array.isArray(value);

function printFloat(value) {
  const [digits, exponent] = value.toExponential().split('e');
  if (value !== 0 && (exponent < -5 || exponent > 15)) return `${digits}e${Number(exponent)}`;
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

export function print(value) {
  if (value instanceof Map) return `{${Array.from(value, ([name, it]) => `${print(name)}:${print(it)}`)}}`;
  if (Array.isArray(value)) return `[${value.map(print)}]`;
  if (typeof value === 'string') return asBytes(JSON.stringify(value));
  return typeof value === 'number' ? printFloat(value) : String(value);
}

export class Values {
  constructor(random) {
    this.random = random;
  }

  pick(items) {
    return items[this.random.below(items.length)];
  }

  name(spread = 6) {
    const odd = ['__proto__', '', '7', '10', 'é', 'a"b', 'c\\', '{[,:'];
    return this.random.below(5) === 0 ? this.pick(odd) : `k${this.random.below(spread)}`;
  }

  scalar() {
    const { random } = this;
    return this.pick([
      () => this.pick([null, true, false, 0n, 1, -(2n ** 63n), 2n ** 53n + 1n, 1e16, 1.5e-7]),
      () => BigInt(random.below(2000) - 1000),
      () => random.fraction() * 10 ** (random.below(12) - 6),
      () => this.pick(['', 'oak', '"],', '\\', '\n\x01\x7f', '日本🐟']),
      () => 'may\tfly'.repeat(random.below(40) === 0 ? random.below(700) : 1),
    ])();
  }

  /** Of about this many values. */
  value(size) {
    if (size <= 1) return this.random.below(8) === 0 ? this.pick([[], new Map()]) : this.scalar();
    const width = this.random.below(3) === 0 ? size : 1 + this.random.below(Math.min(size, 6));
    const children = range(width, () => this.value(Math.floor((size - 1) / width)));
    return this.random.below(2) ? children : new Map(children.map((it) => [this.name(2 * width), it]));
  }
}

/** A match is a holder and a key in it. */
export const valueAt = ({ holder, key }) => (holder instanceof Map ? holder.get(key) : holder[key]);

export function assign({ holder, key }, value) {
  if (holder instanceof Map) holder.set(key, value);
  else holder[key] = value;
}

export function remove({ holder, key }) {
  if (Array.isArray(holder)) return void holder.splice(key, 1);
  const members = [...holder];
  const last = members.pop();
  holder.clear();
  for (const member of members) holder.set(...(member[0] === key ? last : member));
}

export function childrenOf(match) {
  const holder = valueAt(match);
  return isContainer(holder) ? Array.from(holder.keys(), (key) => ({ holder, key, parent: match })) : [];
}

export const descendantsOf = (match) => [match, ...childrenOf(match).flatMap(descendantsOf)];

export function merged(target, patch) {
  if (!(patch instanceof Map)) return structuredClone(patch);
  const holder = target instanceof Map ? target : new Map();
  for (const [key, value] of patch) {
    if (value !== null) holder.set(key, merged(holder.get(key), value));
    else if (holder.has(key)) remove({ holder, key });
  }
  return holder;
}
