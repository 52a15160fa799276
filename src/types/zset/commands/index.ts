export { zadd, zincrby } from './adding';
export * from './algebra';
export * from './basics';
export * from './listing';
export * from './popping';
export * from './ranges';
