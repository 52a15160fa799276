export * from './log';
export * from './saving';
