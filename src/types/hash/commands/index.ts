export * from './basics';
export * from './counters';
export * from './get-and-set';
export * from './import';
export * from './listing';
