import { Random } from '../../src/base/random';

const YEAR_2100_SECONDS = 4_102_444_800;
const JUNK = [
  '',
  'x',
  '-1',
  '0',
  '1.5',
  '01',
  ' 1',
  '9223372036854775807',
  '-9223372036854775808',
  '9223372036854775808',
];

/** Seeded choices for command generators. Names come from small pools, so that commands meet each other's data. */
export class Generator {
  #random;
  #usedTimes = new Set();

  /** `spread` is the size of the pool of members: above the packing limits, collections become large. */
  constructor(seed, spread = 8) {
    this.#random = new Random(seed);
    this.spread = spread;
  }

  int(min, max) {
    return min + this.#random.below(max - min + 1);
  }

  chance(probability) {
    return this.#random.fraction() < probability;
  }

  pick(...choices) {
    return choices[this.int(0, choices.length - 1)];
  }

  /** The words, or half of the time none. Nested arrays in a command are flattened. */
  maybe(...words) {
    return this.chance(0.5) ? words : [];
  }

  some(min, max, make) {
    return Array.from({ length: this.int(min, max) }, () => make());
  }

  /** Usually one of the family's own keys, and now and then another family's. */
  key(family = this.pick('string', 'hash', 'list', 'set', 'zset', 'stream')) {
    return this.chance(0.05) ? this.key() : `${family}:${this.int(0, 2)}`;
  }

  member() {
    return `m${this.int(0, this.spread - 1)}`;
  }

  value() {
    if (this.chance(0.05)) return 'long'.repeat(this.pick(12, 20, 300));
    return this.pick(
      '',
      'a',
      'hello',
      '\0\xff\r\n',
      this.int(-20, 20),
      this.int(0, 1e6),
      this.int(-9, 9) / 4,
    );
  }

  /** A time that is long past or far off, and never close to an earlier one, so that no reply depends on timing. */
  time(form) {
    if (this.chance(0.08)) return form.endsWith('AT') ? this.pick(1, 0, -5) : this.pick(0, -5);
    let step = this.int(1, 100_000);
    while (this.#usedTimes.has(step)) step++;
    this.#usedTimes.add(step);
    const seconds = step * 1000 + (form.endsWith('AT') ? YEAR_2100_SECONDS : 0);
    return form.startsWith('P') ? seconds * 1000 + this.int(0, 999) : seconds;
  }

  timeOption() {
    const form = this.pick('EX', 'PX', 'EXAT', 'PXAT');
    return [form, this.time(form)];
  }

  /** The command with one word dropped, added or replaced. */
  spoil(words) {
    const spoiled = [...words];
    const [removed, added] = this.pick([1, []], [0, [this.pick(...JUNK)]], [1, [this.pick(...JUNK)]]);
    spoiled.splice(this.int(1, words.length), removed, ...added);
    return spoiled;
  }
}
