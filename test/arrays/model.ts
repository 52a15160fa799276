// The array commands on a plain map, written from their manual pages. Indexes are bigints, and replies are as `Wire` gives them.

const LIMIT = 2n ** 64n - 1n;
const INT64_MAX = 2n ** 63n - 1n;

const shown = (index) => {
  if (index > INT64_MAX) return String(index);
  return index > Number.MAX_SAFE_INTEGER ? index : Number(index);
};
const ordered = (a, b) => (a < b ? [a, b] : [b, a]);
const failure = (text) => ({ error: `ERR ${text}` });

export class ArrayModel {
  elements = new Map();
  next = 0n;

  get length() {
    let length = 0n;
    for (const index of this.elements.keys()) if (index >= length) length = index + 1n;
    return length;
  }

  between(from, to) {
    const [low, high] = ordered(from, to);
    const found = [...this.elements].filter(([index]) => index >= low && index <= high);
    return found.sort(([a], [b]) => (a < b === from <= to ? -1 : 1));
  }

  at(index) {
    return this.elements.get(index) ?? null;
  }

  added(change) {
    const before = this.elements.size;
    change();
    if (this.elements.size === 0) this.next = 0n;
    return Math.abs(this.elements.size - before);
  }

  ARSET(first, ...values) {
    if (first + BigInt(values.length) > LIMIT) return failure('array index overflow');
    return this.ARMSET(...values.flatMap((value, i) => [first + BigInt(i), value]));
  }

  ARMSET(...pairs) {
    return this.added(() => {
      for (let i = 0; i < pairs.length; i += 2) this.elements.set(pairs[i], pairs[i + 1]);
    });
  }

  ARDEL(...indexes) {
    return this.added(() => indexes.map((index) => this.elements.delete(index)));
  }

  ARDELRANGE(from, to) {
    return this.ARDEL(...this.between(from, to).map(([index]) => index));
  }

  ARINSERT(...values) {
    if (this.ARSET(this.next, ...values).error) return failure('insert index overflow');
    this.next += BigInt(values.length);
    return shown(this.next - 1n);
  }

  ARRING(size, ...values) {
    const { length, next } = this;
    if (size < length || (size > length && next > 0n && next < length)) {
      const kept = [];
      const most = Math.min(Number(size), Number(length));
      for (
        let at = (next + length - 1n) % length;
        kept.length < most && this.elements.has(at);
        at = (at + length - 1n) % length
      )
        kept.unshift(this.at(at));
      this.elements = new Map(kept.map((value, i) => [BigInt(i), value]));
      this.next = BigInt(kept.length);
    }
    for (const value of values) {
      this.next %= size;
      this.elements.set(this.next++, value);
    }
    return shown(this.next - 1n);
  }

  ARSEEK(index) {
    if (this.elements.size === 0) return 0;
    this.next = index;
    return 1;
  }

  ARLASTITEMS(count, order) {
    const { length, next } = this;
    const end = next === 0n || next > length ? length : next;
    const newestFirst = Array.from({ length: Math.min(count, Number(length)) }, (_, i) =>
      this.at((end - 1n - BigInt(i) + length) % length),
    );
    return order ? newestFirst : newestFirst.reverse();
  }

  ARGETRANGE(from, to) {
    const [low, high] = ordered(from, to);
    const all = Array.from({ length: Number(high - low) + 1 }, (_, i) => this.at(low + BigInt(i)));
    return from <= to ? all : all.reverse();
  }

  ARINFO() {
    if (this.elements.size === 0) return failure('no such key');
    const groups = (bits) => new Set([...this.elements.keys()].map((index) => index >> bits)).size;
    const hasBlocks = this.length > 2n ** 23n;
    const listed = hasBlocks ? Math.max(4, groups(23n)) : Math.ceil(Number(this.length) / 4096);
    return Object.entries({
      count: this.elements.size,
      len: shown(this.length),
      'next-insert-index': this.ARNEXT() ?? 0,
      slices: groups(12n),
      'directory-size': 2 ** Math.ceil(Math.log2(listed)),
      'super-dir-entries': hasBlocks ? groups(23n) : 0,
      'slice-size': 4096,
    }).flat();
  }

  ARSCAN = (from, to, _word, limit) =>
    this.between(from, to)
      .slice(0, limit)
      .map(([index, value]) => [shown(index), value]);
  ARGET = (index) => this.at(index);
  ARMGET = (...indexes) => indexes.map((index) => this.at(index));
  ARLEN = () => shown(this.length);
  ARCOUNT = () => this.elements.size;
  ARNEXT = () => (this.next === LIMIT ? null : shown(this.next));
  AROP = (from, to, _word, value) =>
    this.between(from, to).filter(([, it]) => value === undefined || it === value).length;
}
