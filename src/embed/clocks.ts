import { types } from 'node:util';
import { type Clock, SystemClock } from '../base/time/clock';
import { DateClock } from '../base/time/date-clock';
import { ManualClock } from '../base/time/manual-clock';
import { MAX_DELAY_MS } from '../base/time/real-time';
import { type Guard, Stage } from '../engine/dispatch/guards';
import type { Engine } from '../engine/engine';
import { MAX_TIME_MS, type TimeTravel } from '../features/clock/time-travel';
import type { ServerConfig } from '../server';
import type { QuietOptions, ServerClock } from './api';

/** The clock that the `clock` setting names. A manual one starts at the present. `scope` has the app's `Date`. */
export function clockFor(config: ServerConfig, scope: DateClock['scope'] = globalThis): Clock {
  const mode = config.get('clock');
  if (mode === 'manual') return new ManualClock(Math.floor(scope.Date.now()));
  return mode === 'date' ? new DateClock(scope) : new SystemClock();
}

/** When the date jumps, what came due must expire or time out before a later command runs. */
export function keepUpWithDate(engine: Engine): void {
  const { clock, dispatcher } = engine;
  if (!(clock instanceof DateClock)) return;
  const guard: Guard = (client) => {
    if (client.kind !== 'normal' || client.wait || !clock.isBehind) return;
    clock.soon(() => {
      clock.catchUp();
      engine.resumePostponed();
    });
    return 'postpone';
  };
  dispatcher.guards.toggle(Stage.Availability, guard, true);
}

export class ClockControl implements ServerClock {
  readonly #travel: TimeTravel;

  constructor(travel: TimeTravel) {
    this.#travel = travel;
  }

  get now(): number {
    return this.#travel.engine.clock.now();
  }

  async advance(ms: number, options?: QuietOptions): Promise<number> {
    return this.#travel.advance(checkMilliseconds(ms), quietMsOf(options));
  }

  async set(time: number | Date, options?: QuietOptions): Promise<number> {
    const timeMs = types.isDate(time) ? time.getTime() : time;
    return this.#travel.set(checkMilliseconds(timeMs), quietMsOf(options));
  }

  async next(options?: QuietOptions): Promise<number> {
    return this.#travel.next(quietMsOf(options));
  }
}

export function quietMsOf({ quietMs = 0 }: QuietOptions = {}): number {
  return checkMilliseconds(quietMs, MAX_DELAY_MS);
}

export function checkMilliseconds(ms: number, max: number = MAX_TIME_MS): number {
  if (Number.isInteger(ms) && ms >= 0 && ms <= max) return ms;
  throw new RangeError(`Expected a whole number of milliseconds from 0 to ${max}, not ${String(ms)}`);
}
