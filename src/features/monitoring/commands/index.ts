export * from './latency';
export * from './logs';
export * from './monitor';
