import { ManualClock } from '../../src/base/time/manual-clock';

/** A clock whose timers never fire, which leaves all expiry to the lazy checks. */
export class TimerlessClock extends ManualClock {
  override at() {
    return { cancel() {} };
  }
}

export class JumpingClock extends ManualClock {
  #floor = 0;

  override now() {
    return Math.max(super.now(), this.#floor);
  }

  /**
   * Moves on without running timers, as when active expiry is behind. Commands then come upon what is due, and each
   * write is followed by one removal.
   */
  jump(timeMs) {
    this.#floor = timeMs;
  }
}

/** From names and values in turn. */
export const toObject = (words) =>
  Object.fromEntries(words.flatMap((word, i) => (i % 2 ? [] : [[word, words[i + 1]]])));

/** The entries of an expiry stream, each as an object. */
export async function readRecords(wire, key) {
  const entries = await wire.call('XRANGE', key, '-', '+');
  return entries.map(([, words]) => toObject(words));
}
