export * from './basics';
export * from './counters';
export * from './get-and-set';
export * from './listing';
