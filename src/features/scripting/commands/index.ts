export * from './functions';
export * from './running';
export * from './scripts';
