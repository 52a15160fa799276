// With `isolate: false`, this loads once for both files.

import { Redis } from 'ioredis';

export const redis = new Redis(process.env.REDIS_URL);
redis.set('loaded', 1);
