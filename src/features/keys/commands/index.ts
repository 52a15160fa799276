export * from './basics';
export * from './blessing';
export * from './dump';
export * from './expiry';
export * from './listing';
export * from './moving';
export * from './object';
