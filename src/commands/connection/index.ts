export * from './basics';
export * from './client';
export * from './hello';
