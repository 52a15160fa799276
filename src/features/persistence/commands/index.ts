export * from '../../shutdown/commands';
export * from './log';
export * from './saving';
