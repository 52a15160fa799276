export * from './assignment';
export * from './keys';
export * from './topology';
