export * from './failover';
export * from './roles';
export * from './syncing';
export * from './wait';
