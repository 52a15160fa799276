// Lua's patterns, matched by backtracking over the pattern's own text.

import { LibraryError } from '../errors';
import type { Machine } from '../machine';
import type { Value } from '../values';

export const NO_MATCH = -1;
const MAX_CAPTURES = 32;
const MAX_DEPTH = 1000;
/** One match cannot pause, so after this many steps it fails if its script is overdue. */
const STEPS_PER_CHECK = 1 << 24;
const STEPS_PER_FUEL = 16;
/** In place of a capture's length. */
const UNFINISHED = -1;
const POSITION = -2;

const PERCENT = 0x25;
const DOT = 0x2e;
const OPEN_SET = 0x5b;
const CASE_BIT = 0x20;

const isBetween = (byte: number, low: number, high: number): boolean => byte >= low && byte <= high;
const isDigit = (byte: number): boolean => isBetween(byte, 0x30, 0x39);
const isLetter = (byte: number): boolean => isBetween(byte | CASE_BIT, 0x61, 0x7a);

/** Undefined for a letter that names no class. */
function isInClass(byte: number, lowerName: string): boolean | undefined {
  switch (lowerName) {
    case 'a':
      return isLetter(byte);
    case 'c':
      return byte < 0x20 || byte === 0x7f;
    case 'd':
      return isDigit(byte);
    case 'l':
      return isBetween(byte, 0x61, 0x7a);
    case 'p':
      return isBetween(byte, 0x21, 0x7e) && !isLetter(byte) && !isDigit(byte);
    case 's':
      return byte === 0x20 || isBetween(byte, 0x09, 0x0d);
    case 'u':
      return isBetween(byte, 0x41, 0x5a);
    case 'w':
      return isLetter(byte) || isDigit(byte);
    case 'x':
      return isDigit(byte) || isBetween(byte | CASE_BIT, 0x61, 0x66);
    case 'z':
      return byte === 0;
    default:
      return undefined;
  }
}

/** Whether a byte matches a percent sign followed by `name`. */
function matchesEscape(byte: number, name: number): boolean {
  const isMember = isLetter(name) ? isInClass(byte, String.fromCharCode(name | CASE_BIT)) : undefined;
  return isMember === undefined ? byte === name : isMember === ((name & CASE_BIT) !== 0);
}

export class Matcher {
  private readonly starts: number[] = [];
  private readonly lengths: number[] = [];
  private captureCount = 0;
  private depth = 0;
  private steps = 0;

  constructor(
    private readonly machine: Machine,
    private readonly subject: string,
    private readonly pattern: string,
  ) {}

  /** Where a match that starts at `start` ends. */
  matchAt(start: number): number {
    const { steps } = this;
    this.captureCount = 0;
    const end = this.match(start, 0);
    this.machine.spend(1 + (this.steps - steps) / STEPS_PER_FUEL);
    return end;
  }

  /** A pattern without captures gives the whole match as its first. */
  capture(index: number, start: number, end: number): Value {
    if (index >= this.captureCount) {
      if (index > 0) throw new LibraryError('invalid capture index');
      return this.subject.slice(start, end);
    }
    const from = this.starts[index];
    const length = this.lengths[index];
    if (length === UNFINISHED) throw new LibraryError('unfinished capture');
    return length === POSITION ? from + 1 : this.subject.slice(from, from + length);
  }

  captures(start: number, end: number, atLeast = 1): Value[] {
    const values: Value[] = [];
    for (let i = 0; i < Math.max(this.captureCount, atLeast); i++) values.push(this.capture(i, start, end));
    return values;
  }

  private match(at: number, item: number): number {
    if (this.steps > STEPS_PER_CHECK) {
      this.steps = 0;
      if (this.machine.host.isOverdue()) throw new LibraryError('pattern too complex');
    }
    if (++this.depth > MAX_DEPTH) throw new LibraryError('pattern too complex');
    const end = this.matchItems(at, item);
    this.depth--;
    return end;
  }

  private matchItems(start: number, firstItem: number): number {
    const { pattern, subject } = this;
    let at = start;
    let item = firstItem;
    while (item < pattern.length && at !== NO_MATCH) {
      this.steps++;
      const symbol = pattern[item];
      const following = item + 1 < pattern.length ? pattern[item + 1] : '';
      if (symbol === '(')
        return following === ')' ? this.open(at, item + 2, POSITION) : this.open(at, item + 1, UNFINISHED);
      if (symbol === ')') return this.close(at, item + 1);
      if (symbol === '$' && following === '') return at === subject.length ? at : NO_MATCH;
      if (symbol === '%' && following === 'b') {
        at = this.matchBalanced(at, item + 2);
        item += 4;
      } else if (symbol === '%' && following === 'f') {
        if (pattern[item + 2] !== '[') throw new LibraryError("missing '[' after '%f' in pattern");
        const end = this.endOfClass(item + 2);
        if (!this.isFrontier(at, item + 2, end)) return NO_MATCH;
        item = end;
      } else if (symbol === '%' && following >= '0' && following <= '9') {
        at = this.matchAgain(at, Number(following) - 1);
        item += 2;
      } else {
        const end = this.endOfClass(item);
        const repetition = end < pattern.length ? pattern[end] : '';
        if (repetition === '*') return this.matchLongest(at, item, end, 0, Infinity);
        if (repetition === '+') return this.matchLongest(at, item, end, 1, Infinity);
        if (repetition === '?') return this.matchLongest(at, item, end, 0, 1);
        if (repetition === '-') return this.matchShortest(at, item, end);
        at = this.takes(at, item, end) ? at + 1 : NO_MATCH;
        item = end;
      }
    }
    return at;
  }

  private endOfClass(item: number): number {
    const { pattern } = this;
    if (pattern[item] === '%') {
      if (item + 1 === pattern.length) throw new LibraryError("malformed pattern (ends with '%')");
      return item + 2;
    }
    if (pattern[item] !== '[') return item + 1;
    let at = pattern[item + 1] === '^' ? item + 2 : item + 1;
    do {
      if (at >= pattern.length) throw new LibraryError("malformed pattern (missing ']')");
      at += pattern[at] === '%' ? 2 : 1;
    } while (pattern[at] !== ']');
    this.steps += at - item;
    return at + 1;
  }

  /** Whether the class from `item` to `end` matches the subject's byte at `at`. */
  private takes(at: number, item: number, end: number): boolean {
    if (at >= this.subject.length) return false;
    const byte = this.subject.charCodeAt(at);
    const symbol = this.pattern.charCodeAt(item);
    if (symbol === PERCENT) return matchesEscape(byte, this.pattern.charCodeAt(item + 1));
    return symbol === OPEN_SET ? this.isInSet(byte, item, end) : symbol === DOT || symbol === byte;
  }

  private isInSet(byte: number, item: number, end: number): boolean {
    const { pattern } = this;
    const isNegated = pattern[item + 1] === '^';
    for (let at = item + (isNegated ? 2 : 1); at < end - 1; at++) {
      const symbol = pattern.charCodeAt(at);
      let isMember = symbol === byte;
      if (symbol === PERCENT) isMember = matchesEscape(byte, pattern.charCodeAt(++at));
      else if (pattern[at + 1] === '-' && at + 2 < end - 1) {
        at += 2;
        isMember = isBetween(byte, symbol, pattern.charCodeAt(at));
      }
      if (isMember) return !isNegated;
    }
    return isNegated;
  }

  private isFrontier(at: number, item: number, end: number): boolean {
    const byteAt = (index: number): number => this.subject.charCodeAt(index) || 0;
    return !this.isInSet(byteAt(at - 1), item, end) && this.isInSet(byteAt(at), item, end);
  }

  private matchLongest(at: number, item: number, end: number, least: number, most: number): number {
    let count = 0;
    while (count < most && this.takes(at + count, item, end)) count++;
    this.steps += count * (end - item);
    for (; count >= least; count--) {
      const matchEnd = this.match(at + count, end + 1);
      if (matchEnd !== NO_MATCH) return matchEnd;
    }
    return NO_MATCH;
  }

  private matchShortest(start: number, item: number, end: number): number {
    for (let at = start; ; at++) {
      const matchEnd = this.match(at, end + 1);
      if (matchEnd !== NO_MATCH || !this.takes(at, item, end)) return matchEnd;
      this.steps += end - item;
    }
  }

  private matchBalanced(start: number, item: number): number {
    const { pattern, subject } = this;
    if (item + 1 >= pattern.length) throw new LibraryError('unbalanced pattern');
    if (subject[start] !== pattern[item]) return NO_MATCH;
    for (let at = start + 1, open = 1; at < subject.length; at++, this.steps++) {
      if (subject[at] === pattern[item + 1]) open--;
      else if (subject[at] === pattern[item]) open++;
      if (open === 0) return at + 1;
    }
    return NO_MATCH;
  }

  private matchAgain(at: number, index: number): number {
    const length = this.lengths[index];
    if (index < 0 || index >= this.captureCount || length === UNFINISHED)
      throw new LibraryError('invalid capture index');
    if (length === POSITION) return NO_MATCH;
    this.steps += length;
    return this.subject.startsWith(this.capture(index, 0, 0) as string, at) ? at + length : NO_MATCH;
  }

  private open(at: number, item: number, kind: number): number {
    if (this.captureCount === MAX_CAPTURES) throw new LibraryError('too many captures');
    this.starts[this.captureCount] = at;
    this.lengths[this.captureCount++] = kind;
    const end = this.match(at, item);
    if (end === NO_MATCH) this.captureCount--;
    return end;
  }

  private close(at: number, item: number): number {
    let index = this.captureCount - 1;
    while (index >= 0 && this.lengths[index] !== UNFINISHED) index--;
    if (index < 0) throw new LibraryError('invalid pattern capture');
    this.lengths[index] = at - this.starts[index];
    const end = this.match(at, item);
    if (end === NO_MATCH) this.lengths[index] = UNFINISHED;
    return end;
  }
}
