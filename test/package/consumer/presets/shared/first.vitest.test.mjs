import { beforeAll, expect, test } from 'vitest';
import { redis } from './client.mjs';

beforeAll(() => redis.incr('files').then(() => {}));

test("has the module's set-up, and nothing of the other file's", async () => {
  expect(await redis.mget('loaded', 'files')).toEqual(['1', '1']);
});
