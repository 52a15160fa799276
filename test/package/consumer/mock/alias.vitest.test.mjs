import Redis, { Redis as Named } from 'ioredis';
import { expect, test, vi } from 'vitest';
import suite from './suite.cjs';

test('both imports are the class', () => expect(Named).toBe(Redis));
suite(test, vi, Redis);
