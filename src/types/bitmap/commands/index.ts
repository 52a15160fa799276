export * from './bitfield';
export * from './bitop';
export * from './ranges';
export * from './single';
