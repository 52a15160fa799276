export * from './config';
export * from './databases';
export * from './debug';
export * from './info';
