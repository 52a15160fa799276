import { isAscii } from 'node:buffer';
import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Automaton } from '../../../base/patterns/automaton';
import { Budget } from '../../../base/patterns/budget';
import { END, type Pattern, Side, START, sequence } from '../../../base/patterns/pattern';
import type { Program, Threads } from '../../../base/patterns/program';
import type { Work } from '../work';
import { InvalidRegex, regexPattern } from './regex-parser';
import { sideOf } from './regex-sets';

const MAX_REGEX_BYTES = 16 * 1024;
const TOO_LARGE = new ReplyError('ERR pattern is too large');
const MAX_KNOWN = 64;

// In the steps of `Work`.
const STEPS_PER_THREAD = 0.5;
const STEPS_PER_PART = 4;
const STEPS_PER_AUTOMATON = 256;

const DIALECTS = {
  part: regexPattern,
  whole: (text: string): Pattern => sequence([START, regexPattern(text), END]),
};

/** Limits one pattern's size as ever, and charges its time to the command. */
class ChargedBudget extends Budget {
  constructor(private readonly work: Work) {
    super();
  }

  override spendSteps(count: number): void {
    this.work.spend(Math.ceil(count * STEPS_PER_THREAD));
  }

  override spendParts(count: number): void {
    super.spendParts(count);
    this.work.spend(count * STEPS_PER_PART);
  }
}

/** The regular expressions of one evaluation. As in Redis, one that is not well formed matches nothing. */
export class Regexes {
  private readonly known = new Map<string, Automaton | undefined>();
  private readonly budget: Budget;

  constructor(private readonly work: Work) {
    this.budget = new ChargedBudget(work);
  }

  matches(regex: Slice, extent: keyof typeof DIALECTS, subject: Slice): boolean {
    if (regex.length > MAX_REGEX_BYTES) throw TOO_LARGE;
    const key = `${extent} ${regex}`;
    if (!this.known.has(key)) {
      if (this.known.size === MAX_KNOWN) this.known.clear();
      this.known.set(key, this.compile(regex, extent));
    }
    const automaton = this.known.get(key);
    if (!automaton) return false;
    // An automaton's table is by byte, and a pattern's tests are of code points.
    if (isAscii(subject.view())) return automaton.matches(subject, this.budget);
    return this.follow(automaton.program, regex, subject.toUtf8());
  }

  private compile(regex: Slice, extent: keyof typeof DIALECTS): Automaton | undefined {
    this.work.spend(STEPS_PER_AUTOMATON);
    try {
      return this.work.regexCache.get(DIALECTS[extent], regex, false, new ChargedBudget(this.work));
    } catch (error) {
      if (error instanceof InvalidRegex) return undefined;
      throw error;
    }
  }

  private follow(program: Program, regex: Slice, subject: string): boolean {
    let threads: Threads | undefined = [];
    let before = Side.Edge;
    for (const character of subject) {
      const code = character.codePointAt(0) as number;
      const after = sideOf(code);
      // A class is one step of a thread, however many items it has.
      this.work.spendBytes(regex.length);
      threads = program.advance(threads, before, after, code, this.budget);
      if (!threads) return true;
      before = after;
    }
    return !program.advance(threads, before, Side.Edge, undefined, this.budget);
  }
}
