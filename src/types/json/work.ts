import { ReplyError } from '../../base/errors';
import { AutomatonCache } from '../../base/patterns/cache';
import { measureHeap } from '../../memory/headroom';
import { type Memory, VISIT_EFFORT } from '../../memory/memory';
import type { JsonNode } from './stored/node';

const TOO_SLOW = new ReplyError('ERR JSON path takes too long');

/** A step is about the cost of looking at one small value. These are a second's work or so. */
const FIRST_STEPS = 2 ** 23;
const STEPS_EARNED_PER_BYTE = 4;
const BYTES_PER_STEP = 16;

const MAX_MATCHES = 1_000_000;
const TOO_MANY = new ReplyError(`ERR JSON path matches more than ${MAX_MATCHES} values`);
/** The JavaScript heap ends the process when it is full. This is twice what a write holds there for each match. */
const HEAP_BYTES_PER_MATCH = 1024;
const MATCHES_PER_HEAP_CHECK = 8192;
const HEAP_TOO_SMALL = new ReplyError(
  "OOM JSON path matches more values than the server's JavaScript heap can hold",
);

/** Keeps one command's work in proportion to the documents and arguments that it is given. */
export class Work {
  private stepsLeft: number;

  constructor(
    private readonly memory?: Memory,
    private automata?: AutomatonCache,
    /** What a primary has done, a replica must do too, though its documents may be laid out otherwise. */
    readonly isBounded: boolean = true,
  ) {
    this.stepsLeft = isBounded ? FIRST_STEPS : Infinity;
  }

  get regexCache(): AutomatonCache {
    this.automata ??= new AutomatonCache();
    return this.automata;
  }

  earn(bytes: number): void {
    this.stepsLeft += bytes * STEPS_EARNED_PER_BYTE;
  }

  spend(steps: number): void {
    this.memory?.spend(steps * VISIT_EFFORT);
    this.stepsLeft -= steps;
    if (this.stepsLeft < 0) throw TOO_SLOW;
  }

  /** Adds to a list of matches. */
  collect(nodes: JsonNode[], node: JsonNode): void {
    const count = nodes.push(node);
    if (count > MAX_MATCHES) throw TOO_MANY;
    const isCheckDue = this.isBounded && count % MATCHES_PER_HEAP_CHECK === 0;
    if (isCheckDue && count * HEAP_BYTES_PER_MATCH > measureHeap().limitBytes) throw HEAP_TOO_SMALL;
  }

  /** For scanning or copying. */
  spendBytes(bytes: number): void {
    this.spend(1 + ((bytes / BYTES_PER_STEP) | 0));
  }

  /** For finding a node's end, or one of its children. */
  visit(node: JsonNode): void {
    this.spendBytes(node.end - node.itemStart);
  }
}
