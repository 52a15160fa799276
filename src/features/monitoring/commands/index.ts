export * from './latency';
export * from './monitor';
export * from './slowlog';
