// POSIX extended regular expressions, in the dialect of TRE, the library that Redis uses. Its approximate matching
// is refused.

import { ReplyError } from '../../../base/errors';
import { NAMED_CLASSES } from '../../../base/patterns/named-classes';
import {
  ANY_BYTE,
  BYTE_VALUES,
  type ByteTest,
  byteWhere,
  END,
  literal,
  NOTHING,
  otherCase,
  type Pattern,
  positionWhere,
  repeat,
  Side,
  START,
  sequence,
} from '../../../base/patterns/pattern';

const EMPTY = new ReplyError('ERR regular expression is empty');
const HAS_BACKREFERENCE = new ReplyError('ERR regular expression backreferences are not supported');
const IS_APPROXIMATE = new ReplyError('ERR approximate matching in regular expressions is not supported');
const invalid = (reason: string): ReplyError => new ReplyError(`ERR invalid regular expression: ${reason}`);

const MAX_REPETITIONS = 255;
const MAX_NESTING = 250;
const TOO_DEEP = new ReplyError(`ERR regular expression is nested more than ${MAX_NESTING} deep`);
const NEWLINE = 0x0a;

const among =
  (set: RegExp): ByteTest =>
  (byte) =>
    set.test(String.fromCharCode(byte));

const isBoundary = (before: Side, after: Side): boolean =>
  before === Side.Edge || after === Side.Edge || (before === Side.Word) !== (after === Side.Word);

/** By the character after the backslash. */
const ESCAPES: Readonly<Record<string, Pattern | undefined>> = {
  a: literal(0x07, false),
  t: literal(0x09, false),
  n: literal(NEWLINE, false),
  f: literal(0x0c, false),
  r: literal(0x0d, false),
  e: literal(0x1b, false),
  d: byteWhere(among(/\d/)),
  D: byteWhere(among(/\D/)),
  s: byteWhere(among(/[ \t-\r]/)),
  S: byteWhere(among(/[^ \t-\r]/)),
  w: byteWhere(among(/\w/)),
  W: byteWhere(among(/\W/)),
  b: positionWhere(isBoundary),
  B: positionWhere((before, after) => !isBoundary(before, after)),
  '<': positionWhere((before, after) => before !== Side.Word && after === Side.Word),
  '>': positionWhere((before, after) => before === Side.Word && after !== Side.Word),
};

class Parser {
  highestReference = -1;
  groups = 0;
  private at = 0;
  /** Of open parentheses. */
  private depth = 0;
  /** Of those and of options. */
  private nesting = 0;
  private dotSkipsNewline = false;

  constructor(
    private readonly text: string,
    private ignoresCase: boolean,
  ) {}

  /** Up to the end of the group. */
  choice(): Pattern {
    if (this.nesting++ > MAX_NESTING) throw TOO_DEEP;
    const parts = [this.branch()];
    while (this.take(/\|/y)) parts.push(this.branch());
    this.nesting--;
    return parts.length === 1 ? parts[0] : { kind: 'choice', parts };
  }

  /** Steps over what a sticky expression matches here, if it does. */
  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const match = token.exec(this.text);
    if (match) this.at = token.lastIndex;
    return match;
  }

  private get endsBranch(): boolean {
    const next = this.text[this.at];
    return next === undefined || next === '|' || (next === ')' && this.depth > 0);
  }

  private branch(): Pattern {
    const parts: Pattern[] = [];
    while (!this.endsBranch) parts.push(this.repetitions(this.atom()));
    return sequence(parts);
  }

  private repetitions(atom: Pattern): Pattern {
    const operator = this.take(/[*+?{]/y)?.[0];
    if (!operator) return atom;
    const [min, max] =
      operator === '{' ? this.bounds() : [operator === '+' ? 1 : 0, operator === '?' ? 1 : Infinity];
    if (this.take(/[*+]/y)) throw invalid('Invalid use of repetition operators');
    // Whether it is greedy makes no difference to whether it matches.
    this.take(/\?/y);
    return this.repetitions(repeat(atom, min, max));
  }

  private bounds(): [min: number, max: number] {
    const [written, low, comma, high] = this.take(/(\d*)(,?)(\d*)/y) as RegExpExecArray;
    const min = Number(low);
    const max = comma ? Number(high || Infinity) : min;
    if (min > max) throw invalid('Invalid contents of {}');
    if (Math.max(min, Number(high)) > MAX_REPETITIONS)
      throw invalid('Maximum repetition in {} larger than RE_DUP_MAX');
    if (this.take(/[ ,]*(?:[-+#~<]|\d+[ids])./sy)) throw IS_APPROXIMATE;
    const padding = this.take(/[ ,]+(?=.)/sy);
    if (this.at === this.text.length) throw invalid("Missing '}'");
    if (!(written || padding) || !this.take(/\}/y)) throw invalid('Invalid contents of {}');
    return written ? [min, max] : [1, 1];
  }

  private atom(): Pattern {
    if (this.take(/(?=[*+?{])/y)) return NOTHING;
    const character = this.text[this.at++];
    if (character === '(') return this.take(/\?/y) ? this.withOptions() : this.group(1);
    if (character === '[') return this.bracket();
    if (character === '\\') return this.escape();
    if (character === '.') return this.dotSkipsNewline ? byteWhere((byte) => byte !== NEWLINE) : ANY_BYTE;
    if (character === '^' || character === '$') return character === '^' ? START : END;
    return literal(character.charCodeAt(0), this.ignoresCase);
  }

  private group(captures: 0 | 1): Pattern {
    this.groups += captures;
    this.depth++;
    const inner = this.choice();
    this.depth--;
    if (!this.take(/\)/y)) throw invalid("Missing ')'");
    return inner;
  }

  /** `(?i:…)` sets options inside itself; `(?i)` and a comment, `(?#…)`, for the rest of the group that they are in. */
  private withOptions(): Pattern {
    const match = this.take(/([inrU]*)(?:-([-inrU]*))?(:|\)|#[^)]*\))/y);
    if (!match) throw invalid('Invalid regexp');
    const [, on, off = '', end] = match;
    const { ignoresCase, dotSkipsNewline } = this;
    this.ignoresCase = (ignoresCase || on.includes('i')) && !off.includes('i');
    this.dotSkipsNewline = (dotSkipsNewline || on.includes('n')) && !off.includes('n');
    const inner = end === ':' ? this.group(0) : this.choice();
    this.ignoresCase = ignoresCase;
    this.dotSkipsNewline = dotSkipsNewline;
    return inner;
  }

  private escape(): Pattern {
    if (this.at === this.text.length) throw invalid('Trailing backslash');
    const character = this.text[this.at++];
    if (character === 'Q') return this.quotation();
    if (character === 'x') return this.hexadecimal();
    if (/\d/.test(character)) this.highestReference = Math.max(this.highestReference, Number(character));
    return ESCAPES[character] ?? literal(character.charCodeAt(0), false);
  }

  /** A repetition after it has nothing to repeat. */
  private quotation(): Pattern {
    const [, quoted] = this.take(/(.*?)(?:\\E|$)/sy) as RegExpExecArray;
    const parts = Array.from(quoted, (character) => literal(character.charCodeAt(0), this.ignoresCase));
    return sequence([...parts, this.repetitions(NOTHING)]);
  }

  private hexadecimal(): Pattern {
    const match = this.take(/\{([\da-f]{0,8})\}|(?!\{)([\da-f]{0,2})/iy);
    if (!match) throw invalid("Missing '}'");
    return literal(Number.parseInt(`0${match[1] ?? match[2]}`, 16), false);
  }

  private bracket(): Pattern {
    const isNegated = this.take(/\^/y) !== null;
    const members = new Uint8Array(BYTE_VALUES);
    const start = this.at;
    while (this.at === start || !this.take(/\]/y)) this.bracketItem(members, this.at === start);
    const { ignoresCase } = this;
    return byteWhere(
      (byte) => (members[byte] === 1 || (ignoresCase && members[otherCase(byte)] === 1)) !== isNegated,
    );
  }

  private bracketItem(members: Uint8Array, isFirst: boolean): void {
    if (this.at === this.text.length) throw invalid("Missing ']'");
    const range = this.take(/(.)-([^\]])/sy);
    if (range) {
      if (range[1] > range[2]) throw invalid('Invalid character range');
      members.fill(1, range[1].charCodeAt(0), range[2].charCodeAt(0) + 1);
    } else if (this.take(/\[[.=]/y)) {
      throw invalid('Unknown collating element');
    } else if (this.take(/\[:/y)) {
      const set = NAMED_CLASSES.get(this.take(/([^:]*):.?/sy)?.[1] ?? '');
      if (!set) throw invalid('Unknown character class name');
      for (let byte = 0; byte < BYTE_VALUES; byte++)
        if (set.test(String.fromCharCode(byte))) members[byte] = 1;
    } else {
      if (!isFirst && this.take(/-[^\]]/y)) throw invalid('Invalid character range');
      members[this.text.charCodeAt(this.at++)] = 1;
    }
  }
}

export function regexPattern(regex: string, ignoresCase: boolean): Pattern {
  if (regex === '') throw EMPTY;
  const parser = new Parser(regex, ignoresCase);
  const pattern = parser.choice();
  if (parser.highestReference > parser.groups) throw invalid('Invalid back reference');
  if (parser.highestReference >= 0) throw HAS_BACKREFERENCE;
  return pattern;
}
