import { version } from '../../package.json';

export const MAYFLY_VERSION: string = version;
/** The Redis release whose behaviour Mayfly follows, and that clients are told of. */
export const REDIS_VERSION = '8.0.0';
