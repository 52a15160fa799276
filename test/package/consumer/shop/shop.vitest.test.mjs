import { server } from 'mayflydb/vitest';
import { afterAll, afterEach, beforeAll, describe, test } from 'vitest';
import app from './app.cjs';
import suite from './suite.cjs';

suite(
  { test, describe, before: (hook) => beforeAll(() => hook().then(() => {})), after: afterAll, afterEach },
  server,
  app,
);
