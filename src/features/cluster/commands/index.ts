export * from './assignment';
export * from './topology';
