export * from '../../client-list/commands';
export * from '../../tracking/commands';
export * from './basics';
export * from './client';
export * from './client-control';
export * from './hello';
