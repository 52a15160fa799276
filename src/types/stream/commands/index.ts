export * from './claiming';
export * from './entries';
export * from './groups';
export * from './info';
export * from './pending';
export * from './reading';
