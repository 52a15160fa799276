const { server } = require('mayflydb/jest');

require('./suite.cjs')(
  { test, describe, before: beforeAll, after: afterAll, afterEach },
  server,
  require('./app.cjs'),
);
