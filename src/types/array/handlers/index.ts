export * from './aggregating';
export * from './grep';
export * from './info';
export * from './inserting';
export * from './reading';
export * from './writing';
