export * from './keys';
export * from './topology';
