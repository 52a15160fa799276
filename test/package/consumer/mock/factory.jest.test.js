jest.mock('ioredis', () => require('mayflydb/ioredis'));

require('./suite.cjs')(test, jest, require('ioredis').default);
