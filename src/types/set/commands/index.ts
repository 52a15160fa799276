export * from './algebra';
export * from './basics';
export * from './random';
