export * from './log';
export * from './saving';
export * from './shutdown';
