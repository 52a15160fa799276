export * from './counters';
export * from './get';
export * from './lcs';
export * from './multiple';
export * from './ranges';
export * from './set';
