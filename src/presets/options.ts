import type { ServerOptions } from '../embed/options';

/** A preset takes all of `startServer`'s options, and these. */
export interface PresetOptions extends Omit<ServerOptions, 'clock'> {
  /** `fake` is `date`, with the runner's fake timers on from before the app loads. */
  readonly clock?: ServerOptions['clock'] | 'fake';
  /** With `false`, a test keeps the data and the time that the tests before it left. */
  readonly rollback?: boolean;
}

const CLOCKS = ['real', 'manual', 'date', 'fake'];

/** Those of the runner's config override those of the environment. */
export function readOptions(configured: PresetOptions = {}): PresetOptions {
  const { MAYFLY_CLOCK, MAYFLY_OPTIONS } = process.env;
  const options = {
    ...parse(MAYFLY_OPTIONS || '{}'),
    ...(MAYFLY_CLOCK && { clock: MAYFLY_CLOCK }),
    ...configured,
  };
  const clock = String(options.clock ?? 'real').toLowerCase();
  if (!CLOCKS.includes(clock))
    throw new TypeError(`clock: expected one of ${CLOCKS.join(', ')}, not '${clock}'`);
  return { ...options, clock } as PresetOptions;
}

function parse(json: string): PresetOptions {
  try {
    const options: unknown = JSON.parse(json);
    if (options?.constructor === Object) return options;
  } catch {
    // The message below says more, and does not repeat a password.
  }
  throw new TypeError('MAYFLY_OPTIONS: expected a JSON object, such as {"notify-keyspace-events":"Ex"}');
}
