// A pattern as a graph, in which all the ways to match are followed side by side, as Thompson does. It never backtracks.
// A "byte" is only handed to the pattern's tests, so a dialect may give it code points instead.

import type { Budget } from './budget';
import { type ByteTest, type Pattern, type PositionTest, type Side, START } from './pattern';

/** With neither test, it leads on to all of `next` at once. */
interface Node {
  readonly accepts: ByteTest | undefined;
  readonly holds: PositionTest | undefined;
  readonly next: number[];
  /** The last round that reached it. */
  reached: number;
}

/** The nodes that the ways to match have come to. */
export type Threads = readonly number[];

const MATCH_NODE = 0;

function isAnchored(pattern: Pattern): boolean {
  if (pattern.kind === 'sequence') return pattern.parts.length > 0 && isAnchored(pattern.parts[0]);
  return pattern.kind === 'choice' ? pattern.parts.every(isAnchored) : pattern === START;
}

export class Program {
  /** What it has cost of a budget. */
  parts = 0;
  /** Whether a match can only begin at the start of the text. */
  readonly isAnchored: boolean;
  private readonly nodes: Node[] = [];
  private readonly entry: number;
  private round = 0;

  constructor(pattern: Pattern, budget: Budget) {
    this.add([]);
    this.entry = this.compile(pattern, MATCH_NODE, budget);
    this.isAnchored = isAnchored(pattern);
  }

  /** Takes the threads, and a new one, over a byte; or with no byte, to the end. Undefined if one has matched before that. */
  advance(
    threads: Threads,
    before: Side,
    after: Side,
    byte: number | undefined,
    budget: Budget,
  ): Threads | undefined {
    const round = ++this.round;
    const waiting = [this.entry, ...threads];
    const advanced: number[] = [];
    let i = 0;
    for (; i < waiting.length && waiting[i] !== MATCH_NODE; i++) {
      const node = this.nodes[waiting[i]];
      if (node.reached === round) continue;
      node.reached = round;
      if (node.accepts) {
        if (byte !== undefined && node.accepts(byte)) advanced.push(node.next[0]);
      } else if (!node.holds || node.holds(before, after)) {
        for (const next of node.next) waiting.push(next);
      }
    }
    budget.spendSteps(waiting.length);
    return i < waiting.length ? undefined : advanced;
  }

  private add(next: number[], accepts?: ByteTest, holds?: PositionTest): number {
    return this.nodes.push({ accepts, holds, next, reached: 0 }) - 1;
  }

  /** Returns the node that matches the pattern and goes on to `next`. */
  private compile(pattern: Pattern, next: number, budget: Budget): number {
    budget.spendParts(1);
    this.parts++;
    switch (pattern.kind) {
      case 'byte':
        return this.add([next], pattern.accepts);
      case 'position':
        return this.add([next], undefined, pattern.holds);
      case 'sequence':
        return pattern.parts.reduceRight((rest, part) => this.compile(part, rest, budget), next);
      case 'choice':
        return this.add(pattern.parts.map((part) => this.compile(part, next, budget)));
      case 'repeat':
        return this.compileRepeat(pattern, next, budget);
    }
  }

  private compileRepeat(
    { body, min, max }: Pattern & { kind: 'repeat' },
    next: number,
    budget: Budget,
  ): number {
    let first = next;
    let required = min;
    if (max === Infinity) {
      const loop = this.add([next]);
      const again = this.compile(body, loop, budget);
      this.nodes[loop].next.push(again);
      first = required-- > 0 ? again : loop;
    } else {
      for (let i = min; i < max; i++) first = this.add([this.compile(body, first, budget), next]);
    }
    for (; required > 0; required--) first = this.compile(body, first, budget);
    return first;
  }
}
