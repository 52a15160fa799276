export * from './basics';
export * from './counters';
export * from './expiry';
export * from './get-and-set';
export * from './listing';
