export * from './bounded-counter';
export * from './comparing';
export * from './counters';
export * from './get';
export * from './lcs';
export * from './multiple';
export * from './ranges';
export * from './set';
