import { version } from '../../package.json';

export const MAYFLY_VERSION: string = version;
/** The newest Redis release whose core commands all work. Clients switch features on by it. */
export const REDIS_VERSION = '8.12.0';
