export * from './defining';
export * from './filtered-ranges';
export * from './filtering';
export * from './following';
export * from './info';
export * from './reading';
export * from './rules';
export * from './writing';
