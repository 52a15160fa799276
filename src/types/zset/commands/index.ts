export * from './add-timed';
export { zadd, zincrby } from './adding';
export * from './algebra';
export * from './basics';
export * from './listing';
export * from './moving';
export * from './popping';
export * from './ranges';
