const assert = require('node:assert/strict');
const { test } = require('node:test');
const { server } = require('mayflydb/node-test');

test('CommonJS gets the server too', () => assert.equal(server.url, process.env.REDIS_URL));
