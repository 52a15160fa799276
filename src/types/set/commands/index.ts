export * from './add-timed';
export * from './algebra';
export * from './basics';
export * from './counting';
export * from './random';
