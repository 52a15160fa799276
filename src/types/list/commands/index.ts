export * from './editing';
export * from './move';
export * from './pop';
export * from './push';
export * from './reading';
