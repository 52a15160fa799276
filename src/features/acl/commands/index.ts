export * from './auth';
export * from './tools';
export * from './users';
