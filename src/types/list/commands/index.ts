export * from './editing';
export * from './move';
export * from './move-many';
export * from './pop';
export * from './push';
export * from './reading';
