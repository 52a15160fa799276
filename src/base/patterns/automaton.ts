// Searches texts for a pattern. It remembers where each byte has led from each set of threads, so that most bytes
// cost one look in a table. Once the table is full, what it lacks is worked out each time.

import type { Slice } from '../bytes/slice';
import type { Budget } from './budget';
import { BYTE_VALUES, SIDES, Side } from './pattern';
import type { Program, Threads } from './program';

interface State {
  readonly threads: Threads;
  readonly before: Side;
  matchesAtEnd: boolean | undefined;
}

// What the table holds besides the numbers of states. No byte leads back to the first state, whose number is 0.
const UNKNOWN = 0;
const MATCHED = -1;
const FAILED = -2;

const FIRST_STATES = 8;
const MAX_STATES = 512;
const MAX_REMEMBERED_THREADS = 8192;

export class Automaton {
  private readonly states: State[] = [{ threads: [], before: Side.Edge, matchesAtEnd: undefined }];
  private readonly byContent = new Map<string, number>();
  private table = new Int16Array(FIRST_STATES * BYTE_VALUES);
  private rememberedThreads = 0;

  constructor(readonly program: Program) {}

  matches(text: Slice, budget: Budget): boolean {
    const { block, start, length } = text;
    let state = 0;
    for (let at = 0; at < length; at++) {
      const byte = block.getUint8(start + at);
      const next = this.table[state * BYTE_VALUES + byte] || this.learn(state, byte, budget);
      if (next === UNKNOWN) return this.follow(this.states[state], text.part(at), budget);
      if (next < 0) return next === MATCHED;
      state = next;
    }
    const last = this.states[state];
    last.matchesAtEnd ??= this.follow(last, text.part(length), budget);
    return last.matchesAtEnd;
  }

  /** Goes through the rest of a text without the table. */
  private follow(from: State, rest: Slice, budget: Budget): boolean {
    let threads: Threads | undefined = from.threads;
    let { before } = from;
    for (let at = 0; threads && at < rest.length; at++) {
      const byte = rest.byteAt(at);
      threads = this.program.advance(threads, before, SIDES[byte], byte, budget);
      before = SIDES[byte];
    }
    return !threads || !this.program.advance(threads, before, Side.Edge, undefined, budget);
  }

  private learn(state: number, byte: number, budget: Budget): number {
    if (this.states.length === MAX_STATES || this.rememberedThreads > MAX_REMEMBERED_THREADS) return UNKNOWN;
    const { threads, before } = this.states[state];
    const advanced = this.program.advance(threads, before, SIDES[byte], byte, budget);
    const next = advanced ? this.stateOf(advanced, SIDES[byte]) : MATCHED;
    this.table[state * BYTE_VALUES + byte] = next;
    return next;
  }

  private stateOf(advanced: Threads, before: Side): number {
    if (advanced.length === 0 && this.program.isAnchored) return FAILED;
    const threads = [...new Set(advanced)].sort((a, b) => a - b);
    const content = `${before}:${threads}`;
    const known = this.byContent.get(content);
    if (known !== undefined) return known;
    const state = this.states.push({ threads, before, matchesAtEnd: undefined }) - 1;
    this.byContent.set(content, state);
    this.rememberedThreads += threads.length;
    if (state * BYTE_VALUES === this.table.length) {
      const grown = new Int16Array(2 * this.table.length);
      grown.set(this.table);
      this.table = grown;
    }
    return state;
  }
}
