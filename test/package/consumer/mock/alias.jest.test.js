require('./suite.cjs')(test, jest, require('ioredis'));
