import { once } from '../once';

/** Few servers ever need it, so it loads on first use. */
export const xxh3: () => typeof import('./all') = once(() => require('./all'));
