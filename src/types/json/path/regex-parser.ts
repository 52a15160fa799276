// Regular expressions in the dialect of Rust's `regex`, the library that Redis uses. They match code points.

import { ReplyError } from '../../../base/errors';
import { NAMED_CLASSES } from '../../../base/patterns/named-classes';
import {
  ANY_BYTE,
  byteWhere,
  END,
  type Pattern,
  positionWhere,
  repeat,
  Side,
  START,
  sequence,
} from '../../../base/patterns/pattern';
import { Cursor } from './cursor';
import {
  type CodeSet,
  complement,
  ignoringCase,
  isAsciiCode,
  propertySet,
  remembering,
  UNICODE_CLASSES,
} from './regex-sets';

export class InvalidRegex {}

const MAX_NESTING = 250;
const TOO_DEEP = new ReplyError(`ERR regular expression is nested more than ${MAX_NESTING} deep`);
const CRLF_MODE = new ReplyError('ERR the R flag of regular expressions is not supported');
const LINE_FEED = 0x0a;
const LAST_CODE_POINT = 0x10ffff;

const CONTROLS: Readonly<Record<string, number | undefined>> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };
const HEXADECIMAL = /[xuU]\{[\da-fA-F]+\}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;

const isLineEdge = (side: Side): boolean => side === Side.Edge || side === Side.LineFeed;
const LINE_START = positionWhere((before) => isLineEdge(before));
const LINE_END = positionWhere((_, after) => isLineEdge(after));
const WORD_START = positionWhere((before, after) => before !== Side.Word && after === Side.Word);
const WORD_END = positionWhere((before, after) => before === Side.Word && after !== Side.Word);

const POSITIONS: Readonly<Record<string, Pattern>> = {
  '\\A': START,
  '\\z': END,
  '\\b{start}': WORD_START,
  '\\b{end}': WORD_END,
  '\\b{start-half}': positionWhere((before) => before !== Side.Word),
  '\\b{end-half}': positionWhere((_, after) => after !== Side.Word),
  '\\b': positionWhere((before, after) => (before === Side.Word) !== (after === Side.Word)),
  '\\B': positionWhere((before, after) => (before === Side.Word) === (after === Side.Word)),
  '\\<': WORD_START,
  '\\>': WORD_END,
};

const SET_OPERATORS: Readonly<Record<string, (a: boolean, b: boolean) => boolean>> = {
  '&&': (a, b) => a && b,
  '--': (a, b) => a && !b,
  '~~': (a, b) => a !== b,
};

function ensure(condition: unknown): asserts condition {
  if (!condition) throw new InvalidRegex();
}

class RegexParser extends Cursor {
  /** The letters of those that are on. */
  private flags = 'u';
  private nesting = 0;

  whole(): Pattern {
    const pattern = this.choice();
    ensure(this.isAtEnd);
    return pattern;
  }

  private choice(): Pattern {
    const parts = [this.branch()];
    while (this.skip('|')) parts.push(this.branch());
    return parts.length === 1 ? parts[0] : { kind: 'choice', parts };
  }

  private branch(): Pattern {
    const parts: Pattern[] = [];
    for (this.skipLayout(); this.take(/(?![|)]|$)/y) !== undefined; this.skipLayout()) {
      const flags = this.take(/\(\?[-imsxuUR]+\)/y);
      if (flags) this.setFlags(flags.slice(2, -1));
      else parts.push(this.repetitions(this.atom()));
    }
    return sequence(parts);
  }

  private skipLayout(): void {
    if (this.flags.includes('x')) this.take(/(?:\s|#[^\n]*)*/y);
  }

  private setFlags(letters: string): void {
    const [on, off = '', ...rest] = letters.split('-');
    ensure(rest.length === 0 && !letters.endsWith('-'));
    if (on.includes('R')) throw CRLF_MODE;
    this.flags = [...new Set(this.flags + on)].filter((letter) => !off.includes(letter)).join('');
  }

  private nested<Result>(read: () => Result): Result {
    if (++this.nesting > MAX_NESTING) throw TOO_DEEP;
    const result = read();
    this.nesting--;
    return result;
  }

  private repetitions(atom: Pattern): Pattern {
    this.skipLayout();
    const operator = this.take(/[*+?]|\{ *\d+ *(?:, *\d* *)?\}/y);
    if (!operator) return atom;
    const bounds = { '*': '0,', '+': '1,', '?': '0,1' }[operator] ?? operator.replace(/[{} ]/g, '');
    const [low, high = low] = bounds.split(',');
    const [min, max] = [Number(low), Number(high || Infinity)];
    ensure(min <= max);
    // Whether it is greedy makes no difference to whether it matches.
    this.skip('?');
    return this.nested(() => this.repetitions(repeat(atom, min, max)));
  }

  private atom(): Pattern {
    ensure(!this.take(/[*+?{]/y));
    if (this.skip('(')) return this.nested(() => this.group());
    if (this.skip('.')) return this.flags.includes('s') ? ANY_BYTE : byteWhere((code) => code !== LINE_FEED);
    if (this.skip('^')) return this.flags.includes('m') ? LINE_START : START;
    if (this.skip('$')) return this.flags.includes('m') ? LINE_END : END;
    const position = this.take(/\\(?:b\{(?:start|end)(?:-half)?\}|[AzbB<>])/y);
    if (position) return POSITIONS[position];
    const set = this.skip('[') ? this.bracket() : this.escapedSet();
    if (set) return byteWhere(remembering(set));
    const code = this.character();
    const isIt: CodeSet = (it) => it === code;
    return byteWhere(this.flags.includes('i') ? remembering(ignoringCase(isIt)) : isIt);
  }

  /** After its opening parenthesis. */
  private group(): Pattern {
    const { flags } = this;
    const own = this.take(/\?[-imsxuUR]*:/y);
    if (own) this.setFlags(own.slice(1, -1));
    else this.take(/\?P?<[a-z_][\w.[\]]*>/iy);
    const inner = this.choice();
    ensure(this.skip(')'));
    this.flags = flags;
    return inner;
  }

  private character(): number {
    const isEscaped = this.skip('\\');
    const digits = isEscaped ? this.take(HEXADECIMAL)?.replace(/[xuU{}]/g, '') : undefined;
    if (digits) {
      ensure(Number.parseInt(digits, 16) <= LAST_CODE_POINT);
      return Number.parseInt(digits, 16);
    }
    const character = this.take(/./suy);
    ensure(character);
    const code = character.codePointAt(0) as number;
    if (!isEscaped) return code;
    ensure(CONTROLS[character] || (isAsciiCode(code) && /[^\da-z<>]/i.test(character)));
    return CONTROLS[character] ?? code;
  }

  private withCase(set: CodeSet): CodeSet {
    return this.flags.includes('i') ? ignoringCase(set) : set;
  }

  private escapedSet(): CodeSet | undefined {
    const spelling = this.take(/\\(?:[dsw]|p(?:[a-z]|\{[^}]*\}))/iy);
    if (!spelling) return undefined;
    const letter = spelling[1].toLowerCase();
    const full =
      letter === 'p' ? propertySet(spelling.slice(2).replace(/[{}]/g, '')) : UNICODE_CLASSES[letter];
    ensure(full);
    const set = this.withCase(this.flags.includes('u') ? full : (code) => isAsciiCode(code) && full(code));
    return letter === spelling[1] ? set : complement(set);
  }

  /** After its opening bracket. */
  private bracket(): CodeSet {
    const isNegated = this.skip('^');
    const first = this.nested(() => this.union(true));
    const rest: [combine: (a: boolean, b: boolean) => boolean, operand: CodeSet][] = [];
    while (!this.skip(']')) {
      const combine = SET_OPERATORS[this.take(/../y) as string];
      rest.push([combine, this.nested(() => this.union(false))]);
    }
    return (code) =>
      rest.reduce((has, [combine, operand]) => combine(has, operand(code)), first(code)) !== isNegated;
  }

  /** Up to a closing bracket or an operator, either of which is a character at the very start. */
  private union(isFirst: boolean): CodeSet {
    const items = isFirst ? [this.bracketItem()] : [];
    for (this.skipLayout(); this.take(/(?=\]|&&|--|~~)/y) === undefined; this.skipLayout())
      items.push(this.bracketItem());
    return (code) => items.some((item) => item(code));
  }

  private bracketItem(): CodeSet {
    const named = this.take(/\[:\^?[a-z]+:\]/y);
    if (named) {
      const name = named.replace(/\W/g, '');
      const characters = name === 'word' ? /\w/ : NAMED_CLASSES.get(name);
      ensure(characters);
      const set = this.withCase((code) => isAsciiCode(code) && characters.test(String.fromCharCode(code)));
      return named.includes('^') ? complement(set) : set;
    }
    const set = this.skip('[') ? this.bracket() : this.escapedSet();
    if (set) return set;
    const low = this.character();
    const high = this.take(/-(?![-\]])/y) ? this.character() : low;
    ensure(low <= high);
    return this.withCase((code) => code >= low && code <= high);
  }
}

/** Takes a byte string. Throws an `InvalidRegex` if it is not well formed. */
export function regexPattern(regex: string): Pattern {
  return new RegexParser(Buffer.from(regex, 'latin1').toString()).whole();
}
