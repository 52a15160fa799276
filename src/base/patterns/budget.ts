import { ReplyError } from '../errors';

const TOO_LARGE = new ReplyError('ERR pattern is too large');
const TOO_SLOW = new ReplyError('ERR pattern takes too long to match');

/** For all of a command's patterns: their bytes, and their parts once repetitions are spelled out. */
const MAX_PARTS = 200_000;
/** A fraction of a second's work. */
const FIRST_STEPS = 2 ** 24;
const STEPS_PER_BYTE = 128;

/** Keeps one command's work on patterns in proportion to the bytes that it searches. */
export class Budget {
  private parts = MAX_PARTS;
  private steps = FIRST_STEPS;

  /** For an element of this length. */
  earn(bytes: number): void {
    this.steps += (bytes + 1) * STEPS_PER_BYTE;
  }

  spendSteps(count: number): void {
    this.steps -= count;
    if (this.steps < 0) throw TOO_SLOW;
  }

  spendParts(count: number): void {
    this.parts -= count;
    if (this.parts < 0) throw TOO_LARGE;
  }
}
