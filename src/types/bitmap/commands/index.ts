export * from './bitfield';
export * from './bitop';
export * from './internal';
export * from './ranges';
export * from './single';
