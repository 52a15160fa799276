export * from './adding';
export * from './defining';
export * from './filtering';
export * from './following';
export * from './info';
export * from './reading';
export * from './rules';
