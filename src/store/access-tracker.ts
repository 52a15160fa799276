// Keeps the 24 bits that say how each key is used. As in Redis, they hold one of two things:
//
//   recency     the second of the last use, or of the last change, which wraps after 194 days
//   frequency   the minute of the last use (16 bits), then a logarithmic counter that decays with idle time
//
// Switching between the two does not rewrite any key, so old bits are misread until the key is next used.

import type { Random } from '../base/random';
import type { Entry } from './entries/entry';

const SECOND_MASK = 0xffffff;
const MINUTE_MASK = 0xffff;
const COUNTER_BITS = 8;
export const MAX_FREQUENCY: number = (1 << COUNTER_BITS) - 1;
/** A new key starts above zero, so that it gets the chance to be used before it is evicted. */
const FRESH_FREQUENCY = 5;

export interface FrequencyRules {
  readonly logFactor: number;
  /** 0 for no decay. */
  readonly decayMinutes: number;
  readonly random: Random;
}

export class AccessTracker {
  /** Off while serving a client whose reads should leave no trace. */
  enabled = true;
  /** The bits for a key created now. */
  fresh = 0;
  private second = 0;
  private minute = 0;
  private rules: FrequencyRules | undefined = undefined;
  private tracksLastUse = true;

  get tracksFrequency(): boolean {
    return this.rules !== undefined;
  }

  /** For `changes`, the caller sets the bits of each entry that changes to `fresh`. */
  track(what: 'uses' | 'changes' | FrequencyRules): void {
    this.rules = typeof what === 'object' ? what : undefined;
    this.tracksLastUse = what === 'uses';
    this.refresh();
  }

  setTime(nowMs: number): void {
    this.second = (nowMs / 1000) & SECOND_MASK;
    this.minute = (nowMs / 60_000) & MINUTE_MASK;
    this.refresh();
  }

  touch(entry: Entry): void {
    if (!this.enabled) return;
    if (this.tracksLastUse) entry.access = this.fresh;
    else if (this.rules) this.count(entry, this.rules);
  }

  idleSeconds(entry: Entry): number {
    return (this.second - entry.access) & SECOND_MASK;
  }

  /** The counter, from 0 to 255, less its decay. */
  frequency(entry: Entry): number {
    const { access } = entry;
    const decayMinutes = this.rules?.decayMinutes ?? 0;
    const idleMinutes = (this.minute - (access >>> COUNTER_BITS)) & MINUTE_MASK;
    const decay = decayMinutes > 0 ? (idleMinutes / decayMinutes) | 0 : 0;
    return Math.max(0, (access & MAX_FREQUENCY) - decay);
  }

  /** For RESTORE and loading. It has no effect while frequency is tracked. */
  setIdleSeconds(entry: Entry, seconds: number): void {
    if (!this.rules) entry.access = (this.second - Math.min(seconds, SECOND_MASK)) & SECOND_MASK;
  }

  /** From 0 to 255. It has no effect while recency is tracked. */
  setFrequency(entry: Entry, frequency: number): void {
    if (this.rules) entry.access = (this.minute << COUNTER_BITS) | frequency;
  }

  private count(entry: Entry, { logFactor, random }: FrequencyRules): void {
    const frequency = this.frequency(entry);
    const odds = Math.max(0, frequency - FRESH_FREQUENCY) * logFactor + 1;
    const rises = frequency < MAX_FREQUENCY && random.fraction() * odds < 1;
    this.setFrequency(entry, rises ? frequency + 1 : frequency);
  }

  private refresh(): void {
    this.fresh = this.rules ? (this.minute << COUNTER_BITS) | FRESH_FREQUENCY : this.second;
  }
}
