export * from './places';
export * from './search';
