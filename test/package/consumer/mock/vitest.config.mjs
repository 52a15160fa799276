export default { test: { alias: { ioredis: 'mayflydb/ioredis' }, testTimeout: 60_000 } };
