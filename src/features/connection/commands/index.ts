export * from './basics';
export * from './client';
export * from './client-control';
export * from './client-list';
export * from './hello';
